"""`greenroom init`."""

import json
from pathlib import Path

from adapters.discord.permissions import INVITE, PERMISSIONS
from adapters.slack.manifest import manifest
from bot.errors import UserError

STARTER = Path(__file__).parents[1] / "starter"
MANIFEST = "slack-manifest.json"

SOCKET_MODE = """Under Basic Information > App-Level Tokens, make a token with the scope
     connections:write. Put it in .env as SLACK_APP_TOKEN."""
HTTP = """Put the Signing Secret from Basic Information in .env as SLACK_SIGNING_SECRET, and set
     GREENROOM_HTTP_PORT to the port behind your public address."""
STEPS = """
A model: in .env, set GREENROOM_MODEL and OPENAI_API_KEY.

Slack
  1. At https://api.slack.com/apps choose Create New App > From a manifest, and paste in
     {manifest}.
  2. Install it to your workspace. Put its Bot User OAuth Token in .env as SLACK_BOT_TOKEN.
  3. {transport}
  4. In a channel, type /invite @Greenroom.

Discord
  1. At https://discord.com/developers/applications choose New Application.
  2. On its Bot page turn on Message Content Intent. Choose Reset Token, and put the token in
     .env as DISCORD_TOKEN.
  3. Open this link, with the Application ID from General Information:
     {invite}
     It asks for: {permissions}.

Then run 'greenroom doctor' and 'greenroom serve' in this folder, and
mention @Greenroom with a topic."""


def init(folder: Path, url: str | None) -> None:
    if url and not url.startswith("https://"):
        raise UserError("Slack needs --url to start with https://.")
    files = {
        # Packaging and git would leave out files that really were called .env or .gitignore.
        str(path.relative_to(STARTER)).replace("dot-", "."): path.read_text(encoding="utf-8")
        for path in sorted(STARTER.rglob("*"))
        if path.is_file()
    }
    files[MANIFEST] = json.dumps(manifest(url), indent=2) + "\n"
    for name, text in files.items():
        print(f"{'wrote' if _write(folder / name, text) else 'kept '} {folder / name}")
    print(
        STEPS.format(
            manifest=folder / MANIFEST,
            transport=HTTP if url else SOCKET_MODE,
            invite=INVITE,
            permissions=", ".join(PERMISSIONS),
        )
    )


def _write(path: Path, text: str) -> bool:
    """Never over a file that is there."""
    if path.exists():
        return False
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.touch(0o600 if path.name == ".env" else 0o666)
        path.write_text(text, encoding="utf-8")
    except OSError as error:
        raise UserError(f"{path} can't be written: {error.strerror}.") from None
    return True
