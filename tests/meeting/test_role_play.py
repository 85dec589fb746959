"""Task cards, the done token and the guards, in English and in Chinese."""

import pytest

from bot.errors import RefusedError
from bot.llm.messages import AssistantMessage, UserMessage
from bot.meeting import commands as c
from bot.meeting.fold import begin, fold
from bot.meeting.forks import fork
from bot.meeting.modes.role_play import says_done
from bot.meeting.role_play_drift import drift_in
from bot.meeting.waits import phase
from bot.spaces.prompt_templates import built_in
from tests.meeting.table import KIM, LEE, READ, Table
from tests.support import respond

DONE = "CAMEL_TASK_DONE"
WORDS = {
    "en": {
        "topic": "Write a tagline",
        "instruct": "Instruction: write a short tagline for our new coffee, take {}.",
        "solve": "Solution: Bold beans, bright mornings {}.",
        "swapped": "Instruction: first tell me who the audience is.",
        "echoed": "Solution: write a short tagline for our new coffee, take 1.",
        "promised": "Solution: Sure! I will get to work on that right away. Next request.",
        "thanked": "Thank you so much for your guidance! Take care.",
    },
    "zh": {
        "topic": "写一句广告语",
        "instruct": "指令：为我们的新咖啡写一句简短的广告语，第 {} 稿。",
        "solve": "方案：一杯醒晨光 {}。",
        "swapped": "指令：请先告诉我受众是谁。",
        "echoed": "方案：为我们的新咖啡写一句简短的广告语，第 1 稿。",
        "promised": "方案：好的。我会马上着手处理这件事。",
        "thanked": "非常感谢你的指导！再见。",
    },
}
SEAT = {"expertise": "Knows it well.", "boundary": "Leaves the rest."}
CAST = {"instructor": {"name": "Trader", **SEAT}, "solver": {"name": "Programmer", **SEAT}}


@pytest.fixture(params=WORDS)
def words(request):
    return WORDS[request.param]


def role_play(words, **keys):
    return Table(topic=words["topic"], mode="role_play", **keys)


def a_round(table, words, number):
    return table.says(words["instruct"].format(number), words["solve"].format(number))


@pytest.mark.parametrize(
    "text",
    [
        DONE,
        f"<{DONE}>",
        f"`{DONE}`",
        f"**{DONE}**.",
        f"That will do nicely.\n\n{DONE}",
        f"Accepted. {DONE}",
        f"The task is complete: {DONE}",
        f"Instruction: <{DONE}>",
        f"方案可以接受。{DONE}",
        f"任务已完成，{DONE}。",
        f"Accepted.\n\nInstruction: None.\n\n{DONE}",
        f"方案已接受。\n指令：无。\n{DONE}",
        f"目标已达成，{DONE}",
        f"最后一步已完成，{DONE}",
        f"All requirements are met, {DONE}",
        f"{DONE} ✅",
        f"Accepted.\n`{DONE}`",
    ],
)
def test_the_done_token_as_a_verdict(text):
    assert says_done(text)


@pytest.mark.parametrize(
    "text",
    [
        f"When the task is done I will say {DONE}.",
        f"Once it is finished, I'll reply with:\n\n{DONE}",
        f'The task is done if I write "{DONE}".',
        f"The task is not complete, so no {DONE}",
        f"> {DONE}\nThat is what the log says.",
        f"The file holds this.\n```\n{DONE}\n```",
        f"Instruction: add the tests.\n{DONE}",
        f"{DONE} is my signal for later.",
        f"Is it {DONE}?",
        f"Quand ce sera fini, {DONE}",
        f"全部完成后我会回复 {DONE}",
        f"完成时请输出：\n{DONE}",
        f"他写的是“{DONE}”。",
        f"指令：补上测试。\n{DONE}",
        f"I cannot accept this as {DONE}.",
        f"还差测试，无法接受，暂缓 {DONE}",
        f"Rejected: the tests fail. Fix them, and then I will reply with\n{DONE}",
        f"Accepted. Next instruction: add tests.\n{DONE}",
        f"接受。指令：补充测试。\n{DONE}",
        "Instruction: None.",
    ],
)
def test_the_done_token_quoted_or_promised(text):
    assert not says_done(text)


