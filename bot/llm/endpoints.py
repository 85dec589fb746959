"""Which model a name stands for, and where it is served."""

from dataclasses import dataclass, field

from bot.config.models import LOCAL_MODELS, ModelEntry
from bot.errors import Mistake
from bot.llm import local
from bot.meeting.values import FREE, Price
from bot.project import Project

OPENAI = "https://api.openai.com/v1"
REPLY_TOKENS = 2048
LOCAL_REPLY_TOKENS = 300
LOCAL_TIMEOUT = 600  # on two cores, reading a long prompt takes minutes

TRY_LOCAL = "To try Greenroom with no key, use '--model local'."


@dataclass(frozen=True)
class Endpoint:
    model: str
    base_url: str
    key_variable: str
    key: str = field(repr=False)
    context_tokens: int | None
    reply_tokens: int
    temperature: float | None
    timeout: float
    json_schema: bool
    price: Price | None
    calls_at_once: int | None

    @property
    def is_local(self) -> bool:
        return self.model in LOCAL_MODELS


def endpoint(project: Project, name: str, stand_in: str = "") -> Endpoint:
    """The entry of that name under `models`, with what it leaves out from the environment."""
    models = project.config.models
    chosen = stand_in or project.model if name == "default" else None
    if chosen and chosen in models:
        name, chosen = chosen, None
    if name != "default" and name not in models:
        raise Mistake(f"There is no model '{name}' under 'models' in greenroom.yaml. Add it.")
    return endpoint_of(project, models.get(name, ModelEntry()), chosen)


def endpoint_of(project: Project, entry: ModelEntry, chosen: str | None = None) -> Endpoint:
    """`chosen` stands in for the entry's own model."""
    settings = project.settings
    model = chosen or entry.name or settings.greenroom_model
    if not model:
        raise Mistake(
            "No model is chosen. Set GREENROOM_MODEL to your provider's name for one, and "
            f"OPENAI_API_KEY to your key, in the environment or in .env. {TRY_LOCAL}"
        )
    is_local = model in LOCAL_MODELS
    if is_local and chosen:
        entry = ModelEntry()  # the entry's sizes are another model's
    # A stand-in may go to the same server, but it does not have the same price.
    price = entry.price if model == (entry.name or settings.greenroom_model) else None
    base_url = entry.base_url or settings.openai_base_url or OPENAI
    key = project.environment.get(entry.api_key_env, "")
    if not (key or is_local) and (base_url == OPENAI or "api_key_env" in entry.model_fields_set):
        raise Mistake(f"Set {entry.api_key_env} in the environment or in .env. {TRY_LOCAL}")
    if not (key.isascii() and key.isprintable()):
        raise Mistake(f"{entry.api_key_env} holds a character that no key has. Copy it again.")
    return Endpoint(
        model=model,
        base_url=base_url,
        key_variable=entry.api_key_env,
        key=key,
        context_tokens=entry.context_tokens or (local.CONTEXT_TOKENS if is_local else None),
        reply_tokens=entry.reply_tokens or (LOCAL_REPLY_TOKENS if is_local else REPLY_TOKENS),
        temperature=entry.temperature,
        timeout=entry.timeout_seconds or (LOCAL_TIMEOUT if is_local else 120),
        json_schema=is_local if entry.json_schema is None else entry.json_schema,
        price=price.rate if price else FREE if is_local else None,
        calls_at_once=entry.calls_at_once,
    )
