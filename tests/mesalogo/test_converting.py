"""What MesaLogo's seed files turn into."""

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from bot.errors import UserError
from bot.spaces.files import read
from bot.spaces.serialization import text_of
from tests.support import role


async def test_an_imported_space_passes_check_and_runs(site, folder, model):
    assert (await folder.cli("import", "seeds")).status == 0
    assert (await folder.cli("check", "茶园评审空间")).status == 0
    done = await folder.cli("run", "港口调度空间", "明天先靠哪条船？", "--json")
    assert (done.turns[0][0], done.ending["reason"]) == ("检查员", "completed")
    assert all(said in model.requests[0].text for said in ("安排船舶靠港。", "先到先靠。"))


def test_a_space_is_joined_to_its_roles_prompts_and_rules(site):
    assert site.run() == 0
    tea, port = site.loaded("茶园评审空间"), site.loaded("港口调度空间")
    assert (tea.mode, port.mode) == ("panel", "sequential")
    assert tea.background == "评审茶园的种植方案。\n\n茶园在山上。"
    assert tea.roles[0].system_prompt.endswith("2. 看天\n\n你这次是反方。")
    assert [(rule.content, rule.priority) for rule in tea.rules] == [("给出数据。", 2)]
    assert site.project().check([]) == []


def test_a_file_reads_as_if_a_person_wrote_it(site):
    site.run()
    assert site.files["roles/农艺师.yaml"] == (
        "name: 农艺师\n"
        "description: 懂土壤\n"
        "system_prompt: |-\n  你是农艺师。你会：\n  1. 看土\n  2. 看天\n"
        "picture: https://api.dicebear.com/7.x/avataaars/png?seed=tea\n"
        "temperature: 0.2\n"
    )
    assert site.files["rules/简短.yaml"] == "name: 简短\ncontent: 三句以内。\n"


def test_of_two_roles_with_one_name_each_space_gets_its_own(site):
    site.run()
    briefs = [
        site.loaded(name).role("检查员").system_prompt for name in ("茶园评审空间", "港口调度空间")
    ]
    assert briefs == ["你检查茶园的种植记录。", "你检查靠港的船舶。"]


def test_all_that_is_lost_or_guessed_is_reported(site, capsys):
    site.seed(market=[])
    site.run()
    lost, guessed = capsys.readouterr().out.split("Guessed\n")
    for name in ("霜冻", "旧规", "引航员", "施肥实验", "max_agents", "api_key", "seed_data_market"):
        assert name in lost
    for guess in ("'collaborative'", "茶园评审空间 ← 茶园规则集", "港口调度空间 ← 检查员 (2)"):
        assert guess in guessed
    assert "ran" not in site.files
    for text in ("open(", "not-for-prompts", "不再适用"):
        assert text not in f"{site.files}{lost}{guessed}"


def test_a_starter_space_gets_the_rule_sets_that_mesalogo_gives_it(site):
    site.seed(
        action_space=[{"name": "智能助手空间"}, {"name": "Smart homes"}, {"name": "Art club"}],
        space_roles={name: ["农艺师"] for name in ("智能助手空间", "Smart homes", "Art club")},
        rules_sets=[{"name": name, "rules": ["简短"]} for name in ("基础问答规则集", "Art rules")],
    )
    site.run()
    spaces = map(site.loaded, ("智能助手空间", "Smart homes", "Art club"))
    linked = [[each.name for each in space.rule_sets] for space in spaces]
    assert linked == [["基础问答规则集"], [], ["Art rules"]]


@pytest.mark.parametrize(
    ("file", "folders"),
    [
        ("roles", {"roles"}),
        ("rules", {"rules"}),
        ("rules_sets", {"rules"}),
        ("action_space", {"spaces", "roles", "rules"}),
        ("space_role_prompts", {"spaces", "roles", "rules"}),
    ],
)
def test_one_file_brings_what_it_is_joined_to(site, file, folders):
    assert site.run(f"seed_data_{file}.json") == 0
    assert {name.partition("/")[0] for name in site.files} == folders


def test_a_download_is_known_by_its_name(site):
    site.write("seeds/seed_data_roles (1).json", [role("Ada")])
    site.run("seed_data_roles (1).json")
    assert set(site.files) == {"roles", "roles/Ada.yaml"}


@pytest.mark.parametrize(
    ("file", "content", "message"),
    [
        ("roles", '[\n{"name": "A"},\n{"nome": "B"}]', "roles.json:3: error: 'name' is missing"),
        ("roles", '[{"name": "A"}', "can't be parsed"),
        ("roles", "[" * 1000, "over 50 levels"),
        ("roles", '[{"name": "农艺师"}]'.encode("gbk"), "UTF-8"),
        ("space_roles", {"茶园评审空间": 3}, "must be a list"),
        ("roles", "\n", "is empty"),
        ("space_roles", None, "without seed_data_space_roles.json"),
    ],
    ids=["key", "syntax", "limit", "encoding", "shape", "empty", "missing"],
)
def test_bad_data_is_named_and_nothing_is_written(site, file, content, message):
    (site.path / f"seeds/seed_data_{file}.json").unlink()
    if content:
        site.seed(**{file: content})
    with pytest.raises(UserError, match=message):
        site.run()
    assert site.files == {}


@pytest.mark.parametrize(
    ("path", "message"),
    [
        ("nowhere", "does not exist"),
        ("..", "none of MesaLogo's seed files"),
        ("notes.json", "not named as a seed file"),
        ("seed_data_parallel_experiments.json", "no space, role or rule"),
    ],
)
def test_a_path_with_nothing_to_import_is_a_mistake(site, path, message):
    site.write("seeds/notes.json", [])
    with pytest.raises(UserError, match=message):
        site.run(path)


TRICKY = st.sampled_from(
    [*"\n\r\t :#-|'\"\\字\u3000\x85\u2028😀", "---", "null", "007", "1e3", "x" * 130]
)


@settings(max_examples=200, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(TRICKY | st.text(max_size=3), min_size=1).map("".join).map(str.strip).filter(bool))
def test_any_text_is_read_back_as_it_was(site, text):
    template = {"name": text, "roles": [text, {"system_prompt": text}]}
    assert read(site.write("any.yaml", text_of(template, ".yaml"))).data == template
