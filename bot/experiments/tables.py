"""Results in words and rows of plain text, which the terminal, chat and the report all show."""

import json
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from pydantic import JsonValue

from bot.experiments.effects import Effect, effects, verdict
from bot.experiments.experiment import MEETING, ONE_CALL, RIVALS, VOTE
from bot.experiments.measures import JUDGED
from bot.experiments.records import ExperimentProgress
from bot.experiments.results import Comparison, ResultGroup, Results, level_label
from bot.experiments.statistics import Estimate
from bot.spaces.variables import show_value
from bot.text import counted, money, shorten

ARMS = {MEETING: "the meeting", ONE_CALL: "one call", VOTE: "the vote"}
NOTHING = "–"
VERDICTS = {"better": "better", "worse": "worse", "noise": "within the noise", None: ""}


@dataclass(frozen=True)
class ResultTable:
    """A table of text cells, and sentences that say what it shows."""

    title: str
    header: list[str]
    rows: list[list[str]]
    findings: list[str]


def tables(results: Results, in_full: bool = False) -> list[ResultTable]:
    """Build the ranking, effects and baseline tables. `in_full` adds all measures and intervals."""
    it = results.experiment
    found = [_ranking(results, in_full)] if it.factors or not it.baseline or it.expressions else []
    measures = results.measures if in_full else [it.ranked_by]
    if compared := effects(results, measures):
        found.append(_effects(results, compared, measures))
    for group in results.groups:
        prefix = f"{group.label}: " if it.factors else ""
        found += [_arms(comparison, prefix) for comparison in group.comparisons]
    return found


def heading(measure: str) -> str:
    """Return a measure's column title, which says so if a model judged it."""
    return f"{measure} (model-judged)" if measure in JUDGED else measure


def progress(current: ExperimentProgress) -> str:
    """Say in one line how many runs are done, and what they cost."""
    spent = current.spent
    paid = spent.cost - spent.held_cost
    cost = f" · {money(paid)} in money" if paid > 0 else ""
    runs = f"{current.done:,} of {counted(current.total, 'run')}"
    return f"{runs} · {spent.tokens - spent.held_tokens:,} tokens{cost}"


def caveats(results: Results, current: ExperimentProgress) -> Iterator[str]:
    """Yield warnings about the tables, such as runs that are missing or left out."""
    it = results.experiment
    if missing := it.size - len(results.runs):
        why = current.halt.why if current.halt else ""
        yield f"No result yet for {missing:,} of {counted(it.size, 'run')}. {why}".strip()
    problems = Counter(
        (run.counts, run.reason, shorten(run.detail, 300))
        for run in results.runs
        if not run.counts or (run.detail and run.reason != "rule")
    )
    for (counts, reason, detail), count in problems.most_common(5):
        left_out = "" if counts else f" ({reason.replace('_', ' ')}) left out of the means"
        yield f"{counted(count, 'run')}{left_out}. {detail}".strip()
    if len(problems) > 5:
        yield "The CSV has the other runs' problems."
    if it.baseline and any(r.all_tools or r.knowledge_bases or r.variables for r in it.space.roles):
        yield "Only the meeting had tools, knowledge or private variables. The calls had none."


def number(value: float, is_share: bool = False) -> str:
    """Format a percentage, a whole number from 100 up, or else three significant digits.

    A very large or very small number gets an exponent, as in 1.23e+12.
    """
    if is_share:
        return f"{value:.0%}"
    if value and not 1e-6 <= abs(value) < 1e9:
        return f"{value:.2e}"
    if abs(value) >= 100:
        return f"{value:,.0f}"
    return f"{float(f'{value:.3g}') + 0:.8f}".rstrip("0").rstrip(".")


def rounded(value: JsonValue) -> str:
    """Format one run's value. Fractions are rounded, also within lists and maps."""
    match value:
        case float():
            return number(value)
        case list() | dict():
            short = json.loads(show_value(value), parse_float=lambda text: _short(float(text)))
            return show_value(short)
    return show_value(value)


def _short(value: float) -> float:
    return round(value) if 100 <= abs(value) < 1e9 else float(f"{value:.3g}")


def with_interval(estimate: Estimate, is_share: bool = False) -> str:
    """Format an estimate as "mean (low to high)", or as its mean if it has no interval."""
    middle, *ends = (number(each, is_share) for each in estimate if each is not None)
    return f"{middle} ({ends[0]} to {ends[1]})" if len(set(ends)) > 1 else middle


def _ranking(results: Results, in_full: bool) -> ResultTable:
    it = results.experiment
    others = [name for name in results.measures[1:] if in_full or name not in ("rounds", "seconds")]
    verdicts = [_against_the_best(results, group) for group in results.groups]
    rows = [
        [
            str(place),
            group.label,
            ", ".join(f"{n} {reason.replace('_', ' ')}" for reason, n in group.endings.items()),
            _cell(group, it.ranked_by, True),
            verdict,
            *(_cell(group, name, in_full) for name in others),
        ]
        for place, (group, verdict) in enumerate(zip(results.groups, verdicts, strict=True), 1)
    ]
    order = "lowest" if it.lowest_first else "highest"
    return ResultTable(
        f"Ranked by {heading(it.ranked_by)}, {order} first: means, with 95% intervals",
        ["#", "combination", "endings", heading(it.ranked_by), "against #1", *map(heading, others)],
        rows,
        list(_ranking_findings(results, verdicts)),
    )


