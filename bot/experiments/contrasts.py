"""The mean difference between two values of a factor, over several matched pairs of samples."""

import math
from collections.abc import Iterator, Sequence
from statistics import fmean, variance

from bot.experiments import statistics
from bot.experiments.statistics import Estimate

Sample = Sequence[float]
Pair = tuple[Sample, Sample]  # two samples that differ in one factor only


def of_means(pairs: Sequence[Pair], alpha: float) -> Estimate:
    """Estimate the mean of each pair's first mean minus its second. Each pair counts the same.

    The interval is Welch's, from the spread within the samples. If most samples have one value,
    it is Student's, from the spread between the pairs.
    """
    gaps, sides = differences(pairs), list(zip(*pairs, strict=True))
    if any(2 * sum(len(sample) > 1 for sample in side) < len(side) for side in sides):
        return of_differences(gaps, alpha)
    gap, parts = fmean(gaps), [part for side in sides for part in _variances(side)]
    if not (spread := sum(part for part, _ in parts)):
        # Runs that never vary prove a difference only if so clean a split is unlikely by chance.
        splits = (math.comb(len(a) + len(b), len(a)) for a, b in pairs if a[0] != b[0])
        return Estimate(gap, gap, gap) if 2 / math.prod(splits) < alpha else Estimate(gap)
    freedom = 1 / sum((part / spread) ** 2 / degrees for part, degrees in parts)
    margin = statistics.t_quantile(1 - alpha / 2, freedom) * math.sqrt(spread) / len(pairs)
    return Estimate(gap, gap - margin, gap + margin)


def of_shares(pairs: Sequence[Pair], alpha: float) -> Estimate:
    """Estimate the same difference for true-or-false values, with Newcombe's interval.

    Samples of unequal size give less certainty, so each side has its effective number of runs.
    """
    first, second = (
        (fmean(map(fmean, side)), len(side) ** 2 / sum(1 / len(sample) for sample in side))
        for side in zip(*pairs, strict=True)
    )
    return statistics.newcombe(first, second, alpha)


def of_differences(gaps: Sample, alpha: float) -> Estimate:
    """Estimate the mean of paired differences, with Student's interval."""
    if not math.isclose(min(gaps), max(gaps)):
        return statistics.mean(gaps, alpha)
    gap, by_chance = fmean(gaps), 2 / 2 ** len(gaps)  # that all have the same sign
    return Estimate(gap, gap, gap) if by_chance < alpha else Estimate(gap)


def differences(pairs: Sequence[Pair]) -> list[float]:
    """List each pair's first mean minus its second. A rounding error counts as zero."""
    means = ((fmean(a), fmean(b)) for a, b in pairs)
    return [0.0 if math.isclose(a, b, rel_tol=1e-13) else a - b for a, b in means]


def _variances(samples: Sequence[Sample]) -> Iterator[tuple[float, int]]:
    """Yield the variance that each sample's mean adds to their sum, and its degrees of freedom.

    A sample of one value is taken to vary as much as the others do on average.
    """
    repeated = [sample for sample in samples if len(sample) > 1]
    borrowed = (len(samples) - len(repeated)) / len(repeated)
    for sample in repeated:
        yield variance(sample) * (1 / len(sample) + borrowed), len(sample) - 1
