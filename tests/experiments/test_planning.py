from pathlib import Path

import pytest

from bot.errors import UserError
from bot.experiments.design import design_of
from bot.experiments.levels import levels
from bot.experiments.planning import propose
from bot.meeting.values import HERE
from bot.project import Project
from tests.support import KEY
from tests.worker.conftest import KIM

EXAMPLES = Path(__file__).parents[2] / "examples"


@pytest.mark.parametrize(
    ("written", "values"),
    [
        ("a, b", ["a", "b"]),
        ("高，低", ["高", "低"]),
        ('"a, b",c', ["a, b", "c"]),
        ('[1, 2],{"a": 1, "b": 2}', ["[1, 2]", '{"a": 1, "b": 2}']),
        ("1..3,10", ["1", "2", "3", "10"]),
        ("-10..25:10", ["-10", "0", "10", "20"]),
        ("0..0.3:0.1", ["0", "0.1", "0.2", "0.3"]),
        (["a, b", 5, True], ["a, b", "5", "true"]),
    ],
)
def test_lists_and_ranges(written, values):
    assert levels("x", written, 0) == values


def test_a_sample_follows_its_seed():
    drawn = levels("x", "1..1000000000~5", 1)
    assert drawn == levels("x", "1..1000000000~5", 1) != levels("x", "1..1000000000~5", 2)
    assert len(set(drawn)) == 5
    assert all(0 <= float(each) <= 1.5 for each in levels("x", "0..1.5~9", 1))


def test_a_huge_grid_can_be_sampled(proposed):
    vary = {"seats": "1..1000", "offer": "1..1000", "Ada.budget": "1..1000"}
    first, again, other = (proposed(vary=vary, sample=6, seed=n).experiment for n in (1, 1, 2))
    assert first.size == len(set(first.combinations)) == 6
    assert first.combinations == again.combinations != other.combinations


@pytest.mark.parametrize(
    ("keys", "said"),
    [
        ({"vary": {"teir": "a"}}, "Did you mean 'tier'"),
        ({"vary": {"tier": ""}}, "Give 'tier' 1 to 1,000 values"),
        ({"vary": {"seats": "5,many"}}, "'seats' must be a number"),
        ({"vary": {"seats": "1,000"}}, "Write 1000"),
        ({"vary": {"seats": "5,5"}}, "one value twice"),
        ({"vary": {"seats": "5..1"}}, "must rise"),
        ({"vary": {"seats": "0..1.5"}}, "needs a step"),
        ({"vary": {"seats": "1..999999999"}}, "up to 1,000 values"),
        ({"vary": {"seats": "1..1000", "offer": "1..1000"}}, "That is 1,000,000 runs"),
        ({"vary": {"seats": "1,2"}, "set": {"SEATS": 3}}, "given twice"),
        ({"vary": {"temperature": "0,3"}}, "from 0 to 2"),
        ({"vary": {"mode": "panel,debate"}}, "With mode=debate: 'debate' takes at least two"),
        ({"vary": {"cast": "Ada+Bub"}}, "no role 'Bub'"),
        ({"vary": {"Ada.model": "big"}}, "no model 'big'"),
        ({"measures": {"m": "vars.ofer > 1"}}, "Did you mean 'offer'"),
        ({"measures": {"m": "private.budget"}}, "given no 'private'"),
        ({"measures": {"tokens": "1"}}, "can't be called 'tokens'"),
        ({"maximize": "tier"}, "no measure 'tier'"),
        ({"maximize": "offer", "minimize": "tokens"}, "One measure ranks"),
        ({"judge": "Nobody"}, "no role 'Nobody'"),
        ({"budget": {"cost": 1}}, "has no 'price'"),
        ({"topic": ""}, "Give either a topic"),
    ],
)
def test_a_slip_is_named_before_anything_runs(proposed, keys, said):
    with pytest.raises(UserError, match=said):
        proposed(**keys)


def test_it_states_its_runs_and_the_most_that_it_can_spend(proposed, folder):
    folder.space(limits={"tokens": 5000}, shared_variables={"tier": "string"})
    folder.config(models={"default": {"price": {"input": 1, "output": 4}}})
    proposal = proposed(vary={"tier": "a,b,c"}, repeats=2)
    assert proposal.statement.startswith(
        "6 runs (3 combinations × 2 repeats), 4 at a time. "
        "It can spend at most 30,000 tokens and 0.12 in money."
    )
    assert proposal.experiment.budget == (30_000, None)


@pytest.mark.parametrize("typed", ["$1,200.00", "1 200", "1200%"])
def test_an_expected_answer_is_read_as_in_a_file_of_questions(proposed, typed):
    assert proposed(expected=typed).experiment.questions[0].expected == "1200"


def test_no_secret_is_stored(proposed):
    it = proposed(topic=f"Is {KEY} safe?", vary={"tier": [KEY, "b"]}).experiment
    assert KEY not in it.model_dump_json()


def test_flags_go_over_a_file_whose_paths_are_its_own(folder):
    keys = {"space": "duo", "vary": {"a": [1]}, "baseline": "q.csv", "minimize": "tokens"}
    path = folder.write("experiments/e.yaml", keys)
    design = design_of(path, {"vary": ["b=2"], "maximize": "correct", "repeats": None})
    assert (design.vary, design.minimize) == ({"a": [1], "b": "2"}, None)
    assert design.baseline == path.parent / "q.csv"
    with pytest.raises(UserError, match=r"e.yaml:2: .*Did you mean 'repeats'"):
        design_of(folder.write("e.yaml", "space: duo\nrepeat: 2\n"), {})


@pytest.mark.parametrize(
    "path", sorted(EXAMPLES.glob("*/experiments/*.yaml")), ids=lambda path: path.stem
)
def test_each_example_is_ready_to_run(path):
    project = Project({"GREENROOM_CONFIG": str(path.parents[1])}, model="local")
    assert project.check([]) == []
    assert propose(project, design_of(path, {}), HERE, KIM).experiment.size > 1
