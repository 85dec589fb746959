import json

import pytest

from bot.errors import RefusedError
from bot.meeting import commands as c
from bot.meeting import events as e
from bot.meeting.steps import RunTool, steps
from bot.meeting.values import ToolCall
from bot.meeting.waits import phase
from bot.spaces import cel
from tests.meeting.table import KIM, LEE, POLICY, READ, WRITE, Table, vote
from tests.support import respond, role

QUIET = '!message.contains("secret")'


def rule(content, on_breach=None, name="cap", **more):
    return {"name": name, "type": "logic", "content": content, "on_breach": on_breach, **more}


def table(*rules, spend=0, **keys):
    shared = {"spend": {"type": "number"}}
    values = {} if spend is None else {"spend": spend}
    sets = [{"name": "all", "rules": rules}]
    return Table(variables=values, shared_variables=shared, rule_sets=sets, **keys)


def spending(table, value):
    table.do(c.SyncVariables((e.VariableSet("spend", value, LEE),)))


def setting(value):
    return ToolCall("set_variable", json.dumps({"name": "spend", "value": value}))


def text_of(prompt):
    return "\n".join(message.text for message in prompt)


@pytest.mark.parametrize(
    ("expression", "value"),
    [
        ("vars.whole + vars.half", 1.5),
        ("vars.whole / 2", 0.5),
        ("vars.half * 4 + round", 5),
        ("round % 2", 1),
        ("size(vars.list) * vars.half + 1", 2),
        ("int(vars.whole) % 2 == 1 && round % 2 == 1 && vars.half + 1 > 1", True),
        ("vars.list[1] + 1", 3),
        ('vars["预算"] > 2', True),
        ('size("中文") + "a1".size()', 4),
        ('"A 1".lower().contains("a 1") && vars.half + 1 > 1', True),
        ("string(vars.whole)", "1"),
        ("vars.id == 80351110224678913", True),
    ],
)
def test_numbers_and_text_behave_as_people_expect(expression, value):
    values = {"whole": 1, "half": 0.5, "list": [1, 2], "预算": 3, "id": 80351110224678913}
    assert cel.evaluate(expression, {"vars": values, "round": 3}) == value


def test_the_design_s_cap_ends_the_meeting_when_its_trigger_holds():
    t = table(rule("vars.spend <= 100", "stop", when="round >= 2"), spend=150)
    assert t.play() == ["Ada", "Bob"]
    assert t.reason == "rule"
    assert t.shown("rule") == [
        "The meeting breaks the rule 'cap': vars.spend <= 100 does not hold (spend = 150). "
        "The meeting ends."
    ]
    t.do(c.Continue(KIM))
    assert (t.reason, t.ready) == ("rule", [])
    spending(t, 50)
    t.do(c.Continue(KIM))
    assert t.play() == ["Ada", "Bob"]


def test_a_warning_about_the_state_is_given_once_for_each_breach():
    t = table(rule("vars.spend <= 100", "warn"))
    for value in (150, 160, 50, 170):
        spending(t, value)
    assert [line.partition("= ")[2][-27:] for line in t.shown("rule")] == [
        "0). This is only a warning."
    ] * 2
    assert t.play() == ["Ada", "Bob"] * 2


def test_a_turn_is_written_again_and_nobody_else_sees_the_first_try():
    t = table(rule(QUIET, "retry", description="Keep it quiet."))
    first = t.prompt()
    t.say("The secret is 7.")
    assert t.speaker == "Ada"
    assert t.prompt()[: len(first)] == first
    assert "Keep it quiet. Write it again" in text_of(t.prompt())
    t.say("No comment.")
    assert "is 7" not in text_of(t.prompt())
    assert t.shown("agent") == ["No comment."]


@pytest.mark.parametrize("mode", ["sequential", "panel", "debate", "moderated", "role_play"])
@pytest.mark.parametrize("action", ["retry", "block", "stop"])
@pytest.mark.parametrize("culprit", ["Ada", "Bob"])
def test_a_speaker_who_never_keeps_to_a_rule_is_never_shown(mode, action, culprit):
    cast = ["Ada", "Bob"] if mode == "role_play" else ["Cy", "Ada", "Bob"]
    keys = {"mode": mode, "roles": list(map(role, cast)), "minutes": True, "limits": {"rounds": 2}}
    t = table(rule(QUIET, action), **keys)
    for n in range(40):
        if t.ready:
            turn = t.state.turns[t.ready[0]]
            guilty = t.speaker == culprit and not turn.is_structured
            assert t.speaker == culprit or "secret is" not in text_of(t.prompt())
            t.say("The secret is 7." if guilty else f"Instruction: count to {n} in {n * 7} ways.")
    assert t.reason in (["rule"] if action == "stop" else ["completed", "round_limit", "stalled"])
    assert not [text for text in t.shown("agent", "minutes") if "secret" in text]


