"""Each factor's own effect on a measure, averaged over the other factors."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from statistics import fmean

from bot.experiments import contrasts, statistics
from bot.experiments.contrasts import Pair
from bot.experiments.factors import Factor, grid_size
from bot.experiments.results import Results
from bot.experiments.statistics import ALPHA, Estimate

Setting = tuple[int, tuple[int, ...]]  # a question, and the other factors' levels
Samples = dict[Setting, list[float]]  # the numbers that one level gave


@dataclass(frozen=True)
class Change:
    """How much a measure changes, and how many runs that rests on."""

    estimate: Estimate
    runs: int


@dataclass(frozen=True)
class Effect:
    """What happens when a factor has the value at `level`, in place of the one at `reference`."""

    factor: Factor
    level: int
    reference: int
    changes: dict[str, Change]  # by measure, for those that have runs to compare


def effects(results: Results, measures: list[str]) -> list[Effect]:
    """Compare each factor's first value with its other values, if two or more factors vary."""
    factors = results.experiment.factors
    varied = [position for position, factor in enumerate(factors) if len(factor.values) > 1]
    if len(varied) < 2:
        return []
    return [effect for position in varied for effect in _of_factor(results, position, measures)]


def verdict(results: Results, effect: Effect) -> str | None:
    """Return "better", "worse" or "noise" for the ranking measure, or None if it has no runs."""
    it = results.experiment
    if not (change := effect.changes.get(it.ranked_by)):
        return None
    return ("noise", "better", "worse")[change.estimate.sign * (-1 if it.lowest_first else 1)]


def _of_factor(results: Results, position: int, measures: list[str]) -> Iterator[Effect]:
    it = results.experiment
    samples = {name: _samples(results, position, name) for name in measures}
    is_share = {name: results.is_share(name) for name in measures}
    levels = sorted({combination[position] for combination in it.combinations})
    # A first value whose runs all failed would leave nothing to compare with.
    reference = min(_samples(results, position, it.ranked_by), default=levels[0])
    levels.remove(reference)
    matched = partial(_matched, by_question=it.baseline)
    compare = _unmatched if _is_random_sample(results) else matched
    for level in levels:
        alpha, changes = ALPHA / len(levels), {}
        for name, by_level in samples.items():
            ours, theirs = by_level.get(level, {}), by_level.get(reference, {})
            if change := compare(ours, theirs, alpha, is_share=is_share[name]):
                changes[name] = change
        yield Effect(it.factors[position], level, reference, changes)


def _samples(results: Results, position: int, measure: str) -> dict[int, Samples]:
    """Group a measure's numbers by one factor's level, and then by everything else."""
    it, found = results.experiment, defaultdict[int, Samples](dict)
    for group in results.groups:
        others = list(it.combinations[group.index])
        level = others.pop(position)
        for run, value in group.numbers(measure):
            setting = it.cell(run.number).question, tuple(others)
            found[level].setdefault(setting, []).append(value)
    return found


def _is_random_sample(results: Results) -> bool:
    """Check whether chance alone chose which combinations ran. They run in order, so all must."""
    it = results.experiment
    is_sampled = len(it.combinations) < grid_size(it.factors)
    return is_sampled and not it.baseline and all(group.runs for group in results.groups)


def _matched(
    ours: Samples, theirs: Samples, alpha: float, *, is_share: bool, by_question: bool
) -> Change | None:
    """Compare two levels only where the question and all the other factors are the same."""
    questions = defaultdict[int, list[Pair]](list)
    for setting in sorted(ours.keys() & theirs.keys()):
        questions[setting[0]].append((ours[setting], theirs[setting]))
    if not (pairs := [pair for each in questions.values() for pair in each]):
        return None
    if by_question:
        gaps = [fmean(contrasts.differences(each)) for each in questions.values()]
        estimate = (statistics.paired if is_share else contrasts.of_differences)(gaps, alpha)
    else:
        estimate = (contrasts.of_shares if is_share else contrasts.of_means)(pairs, alpha)
    return Change(estimate, sum(len(a) + len(b) for a, b in pairs))


def _unmatched(ours: Samples, theirs: Samples, alpha: float, *, is_share: bool) -> Change | None:
    """Compare two levels' random combinations. Each combination counts once, as its mean."""
    if not (ours and theirs):
        return None
    a, b = ([fmean(sample) for sample in side.values()] for side in (ours, theirs))
    difference = statistics.difference_of_shares if is_share else statistics.difference_of_means
    return Change(difference(a, b, alpha), sum(map(len, [*ours.values(), *theirs.values()])))
