"""What each agent is shown."""

from bot.llm.messages import AssistantMessage, ToolResult, UserMessage
from bot.meeting import commands as c
from bot.meeting.prompts.history import wire_name
from tests.meeting.table import KIM, LEE, READ, Table
from tests.support import role


def said(messages):
    return [message for message in messages if "Point" in message.text]


def test_each_agent_sees_the_whole_history_from_its_own_side():
    table = Table()
    table.say("Point 1.")
    table.say("Point 2.")
    assert said(table.prompt()) == [AssistantMessage("Point 1."), UserMessage("Bob: Point 2.")]
    table.say("Point 3.")
    assert said(table.prompt()) == [
        UserMessage("Ada: Point 1."),
        AssistantMessage("Point 2."),
        UserMessage("Ada: Point 3."),
    ]


def test_a_prompt_starts_with_the_speakers_last_one():
    table, last = Table(limits={"rounds": 4}), {}
    while table.ready:
        speaker, messages = table.speaker, table.prompt()
        assert messages[: len(last.get(speaker, []))] == last.get(speaker, [])
        last[speaker] = messages
        reserved = table.reserve()
        table.do(c.Reply(LEE, "Meanwhile."))
        tools = (READ,) * (reserved.call % 3 == 0)
        table.do(c.CallAnswered(reserved.call, 100, 10, "Fine.", calls=tools))
        for use in table.state.unfinished:
            table.do(c.Reply(KIM, "And this."))
            table.do(c.FinishTool(use.id, "ok", "Up."))
    assert len(last["Bob"]) > 20


def test_rules_come_by_priority():
    rules = [{"content": "Rule C."}, {"content": "Rule B.", "priority": 5}]
    sets = [
        {"name": "x", "rules": rules},
        {"name": "y", "rules": [{"content": "Rule A.", "priority": 1}]},
    ]
    assert Table(rule_sets=sets).prompt()[0].text.endswith("- Rule A.\n- Rule B.\n- Rule C.")


def test_private_variables_reach_only_their_agent():
    roles = [role("Ada", variables={"floor": 731}), role("Bob")]
    table = Table(roles=roles, variables={"budget": 900}, minutes=True, limits={"rounds": 1})
    seen = {}
    while table.ready:
        seen[table.speaker] = str(table.prompt())
        table.say()
    assert [name for name in seen if "731" in seen[name]] == ["Ada"]
    assert all("budget: 900" in text for text in seen.values())


def test_a_result_is_a_tool_message_for_the_caller_and_marked_for_the_others():
    table = Table()
    table.say("Checking.", READ)
    table.do(c.FinishTool(0, "ok", "x" * 8000 + "TAIL"))
    own = table.prompt()[-1]
    assert isinstance(own, ToolResult)
    assert ("TAIL" in own.text, "truncated" in own.text) == (True, True)
    table.say()
    [theirs] = [message for message in table.prompt() if "xxx" in message.text]
    assert isinstance(theirs, UserMessage)
    assert theirs.text.startswith("[Ada called the tool ops.status")


def test_what_people_write_is_never_a_template():
    table = Table(topic="{{ 7*7 }} {% if %}", roles=[role("Ada", system_prompt="Say {{ 7*7 }}")])
    assert all("{{ 7*7 }}" in message.text for message in table.prompt()[:2])


def test_any_tool_name_fits_a_provider():
    names = [
        "ops.status",
        "运维.状态",
        "运维.回滚",
        "ops." + "a" * 70,
        "ops." + "a" * 71,
        "ops.a.b",
    ]
    wired = [wire_name(name) for name in names]
    assert wired[0] == "ops__status"
    assert len(set(wired)) == len(names)
    assert all(name.isascii() and name.isidentifier() and len(name) <= 64 for name in wired)
