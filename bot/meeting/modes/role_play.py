"""`mode: role_play`."""

import re

from bot.meeting import events as e
from bot.meeting.modes.mode import Mode
from bot.meeting.role_play_drift import INSTRUCTION, drift_in
from bot.meeting.state import State
from bot.meeting.tools import code_runs
from bot.meeting.values import Drift, Turn
from bot.spaces.prompt_templates import DONE, PromptTemplates
from bot.spaces.role_play_prompts import inception
from bot.spaces.templates import Role, Space
from bot.text import UNSPACED

ESSAY_WORDS = 80
ABOUT_RUNS = ("claimed", "pasted", "unrun")  # these nudges never stall a meeting

_CODE_OR_QUOTE = re.compile(r"(?ms)^ *(```|~~~).*?(?:^ *\1|\Z)|^ *>[^\n]*")
_SENTENCE = re.compile(r"[^.!?。！？\n]+[.!?。！？]*")
_VERDICT = re.compile(rf"(?P<lead>.*?)[\s*_<\[]*{DONE}[^\w\"'`”’」』?？]*", re.DOTALL)
_FINISHED = re.compile(
    r"(?i)\b(done|complete|finished|verdict|accept|met\b|achieved)|完成|达成|结论|通过|接受"
)
_NOT_YET = re.compile(
    r"(?i)\b(will|shall|would|when|once|if|after|until|before|not|no|cannot|never|reject\w*"
    r"|say|said|says|reply|write)\b|['’]ll\b|n['’]t\b"
    r"|(?<!最)后|会(?!议)|[再将时等说不未没]|无法|回复|输出"
)
_NO_INSTRUCTION = re.compile(rf"(?i)\W*((none|n/a|无|没有)\W*)?({DONE}\W*)?")
# A line that ends like this carries its sentence on to the next.
_CARRIES_ON = re.compile(r"(?i)([:：,，][*_]*|\b(?:with|say|write|reply)|回复|输出|说)\s*\n\s*")


class RolePlay(Mode):
    """The first role instructs and the second solves, until the first says the work is done."""

    fewest_roles, most_roles = 2, 2
    cast_needed = "two roles: the instructor and then the solver"
    usual_rounds = 12
    is_open_ended = takes_task_card = has_deliverable = revises_one_turn = True
    can_focus_on_disputes = False

    def speakers_left(self, state: State) -> list[str]:
        has_no_instruction = state.rules.withheld.intersection(state.turns.taken)
        return [] if has_no_instruction else super().speakers_left(state)

    def next_turns(self, state: State, left: list[str]) -> list[Turn]:
        cue = "instruct" if left[0] == state.space.cast[0] else "solve"
        return [Turn(left[0], state.round, cue=cue)]

    def after_turn(self, state: State) -> list[e.Event]:
        """Ends on the instructor's verdict, or on drift that a nudge did not correct."""
        turns = state.turns
        if not turns.taken or turns.concluded or state.critique.accepted:
            return []
        if (last := turns.taken[-1]) in state.rules.withheld:
            return []
        instructing = turns[last].cue == "instruct"
        if instructing and says_done(state.text(last)):
            is_unrun = state.space.require_runs and code_runs.unrun_files(state)
            is_told = "unrun" in state.critique.nudges or state.round >= state.rounds
            return [e.TurnDrifted(last, "unrun")] if is_unrun and not is_told else [e.Concluded()]
        is_checked = state.space.require_runs and not (instructing or _nudge_before(state, last))
        if is_checked and code_runs.has_unbacked_claim(state, last):
            return [e.TurnDrifted(last, "claimed")]
        is_first = "pasted" not in state.critique.nudges
        if is_checked and is_first and code_runs.has_pasted_code(state, last):
            return [e.TurnDrifted(last, "pasted")]
        earlier = [state.text(turn) for turn in state.kept_turns(turns[last].speaker)[:-1]]
        instruction = None if instructing else state.text(turns.taken[0])
        if not (drift := drift_in(state.text(last), instruction, earlier)):
            return []
        if drift in state.critique.nudges or _nudge_before(state, last) not in (None, *ABOUT_RUNS):
            return [e.Closing("stalled")]
        return [e.TurnDrifted(last, drift)]

    def opening_notes(self, started: e.Started) -> list[e.Event]:
        words = len(started.topic.split()) + len(re.findall(f"[{UNSPACED}]", started.topic)) // 2
        note = "This task is an essay. One sentence about the result you want works better."
        return [e.RemarkAdded(note)] if words > ESSAY_WORDS else []

    def system_prompt(self, templates: PromptTemplates, space: Space, role: Role) -> str:
        return inception(templates, space, role)

    def author(self, space: Space) -> str:
        return space.cast[1]


MODE = RolePlay()


def says_done(text: str) -> bool:
    """Whether the done token is the speaker's own verdict, now: not quoted, and not promised."""
    own = _CODE_OR_QUOTE.sub("", re.sub(rf"(?m)^`+{DONE}`+\s*\Z", DONE, text))
    if label := INSTRUCTION.search(own):
        if not _NO_INSTRUCTION.fullmatch(own[label.end() :]):
            return False  # whoever gives another instruction is not done
        verdict = DONE if DONE in own[label.end() :] else ""
        own = f"{own[: label.start()]}\n{verdict}"
    for sentence in _SENTENCE.findall(_CARRIES_ON.sub(r"\1 ", own)):
        if found := _VERDICT.fullmatch(sentence.strip()):
            lead = found["lead"].strip()
            if not lead or (_FINISHED.search(lead) and not _NOT_YET.search(lead)):
                return True
    return False


def _nudge_before(state: State, turn: int) -> Drift | None:
    """Why the turn before this one was sent back, if it was."""
    before = state.turns.said[state.number(turn) - 2]
    nudges = (item for item in state.history.items if isinstance(item, e.TurnDrifted))
    return next((each.drift for each in nudges if each.turn == before), None)
