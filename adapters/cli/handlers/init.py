"""`greenroom init`."""

from pathlib import Path

from adapters.chat import registry
from bot.errors import UserError
from bot.platforms import PLATFORMS

STARTER = Path(__file__).parents[1] / "starter"
FIRST = "A model: in .env, set GREENROOM_MODEL, and OPENAI_API_KEY or ANTHROPIC_API_KEY."
DOCUMENTS = """Your documents, if you like: 'greenroom knowledge add handbook docs/'. To search them
by meaning, turn on 'embedding_model' in greenroom.yaml."""
LAST = """Then run 'greenroom doctor' and 'greenroom serve' in this folder, and
mention @Greenroom with a topic."""


def init(folder: Path, url: str | None) -> None:
    """Writes a project folder, and prints the steps for each platform."""
    files = {
        # Packaging and git would leave out files that really were called .env or .gitignore.
        str(path.relative_to(STARTER)).replace("dot-", "."): path.read_text(encoding="utf-8")
        for path in sorted(STARTER.rglob("*"))
        if path.is_file()
    }
    sections = [FIRST]
    for platform in PLATFORMS.values():
        steps, own_files = registry.instructions(platform, folder, url)
        sections.append(f"{platform.title}\n{steps}")
        files |= own_files
    for name, text in files.items():
        print(f"{'wrote' if _write(folder / name, text) else 'kept '} {folder / name}")
    print("\n" + "\n\n".join([*sections, DOCUMENTS, LAST]))


def _write(path: Path, text: str) -> bool:
    """Writes a file unless it exists, and returns whether it did."""
    if path.exists():
        return False
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.touch(0o600 if path.name == ".env" else 0o666)
        path.write_text(text, encoding="utf-8")
    except OSError as error:
        raise UserError(f"{path} can't be written: {error.strerror}.") from None
    return True
