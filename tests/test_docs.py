"""The manual's examples are valid, and its links lead somewhere."""

import re
from pathlib import Path

import pytest
from ruamel.yaml import YAML

from bot.project.config import Config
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
