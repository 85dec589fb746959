"""What the runs add up to: each combination's means, their ranking, and the baseline's arms."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from statistics import fmean

from pydantic import JsonValue

from bot.experiments import statistics
from bot.experiments.experiment import MEETING, RIVALS, Experiment, Run
from bot.experiments.factors import Factor
from bot.experiments.measures import ALWAYS, CORRECT, JUDGED, OF_VARIABLE, SCALES
from bot.experiments.statistics import ALPHA, Estimate
from bot.spaces.variables import Values, show_value


def level_label(factor: Factor, level: int, reveal: bool = False) -> str:
    """Name one of a factor's values, such as "panel" or "Seller+Buyer"."""
    value = factor.shown(level, reveal)
    if factor.kind == "cast" and isinstance(value, list):
        return "+".join(map(str, value))
    return show_value(value)


def label(experiment: Experiment, combination: int, reveal: bool = False) -> str:
    """Name a combination by its values, such as "mode=panel, rounds=2"."""
    chosen = zip(experiment.factors, experiment.combinations[combination], strict=True)
    parts = (f"{factor.name}={level_label(factor, level, reveal)}" for factor, level in chosen)
    return ", ".join(parts) or experiment.space.name


def measured(run: Run) -> Values:
    """Return a run's measures, together with its final variables as `vars.NAME`."""
    return run.measures | {OF_VARIABLE + name: value for name, value in run.variables.items()}


def _numbers(values: Iterable[tuple[Run, JsonValue]]) -> Iterator[tuple[Run, float]]:
    for run, value in values:
        if isinstance(value, int | float) and math.isfinite(value):
            yield run, value


@dataclass(frozen=True)
class Comparison:
    """The arms' results on one kind of question: with an expected answer, or judged."""

    judged: bool
    questions: int
    scores: dict[str, Estimate]  # if judged, the rivals' alone
    tokens: dict[str, float]
    calls: dict[str, float]
    leads: dict[str, Estimate]  # the meeting's, over each rival


@dataclass(frozen=True)
class ResultGroup:
    """The runs of one combination."""

    experiment: Experiment
    index: int
    label: str
    runs: list[Run]

    @property
    def endings(self) -> dict[str, int]:
        """How many runs ended for each reason, most common first."""
        return dict(Counter[str](run.reason for run in self.runs).most_common())

    def values(self, measure: str) -> list[JsonValue]:
        """List a measure's values, from the runs that count and that have one."""
        found = (measured(run).get(measure) for run in self.runs if run.counts)
        return [value for value in found if value is not None]

    def is_share(self, measure: str) -> bool:
        """Check whether a measure is always true or false, so that its mean is a percentage."""
        return all(isinstance(value, bool) for value in self.values(measure))

    def numbers(self, measure: str) -> Iterator[tuple[Run, float]]:
        """Yield each run that counts and that gave a number for a measure, with that number."""
        return _numbers((run, measured(run).get(measure)) for run in self.runs if run.counts)

    def sample(self, measure: str) -> list[float]:
        """List a measure's numbers: one for each run or, with a baseline, for each question."""
        return self._by_unit(self.numbers(measure))

    def estimate(self, measure: str) -> Estimate | None:
        """Return a measure's mean and interval, or None if no run gave a number."""
        if not (sample := self.sample(measure)):
            return None
        if self.is_share(measure):
            return statistics.share(sample)
        return statistics.mean(sample).within(*SCALES.get(measure, (-math.inf, math.inf)))

    @cached_property
    def comparisons(self) -> list[Comparison]:
        """The meeting against the baseline, for each kind of question that has results."""
        it = self.experiment
        whole = [
            (run, not it.questions[it.cell(run.number).question].expected)
            for run in self.runs
            if run.arms and all(run.arms[rival].score is not None for rival in RIVALS)
        ]
        kinds = {judged: [run for run, kind in whole if kind == judged] for judged in (False, True)}
        return [self._compare(runs, judged) for judged, runs in kinds.items() if runs]

    def _compare(self, runs: list[Run], judged: bool) -> Comparison:
        arms = (MEETING, *RIVALS)
        scores = {arm: self._by_unit((run, run.arms[arm].score) for run in runs) for arm in arms}
        leads = {}
        for rival in RIVALS:
            ours = [1 - theirs for theirs in scores[rival]] if judged else scores[MEETING]
            gaps = [a - b for a, b in zip(ours, scores[rival], strict=True)]
            leads[rival] = statistics.paired(gaps)
        return Comparison(
            judged,
            len(scores[RIVALS[0]]),
            {arm: statistics.share(each) for arm, each in scores.items() if each},
            {arm: fmean(run.arms[arm].tokens for run in runs) for arm in arms},
            {arm: fmean(len(run.arms[arm].conversations) for run in runs) for arm in RIVALS},
            leads,
        )

    def _by_unit(self, values: Iterable[tuple[Run, JsonValue]]) -> list[float]:
        """List the numbers. With a baseline, one question's repeats count once, as their mean."""
        it, units = self.experiment, defaultdict[int, list[float]](list)
        for run, value in _numbers(values):
            units[it.cell(run.number).question if it.baseline else run.number].append(value)
        return list(map(fmean, units.values()))


