"""Turns a design into an experiment. Every check comes before anything is stored or paid for."""

import math
import secrets
from dataclasses import dataclass

from bot import clock
from bot.errors import UserError
from bot.experiments import measures
from bot.experiments.design import Design
from bot.experiments.experiment import Experiment
from bot.experiments.factors import Factor, combinations, factor, grid_size
from bot.experiments.judging import TRANSCRIPT_CHARACTERS
from bot.experiments.prompts import prompts_for
from bot.experiments.questions import Question, question, read_questions
from bot.experiments.results import label
from bot.experiments.run_setup import plan_run
from bot.llm.endpoint import Endpoint
from bot.meeting.budget.limits import TYPICAL_TURN, token_limit, typical_tokens
from bot.meeting.events import Started
from bot.meeting.fold import begin
from bot.meeting.values import Allowance, Person, Place
from bot.meeting_setup import TOPIC_CHARACTERS, task_for
from bot.project import Project
from bot.spaces.cel import problems_in
from bot.spaces.files import InvalidFileError
from bot.spaces.loading import Loader
from bot.spaces.templates import Role, Space
from bot.storage.caps import experiment_budget, priced
from bot.text import counted, money, named, suggest

MOST_RUNS = 10_000
ASK_ABOVE = 50
CALL_OPENING = 2000  # tokens of a single call's prompt, without the text that it is given


@dataclass(frozen=True)
class Proposal:
    """An experiment that has not started yet, with estimates of its cost."""

    experiment: Experiment
    typical: int  # tokens
    most_money: int | None  # None: some model has no price

    @property
    def statement(self) -> str:
        """Sentences that tell a person how many runs there are, and what they can cost."""
        it, most = self.experiment, self.experiment.budget.tokens or 0
        parts = [counted(len(it.combinations), "combination")] if it.factors else []
        parts += [counted(len(it.questions), "question")] if it.baseline else []
        runs = " × ".join([*parts, counted(it.repeats, "repeat")])
        cost = f" and {money(self.most_money)} in money" if self.most_money else ""
        warning = ", so it may stop early" if self.typical > most else ""
        usually = f"Turns of 150 words would take about {self.typical:,} tokens{warning}."
        judged = sum(not each.expected for each in it.questions)
        how = f" {counted(judged, 'question')} without an expected answer will be model-judged."
        return (
            f"{counted(it.size, 'run')} ({runs}), {min(it.jobs, it.size)} at a time. "
            f"It can spend at most {most:,} tokens{cost}. {usually}"
            f"{how if it.baseline and judged else ''}"
        )


def propose(project: Project, design: Design, place: Place, by: Person) -> Proposal:
    """Check a design, and work out its runs and its budget. Nothing is stored."""
    design = Design.model_validate_json(project.secrets.hide(design.model_dump_json()))
    it = _experiment(project, design, place, by)
    meetings = _meetings(project, it)
    endpoints = _endpoints(project, it, meetings)
    reply = max(target.reply_tokens for target in endpoints)
    most = sum(_with_calls(it, token_limit(begin(m)), reply, CALL_OPENING) for m in meetings)
    typical = sum(_with_calls(it, typical_tokens(m.space), TYPICAL_TURN, 0) for m in meetings)
    each = it.size // len(it.combinations)
    budget = design.budget.allowance
    tokens, accounts = budget.tokens or most * each, experiment_budget(it.id, budget)
    prices = [priced(target.model, target.price, accounts, prompt=tokens) for target in endpoints]
    highest_cost = math.ceil(tokens * max(max(price.input, price.output) for price in prices))
    is_priced = all(target.price for target in endpoints)
    return Proposal(
        it.model_copy(update={"budget": Allowance(tokens, budget.cost)}),
        typical * each,
        min(highest_cost, budget.cost or highest_cost) if is_priced else None,
    )


def endpoints_of(project: Project, experiment: Experiment) -> list[Endpoint]:
    """List every model endpoint that the experiment may call."""
    return _endpoints(project, experiment, _meetings(project, experiment))


def _endpoints(project: Project, it: Experiment, meetings: list[Started]) -> list[Endpoint]:
    wanted = [(role.model, each.model) for each in meetings for role in each.space.everyone]
    wanted += [(it.judge.model, it.model)] if it.judge else []
    return [project.endpoints.named(*each) for each in dict.fromkeys(wanted)]


def _meetings(project: Project, it: Experiment) -> list[Started]:
    """Plan one meeting for each combination, on the longest question."""
    longest = max(range(len(it.questions)), key=lambda n: len(it.questions[n].text))
    count = len(it.combinations)
    return [_started(project, it, longest * count + combination) for combination in range(count)]


