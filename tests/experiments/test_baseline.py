import asyncio
import itertools
import re
import runpy
from pathlib import Path

import pytest

from bot.experiments.questions import read_questions
from bot.experiments.running import work
from bot.experiments.tables import tables
from tests.doubles.model import Refuse, Say
from tests.support import eventually

EXAMPLE = Path(__file__).parents[2] / "examples" / "baseline"


def is_alone(request):
    return request.text.startswith("You answer")


@pytest.fixture
def questions(folder, proposed):
    def questions(count, expected="7"):
        rows = "".join(f"Question {n}?,{expected}\n" for n in range(count))
        return folder.write("q.csv", f"question,expected\n{rows}")

    return questions


async def test_a_meeting_that_lost_is_said_to_have_lost(experiment, questions, model):
    model.reply = lambda request: "Answer: 7" if is_alone(request) else "Answer: 8"
    [table] = tables(await experiment(baseline=questions(8)))
    assert [row[1] for row in table.rows] == ["0% (0% to 32%)", *["100% (68% to 100%)"] * 2]
    assert table.rows[1][3] == "-100 (-100 to -43)"
    assert table.findings[0].startswith("The meeting lost to one call by 100 points, for ")
    assert table.findings[1].startswith("The meeting lost to the vote by 100 points")


async def test_the_vote_spends_what_the_meeting_did_on_calls_that_see_nothing_of_it(
    experiment, questions, model, folder
):
    folder.space(rounds=2, background="We sell tea.", minutes=True)
    alone = itertools.chain(["Answer: 9"], itertools.repeat("Answer: 7"))
    minutes = {"decision": {"text": "It is 7."}, "reasons": [{"text": "Not 8."}]}
    model.reply = lambda r: (
        next(alone) if is_alone(r) else minutes if r.speaker == "Minutes" else "I say 8."
    )
    [run] = (await experiment(baseline=questions(1))).runs
    meeting, one, vote = run.arms.values()
    assert [arm.score for arm in (meeting, one, vote)] == [1, 0, 1]
    assert meeting.tokens - one.tokens < vote.tokens <= meeting.tokens
    assert meeting.tokens + vote.tokens == model.billed
    calls = [request.text for request in model.requests if is_alone(request)]
    assert len(calls) == len(vote.conversations) > 2
    assert set(calls) == {calls[0]}
    assert "We sell tea." in calls[0]
    assert "I say" not in calls[0]


@pytest.mark.parametrize(("taste", "share"), [("first", 0.5), ("Alone", 1), ("Together", 0)])
async def test_a_judge_compares_blind_and_in_both_orders(
    experiment, questions, model, taste, share
):
    def reply(request):
        if request.speaker != "Judge":
            return "Alone." if is_alone(request) else "Together, as Ada said."
        first = re.search(r'source="A">\n(\w+)', request.text)[1]
        return f"Reasons.\nWinner: {'A' if taste in ('first', first) else 'B'}"

    model.reply = reply
    results = await experiment(baseline=questions(1, expected=""))
    assert [arm.score for arm in results.runs[0].arms.values()] == [None, share, share]
    judging = [request.text for request in model.requests if request.speaker == "Judge"]
    assert len(judging) == 4
    assert not any(re.search("Ada|meeting|vote", text) for text in judging)
    assert "model-judged" in tables(results)[0].header[1]
    assert results.groups[0].comparisons[0].leads["vote"].mean == 1 - 2 * share
    assert results.groups[0].sample(results.experiment.ranked_by) == [1 - share]


async def test_repeats_of_a_question_count_as_one(experiment, questions, model):
    model.reply = lambda request: "Answer: 7" if is_alone(request) else "Answer: 8"
    [comparison] = (await experiment(baseline=questions(2), repeats=4)).groups[0].comparisons
    assert (comparison.questions, comparison.leads["vote"].sign) == (2, 0)


async def test_a_call_that_fails_fails_its_run_and_is_no_wrong_answer(experiment, questions, model):
    model.reply = lambda request: Refuse(401) if is_alone(request) else "Answer: 7"
    results = await experiment(baseline=questions(1))
    assert (results.runs[0].reason, results.groups[0].comparisons) == ("failed", [])
    assert results.runs[0].detail.startswith("The call 'call 1' gave no reply.")


async def test_calls_that_were_answered_are_not_made_again(begin, driver, questions, model):
    model.script = ["word " * 200, "Answer: 7", "Answer: 1", "Answer: 2"]
    model.script.append(Say("Never sent.", gate=asyncio.Event()))
    record = await begin(baseline=questions(1))
    working = asyncio.create_task(work(driver, record))
    await eventually(lambda: len(model.requests) == 5)
    working.cancel()
    await asyncio.wait([working])
    await work(driver, record)
    [run] = await record.runs()
    assert run.arms["one_call"].answer == "Answer: 1"
    assert len(model.requests) - 3 - len(run.arms["vote"].conversations) in (0, 1)
    assert model.speakers.count("Ada") == 1


def test_the_examples_questions_are_the_generators():
    generated = runpy.run_path(str(EXAMPLE / "questions.py"))["questions"](40)
    saved = read_questions(EXAMPLE / "experiments" / "questions.csv")
    assert [(each.text, int(each.expected)) for each in saved] == generated
