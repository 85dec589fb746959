"""Means and differences, each with its confidence interval."""

import math
from collections.abc import Sequence
from statistics import NormalDist, fmean, pstdev, variance
from typing import NamedTuple

ALPHA = 0.05
TINY = 1e-300


class Estimate(NamedTuple):
    """A mean and its confidence interval. There is no interval if there are too few values."""

    mean: float
    low: float | None = None
    high: float | None = None

    @property
    def sign(self) -> int:
        """1 if the interval is above zero, -1 if it is below, and 0 if it is within the noise."""
        if self.low is None or self.high is None:
            return 0
        return (self.low > 0) - (self.high < 0)

    def within(self, least: float, most: float) -> "Estimate":
        """Limit the interval to the values that the measure can have."""
        if self.low is None or self.high is None:
            return self
        return Estimate(self.mean, max(self.low, least), min(self.high, most))


def mean(values: Sequence[float], alpha: float = ALPHA) -> Estimate:
    """Estimate a mean, with Student's interval."""
    count, middle = len(values), fmean(values)
    if count < 2:
        return Estimate(middle)
    margin = t_quantile(1 - alpha / 2, count - 1) * math.sqrt(variance(values) / count)
    return Estimate(middle, middle - margin, middle + margin)


def share(values: Sequence[float]) -> Estimate:
    """Estimate the mean of values from 0 to 1, with Wilson's interval, which suits both ends."""
    return Estimate(fmean(values), *_wilson(fmean(values), len(values), ALPHA))


def difference_of_means(a: Sequence[float], b: Sequence[float], alpha: float = ALPHA) -> Estimate:
    """Estimate the mean of `a` minus the mean of `b`, with Welch's interval."""
    gap = fmean(a) - fmean(b)
    if min(len(a), len(b)) < 2:
        return Estimate(gap)
    of_a, of_b = variance(a) / len(a), variance(b) / len(b)
    if not (spread := of_a + of_b):
        # Two sevens against two eights show no spread, but that often happens by chance.
        by_chance = 2 / math.comb(len(a) + len(b), len(a))
        return Estimate(gap, gap, gap) if by_chance < alpha else Estimate(gap)
    freedom = 1 / ((of_a / spread) ** 2 / (len(a) - 1) + (of_b / spread) ** 2 / (len(b) - 1))
    margin = t_quantile(1 - alpha / 2, freedom) * math.sqrt(spread)
    return Estimate(gap, gap - margin, gap + margin)


def difference_of_shares(a: Sequence[float], b: Sequence[float], alpha: float = ALPHA) -> Estimate:
    """Estimate the share in `a` minus the share in `b`, with Newcombe's interval."""
    return newcombe((fmean(a), len(a)), (fmean(b), len(b)), alpha)


def newcombe(a: tuple[float, float], b: tuple[float, float], alpha: float) -> Estimate:
    """Estimate the difference of two shares, each given with the size of its sample."""
    first, second = a[0], b[0]
    (a_low, a_high), (b_low, b_high) = _wilson(*a, alpha), _wilson(*b, alpha)
    gap = first - second
    return Estimate(
        gap,
        gap - math.hypot(first - a_low, b_high - second),
        gap + math.hypot(a_high - first, second - b_low),
    )


def paired(differences: Sequence[float], alpha: float = ALPHA) -> Estimate:
    """Estimate the mean of paired differences from -1 to 1, with Bonett and Price's interval.

    It adds one win and one loss, so that a few questions that all agree prove nothing.
    """
    padded = [*differences, 1, -1]
    middle, margin = fmean(padded), _z(alpha) * pstdev(padded) / math.sqrt(len(padded))
    return Estimate(fmean(differences), max(-1, middle - margin), min(1, middle + margin))


def t_quantile(probability: float, freedom: float) -> float:
    """Return a quantile of Student's t distribution, for a probability above one half."""
    tails, low, high = 2 * (1 - probability), 0.0, 1.0
    while _two_tails(high, freedom) > tails:
        low, high = high, 2 * high
    for _ in range(50):
        middle = (low + high) / 2
        low, high = (middle, high) if _two_tails(middle, freedom) > tails else (low, middle)
    return high


def _z(alpha: float) -> float:
    return NormalDist().inv_cdf(1 - alpha / 2)


def _wilson(part: float, count: float, alpha: float) -> tuple[float, float]:
    square = _z(alpha) ** 2
    middle = (count * part + square / 2) / (count + square)
    margin = math.sqrt(square * (count * part * (1 - part) + square / 4)) / (count + square)
    return max(0, min(part, middle - margin)), min(1, max(part, middle + margin))


def _two_tails(t: float, freedom: float) -> float:
    return _incomplete_beta(freedom / (freedom + t * t), freedom / 2, 0.5)


def _incomplete_beta(x: float, a: float, b: float) -> float:
    """Compute the regularised incomplete beta function, by Lentz's continued fraction method."""
    if not x:
        return 0
    if x > (a + 1) / (a + b + 2):  # the fraction converges quickly only below this
        return 1 - _incomplete_beta(1 - x, b, a)
    fraction, above, below = 1.0, 1.0, 0.0
    for step in range(1, 10_000):
        m = step // 2
        term = -(a + m) * (a + b + m) if step % 2 else m * (b - m)
        term *= x / ((a + step - 1) * (a + step))
        above, below = (1 + term / above) or TINY, 1 / ((1 + term * below) or TINY)
        fraction *= above * below
        if abs(above * below - 1) < 1e-14:
            break
    log_beta = math.lgamma(a) + math.lgamma(b) - math.lgamma(a + b)
    return math.exp(a * math.log(x) + b * math.log1p(-x) - log_beta) / (a * fraction)
