"""The manual's examples are valid, and its links lead somewhere."""

import re
from pathlib import Path

import pytest
from ruamel.yaml import YAML

from bot.project.config import Config
from tests.cli.terminal import terminal
from tests.doubles.model import Say
from tests.support import Folder, role

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md")), *sorted(ROOT.glob("examples/*/*.md"))]
EXAMPLES = [
    pytest.param(YAML(typ="safe").load(text), id=f"{page.stem}-{text.partition(':')[0]}")
    for page in PAGES
    for text in re.findall(r"```yaml\n(.*?)```", page.read_text(), re.DOTALL)
    if not text.startswith("receivers")  # Alertmanager's
]


@pytest.mark.parametrize("example", EXAMPLES)
def test_an_example_passes_check(tmp_path, example):
    folder = Folder(tmp_path, {})
    folder.ops()
    folder.config(python_tools={"office": {"functions": ["stationery:stock", "stationery:order"]}})
    if "name" in example:
        folder.write("spaces/example.yaml", example)
    elif example.keys() <= Config.model_fields.keys():
        folder.config(**example)
    else:
        folder.write("spaces/example.yaml", {"name": "example", "roles": [role("Ada")], **example})
    assert folder.project().check([]) == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_each_link_leads_to_a_file_and_a_heading(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists()
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", target.read_text())
            assert anchor in [heading.lower().replace(" ", "-") for heading in headings]


async def test_the_tutorial_ends_with_one_approved_order(folder, model, store):
    page = (ROOT / "docs" / "tutorial.md").read_text()
    code, config, space, _ = re.findall(r"```(?:python|yaml)\n(.*?)```", page, re.DOTALL)
    assert (await folder.cli("init", ".")).status == 0
    folder.write("stationery.py", code)
    folder.write("greenroom.yaml", (folder.path / "greenroom.yaml").read_text() + config)
    folder.write("spaces/supplies.yaml", space)
    model.script = [
        Say(calls=[("office__stock", {})]),
        Say(calls=[("office__order", {"boxes": 11})]),
    ]
    async with terminal(folder, "run", "supplies", "Do we need paper?") as screen:
        await screen.answer("Approve?", "y")
        await screen.expect("The meeting is complete")
    assert (folder.path / "order.txt").read_text() == "11 boxes\n"
