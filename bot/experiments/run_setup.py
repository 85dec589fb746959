"""Sets up the meeting of each run."""

from copy import copy
from dataclasses import replace

from bot.experiments.experiment import Experiment
from bot.experiments.factors import Setup, applied
from bot.experiments.prompts import prompts_for
from bot.meeting_setup import Plan, plan
from bot.project import Project


def plan_run(project: Project, experiment: Experiment, run: int) -> Plan:
    """Plan a run's meeting, with its question and its combination's values."""
    it, cell = experiment, experiment.cell(run)
    chosen = [(factor, 0) for factor in it.fixed]
    chosen += zip(it.factors, it.combinations[cell.combination], strict=True)
    setup = Setup(it.space, it.model)
    # One role's own setting overrides the one for everyone.
    for factor, level in sorted(chosen, key=lambda each: bool(each[0].role)):
        setup = applied(setup, factor, level)
    question = it.questions[cell.question]
    is_marked = it.baseline or question.expected
    topic = prompts_for(it.space, question.text)("question") if is_marked else question.text
    project = with_default_model(project, setup.model)
    planned = plan(
        project, setup.space, it.place, it.by, topic, cast=setup.cast, assignments=setup.assignments
    )
    started = replace(
        planned.started, model=setup.model, unattended=True, experiment=it.id, budget=it.budget
    )
    return replace(planned, task=it.clone(run), started=started)


def with_default_model(project: Project, model: str) -> Project:
    """Return a copy of the project that uses `model`, if given, as its default model."""
    other = copy(project)
    other.model = model or project.model
    return other
