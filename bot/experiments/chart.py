"""A chart of means and intervals: what it shows, and where each part of it lies."""

import math
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from bot.experiments.experiment import MEETING
from bot.experiments.results import Results
from bot.experiments.statistics import Estimate
from bot.experiments.tables import ARMS, heading, number

MOST_BARS = 30
WIDTH, MARGIN, TOP, ROW, BOTTOM = 760, 20, 70, 46, 40
LABEL_COLUMNS = 84  # what fits on a line, with a wide character as two
INK, FAINT, GRID, STRONG, PLAIN = "#1c2430", "#5b6675", "#e1e5ea", "#2f8f6b", "#a9bccf"


@dataclass(frozen=True)
class Bar:
    """One row of the chart: a mean, its interval and its label."""

    place: str  # as the table has it
    label: str
    estimate: Estimate | None
    leads: bool = False


@dataclass(frozen=True)
class Box:
    """A filled rectangle, in pixels."""

    left: float
    top: float
    right: float
    bottom: float
    colour: str


@dataclass(frozen=True)
class ChartText:
    """A piece of text and its position, in pixels."""

    x: float
    y: float  # of the baseline
    text: str
    size: int = 14
    colour: str = INK
    anchor: str = "start"
    fallback: str = ""  # shown if the font lacks the text's letters


@dataclass(frozen=True)
class Chart:
    """A horizontal bar chart, independent of the image format."""

    title: str
    note: str
    bars: list[Bar]
    is_share: bool

    @property
    def size(self) -> tuple[int, int]:
        return WIDTH, TOP + ROW * len(self.bars) + BOTTOM

    @cached_property
    def ticks(self) -> list[float]:
        """Round numbers for the axis, which cover zero and every interval."""
        if self.is_share:
            return [0, 0.25, 0.5, 0.75, 1]
        ends = [end for bar in self.bars for end in bar.estimate or () if end is not None]
        low, high = min([0, *ends]), max([0, *ends])
        span = high - low or 1
        power = 10 ** math.floor(math.log10(span / 5))
        step = next(power * each for each in (1, 2, 5, 10) if span / (power * each) <= 6)
        first = math.floor(low / step)
        return [n * step for n in range(first, max(math.ceil(high / step), first + 1) + 1)]

    def part(self, value: float) -> float:
        """Return how far along the axis a value lies, from 0 to 1."""
        return (value - self.ticks[0]) / (self.ticks[-1] - self.ticks[0])

    def shapes(self) -> Iterator[Box | ChartText]:
        """Yield everything to draw, from back to front."""
        bottom = self.size[1] - BOTTOM
        title = _truncated(self.title, 70)
        yield ChartText(MARGIN, 30, title, 18, fallback="The measure that ranks")
        yield ChartText(MARGIN, 51, self.note, 13, FAINT)
        for tick in self.ticks:
            x = self._x(tick)
            yield Box(x - 0.5, TOP, x + 0.5, bottom + 4, GRID)
            yield ChartText(x, bottom + 22, number(tick, self.is_share), 12, FAINT, "middle")
        for row, bar in enumerate(self.bars):
            yield from self._bar(bar, TOP + ROW * row)

    def _bar(self, bar: Bar, top: float) -> Iterator[Box | ChartText]:
        text = _truncated(f"{bar.place} {bar.label}".strip(), LABEL_COLUMNS)
        yield ChartText(MARGIN + 14, top + 16, text, fallback=f"{bar.place} in the table")
        shown = number(bar.estimate.mean, self.is_share) if bar.estimate else "no value"
        yield ChartText(WIDTH - MARGIN, top + 36, shown, anchor="end")
        if not bar.estimate:
            return
        mean, low, high = bar.estimate
        left, right = sorted([self._x(0), self._x(mean)])
        yield Box(left, top + 22, max(right, left + 1), top + 40, STRONG if bar.leads else PLAIN)
        if low is not None and high is not None:
            yield Box(self._x(low), top + 30.25, self._x(high), top + 31.75, INK)
            for x in (self._x(low), self._x(high)):
                yield Box(x - 0.75, top + 26, x + 0.75, top + 36, INK)

    def _x(self, value: float) -> float:
        return round(MARGIN + 10 + self.part(value) * (WIDTH - 2 * MARGIN - 90), 1)


def chart(results: Results) -> Chart:
    """Build the chart of the baseline's scores, or else of the measure that ranks."""
    it, measure = results.experiment, results.experiment.ranked_by
    note = "Bars are means. Lines are 95% intervals."
    if bars := list(_arms(results, judged=False)):
        title, is_share = "Right answers", True
        note += " The meeting is green."
    elif bars := list(_arms(results, judged=True)):
        title, is_share = "Wins against the meeting (model-judged)", True
        note += " Above 50%, the meeting lost."
    else:
        title = f"{heading(measure)}, {'lowest' if it.lowest_first else 'highest'} first"
        is_share = results.is_share(measure)
        for place, group in enumerate(results.groups, 1):
            estimate, gap = group.estimate(measure), results.behind_the_best(group)
            bars.append(Bar(f"#{place}", group.label, estimate, not (gap and gap.sign)))
        if len(bars) > 1:
            note += " Green is within the noise of #1."
    if len(bars) > MOST_BARS:
        note += f" The first {MOST_BARS} of {len(bars):,}."
    return Chart(title, note, bars[:MOST_BARS], is_share)


def _arms(results: Results, judged: bool) -> Iterator[Bar]:
    for place, group in enumerate(results.groups, 1):
        for comparison in (each for each in group.comparisons if each.judged == judged):
            for arm, score in comparison.scores.items():
                name = f"{ARMS[arm]}, {comparison.tokens[arm]:,.0f} tokens"
                if results.experiment.factors:
                    yield Bar(f"{name}: #{place}", group.label, score, arm == MEETING)
                else:
                    yield Bar(name, "", score, arm == MEETING)


def _truncated(text: str, columns: int) -> str:
    kept = ""
    for letter in filter(str.isprintable, " ".join(text.split())):
        columns -= 2 if unicodedata.east_asian_width(letter) in "WF" else 1
        if columns < 0:
            return f"{kept}..."
        kept += letter
    return kept
