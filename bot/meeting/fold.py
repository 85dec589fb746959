"""How each event changes the state. Nothing here refuses or decides."""

from collections.abc import Iterable
from functools import reduce

from bot.base_models import replace, without
from bot.meeting import events as e
from bot.meeting.budget import fold as fold_budget
from bot.meeting.incident import fold as fold_incident
from bot.meeting.modes import mode_of
from bot.meeting.results import fold as fold_results
from bot.meeting.rules import fold as fold_rules
from bot.meeting.state import State
from bot.meeting.state_items import Progress, Review, TaskCard
from bot.meeting.state_parts import Critique, Files, History, Results, Variables
from bot.meeting.tools import blocked_writes
from bot.meeting.tools import fold as fold_tools
from bot.meeting.values import ALERT, Purpose


def begin(started: e.Started) -> State:
    """The state of a meeting that has only just started."""
    space = started.space
    given = len(f"{space.model_dump_json()}{started.variables}{started.topic}")
    private = {role.name: role.variables for role in space.everyone}
    return State(
        start=started,
        place=started.place,
        space=space,
        task=started.topic,
        rounds=space.rounds,
        history=History(brought=given, time_told=started.time),
        variables=Variables(started.variables, private, started.seen),
        critique=Critique(critic_left=started.unattended),
    )


def fold(state: State, events: Iterable[e.Event]) -> State:
    """The state after these events."""
    return reduce(apply, events, state)


