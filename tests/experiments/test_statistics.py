"""The values are SciPy's and statsmodels', but for Bonett and Price's, from their formula."""

import random

import pytest

from bot.experiments import statistics as s

# Student's sleep data (1908)
FIRST = [0.7, -1.6, -0.2, -1.2, -0.1, 3.4, 3.7, 0.8, 0.0, 2.0]
SECOND = [1.9, 0.8, 1.1, 0.1, -0.1, 4.4, 5.5, 1.6, 4.6, 3.4]


def out_of(hits, count):
    return [1] * hits + [0] * (count - hits)


@pytest.mark.parametrize(
    ("probability", "freedom", "t"),
    [
        (0.975, 1, 12.7062),
        (0.975, 2, 4.3027),
        (0.975, 9, 2.2622),
        (0.975, 30, 2.0423),
        (0.975, 1000, 1.9623),
        (0.995, 5, 4.0321),
        (0.9995, 1, 636.6192),
        (0.6, 10, 0.2602),
    ],
)
def test_students_t(probability, freedom, t):
    assert s.t_quantile(probability, freedom) == pytest.approx(t, abs=1e-4)


def test_a_mean():
    gains = [b - a for a, b in zip(FIRST, SECOND, strict=True)]
    assert s.mean(gains) == pytest.approx((1.58, 0.7001142, 2.4598858))
    assert s.mean([3]) == (3, None, None)


def test_welchs_difference():
    gap = s.difference_of_means(FIRST, SECOND)
    assert gap == pytest.approx((-1.58, -3.3654832, 0.2054832))
    assert gap.sign == 0


@pytest.mark.parametrize(
    ("hits", "count", "low", "high"),
    [(81, 263, 0.2553, 0.3662), (15, 148, 0.0624, 0.1605), (0, 20, 0, 0.1611)],
)
def test_wilsons_interval(hits, count, low, high):
    assert s.share(out_of(hits, count))[1:] == pytest.approx((low, high), abs=1e-4)


@pytest.mark.parametrize(
    ("a", "b", "low", "high"),
    [
        ((56, 70), (48, 80), 0.0524, 0.3339),
        ((9, 10), (3, 10), 0.1705, 0.8090),
        ((0, 10), (0, 20), -0.1611, 0.2775),
    ],
)
def test_newcombes_difference(a, b, low, high):
    gap = s.difference_of_shares(out_of(*a), out_of(*b))
    assert gap[1:] == pytest.approx((low, high), abs=1e-4)


def test_bonett_and_prices_paired_difference():
    gap = s.paired([1] + [-1] * 7 + [0] * 13)
    assert gap == pytest.approx((-0.286, -0.508, -0.013), abs=1e-3)
    assert gap.sign == -1


def test_a_few_runs_that_agree_prove_nothing_and_many_do():
    assert s.difference_of_means([7], [8]).sign == 0
    assert s.difference_of_means([7, 7], [8, 8]).sign == 0
    assert s.difference_of_means([7] * 5, [8] * 5).sign == -1
    assert s.difference_of_means([7] * 5, [7] * 5).sign == 0
    assert s.paired([-1] * 3).sign == 0
    assert s.paired([-1] * 8).sign == -1


def test_equal_arms_are_seldom_told_apart():
    chance = random.Random(1)
    trials = [[chance.randint(0, 1) - chance.randint(0, 1) for _ in range(40)] for _ in range(600)]
    assert 0.02 < sum(s.paired(each).sign != 0 for each in trials) / len(trials) < 0.08
