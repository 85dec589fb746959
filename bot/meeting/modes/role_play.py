"""What ends a role-play early: the instructor's verdict, or drift that a nudge did not mend."""

import re

from bot.meeting import events as e
from bot.meeting.drift import INSTRUCTION, drift_in
from bot.meeting.state import State
from bot.spaces.prompt_templates import DONE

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


def guard(state: State) -> list[e.Event]:
    """Looks at the turn just taken, unless a critic has already passed it."""
    if state.space.mode != "role_play" or not state.taken or state.concluded or state.accepted:
        return []
    last = state.taken[-1]
    if last in state.withheld:
        return []
    instructing = state.turns[last].cue == "instruct"
    if instructing and says_done(state.text(last)):
        return [e.Concluded()]
    earlier = [state.text(turn) for turn in state.kept_turns(state.turns[last].speaker)[:-1]]
    instruction = None if instructing else state.text(state.taken[0])
    if not (drift := drift_in(state.text(last), instruction, earlier)):
        return []
    if drift in state.nudges or _just_nudged(state, last):
        return [e.Closing("stalled")]
    return [e.Nudged(last, drift)]


def says_done(text: str) -> bool:
    """Whether the done token is the speaker's own verdict, now: not quoted, and not promised."""
    own = _CODE_OR_QUOTE.sub("", re.sub(rf"(?m)^`+{DONE}`+\s*\Z", DONE, text))
    if label := INSTRUCTION.search(own):
        if not _NO_INSTRUCTION.fullmatch(own[label.end() :]):
            return False  # whoever gives another instruction is not done
        own = f"{own[: label.start()]}\n{DONE * (DONE in own[label.end() :])}"
    for sentence in _SENTENCE.findall(_CARRIES_ON.sub(r"\1 ", own)):
        if found := _VERDICT.fullmatch(sentence.strip()):
            lead = found["lead"].strip()
            if not lead or (_FINISHED.search(lead) and not _NOT_YET.search(lead)):
                return True
    return False


def _just_nudged(state: State, turn: int) -> bool:
    before = state.said[state.number(turn) - 2]
    return any(isinstance(item, e.Nudged) and item.turn == before for item in state.history)
