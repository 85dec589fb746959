import random

import pytest

from bot.experiments import contrasts, export, statistics
from bot.experiments.effects import effects
from bot.experiments.experiment import Run
from bot.experiments.results import Results
from bot.experiments.tables import tables

GRID = {"tier": "a,b", "seats": "1,2,3"}


def results_of(it, measure):
    """`measure` gives each run's `m` from its repeat, question and variables. None: it failed."""
    runs = []
    for number in range(it.size):
        cell = it.cell(number)
        value = measure(cell, **it.variables(cell.combination))
        ending = {"reason": "failed", "counts": False} if value is None else {"reason": "completed"}
        runs.append(Run(number=number, measures={"m": 1e6 if value is None else value}, **ending))
    return Results(it, runs)


def first_change(results):
    return effects(results, ["m"])[0].changes["m"]


@pytest.fixture
def planned(proposed):
    return lambda vary=GRID, **keys: proposed(vary=vary, measures={"m": "1"}, **keys).experiment


@pytest.fixture
def questions(folder):
    return folder.write("q.json", [{"question": f"{n}?", "expected": n} for n in range(12)])


def test_one_pair_gives_the_usual_intervals():
    a, b = [1, 2, 4, 9], [2, 2, 3]
    assert contrasts.of_means([(a, b)], 0.05) == pytest.approx(statistics.difference_of_means(a, b))
    a, b = [1, 1, 1, 0], [0, 0, 1]
    wanted = statistics.difference_of_shares(a, b)
    assert contrasts.of_shares([(a, b)], 0.05) == pytest.approx(wanted)


def test_runs_that_never_vary_count_as_different_only_in_numbers():
    pair = [8, 8], [7, 7]
    assert [contrasts.of_means([pair] * n, 0.05).sign for n in (2, 3)] == [0, 1]
    assert [contrasts.of_differences([1] * n, 0.05).sign for n in (5, 6)] == [0, 1]
    assert contrasts.of_means([([0.3], [0.1]), ([0.4], [0.2])], 0.05).sign == 0
    assert contrasts.of_means([([0.1 + 0.2] * 9, [0.3] * 9)], 0.05).sign == 0


def test_the_other_factors_are_not_noise(planned):
    """Each of six cells has a variance of 2, so for `tier` the margin is t(6) * √6 / 3."""
    results = results_of(
        planned(repeats=2), lambda at, tier, seats: 5 * (tier == "b") + 100 * seats + 2 * at.repeat
    )
    table = tables(results)[1]
    assert table.header == ["factor", "change", "runs", "m", "verdict"]
    assert table.rows == [
        ["tier", "a → b", "12", "+5 (+3 to +7)", "better"],
        ["seats", "1 → 2", "8", "+100 (+96.5 to +103)", "better"],  # t(4), for two comparisons
        ["seats", "1 → 3", "8", "+200 (+197 to +203)", "better"],
    ]
    assert table.findings == ["Factors that change m by more than the noise: tier, seats."]


def test_an_effect_line_says_worse_if_lower_is_better(planned):
    it = planned(repeats=2, minimize="m")
    results = results_of(it, lambda at, tier, seats: 5 * (tier == "b") + 2 * at.repeat)
    lines = list(export.summary_lines(results))
    assert [line["type"] for line in lines] == ["combination"] * 6 + ["effect"] * 3
    assert lines[6] == {
        "type": "effect",
        "factor": "tier",
        "value": "b",
        "against": "a",
        "ranked_by": "m",
        "verdict": "worse",
        "measures": {
            "m": pytest.approx({"mean": 5, "low": 3.002, "high": 6.998, "runs": 12}, abs=1e-3)
        },
    }
    assert lines[7]["verdict"] == "noise"


@pytest.mark.parametrize("vary", [{"tier": "a,b"}, {"tier": "a,b", "seats": "1"}])
def test_one_factor_that_varies_has_only_the_ranking(planned, vary):
    assert len(tables(results_of(planned(vary), lambda at, **_: 1))) == 1


def test_missing_runs_do_not_pass_one_factors_effect_to_another(planned):
    def measure(at, tier, seats):
        failed = tier == "b" and (seats == 3 or (seats == 2 and at.repeat > 0))
        return None if failed else 100 * seats

    change = first_change(results_of(planned(repeats=3), measure))
    assert (change.estimate.mean, change.runs) == (0, 10)


def test_a_first_value_without_results_is_not_the_reference(planned):
    results = results_of(planned(), lambda at, tier, seats: None if seats == 1 else seats)
    table = tables(results)[1]
    assert [row[1:4] for row in table.rows[1:]] == [["2 → 1", "0", "–"], ["2 → 3", "4", "+1"]]
    assert table.findings[-1] == "For 1 change, there are no runs to compare."
    assert [row[3] for row in tables(Results(results.experiment, []))[1].rows] == ["–"] * 3


def test_shares_differ_in_points(planned):
    table = tables(results_of(planned(repeats=2), lambda at, tier, seats: tier == "b"))[1]
    assert (table.header[3], table.rows[0][3]) == ("m, in points", "+100 (+45 to +100)")


def test_a_baseline_pairs_by_question_and_repeats_add_no_certainty(planned, questions):
    def measure(at, tier, seats):
        return 1000 * at.question + (tier == "b") * (1 + at.question % 2)

    for repeats in (1, 3):
        it = planned(baseline=questions, repeats=repeats, maximize="m")
        found = first_change(results_of(it, measure)).estimate
        assert found == pytest.approx(statistics.mean([1, 2] * 6))
    shares = results_of(it, lambda at, tier, seats: tier == "b" and at.question < 3)
    assert first_change(shares).estimate == pytest.approx(statistics.paired([1] * 3 + [0] * 9))


def test_a_random_sample_uses_every_combination_once_all_have_run(planned):
    it = planned({"tier": "a,b", "seats": "1..1000"}, sample=12)
    results = results_of(it, lambda at, tier, seats: 50 * (tier == "b") + seats % 3)
    change = first_change(results)
    assert (change.runs, change.estimate.sign) == (12, 1)
    assert effects(Results(it, results.runs[:-1]), ["m"])[0].changes == {}


def test_intervals_cover_the_true_effect_with_unequal_spread_and_missing_runs(planned):
    it, chance = planned(repeats=4), random.Random(1)

    def measure(at, tier, seats):
        value = chance.gauss(seats * (10 + (tier == "b")), seats + (tier == "b"))
        return None if chance.random() < 0.1 else value

    found = [first_change(results_of(it, measure)).estimate for _ in range(400)]
    assert 0.93 < sum(each.low <= 2 <= each.high for each in found) / len(found) < 0.98
