"""Results for programs and spreadsheets."""

from collections.abc import Iterator
from typing import Any

from bot.experiments.effects import Change, effects, verdict
from bot.experiments.experiment import Experiment, Run
from bot.experiments.measures import ALWAYS, JUDGED
from bot.experiments.records import ExperimentProgress
from bot.experiments.results import Results
from bot.experiments.statistics import Estimate

Line = dict[str, Any]


def run_line(it: Experiment, run: Run, reveal: bool) -> Line:
    """Describe one run as a JSON object."""
    cell = it.cell(run.number)
    question = it.questions[cell.question]
    judged = [name for name in JUDGED if name in run.measures]
    if run.arms and not question.expected:
        judged.append("arms")
    asked = {"question": question.text, "expected": question.expected}
    arms = {
        name: {**arm.model_dump(mode="json"), "calls": len(arm.conversations)}
        for name, arm in run.arms.items()
    }
    arms.get("meeting", {}).pop("calls", None)
    return {
        "type": "run",
        "variables": it.variables(cell.combination, reveal),
        "reason": run.reason,
        "experiment": it.id,
        "run": run.number + 1,
        "repeat": cell.repeat + 1,
        "conversation": run.conversation or None,
        "truncated": run.reason != "completed",
        "counted": run.counts,
        "detail": run.detail,
        **{name: run.measures.get(name, 0) for name in ALWAYS if name != "completed"},
        "measures": {name: value for name, value in run.measures.items() if name not in ALWAYS},
        "model_judged": judged,
        "final_variables": run.variables,
        **(asked | {"arms": arms} if it.baseline else {}),
    }


def summary_lines(results: Results) -> Iterator[Line]:
    """Yield a JSON object for each combination, comparison with the baseline, and effect."""
    it = results.experiment
    for rank, group in enumerate(results.groups, 1):
        variables = it.variables(group.index, results.reveal)
        gap = results.behind_the_best(group)
        yield {
            "type": "combination",
            "variables": variables,
            "rank": rank if group.sample(it.ranked_by) else None,
            "ranked_by": it.ranked_by,
            "endings": group.endings,
            "measures": {name: _interval(group.estimate(name)) for name in results.measures},
            "within_noise_of_best": gap and not gap.sign,
        }
        for each in group.comparisons:
            yield {
                "type": "baseline",
                "variables": variables,
                "questions": each.questions,
                "model_judged": each.judged,
                "scores": {arm: _interval(score) for arm, score in each.scores.items()},
                "tokens": each.tokens,
                "meeting_lead": {
                    rival: {**lead._asdict(), "verdict": ("noise", "won", "lost")[lead.sign]}
                    for rival, lead in each.leads.items()
                },
            }
    for effect in effects(results, results.measures):
        yield {
            "type": "effect",
            "factor": effect.factor.name,
            "value": effect.factor.shown(effect.level, results.reveal),
            "against": effect.factor.shown(effect.reference, results.reveal),
            "ranked_by": it.ranked_by,
            "verdict": verdict(results, effect),
            "measures": {name: _change(effect.changes.get(name)) for name in results.measures},
        }


def experiment_line(it: Experiment, progress: ExperimentProgress) -> Line:
    """Describe an experiment's status and spending as a JSON object."""
    return {
        "type": "experiment",
        "experiment": it.id,
        "space": it.space.name,
        "status": progress.status,
        "detail": progress.halt.why if progress.status == "stopped" and progress.halt else "",
        "runs": progress.total,
        "done": progress.done,
        "tokens": progress.spent.tokens,
        "cost": progress.spent.cost / 1e6,
        "budget_tokens": it.budget.tokens,
    }


def sheet(results: Results) -> list[list[Any]]:
    """Build the rows of the CSV file: a header, and a row for each run."""
    rows = [dict(_cells(run_line(results.experiment, run, results.reveal))) for run in results.runs]
    header = list(dict.fromkeys(name for row in rows for name in row))
    return [header, *([row.get(name) for name in header] for row in rows)]


def _cells(line: Line) -> Iterator[tuple[str, Any]]:
    """Yield a run's columns. Names that a person chose get a prefix, so that they can't clash."""
    mark = " (model-judged)" if line["model_judged"] else ""
    yield from ((name, line[name]) for name in ("run", "repeat"))
    yield from ((f"varied.{name}", value) for name, value in line["variables"].items())
    for name in ("question", "expected", "conversation", "reason", "counted", "detail", *ALWAYS):
        if name in line:
            yield name, line[name]
    for name, value in line["measures"].items():
        yield f"measure.{name}{mark if name in JUDGED else ''}", value
    yield from ((f"final.{name}", value) for name, value in line["final_variables"].items())
    for name, arm in line.get("arms", {}).items():
        for key in (key for key in ("score", "tokens", "calls", "answer") if key in arm):
            yield f"{name}.{key}{mark if key == 'score' else ''}", arm[key]


def _change(change: Change | None) -> Line | None:
    return {**change.estimate._asdict(), "runs": change.runs} if change else None


def _interval(estimate: Estimate | None) -> Line | None:
    return estimate._asdict() if estimate else None
