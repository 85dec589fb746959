import pytest

from adapters.cli.handlers.import_seeds import import_from
from tests.support import Folder

SEEDS = {
    "action_space": [
        {
            "name": "茶园评审空间",
            "description": "评审茶园的种植方案。",
            "settings": {"default_mode": "panel", "background": "茶园在山上。", "max_agents": 4},
        },
        {
            "name": "港口调度空间",
            "description": "安排船舶靠港。",
            "settings": {"default_mode": "collaborative", "rules": "先到先靠。"},
        },
    ],
    "roles": [
        {
            "name": "农艺师",
            "description": "懂土壤",
            "system_prompt": "你是农艺师。你会：\n1. 看土\n2. 看天",
            "avatar": "https://api.dicebear.com/7.x/avataaars/svg?seed=tea",
            "temperature": 0.2,
            "settings": {"api_key": "not-for-prompts"},
        },
        {"name": "检查员", "system_prompt": "你检查茶园的种植记录。"},
        {"name": "检查员", "system_prompt": "你检查靠港的船舶。"},
    ],
    "space_roles": {"茶园评审空间": ["农艺师", "检查员"], "港口调度空间": ["检查员", "引航员"]},
    "space_role_prompts": {"茶园评审空间": {"农艺师": "你这次是反方。"}},
    "rules": [
        {"name": "举证", "type": "llm", "content": "给出数据。", "settings": {"priority": 2}},
        {"name": "霜冻", "type": "logic", "content": "open('ran', 'w')"},
        {"name": "旧规", "type": "llm", "content": "不再适用。", "is_active": False},
        {"name": "简短", "type": "llm", "content": "三句以内。"},
    ],
    "rules_sets": [{"name": "茶园规则集", "rules": ["举证", "霜冻", "旧规"]}],
    "parallel_experiments": [{"name": "施肥实验", "config": {}}],
}


class Site(Folder):
    """A project folder, with seed files in `seeds/`."""

    def seed(self, **files):
        for kind, content in files.items():
            self.write(f"seeds/seed_data_{kind}.json", content)

    def run(self, file="", overwrite=False):
        return import_from(self.path / "seeds" / file, overwrite)

    def loaded(self, name):
        return self.project().spaces.get(name)

    @property
    def files(self):
        found = {str(path.relative_to(self.path)): path for path in self.path.rglob("*")}
        return {
            name: path.is_file() and path.read_text()
            for name, path in found.items()
            if not name.startswith("seeds")
        }


@pytest.fixture
def site(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("GREENROOM_CONFIG", raising=False)
    site = Site(tmp_path, {})
    site.seed(**SEEDS)
    return site
