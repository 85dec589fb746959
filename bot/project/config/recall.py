"""Whether meetings are told of earlier ones, and which channels share theirs."""

from typing import Annotated, Any

from pydantic import Field, model_validator

from bot.base_models import UserWritten
from bot.meeting.values import Place
from bot.spaces.field_types import ChatId


class Recall(UserWritten):
    """The settings under `recall`, which may also be just true or false."""

    enabled: bool = True
    join: tuple[Annotated[tuple[ChatId, ...], Field(min_length=2)], ...] = ()

    def channels_for(self, place: Place) -> list[str]:
        """A place's channel, and those joined with it. A direct message has only itself."""
        groups = (group for group in self.join if place.channel_id in group and not place.direct)
        return [place.channel_id, *(channel for group in groups for channel in group)]

    @model_validator(mode="before")
    @classmethod
    def _short_forms(cls, written: Any) -> Any:
        """One group may be written as a plain list."""
        if not isinstance(written, dict):
            return {"enabled": written}
        join = written.get("join")
        is_one_group = isinstance(join, list) and join and isinstance(join[0], str)
        return written | {"join": [join]} if is_one_group else written
