"""The time by Redis's clock, which every process of a deployment shares."""

import time

_redis_minus_monotonic: float | None = None


def now() -> float:
    """The Unix time. Until this process has heard from Redis, it is the machine's own."""
    if _redis_minus_monotonic is None:
        return time.time()
    return time.monotonic() + _redis_minus_monotonic


def set_to(redis_time: float) -> None:
    """Takes Redis's time. A later jump of the machine's own clock has no effect."""
    global _redis_minus_monotonic
    _redis_minus_monotonic = redis_time - time.monotonic()


def skew() -> float:
    """How many seconds the machine's own clock is ahead of Redis's."""
    return time.time() - now()