def test_one_bad_draft_does_not_cost_the_others():
    t = table(rule(QUIET, "block"), critic="human", candidates=2)
    t.says("A secret.", "One.", "Two.")
    assert [t.state.text(turn) for turn in t.state.critique.reviews[-1].turns] == ["One.", "Two."]


def test_an_answer_after_the_end_is_screened_too():
    t = table(rule(QUIET))
    t.play()
    t.do(c.Ask(KIM, "Ada: what is it?"))
    t.say("The secret is 7.")
    assert t.reason == "completed"
    assert "The secret is 7." not in t.shown("agent")


@pytest.mark.parametrize("allowed", [True, False])
def test_a_person_rules_on_a_turn(allowed):
    t = table(rule(QUIET, "ask"), review={"people": [LEE.id]})
    t.say("The secret is 7.")
    assert (phase(t.state), steps(t.state)) == ("ruling", [])
    with pytest.raises(RefusedError, match="critics"):
        t.do(respond("allow", 0, KIM))
    t.do(respond("allow" if allowed else "refuse", 0, LEE))
    assert (t.shown("agent"), t.speaker) == (["The secret is 7."] * allowed, "Bob")
    with pytest.raises(RefusedError, match="no longer"):
        t.do(respond("allow", 0, LEE))


@pytest.mark.parametrize(("allowed", "reason"), [(True, None), (False, "rule")])
def test_a_person_rules_on_the_state(allowed, reason):
    t = table(rule("vars.spend <= 100", "ask"), spend=150)
    t.do(respond("allow" if allowed else "refuse", 0, LEE))
    assert (t.reason, bool(t.ready)) == (reason, allowed)


def test_a_change_that_would_break_a_rule_is_not_made():
    t = table(rule("vars.spend <= 100"))
    t.say("More.", setting("150"))
    assert (t.state.executions[0].end.code, t.state.variables.shared) == ("rule", {"spend": 0})
    assert "(spend = 150)" in t.prompt()[-1].text
    t.say("Less.", setting(90))
    assert steps(t.state) == [RunTool(1)]


def test_a_change_that_a_person_allowed_is_not_asked_about_again():
    t = table(rule("vars.spend <= 100", "ask"))
    t.say("More.", setting(150))
    t.do(respond("allow", 0, LEE))
    spending(t, 150)
    t.do(c.FinishTool(0, "ok", ""))
    assert phase(t.state) == "running"


def test_a_write_is_judged_again_when_it_is_edited_or_the_state_changes():
    only_api = rule('tool.arguments.service == "api"', when='tool.name == "ops.roll_back"')
    t = table(only_api, rule("vars.spend <= 100", name="money"))
    t.say("Roll back.", WRITE, READ)
    t.do(respond("amend", 0, KIM, POLICY, arguments='{"service": "db"}'))
    assert (t.state.executions[2].end.code, steps(t.state)) == ("rule", [RunTool(1)])
    t.do(c.FinishTool(1, "ok", ""))
    t.say("Again.", WRITE)
    t.do(vote(3, KIM))
    spending(t, 150)
    t.do(c.BeginWrite(3, POLICY))
    assert not any(use.began for use in t.state.executions)


def test_time_that_passed_while_a_write_waited_counts():
    t = table(rule("elapsed < 60", when="tool.write"))
    t.do(c.Reserve(0, "m", 100, 1000, len(t.state.history.items)), now=1000)
    t.do(c.CallAnswered(0, 100, 50, "", calls=(WRITE,)), now=1001)
    t.do(vote(0, KIM), now=1059)
    assert e.WriteBegan(0) not in t.do(c.BeginWrite(0, POLICY), now=1061)


@pytest.mark.parametrize("content", ["vars.spend < 5", "message > 1", "tool.arguments.x", "round"])
def test_a_rule_that_can_t_be_evaluated_is_reported_once_and_lets_no_write_through(content):
    t = table(rule(content, "warn"), spend=None)
    t.say("Both.", READ, WRITE)
    assert (steps(t.state), t.state.executions[1].end.code) == ([RunTool(0)], "rule")
    t.do(c.FinishTool(0, "ok", ""))
    t.play()
    assert t.reason == "completed"
    assert (
        sum(line.startswith("Could not evaluate the rule 'cap'") for line in t.shown("rule")) == 1
    )