class Results:
    """An experiment's runs, grouped by combination, with the best group first."""

    def __init__(self, experiment: Experiment, runs: list[Run], reveal: bool = False) -> None:
        self.experiment, self.reveal = experiment, reveal
        self.runs = sorted(runs, key=lambda run: run.number)
        self.groups = [
            ResultGroup(experiment, index, label(experiment, index, reveal), [])
            for index in range(len(experiment.combinations))
        ]
        for run in self.runs:
            self.groups[experiment.cell(run.number).combination].runs.append(run)
        self.groups.sort(key=self._rank)

    @cached_property
    def measures(self) -> list[str]:
        """The measures to show, the ranking one first, without zeros or unchanged variables."""
        it = self.experiment
        usual = [name for name in ALWAYS if name != "completed" and self._ever(name)]
        asked = [name for name in (CORRECT, *JUDGED) if any(name in r.measures for r in self.runs)]
        names = [it.ranked_by, *asked, *it.expressions, *self._changed_variables(), *usual]
        return list(dict.fromkeys(names))

    def is_share(self, measure: str) -> bool:
        """Check whether a measure is true or false in every combination."""
        return all(group.is_share(measure) for group in self.groups)

    def behind_the_best(self, group: ResultGroup) -> Estimate | None:
        """Estimate a group's difference from the best. None if it is the best, or has no data.

        The best was picked after the runs, so the interval allows for every possible pair.
        """
        best, measure = self.groups[0], self.experiment.ranked_by
        if group is best or not (sample := group.sample(measure)):
            return None
        alpha = ALPHA / math.comb(self._ranked, 2)
        if best.is_share(measure) and group.is_share(measure):
            return statistics.difference_of_shares(sample, best.sample(measure), alpha)
        return statistics.difference_of_means(sample, best.sample(measure), alpha)

    @cached_property
    def _ranked(self) -> int:
        return sum(bool(group.sample(self.experiment.ranked_by)) for group in self.groups)

    def _rank(self, group: ResultGroup) -> tuple[bool, float]:
        sample = group.sample(self.experiment.ranked_by)
        return not sample, fmean(sample or [0]) * (1 if self.experiment.lowest_first else -1)

    def _ever(self, measure: str) -> bool:
        return any(run.measures.get(measure) for run in self.runs)

    def _changed_variables(self) -> Iterator[str]:
        it = self.experiment
        given = {name: each.default for name, each in it.space.shared_variables.items()}
        given |= {factor.name: factor.values[0] for factor in it.fixed}
        for name in it.space.shared_variables:
            if any(
                run.variables.get(name) != (given | chosen).get(name)
                for run in self.runs
                if run.conversation
                for chosen in [it.variables(it.cell(run.number).combination)]
            ):
                yield OF_VARIABLE + name