def apply(state: State, event: e.Event) -> State:
    """The state after one event."""
    turns, history, inbox, critique = state.turns, state.history, state.inbox, state.critique
    match event:
        case _ if isinstance(event, fold_budget.SpendEvent):
            return fold_budget.apply(state, event)
        case e.Started() | e.RemarkAdded() | e.PostmortemDrafted():
            return state
        case _ if isinstance(event, fold_incident.IncidentEvent):
            return fold_incident.apply(state, event)
        case _ if isinstance(event, fold_results.ResultEvent):
            return fold_results.apply(state, event)
        case e.RoundBegan(number):
            return replace(state, round=number).updated(
                replace(turns, taken=(), concluded=False),
                replace(critique, revising=(), revisions=0, accepted=False),
                replace(state.incident, assessed=None),
            )
        case e.TurnOpened():
            return _opened(state, event)
        case e.Spoke(turn):
            spoken = {**turns.spoken, turn: event}
            state = state.updated(replace(turns, open=without(turns.open, turn), spoken=spoken))
            if event.held:
                return state.updated(replace(state.rules, held=(*state.rules.held, turn)))
            return _written(state, turn)
        case e.TurnReleased(turn):
            return _written(state.updated(replace(state.rules, held=state.rules.held[1:])), turn)
        case e.DraftChosen(turn):
            return _shared(state, turn)
        case e.TimePassed(time):
            return state.updated(replace(history.plus(event), time_told=time))
        case e.TurnDrifted(turn, drift):
            state = state.updated(replace(critique, nudges=(*critique.nudges, drift)))
            return _rejected(state, (turn,), event)
        case e.Concluded():
            return state.updated(replace(turns, concluded=True))
        case e.StructuredReplyRead(turn, unreadable):
            in_a_row = 0 if unreadable is None else turns.unreadable + 1
            turns = replace(turns, open=without(turns.open, turn), unreadable=in_a_row)
            return state.updated(turns)
        case e.TaskCardPrepared():
            return _prepared(state, event)
        case e.SpeakerCalled(speaker):
            return state.updated(history.plus(event), replace(turns, called=speaker, unreadable=0))
        case e.Summarised():
            history = replace(history, summary=event)
            return state.updated(history, replace(turns, extra=turns.extra + 1))
        case e.VotesCounted():
            return state.updated(history.plus(event), replace(state.comparisons, tally=event))
        case e.DisputesFound():
            return state.updated(history.plus(event), replace(state.comparisons, disputes=event))
        case e.MeetingProposed(turn):
            proposals = {**state.offers.proposals, turn: event}
            return state.updated(replace(state.offers, proposals=proposals))
        case e.Convened():
            return state.updated(replace(state.offers, convened=event))
        case e.FileWritten():
            return state.updated(Files((*state.files.changes, event)))
        case e.TaskCardWanted():
            before = state.preparation
            card = TaskCard(state.task, before.plan, state.space.roles)
            return state.updated(replace(before, cards=(*before.cards, card), card_waits=True))
        case e.TaskCardAnswered():
            *earlier, card = state.preparation.cards
            cards = (*earlier, replace(card, settled=event))
            return state.updated(replace(state.preparation, cards=cards, card_waits=False))
        case e.Paused():
            return replace(state, paused=event)
        case e.Resumed():
            return replace(state, paused=None)
        case e.Closing():
            return _dropping_work(replace(state, closing=event))
        case e.Ended():
            return _ended(state, event)
        case e.Forked():
            return _forked(state)
        case e.Reopened(by, rounds):
            askers = (*inbox.askers, by) if rounds > state.rounds else inbox.askers
            if by.platform != ALERT and state.ending and state.ending.reason != "failed":
                state = blocked_writes.after_continue(state)
            return replace(state, ending=None, rounds=rounds).updated(
                replace(inbox, askers=askers),
                replace(state.running, continued_by=by, since=0),
                replace(state.rules, broken=frozenset()),
            )
        case e.Replied(by, text, mention):
            askers = (*inbox.askers, by) if mention else inbox.askers
            if mention or state.place.is_terminal:
                state = blocked_writes.after_mention(state, text)
            return state.updated(history.plus(event), replace(inbox, askers=askers))
        case e.Warned() | e.NotesRecalled():
            return state.updated(history.plus(event))
        case e.Asked(by, text):
            state, aside = blocked_writes.after_mention(state, text), state.aside or state.ending
            askers = inbox.askers if aside else (*inbox.askers, by)
            return replace(state, aside=aside, ending=None).updated(
                history.plus(event),
                replace(inbox, questions=(*inbox.questions, event), askers=askers),
                replace(turns, extra=turns.extra + 1),
            )
        case e.ReadingWanted(reading):
            return state.updated(replace(inbox, unread=(*inbox.unread, reading)))
        case e.ReadingFinished(reading):
            unread = tuple(other for other in inbox.unread if other != reading)
            images = {**{quote.image: "" for quote in event.quotes if quote.image}, **inbox.images}
            return state.updated(history.plus(event), replace(inbox, unread=unread, images=images))
        case e.ImageDescribed(image, text):
            return state.updated(replace(inbox, images={**inbox.images, image: text}))
        case e.ReviewWanted():
            reviews = (*critique.reviews, Review(state.round, event.turns, event.choosing))
            critique = replace(critique, reviews=reviews, in_review=True)
            return state.updated(critique, replace(turns, unreadable=0))
        case e.ReviewSentToPerson():
            reviews = (*critique.reviews[:-1], replace(critique.reviews[-1], referred=event))
            return state.updated(replace(critique, reviews=reviews))
        case e.Reviewed():
            return _reviewed(state, event)
        case e.ThreadWanted():
            state = state.updated(replace(inbox, thread_wanted=event))
            return replace(state, place=replace(state.place, thread=""))
        case e.ThreadOpened(thread):
            state = state.updated(replace(inbox, thread_wanted=None))
            return replace(state, place=replace(state.place, thread=thread))
        case e.VariableSet():
            return state.updated(history.plus(event), _with_change(state.variables, event))
        case e.PassagesRetrieved(turn, passages):
            turns = turns.with_progress(turn, replace(turns.open[turn], retrieved=True))
            return state.updated(turns, history.plus(event) if passages else history)
        case e.ChecklistChanged(steps=steps):
            return state.updated(history.plus(event), replace(state.variables, checklist=steps))
        case _ if isinstance(event, fold_rules.RuleEvent):
            return fold_rules.apply(state, event)
        case _:
            return fold_tools.apply(state, event)


def _opened(state: State, event: e.TurnOpened) -> State:
    turns = state.turns
    if event.turn.is_explanation:
        questions = list(state.inbox.questions)
        taken = questions.pop(1 if state.is_answering else 0)
        state = state.updated(replace(state.inbox, questions=tuple(questions), explaining=taken))
    # Drafts of one turn share a cue.
    cued = event.turn.is_structured or any(turns[other] == event.turn for other in turns.open)
    turns = replace(turns.with_progress(len(turns.all), Progress()), all=(*turns.all, event.turn))
    return state.updated(turns, state.history if cued else state.history.plus(event))


def _written(state: State, turn: int) -> State:
    if state.turns[turn].draft:
        return state.updated(replace(state.turns, drafts=(*state.turns.drafts, turn)))
    return _shared(state, turn)