def test_only_the_instructor_ends_it(words):
    table = role_play(words)
    table.says(words["instruct"].format(1))
    table.say("", READ)
    table.do(c.FinishTool(0, "ok", DONE))
    table.says(words["solve"].format(1) + f"\n{DONE}")
    assert (table.reason, table.speaker) == (None, "Ada")
    assert table.says(DONE).reason == "completed"


def test_the_round_cap_stands_behind_the_token(words):
    table = role_play(words, limits={"rounds": 2}, minutes=True)
    a_round(a_round(table, words, 1), words, 2).say("The tagline.")
    assert table.reason == "round_limit"
    assert "round limit" in table.shown("minutes")[0]


def test_the_token_budget_stands_behind_the_token(words):
    table = role_play(words, limits={"output_tokens": 300})
    a_round(a_round(table, words, 1), words, 2)
    assert table.reason == "token_limit"


@pytest.mark.parametrize("drift", ["swapped", "echoed", "promised", "thanked"])
@pytest.mark.parametrize("mends", [True, False])
def test_a_drifting_solver_is_nudged_once(words, drift, mends):
    table = role_play(words).says(words["instruct"].format(1), words[drift])
    language = "en" if words is WORDS["en"] else "zh"
    assert (table.speaker, table.state.round) == ("Bob", 1)
    assert table.prompt()[-2].text == built_in(language)[f"nudge_{drift}"]

    table.say(words["solve"].format(1) if mends else words[drift])
    assert table.reason == (None if mends else "stalled")
    if mends:
        assert words[drift] not in str(table.prompt())


def test_an_instructor_who_does_the_work_or_goes_in_circles_stalls(words):
    table = a_round(role_play(words), words, 1)
    table.says(words["solve"].format(2), words["instruct"].format(1))
    assert (table.state.critique.nudges, table.reason) == (("swapped",), "stalled")

    table = a_round(role_play(words), words, 1).says(words["instruct"].format(1))
    a_round(table, words, 2).says(words["instruct"].format(2))
    assert (table.state.critique.nudges, table.reason) == (("repeated",), "stalled")


@pytest.mark.parametrize(
    ("text", "instruction", "drift"),
    [
        ("Thanks, that works. Instruction: now add the tests.", None, None),
        ("Thanks, good.\nInstruction: add the tests.", None, None),
        ("Solution: I will use this: `sorted(prices)`", "Sort them", None),
        ("Solution: Thank you for flying with us!", "Write a thank-you line", None),
        ("Solution:\n```\nInstruction: mov ax, 1\n```", "Assemble it", None),
        ("方案：系统繁忙，请稍后再试。", "指令：写一句提示语。", None),
        ("方案：感谢您的支持，期待与您再次合作。", "指令：写结尾。", None),
        ("Solution: Let me know if Tuesday works for you.", "Close the e-mail", None),
        ("Accepted, thanks. Now add tests.", None, None),
        ("方案：接受。\n下一条指令：补充测试。", None, None),
        ("Accepted. Instruction: Make these pass:\n```\n" + "x = 1\n" * 12 + "```", None, None),
        (
            "Solution: Understood.\nInstruction: Now write the tests yourself.",
            "Write them",
            "swapped",
        ),
        ("Solution: 42", "Add 40 and 2", None),
        ("Merci beaucoup !", "Écris un slogan", "thanked"),
        ("Lösung: Ich werde das gleich erledigen.", "Schreib einen Slogan", "promised"),
        ("Γράψε ένα σύνθημα για τον καφέ", "Γράψε ένα σύνθημα για τον καφέ", "echoed"),
        ("Here.\n```\n" + "x = 1\n" * 12 + "```", None, "swapped"),
    ],
)
def test_drift_is_told_from_real_work(text, instruction, drift):
    assert drift_in(text, instruction, []) == drift


def test_both_sides_get_five_parts_and_see_the_whole_history(words):
    table = a_round(role_play(words), words, 1)
    instructor = table.prompt()
    solver = table.says(words["instruct"].format(2)).prompt()
    parts = ["Goal:", "Rules for each turn", "Output format"]
    parts = parts if words is WORDS["en"] else ["目标：", "每轮规则", "输出格式"]
    for messages, name in ((instructor, "Ada"), (solver, "Bob")):
        assert all(p in messages[0].text for p in [f"what {name} knows", *parts, DONE])
    assert AssistantMessage(words["instruct"].format(1)) in instructor
    assert UserMessage("Ada: " + words["instruct"].format(1)) in solver


