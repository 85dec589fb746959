"""The entries under `knowledge_bases`."""

from typing import Annotated, Any, Literal

from pydantic import Field, model_validator

from bot.frozen import Written
from bot.spaces.templates import ChatIds


class KnowledgeEntry(Written):
    type: Literal["bm25"] = "bm25"
    passages: Annotated[int, Field(ge=1, le=50)] = 4
    passage_characters: Annotated[int, Field(ge=200, le=8000)] = 1000
    channels: ChatIds | None = None

    @model_validator(mode="before")
    @classmethod
    def _just_a_type(cls, entry: Any) -> Any:
        return {"type": entry} if isinstance(entry, str | None) else entry
