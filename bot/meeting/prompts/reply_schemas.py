"""The JSON of structured replies, and how it is found in what a model really sends."""

import json
import re
from typing import Annotated, Any, Literal, TypeVar

from pydantic import AliasChoices, BaseModel, BeforeValidator, ConfigDict, Field, ValidationError

from bot.meeting.values import Purpose
from bot.spaces.templates import Space
from bot.text import well_formed

PARSE_ATTEMPTS = 2  # a reply that can't be read is asked for once more

S = TypeVar("S", bound="ReplySchema")


def _words(value: Any) -> Any:
    """Models also send null for nothing, and a list for several sentences."""
    joined = " ".join(map(str, value)) if isinstance(value, list) else value or ""
    return well_formed(joined) if isinstance(joined, str) else joined


def _number(value: Any) -> int | None:
    """From 3, "3", "[3]" or [3, 4]."""
    found = re.search(r"\d{1,6}", str(value))
    return int(found[0]) if found else None


def _entry(value: Any) -> Any:
    return {"text": value} if isinstance(value, str) else value


Words = Annotated[str, BeforeValidator(_words)]
Number = Annotated[int | None, BeforeValidator(_number)]
OrNone = BeforeValidator(lambda value: value or [])
Sentences = Annotated[
    list[Words], BeforeValidator(lambda value: [value] if isinstance(value, str) else value or [])
]


class ReplySchema(BaseModel):
    model_config = ConfigDict(
        str_strip_whitespace=True,
        defer_build=True,
        json_schema_serialization_defaults_required=True,
    )


class ProposedRole(ReplySchema):
    profession: Annotated[
        Words,
        Field(min_length=1, max_length=70, validation_alias=AliasChoices("profession", "name")),
    ]
    expertise: Annotated[Words, Field(min_length=1)]
    boundary: Annotated[Words, Field(min_length=1)]


class CastReply(ReplySchema):
    instructor: ProposedRole
    solver: ProposedRole


class ChairReply(ReplySchema):
    next: Words = ""
    question: Words = ""
    close: bool = False


class CriticReply(ReplySchema):
    reasons: Words = ""
    verdict: Annotated[Literal["accept", "revise"], BeforeValidator(lambda v: str(v).lower())]
    choice: int | None = None


class BrokenRule(ReplySchema):
    rule: int
    why: Words = ""


class SupervisorReply(ReplySchema):
    broken: Annotated[list[BrokenRule], OrNone]


class MinutesPoint(ReplySchema):
    text: Annotated[Words, Field(min_length=1)]
    turn: Number = None


class Objection(MinutesPoint):
    who: Words


class ActionPoint(MinutesPoint):
    owner: Words = ""
    due: Words = ""


Point = Annotated[MinutesPoint, BeforeValidator(_entry)]


class MinutesReply(ReplySchema):
    decision: Point
    reasons: Annotated[list[Point], OrNone] = []
    dissent: Annotated[list[Objection], OrNone] = []
    open_questions: Annotated[list[Point], OrNone] = []
    actions: Annotated[list[Annotated[ActionPoint, BeforeValidator(_entry)]], OrNone] = []


class ReportReply(ReplySchema):
    impact: Words
    cause: Annotated[Words, Field(min_length=1)]
    remedy: Words
    ruled_out: Sentences = []
    follow_ups: Sentences = []


class AssessmentReply(ReplySchema):
    recovered: bool


class GroupsReply(ReplySchema):
    groups: list[list[int]]


class DisputesReply(ReplySchema):
    disputes: Sentences


SCHEMAS: dict[Purpose, type[ReplySchema]] = {
    "cast": CastReply,
    "chair": ChairReply,
    "review": CriticReply,
    "supervise": SupervisorReply,
    "minutes": MinutesReply,
    "assess": AssessmentReply,
    "group": GroupsReply,
    "disputes": DisputesReply,
}


def schema_for(purpose: Purpose, space: Space, *, as_report: bool = False) -> dict[str, Any] | None:
    """The JSON schema for a turn with this purpose, or None if its reply is plain text."""
    if not (shape := SCHEMAS.get(purpose)):
        return None
    if purpose == "minutes" and as_report:
        shape = ReportReply
    schema = shape.model_json_schema(mode="serialization")
    # A server that enforces the schema can also keep names and turns from being made up.
    narrower = {
        "next": {"enum": space.cast[1:]},
        "who": {"enum": space.cast},
        "turn": {"type": "integer"},
    }
    for part in (schema, *schema.get("$defs", {}).values()):
        properties = part["properties"].items()
        part["properties"] = {key: narrower.get(key, value) for key, value in properties}
    return schema


def read(shape: type[S], reply: str) -> S | None:
    """Finds the one object of this shape in a reply. None if there is none, or if two differ."""
    found: list[S] = []
    position = 0
    for brace in re.finditer(r'\{\s*"', reply):
        if brace.start() >= position:
            try:
                data, position = json.JSONDecoder(strict=False).raw_decode(reply, brace.start())
                found.append(shape.model_validate(data))
            except (ValidationError, ValueError, RecursionError):
                continue
    return found[0] if found and all(each == found[0] for each in found) else None