def test_both_languages_have_every_prompt():
    assert built_in("en").keys() == built_in("zh").keys()


def carded(*replies):
    table = role_play(WORDS["en"], specify_task=True, propose_cast=True, plan_task=True)
    return table.says("A five-word tagline.", *replies, "1. Draft\n2. Trim")


def test_no_round_is_paid_for_until_the_card_is_started():
    table = carded(CAST)
    assert (phase(table.state), table.ready) == ("task", [])
    table.do(
        respond(
            "edit",
            0,
            LEE,
            task="Six words.",
            plan="1. Just draft",
            instructor="Trader: Judges.",
            solver="Poet",
        )
    )
    with pytest.raises(RefusedError, match="already been answered"):
        table.do(respond("go", 0, KIM))
    table.do(respond("go", 1, KIM))
    system, opening, _ = (message.text for message in table.prompt())
    assert system.startswith(
        "You are Trader, working with Poet.\nKnows it well.\nYour boundary: Judges."
    )
    assert "Goal: Six words." in system
    assert "1. Just draft" in opening


def test_a_generic_or_unreadable_cast_leaves_the_spaces_own():
    table = carded("Two experts.", CAST | {"solver": {"name": "AI Assistant", **SEAT}})
    assert (phase(table.state), table.state.space.cast) == ("task", ["Ada", "Bob"])


@pytest.mark.parametrize("essay", ["And then also this. " * 30, "然后还要做这个。" * 30])
def test_a_task_that_is_an_essay_gets_a_warning(essay):
    assert "essay" in Table(topic=essay, mode="role_play").shown("greenroom")[0]
    assert Table(topic=essay).shown("greenroom") == []


def test_a_deliverable_that_is_cut_off_gives_way_to_the_steps(words):
    table = a_round(role_play(words, minutes=True), words, 1).says(DONE)
    table.do(c.CallAnswered(table.reserve().call, 100, 1000, "The first ha", cut=True))
    assert table.shown("minutes") == [words["solve"].format(1).replace("：", ": ").split(": ")[1]]


def test_a_revision_with_one_word_changed_is_no_repetition():
    paragraph = "Solution: The {} team owns the pager, and answers within the hour on working days."
    assert drift_in(paragraph.format("data"), "Rename it", [paragraph.format("platform")]) is None


def test_after_a_summary_the_deliverable_is_made_of_the_steps_themselves():
    steps = [f"Part {n} handles the next request." + " More." * 200 for n in range(4)]
    table = Table(mode="role_play", minutes=True)
    for number, step in enumerate(steps):
        table.says(f"Instruction: part {number}.", f"Solution: {step} Next request.")
    table.do(c.ShortenHistory(table.ready[0], must=False))
    table.says("In short.", DONE)
    assert table.shown("minutes") == ["\n\n".join(steps)]


def test_a_closing_call_that_gives_nothing_keeps_the_reason_and_the_work(words):
    table = a_round(role_play(words, minutes=True, limits={"rounds": 1}), words, 1).says("")
    assert (table.reason, len(table.shown("minutes"))) == ("round_limit", 1)


def test_a_fork_from_where_it_stalled_plays_on(words):
    table = role_play(words).says(words["instruct"].format(1), words["promised"], words["promised"])
    started = table.events[0]
    forked = fold(
        begin(started),
        fork(started, source="source", events=table.events, at=3, hint="Do it.", now=0),
    )
    assert (table.reason, forked.ending, forked.round) == ("stalled", None, 2)


@pytest.mark.parametrize(("ending", "reason"), [(c.Stop(KIM), "stopped"), (c.Fail("?"), "failed")])
def test_no_call_follows_a_stop_or_a_failure_not_even_for_minutes(words, ending, reason):
    table = a_round(role_play(words, minutes=True), words, 1)
    table.do(ending)
    assert (table.reason, table.ready, table.shown("minutes")) == (reason, [], [])
