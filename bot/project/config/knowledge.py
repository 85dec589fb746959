"""The entries under `knowledge_bases`."""

from typing import Annotated, Any, Literal, Self

from pydantic import Field, model_validator

from bot.base_models import UserWritten
from bot.spaces.field_types import ChatIds, Text


class KnowledgeEntry(UserWritten):
    """The settings of one knowledge base."""

    type: Literal["bm25", "lightrag", "graphiti", "graphrag"] = "bm25"
    passages: Annotated[int, Field(ge=1, le=50)] = 4
    passage_characters: Annotated[int, Field(ge=200, le=4000)] = 1000
    channels: ChatIds | None = None
    model: Text = "default"
    embedding_model: str = ""
    python: str = ""

    @property
    def is_graph(self) -> bool:
        return self.type != "bm25"

    @model_validator(mode="before")
    @classmethod
    def _just_a_type(cls, entry: Any) -> Any:
        return {} if entry is None else {"type": entry} if isinstance(entry, str) else entry

    @model_validator(mode="after")
    def _fits_its_type(self) -> Self:
        if not self.is_graph:
            if unused := self.model_fields_set & {"model", "python"}:
                raise ValueError(f"the type bm25 has no use for '{min(unused)}'. Leave it out")
        elif not self.embedding_model:
            raise ValueError(
                f"{self.type} needs an 'embedding_model': 'local', or a name under 'models'"
            )
        elif self.type == "graphrag" and not self.python:
            raise ValueError("graphrag needs an environment of its own. Name its 'python'")
        return self