def test_an_error_never_quotes_a_private_value():
    roles = [role("Ada", variables={"floor": "hush-hush"})]
    t = table(rule("int(private.floor) > 1"), roles=roles)
    t.play()
    assert "private variable" in t.shown("rule")[0]
    assert "hush" not in "".join(t.shown("rule"))


@pytest.mark.parametrize(
    ("first", "second", "doing"),
    [
        ({"priority": 1}, {"priority": 2}, "ruling"),
        ({}, {"priority": 9}, "ended"),
        ({}, {}, "ended"),
    ],
)
def test_priority_settles_a_conflict_and_else_the_stricter_rule(first, second, doing):
    t = table(
        rule(QUIET, "ask", "a", **first),
        rule(QUIET, "stop", "b", **second),
        rule(QUIET, "warn", "c", priority=1),
    )
    t.say("A secret.")
    assert (phase(t.state), len(t.shown("rule"))) == (doing, 3)


def test_a_prose_rule_reaches_a_prompt_while_its_trigger_holds():
    late = {"content": "Name a price.", "when": 'round == 2 && speaker == "Bob"', "priority": 1}
    t = table({"content": "Be brief."}, late, rule("vars.spend < 5"), limits={"rounds": 3})
    cues = []
    while t.ready:
        assert "vars.spend" not in text_of(t.prompt())
        cues.append("- Name a price.\n- Be brief." in t.prompt()[-1].text)
        t.say()
    assert cues == [False, False, False, True, False, False]


def test_a_supervisor_judges_prose_rules():
    polite = {"name": "manners", "content": "Be polite.", "on_breach": "retry"}
    t = table(polite, supervisor=role("Sue"), limits={"rounds": 1})
    t.say("Fool.")
    assert (t.speaker, t.shown("agent")) == ("Sue", [])
    assert "Fool." in t.prompt()[-1].text
    t.says({"broken": [{"rule": 1, "why": "It is an insult."}]}, "I disagree.", {"broken": []})
    t.says("So do I.", {"broken": [{"rule": 7}]}, "No idea.")
    assert (t.shown("agent"), t.reason) == (["I disagree.", "So do I."], "completed")
    assert "'manners': It is an insult" in t.shown("rule")[0]
    assert "goes unchecked" in t.shown("greenroom")[0]


def test_a_meeting_goes_on_until_its_condition_holds():
    t = table(until='message.contains("3")')
    assert (t.play(), t.reason) == (["Ada", "Bob", "Ada"], "completed")
    t = table(until="vars.spend > 0", limits={"rounds": 1})
    assert (t.play(), t.reason) == (["Ada", "Bob"], "round_limit")


def test_a_rule_on_calls_sees_the_value_as_it_is_stored_and_the_variables_as_they_are():
    t = table(rule("tool.arguments.value < vars.spend"), spend=500)
    t.say("Down, and up.", setting("400"), setting("600"))
    assert [use.end and use.end.code for use in t.state.executions] == [None, "rule"]
    t.do(c.AllowVariableChange(0))
    spending(t, 400)
    assert steps(t.state) == [RunTool(0)]


def test_an_exception_covers_only_the_values_that_were_asked_about():
    t = table(rule("vars.spend <= 100", "ask"), spend=101)
    t.do(respond("allow", 0, LEE))
    t.say("Now.", WRITE)
    t.do(respond("allow", 1, LEE))
    spending(t, 1_000_000)
    t.do(vote(0, KIM))
    assert (phase(t.state), steps(t.state)) == ("ruling", [])


def test_an_outranked_rule_fires_once_the_other_is_mended():
    t = table(
        rule("vars.spend < 200", "block", priority=1), rule("vars.spend < 100", "stop"), spend=300
    )
    assert t.reason is None
    spending(t, 150)
    assert t.reason == "rule"


def test_a_chair_s_question_gives_no_private_value_away():
    roles = [role("Cy", variables={"limit": 437}), role("Ada"), role("Bob")]
    t = table(rule("!message.contains(string(private.limit))"), mode="moderated", roles=roles)
    t.say({"next": "Bob", "question": "Can you do 437?"})
    assert "437" not in str([t.shown("chair", "greenroom"), t.prompt()])


def test_a_question_that_can_t_be_paid_for_leaves_the_ending_as_it_was():
    t = table()
    t.play()
    t.do(c.Ask(KIM, "Why?"))
    t.do(c.CapReached(t.ready[0], "cost_limit", "The cap is reached."))
    assert (t.reason, t.shown("greenroom")[-1]) == (
        "completed",
        "That gets no answer. The cap is reached.",
    )
