"""Orders such as stop and continue, in people's own words, in English and Chinese."""

import re
from collections.abc import Callable

from bot.app.meetings import PersonCommand
from bot.meeting import commands as c
from bot.meeting import events as e
from bot.meeting.state import State
from bot.meeting.values import Person
from bot.meeting.waits import blocking_request
from bot.meeting.waits.offer import Offer
from bot.text import UNSPACED, normalize, without_emoji_names

# Each phrase means that word, and nothing else, if only polite and filler words go with it.
PHRASES = {
    "pause": r"pause|hold on|hang on|hold it|wait a (moment|minute|second|sec)"
    r"|暂停|停一下|停一停|停一会儿?|等一下|等一等|稍等",
    "stop": r"stop|halt|abort|(end|cancel|kill) (the|this) meeting|(that s|thats|that is) enough"
    r"|enough|shut up|停止|停下来?|停|结束|终止|中止|打住"
    r"|够了|别说了|别聊了|不用说了|不要说了|别讨论了|散会",
    "resume": r"resume|unpause|恢复",
    "continue": r"continue|carry on|go on|keep going|继续|接着(说|聊|讨论)",
}
WITHOUT_A_MEETING = PHRASES | {"continue": "continue|继续"}  # there, "Go on" may be a topic
ORDERS: dict[str, Callable[[Person], PersonCommand]] = {
    "pause": c.Pause,
    "stop": c.Stop,
    "resume": c.Resume,
    "continue": c.Continue,
    "acknowledge": c.Acknowledge,
    "resolve": c.Resolve,
    "postmortem": c.DraftPostmortem,
    "start-held": c.StartHeldIncident,  # these two are only buttons
    "check-now": c.CheckNow,
}
INCIDENT_PHRASES = {
    "acknowledge": r"acknowledged?|ack(ed)?|(i m |im |i am )?on it|i (ll|will) take( this)?"
    r"|(i m |im |i am )?(looking( into| at)?( this)?|investigating)|认领|我来处理|我来|我在看",
    "resolve": r"(mark (it |this )?(as )?)?resolved?|已解决|标记为已解决",
    "postmortem": r"((write|draft) )?((a|the) )?post ?mortem|写?(事故)?复盘(报告)?",
}
OFFER_PHRASES = {
    "convene": r"yes|yep|yeah|sure|go ahead|do it|start( (the |a )?meeting)?|开会|开始(会议)?|是",
    "alone": r"no|nope|no meeting|just answer|直接回答|不用(开会)?",
    "experts": r"ask (the )?experts|请教专家",
}
FILLER = (
    r"please|pls|plz|thanks|thank you|thx|ok|okay|hey|right now|for now|now|just|kindly|immediately"
    r"|(can|could|would|will) (you|we)|you can|let s|lets|it|here|there|everyone|all|guys|talking"
    r"|(the|this) (meeting|discussion|debate)|for a (moment|minute|second|sec|bit|while)"
    r"|请|麻烦|谢谢|可以|好的|好了|现在|马上|立刻|立即|赶紧|快|先|你们?|大家|一下|吧|啊|呀|了|(这个|本次)?(会议|讨论)"
)
NUMERALS = dict(zip("一两二三四五六七八九十", (1, 2, 2, 3, 4, 5, 6, 7, 8, 9, 10), strict=True))
NUMERALS |= {word: n for n, word in enumerate(("one", "two", "three", "four", "five"), 1)}
ROUNDS = re.compile(rf"(for |再)?(\d{{1,6}}|{'|'.join(NUMERALS)}) ?(more )?(rounds?|轮)?")
QUESTION_AS_REQUEST = re.compile(r"(can|could|would|will) (you|we)\b")

MIGHT = {
    "pause": r"\b(pause|wait|hold|break)\b|暂停|等等|等一|稍等",
    "stop": r"\b(stop|halt|abort|cancel|end|enough|quit|done|never ?mind|shut)\b"
    r"|停|结束|取消|够了|算了|终止",
    "continue": r"\b(continue|resume|unpause|proceed|go ahead|go on|carry on|more)\b"
    r"|继续|恢复|接着",
}
SHORT_WORDS = 7  # two Chinese characters count as one
HINT = "I passed that on to the agents. To {word} the meeting, mention me with only `{word}`."
USE_THE_CARD = "I passed that on to the agents. The meeting still waits for a click on its card."


def meant(
    text: str, by: Person, *, in_meeting: bool = True, in_incident: bool = False
) -> PersonCommand | None:
    """The order that a mention plainly gives. "Stop using Postgres" and "stop?" give none."""
    words = _words(text)
    if not _is_short(words) or ("?" in normalize(text) and not QUESTION_AS_REQUEST.search(words)):
        return None
    phrases = PHRASES if in_meeting else WITHOUT_A_MEETING
    for word, phrase in (phrases | INCIDENT_PHRASES if in_incident else phrases).items():
        found = re.fullmatch(rf"(?:(?:{FILLER}) ?)*(?:(?:{phrase}) ?)+(?P<rest>.*)", words)
        rest = found and _without_filler(found["rest"])
        if rest == "":
            return ORDERS[word](by)
        if rest and word == "continue" and (count := ROUNDS.fullmatch(rest)):
            return c.Continue(by, NUMERALS.get(count[2]) or int(count[2]))
    return None


def offer_taken(text: str, state: State) -> tuple[str, int] | None:
    """The choice and the number of the offer under a quick answer, if a mention names a button."""
    words, filler = _words(text), rf"((?:{FILLER}) ?)*"
    if not _is_short(words) or "?" in text:
        return None
    for offer in (Offer(state, number) for number in Offer.pending(state)):
        for choice in offer.choices():
            phrase = OFFER_PHRASES.get(choice.code)
            if phrase and re.fullmatch(rf"{filler}(({phrase}) ?)+{filler}", words):
                return choice.code, offer.number
    return None


def card_hint(state: State) -> str | None:
    """After a mention that got no answer, and that may have been meant for a waiting card."""
    is_unanswered = any(isinstance(item, e.Replied) for item in state.history.items[-1:])
    return USE_THE_CARD if is_unanswered and blocking_request(state) else None


def hint(text: str, state: State) -> str | None:
    """For a short mention that only might be an order: a note with the word to use."""
    if state.space.is_quick and state.ending:
        return None
    words = _words(text)
    useful = ("continue",) if state.ending else ("stop", "continue" if state.paused else "pause")
    for word, signs in MIGHT.items():
        if word in useful and _is_short(words) and re.search(signs, words):
            return HINT.format(word=word)
    return None


def _words(text: str) -> str:
    """Without punctuation and emoji, also those that Slack writes as :name:."""
    return " ".join(re.findall(r"[^\W_]+", without_emoji_names(normalize(text))))


def _without_filler(words: str) -> str:
    return re.sub(rf"(?<![a-z])(?:{FILLER})(?![a-z])", "", words).strip()


def _is_short(words: str) -> bool:
    han = len(re.findall(f"[{UNSPACED}]", words))
    return len(words) <= 80 and len(re.findall(r"[a-z0-9]+", words)) + han / 2 <= SHORT_WORDS