def _cell(group: ResultGroup, measure: str, whole: bool) -> str:
    if not (estimate := group.estimate(measure)):
        tally = Counter(map(rounded, group.values(measure))).most_common(3)
        return ", ".join(f"{shorten(text, 40)} ×{count}" for text, count in tally) or NOTHING
    return with_interval(estimate if whole else Estimate(estimate.mean), group.is_share(measure))


def _against_the_best(results: Results, group: ResultGroup) -> str:
    if not (gap := results.behind_the_best(group)):
        return ""
    return "worse" if gap.sign else "within the noise"


def _ranking_findings(results: Results, verdicts: Sequence[str]) -> Iterator[str]:
    best, measure = results.groups[0], results.experiment.ranked_by
    close, worse = verdicts.count("within the noise"), verdicts.count("worse")
    if not best.sample(measure):
        yield f"No run gave a number for {heading(measure)}, so nothing is ranked."
    elif worse and not close:
        yield f"{best.label} is the best, by more than the noise."
    elif worse:
        others = counted(close, "other")
        yield f"{best.label} leads, but its lead over {others} is within the noise."
    elif close:
        yield "Every difference from #1 is within the noise, so this order may be chance."
    if close and len(best.sample(measure)) < 5:
        more = "questions" if results.experiment.baseline else "repeats"
        yield f"So few runs can hide even a large difference. Use more {more}."


def _effects(results: Results, compared: list[Effect], measures: list[str]) -> ResultTable:
    ranked_by = results.experiment.ranked_by
    others = [name for name in measures[1:] if any(name in each.changes for each in compared)]
    is_share = {name: results.is_share(name) for name in measures}
    rows = []
    for effect in compared:
        ends = (
            level_label(effect.factor, n, results.reveal) for n in (effect.reference, effect.level)
        )
        cells = {
            name: _signed(each.estimate, is_share[name]) for name, each in effect.changes.items()
        }
        change = effect.changes.get(ranked_by)
        rows.append(
            [
                effect.factor.name,
                " → ".join(ends),
                f"{change.runs if change else 0:,}",
                cells.get(ranked_by, NOTHING),
                VERDICTS[verdict(results, effect)],
                *(cells.get(name, NOTHING) for name in others),
            ]
        )
    titles = [
        heading(name) + (", in points" if is_share[name] else "") for name in (ranked_by, *others)
    ]
    return ResultTable(
        "Each factor's effect, averaged over the other factors: differences, with 95% intervals",
        ["factor", "change", "runs", titles[0], "verdict", *titles[1:]],
        rows,
        list(_effect_findings(results, compared)),
    )


def _effect_findings(results: Results, compared: list[Effect]) -> Iterator[str]:
    measure = results.experiment.ranked_by
    known = [each for each in compared if measure in each.changes]
    clear = dict.fromkeys(each.factor.name for each in known if each.changes[measure].estimate.sign)
    if clear:
        yield f"Factors that change {heading(measure)} by more than the noise: {', '.join(clear)}."
    elif known:
        yield f"Every effect on {heading(measure)} is within the noise."
    if len(known) < len(compared):
        yield f"For {counted(len(compared) - len(known), 'change')}, there are no runs to compare."


def _signed(change: Estimate, is_share: bool) -> str:
    """Format a difference as "+2 (-1 to +5)". A difference of shares is in percentage points."""
    values = (round(100 * each) if is_share else each for each in change if each is not None)
    middle, *ends = (f"{'+' if value > 0 else ''}{number(value)}" for value in values)
    return f"{middle} ({ends[0]} to {ends[1]})" if len(set(ends)) > 1 else middle


def _arms(comparison: Comparison, prefix: str) -> ResultTable:
    judged, rows = comparison.judged, []
    for arm, name in ARMS.items():
        score, lead = comparison.scores.get(arm), comparison.leads.get(arm)
        rows.append(
            [
                f"{name} of {comparison.calls[arm]:.1f} calls" if arm == VOTE else name,
                with_interval(score, True) if score else NOTHING,
                f"{comparison.tokens[arm]:,.0f}",
                _signed(lead, True) if lead else "",
            ]
        )
    how = "compared blind and in both orders" if judged else "with expected answers"
    scored = "wins against the meeting (model-judged)" if judged else "right"
    return ResultTable(
        f"{prefix}{counted(comparison.questions, 'question')} {how}: means, with 95% intervals",
        ["arm", scored, "tokens", "the meeting's lead, in points"],
        rows,
        [_verdict(comparison, rival) for rival in RIVALS],
    )


def _verdict(comparison: Comparison, rival: str) -> str:
    lead, name = comparison.leads[rival], ARMS[rival]
    ratio = comparison.tokens[MEETING] / max(comparison.tokens[rival], 1)
    paid = f"for {ratio:.1f} times the tokens"
    points = counted(abs(round(100 * lead.mean)), "point")
    if lead.sign:
        return f"The meeting {'beat' if lead.sign > 0 else 'lost to'} {name} by {points}, {paid}."
    if not round(100 * lead.mean):
        return f"The meeting did no better than {name}, {paid}."
    side = "ahead of" if lead.mean > 0 else "behind"
    return f"The meeting was {points} {side} {name}, {paid}. That is within the noise."