def _experiment(project: Project, design: Design, place: Place, by: Person) -> Experiment:
    space = project.spaces.get(design.space)
    task_for(space, place)
    questions = _questions(project, design)
    factors = tuple(factor(space, *each, design.seed) for each in design.vary.items())
    fixed = tuple(factor(space, name, [value], 0) for name, value in design.set.items())
    _check_factors(project, place, [*fixed, *factors])
    count = min(grid_size(factors), design.sample or math.inf)
    if (size := count * len(questions) * design.repeats) > MOST_RUNS:
        raise UserError(
            f"That is {size:,} runs, and an experiment holds up to {MOST_RUNS:,}. "
            "Vary less, or take a sample of the combinations."
        )
    judge = _judge(project, design, space, questions)
    ranked_by, lowest_first = _ranking(design, space, questions)
    return Experiment(
        id=secrets.token_hex(4),
        place=place,
        by=by,
        began=clock.now(),
        space=space,
        model=project.model or "",
        questions=questions,
        baseline=design.baseline is not None,
        fixed=fixed,
        factors=factors,
        combinations=tuple(combinations(factors, int(count), design.seed)),
        repeats=design.repeats,
        expressions=_expressions(design, space),
        judge=judge,
        ranked_by=ranked_by,
        lowest_first=lowest_first,
        jobs=design.jobs,
    )


def _started(project: Project, experiment: Experiment, run: int) -> Started:
    try:
        return plan_run(project, experiment, run).started
    except UserError as error:
        where = label(experiment, experiment.cell(run).combination)
        raise UserError(f"With {where}: {error}" if experiment.factors else str(error)) from None


def _with_calls(it: Experiment, meeting: int, reply: int, opening: int) -> int:
    """Add the tokens of a run's judge and baseline calls to those of its meeting."""
    if not it.baseline:
        scoring = opening + min(meeting, TRANSCRIPT_CHARACTERS) + reply
        return meeting + scoring if it.judge else meeting
    comparisons = 4 * (opening + 3 * reply) if it.judge else 0
    return 2 * meeting + opening + reply + comparisons


def _questions(project: Project, design: Design) -> tuple[Question, ...]:
    if bool(design.topic) == bool(design.baseline):
        raise UserError("Give either a topic, or a baseline's file of questions.")
    if design.baseline and design.expected:
        raise UserError("A baseline's expected answers go in its file, under 'expected'.")
    if not design.baseline:
        return (question(design.topic, design.expected or ""),)
    questions, hide = read_questions(design.baseline), project.secrets.hide
    for number, each in enumerate(questions, 1):
        if len(each.text) > TOPIC_CHARACTERS - 100:
            raise UserError(f"Question {number} of {design.baseline} is too long. Shorten it.")
    return tuple(each.model_copy(update={"text": hide(each.text)}) for each in questions)


def _check_factors(project: Project, place: Place, factors: list[Factor]) -> None:
    models, seen = ["default", *project.config.models], set()
    for each in factors:
        what = each.name if each.kind in ("shared", "private") else (each.kind, each.role)
        if what in seen:
            raise UserError(f"'{each.name}' is given twice. Either vary it or set it, once.")
        seen.add(what)
        # In the terminal, everyone's model may be any name that `--model` takes.
        if each.kind == "model" and (place.in_chat or each.role):
            for name in (str(value) for value in each.values if value not in models):
                fix = suggest(name, models)
                raise UserError(f"There is no model '{name}' under 'models'. {fix}")


def _judge(
    project: Project, design: Design, space: Space, questions: tuple[Question, ...]
) -> Role | None:
    if design.baseline and all(each.expected for each in questions):
        if design.judge:
            raise UserError("Every question has an expected answer, so leave the judge out.")
        return None
    if not design.judge:
        impartial = prompts_for(space, questions[0].text)("impartial")
        return Role(name="Judge", system_prompt=impartial) if design.baseline else None
    if role := space.role(design.judge):
        return role
    loader = Loader(project.templates.current())
    if not (role := loader.role(project.templates.current().roles.find(design.judge))):
        raise InvalidFileError(loader.problems)
    return role


def _expressions(design: Design, space: Space) -> dict[str, str]:
    for name, text in design.measures.items():
        if named(name, (*measures.ALWAYS, measures.CORRECT, *measures.JUDGED)) or "." in name:
            raise UserError(f"A measure of your own can't be called '{name}'. Rename it.")
        for fault in problems_in(text, measures.IN_EXPRESSIONS, space.shared_variables):
            raise UserError(f"The measure '{name}' is wrong. {fault}")
    return design.measures


def _ranking(design: Design, space: Space, questions: tuple[Question, ...]) -> tuple[str, bool]:
    """Choose the measure that ranks the combinations, and whether lower is better.

    The default is the expected answer, the judge, the first expression, or else tokens.
    """
    known = [measures.CORRECT] if any(each.expected for each in questions) else []
    if design.baseline and not all(each.expected for each in questions):
        known.append(measures.WINS)
    if design.judge and not design.baseline:
        known.append(measures.JUDGE)
    known += [*design.measures, "tokens", *measures.ALWAYS]
    if design.maximize and design.minimize:
        raise UserError("One measure ranks the combinations. Give 'maximize' or 'minimize'.")
    if not (wanted := design.maximize or design.minimize):
        return known[0], known[0] in measures.LESS_IS_BETTER
    known += [
        measures.OF_VARIABLE + name
        for name, variable in space.shared_variables.items()
        if variable.type in ("number", "boolean")
    ]
    if not (found := named(wanted, known) or named(measures.OF_VARIABLE + wanted, known)):
        raise UserError(f"There is no measure '{wanted}'. {suggest(wanted, known)}")
    return found, bool(design.minimize)
