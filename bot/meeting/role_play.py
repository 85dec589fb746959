"""What ends a role-play early: the instructor's verdict, or drift that a nudge did not mend."""

import re

from bot.meeting import events as e
from bot.meeting.drift import INSTRUCTION, drift_in
from bot.meeting.state import State
from bot.spaces.wording import DONE

_CODE_OR_QUOTE = re.compile(r"(?ms)^ *(```|~~~).*?(?:^ *\1|\Z)|^ *>[^\n]*")
_SENTENCE = re.compile(r"[^.!?。！？\n]+[.!?。！？]*")
_VERDICT = re.compile(rf"(?P<lead>.*?)[\s*_<\[]*{DONE}[\s*_>\].!。！]*", re.DOTALL)
_FINISHED = re.compile(r"(?i)\b(done|complete|finished|verdict|accept)|完成|结论|通过|接受")
_NOT_YET = re.compile(
    r"(?i)\b(will|shall|would|when|once|if|after|until|before|not|never|say|said|says|reply|write)\b"
    r"|['’]ll\b|n['’]t\b|[后再将会时等说不未没]|回复|输出"
)


def guard(state: State) -> list[e.Event]:
    """Looks at the turn just taken, unless a critic has already passed it."""
    if state.space.mode != "role_play" or not state.taken or state.concluded or state.accepted:
        return []
    last = state.taken[-1]
    instructing = state.turns[last].cue == "instruct"
    if instructing and says_done(state.text(last)):
        return [e.Concluded()]
    earlier = [state.text(turn) for turn in state.standing(state.turns[last].speaker)[:-1]]
    instruction = None if instructing else state.text(state.taken[0])
    if not (drift := drift_in(state.text(last), instruction, earlier)):
        return []
    if drift in state.nudges or _just_nudged(state, last):
        return [e.Closing("stalled")]
    return [e.Nudged(last, drift)]


def says_done(text: str) -> bool:
    """Whether the done token is the speaker's own verdict, now: not quoted, and not promised."""
    if text.strip().strip("`").strip() == DONE:
        return True
    own = _CODE_OR_QUOTE.sub("", text)
    if INSTRUCTION.search(re.sub(rf"(?m)^.*[:：][\s*_<]*{DONE}\W*$", "", own)):
        return False  # whoever gives another instruction is not done
    # A colon at the end of a line carries its sentence on to the next.
    for sentence in _SENTENCE.findall(re.sub(r"([:：,，][*_]*)\s*\n\s*", r"\1 ", own)):
        if found := _VERDICT.fullmatch(sentence.strip()):
            lead = found["lead"].strip()
            announced = _FINISHED.search(lead) or INSTRUCTION.fullmatch(lead.rstrip("*_"))
            if not lead or (
                announced and lead[-1] not in "\"'`“‘「『" and not _NOT_YET.search(lead)
            ):
                return True
    return False


def _just_nudged(state: State, turn: int) -> bool:
    before = state.said[state.number(turn) - 2]
    return any(isinstance(item, e.Nudged) and item.turn == before for item in state.history)
