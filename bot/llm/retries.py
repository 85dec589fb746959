"""The kinds of failure that a model call has, and how long to wait before the next try."""

from typing import Literal

FailureKind = Literal[
    "rejected",  # a setting is wrong, so the same call would fail again
    "no_credit",
    "too_long",  # the prompt does not fit the context
    "overloaded",
    "unavailable",
    "timeout",
    "bad_reply",  # the model wrote something that can't be used, and may do better next time
]

OVERLOADED_TRIES = 11  # the waits between them add up to two and a half minutes
FREE_TRIES = 6
PAID_TRIES = 3
LONGEST_BACKOFF = 30
LONGEST_WAIT = 3600


def next_wait(
    kind: FailureKind, *, earlier: int, refused: bool, retry_after: float | None = None
) -> float | None:
    """Seconds until the next try, or None to give up. `earlier` counts the failures before this."""
    backoff = min(0.5 * 2.0**earlier, LONGEST_BACKOFF)
    wait = backoff if retry_after is None else retry_after
    if kind in ("rejected", "no_credit", "too_long"):
        return None
    if not refused:
        tries = PAID_TRIES
    elif kind == "overloaded":
        tries, wait = OVERLOADED_TRIES, max(wait, backoff)
    else:
        tries = FREE_TRIES
    return wait if earlier + 1 < tries and wait <= LONGEST_WAIT else None
