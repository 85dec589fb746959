"""How long incidents took to be acknowledged, and to resolve."""

from dataclasses import dataclass
from statistics import median

from bot.meeting.state_parts import Incident


def seconds_to_acknowledge(incident: Incident) -> float | None:
    """From the first alert's arrival to the first acknowledgement, if there was one."""
    if not (incident.opened and incident.acknowledgements):
        return None
    return incident.acknowledgements[0].time - incident.opened.time


def seconds_to_resolve(incident: Incident) -> float | None:
    """From the first alert's arrival to the last one's resolution, if all have resolved."""
    if not (incident.opened and incident.resolved_at):
        return None
    return incident.resolved_at - incident.opened.time


@dataclass(frozen=True)
class ResponseTimes:
    """The counts and the median times of one channel's incidents."""

    channel: str
    incidents: int
    acknowledged: int
    resolved: int
    median_seconds_to_acknowledge: float | None
    median_seconds_to_resolve: float | None
    type: str = "incidents"

    @classmethod
    def of(cls, channel: str, times: list[tuple[float | None, float | None]]) -> "ResponseTimes":
        """Sums up each incident's seconds to acknowledge and to resolve."""
        taken, over = (
            [each for each in column if each is not None] for column in zip(*times, strict=True)
        )
        return cls(channel, len(times), len(taken), len(over), _median(taken), _median(over))


def _median(seconds: list[float]) -> float | None:
    return round(median(seconds), 1) if seconds else None
