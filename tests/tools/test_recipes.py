"""The recipes in docs/on-call-tools.md. `test_docs.py` checks each of them alone."""

import re

import pytest
from ruamel.yaml import YAML

from bot.tools.tool import Tool
from tests.support import Folder
from tests.test_docs import ROOT

PAGE = (ROOT / "docs" / "on-call-tools.md").read_text()
SERVERS = {
    name: server
    for text in re.findall(r"```yaml\n(.*?)```", PAGE, re.DOTALL)
    for name, server in YAML(typ="safe").load(text)["mcp_servers"].items()
}


@pytest.fixture
def project(tmp_path):
    folder = Folder(tmp_path, {})
    folder.config(mcp_servers=SERVERS)
    return folder.project()


def test_the_recipes_pass_check_together(project):
    assert list(project.config.sources) == ["prometheus", "kubernetes", "kubectl"]
    assert project.check([]) == []


@pytest.mark.parametrize(
    ("name", "arguments", "is_write"),
    [
        ("kubectl_rollout", {"subCommand": "history"}, False),
        ("kubectl_rollout", {"subCommand": "undo"}, True),
        ("kubectl_rollout", {}, True),
        ("kubectl_generic", {"command": "top", "resourceType": "pods"}, False),
        ("kubectl_generic", {"command": "delete", "resourceType": "pods"}, True),
        ("kubectl_generic", {"command": "get", "args": ["--raw", "/healthz"]}, True),
        ("kubectl_generic", {"command": "get", "flags": {"raw": "/healthz"}}, True),
        ("kubectl_scale", {"name": "api", "replicas": 0}, True),
    ],
)
def test_the_kubectl_recipe_tells_reads_from_writes(project, name, arguments, is_write):
    conditions = project.config.sources["kubectl"].conditions(name)
    tool = Tool(f"kubectl.{name}", "", {}, True, None).reading_when(conditions)
    assert tool.writes(arguments) == is_write