def _shared(state: State, turn: int) -> State:
    turns, speaker = replace(state.turns, said=(*state.turns.said, turn)), state.turns[turn].speaker
    state = state.updated(turns, state.history.plus(turns.spoken[turn]))
    if retries := state.rules.retries:
        state = state.updated(replace(state.rules, retries={**retries, speaker: 0}))
    if turns[turn].is_explanation:
        return state
    if turns[turn].purpose == "answer":
        return state.updated(replace(state.inbox, questions=state.inbox.questions[1:]))
    if state.critique.revising and mode_of(state.space).revises_one_turn:
        state = state.updated(replace(state.critique, revising=()))
    drafts = tuple(draft for draft in turns.drafts if turns[draft].speaker != speaker)
    turns = replace(turns, drafts=drafts, called=None, taken=(*turns.taken, turn))
    return replace(state, turns=turns, minutes_due=True)


def _rejected(state: State, rejected: tuple[int, ...], why: e.TurnDrifted | e.Reviewed) -> State:
    """Drafts enter the history here, for their speaker to see what is being revised."""
    turns, history, critique = state.turns, state.history, state.critique
    drafts = (turns.spoken[turn] for turn in rejected if turn in turns.drafts)
    return state.updated(
        replace(history, items=(*history.items, *drafts)).plus(why),
        replace(critique, rejected=critique.rejected | set(rejected), revising=rejected),
        replace(
            turns,
            drafts=tuple(turn for turn in turns.drafts if turn not in rejected),
            taken=tuple(turn for turn in turns.taken if turn not in rejected),
            extra=turns.extra + len(rejected),
            concluded=False,
        ),
    )


def _prepared(state: State, event: e.TaskCardPrepared) -> State:
    parts: dict[Purpose, object] = {"specify": event.task, "plan": event.plan, "cast": event.roles}
    done = state.preparation.done | {name for name, part in parts.items() if part is not None}
    plan = state.preparation.plan if event.plan is None else event.plan
    space = state.space.model_copy(update={"roles": event.roles or state.space.roles})
    return replace(state, task=event.task or state.task, space=space).updated(
        replace(state.preparation, plan=plan, done=done), replace(state.turns, unreadable=0)
    )


def _with_change(variables: Variables, event: e.VariableSet) -> Variables:
    variables = replace(variables, seen=max(variables.seen, event.version))
    if not event.role:
        return replace(variables, shared=variables.shared | {event.name: event.value})
    own = variables.private[event.role] | {event.name: event.value}
    return replace(variables, private={**variables.private, event.role: own})


def _reviewed(state: State, event: e.Reviewed) -> State:
    *earlier, review = state.critique.reviews
    reviews = (*earlier, replace(review, verdict=event))
    critique = replace(state.critique, reviews=reviews, in_review=False)
    state = state.updated(replace(state.turns, unreadable=0))
    if event.verdict == "revise":
        state = state.updated(replace(critique, revisions=critique.revisions + 1))
        return _rejected(state, review.turns, event)
    left = critique.critic_left or event.verdict == "leave"
    return state.updated(
        replace(critique, accepted=not review.choosing, critic_left=left, revising=(), revisions=0)
    )


def _dropping_work(state: State) -> State:
    return state.updated(
        replace(state.turns, open={}),
        replace(state.critique, in_review=False),
        replace(state.preparation, card_waits=False),
        replace(state.incident, wait=None),
    )


def _ended(state: State, event: e.Ended) -> State:
    state = _dropping_work(replace(state, ending=event, paused=None, closing=None))
    state = state.updated(
        replace(state.turns, unreadable=0),
        replace(state.running, queued=None, models_down=frozenset()),
        replace(state.rules, fatal=None),
    )
    if event.reason == "failed":  # it keeps its questions, and answers them when it is resumed
        return state
    if event.reason == "completed" and state.inbox.questions and not event.again:
        return replace(state, aside=event, ending=None)  # they came while the minutes were written
    return replace(state, aside=None).updated(replace(state.inbox, questions=()))


def _forked(state: State) -> State:
    state = replace(state, inherited_executions=len(state.executions), closing=None, ending=None)
    return state.updated(
        replace(state.turns, open={}, drafts=()),
        replace(state.rules, held=(), broken=frozenset()),
        replace(state.inbox, askers=(), unread=()),
        replace(state.critique, nudges=()),
        replace(state.preparation, card_waits=False),
        replace(state.running, continued_by=None),
        Results(),
        replace(state.incident, wait=None),
    )
