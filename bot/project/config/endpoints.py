"""Which model a name refers to, where it is served, and what it costs."""

import json
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from urllib.parse import urlsplit

from bot.errors import UserError
from bot.llm import catalog, local, vision
from bot.llm.endpoint import ANTHROPIC, OPENAI, REPLY_TOKENS, Endpoint
from bot.llm.local import LOCAL_MODELS
from bot.llm.prices import PriceList
from bot.project.config import Config
from bot.project.config.field_types import expand
from bot.project.config.knowledge import KnowledgeEntry
from bot.project.config.models import ModelEntry
from bot.project.settings import Settings

TIMEOUT_SECONDS, IMAGE_TIMEOUT_SECONDS = 600, 180
LOCAL_TIMEOUT_SECONDS = 3600  # calls queue for one CPU, and that wait counts
OPENAI_KEY, ANTHROPIC_KEY = "OPENAI_API_KEY", "ANTHROPIC_API_KEY"

TRY_LOCAL = "To try Greenroom with no key, use '--model local'."


@dataclass(frozen=True)
class Endpoints:
    """Completes the entries under `models` from the environment and from what is known of them."""

    config: Config
    settings: Settings
    environment: Mapping[str, str]
    stand_in: str | None  # an entry or a model that takes the place of the default one

    def named(self, name: str, stand_in: str = "") -> Endpoint:
        """The entry of that name, ready to call. Raises `UserError` if a setting is missing."""
        return self.of(*self._entry(name, stand_in))

    def embedding(self, base: KnowledgeEntry) -> Endpoint:
        """A knowledge base's embedding model, ready to call."""
        if self.embedding_name(base) == local.EMBEDDING_MODEL:
            return replace(self.of("local", ModelEntry(name="local")), model=local.EMBEDDING_MODEL)
        return self.named(base.embedding_model)

    def embedding_name(self, base: KnowledgeEntry) -> str:
        """The name of a base's embedding model. An entry called 'local' hides the built-in one."""
        name = base.embedding_model
        if name != "local" or name in self.config.models:
            name = self._entry(name)[1].name or self.settings.greenroom_model
        return local.EMBEDDING_MODEL if name in LOCAL_MODELS else name

    def with_fallbacks(self, name: str, stand_in: str = "") -> Iterator[Endpoint]:
        """The entry of that name, then its fallback, and so on."""
        seen: set[str] = set()
        endpoint = self.named(name, stand_in)
        while endpoint.entry not in seen:
            yield endpoint
            seen.add(endpoint.entry)
            if endpoint.fallback:
                endpoint = self.named(endpoint.fallback)

    def of(self, name: str, entry: ModelEntry) -> Endpoint:
        """Any entry, ready to call."""
        if not (model := entry.name or self.settings.greenroom_model):
            raise UserError(
                "No model is chosen. Set GREENROOM_MODEL to your provider's name for one, and "
                f"{OPENAI_KEY} or {ANTHROPIC_KEY} to your key, in the environment or in .env. "
                f"{TRY_LOCAL}"
            )
        own, base_url = LOCAL_MODELS.get(model), self._base_url(entry, model)
        variable = entry.api_key_env or self._key_variable(entry, model, base_url)
        key = self.environment.get(variable, "")
        if not (key or own) and (base_url in (OPENAI, ANTHROPIC) or entry.api_key_env):
            hint = "" if entry.api_key_env else f" {TRY_LOCAL}"
            raise UserError(f"Set {variable} in the environment or in .env.{hint}")
        headers = {header: expand(text, self.environment) for header, text in entry.headers.items()}
        for what, value in {variable: key, **headers}.items():
            if not (value.isascii() and value.isprintable()):
                raise UserError(f"{what} holds a character that no key has. Copy it again.")
        return Endpoint(
            entry=name,
            model=model,
            base_url=base_url,
            key_variable=variable,
            key=key,
            api="chat" if own else entry.api,
            headers=tuple(headers.items()),
            extra_body=json.dumps(entry.extra_body) if entry.extra_body else "",
            context_tokens=entry.context_tokens
            or (local.CONTEXT_TOKENS if own else catalog.context_tokens(model, base_url)),
            reply_tokens=entry.reply_tokens or (own.reply_tokens if own else REPLY_TOKENS),
            reply_tokens_is_default=not (entry.reply_tokens or own),
            temperature=entry.temperature,
            top_p=entry.top_p,
            seed=entry.seed,
            reasoning_effort=entry.reasoning_effort,
            timeout=entry.timeout_seconds or (LOCAL_TIMEOUT_SECONDS if own else TIMEOUT_SECONDS),
            json_schema=bool(own) if entry.json_schema is None else entry.json_schema,
            price=self.price(entry),
            takes_reported_cost=not entry.price and self.config.counts_in_dollars,
            calls_at_once=entry.calls_at_once,
            sees_images=vision.sees_images(model) if entry.images is None else entry.images,
            image_reader=entry.image_reader or self.config.image_reader,
            fallback=entry.fallback,
        )

    def price(self, entry: ModelEntry) -> PriceList | None:
        """The entry's own price or else, if the team counts in dollars, the model's known one."""
        model = entry.name or self.settings.greenroom_model
        if entry.price:
            return entry.price.price_list
        if model in LOCAL_MODELS:
            return PriceList()
        if model and self.config.counts_in_dollars:
            return catalog.dollar_prices(model, self._base_url(entry, model))
        return None

    @property
    def image_entry(self) -> ModelEntry:
        """The image model's settings, as if they were an entry under `models`."""
        images = self.config.image_generator
        given = images.model_dump(include={"base_url", "api_key_env", "price"}, exclude_unset=True)
        return ModelEntry(name=images.model, timeout_seconds=IMAGE_TIMEOUT_SECONDS, **given)

    def in_use(self) -> dict[str, ModelEntry]:
        """The entries, by name. Beside other entries, a default with no model is not in use."""
        _, default = self._entry("default")
        has_model = default.name or self.settings.greenroom_model
        models = self.config.models
        return models | ({"default": default} if has_model or not models else {})

    def _entry(self, name: str, stand_in: str = "") -> tuple[str, ModelEntry]:
        models = self.config.models
        chosen = stand_in or self.stand_in if name == "default" else None
        if chosen and chosen in models:
            name, chosen = chosen, None
        if name != "default" and name not in models:
            raise UserError(f"There is no model '{name}' under 'models' in greenroom.yaml. Add it.")
        entry = models.get(name, _NO_SETTINGS)
        if chosen in LOCAL_MODELS:
            return name, ModelEntry(name=chosen)  # the entry's sizes are another model's
        if chosen and chosen != (entry.name or self.settings.greenroom_model):
            # It may go to the same server, but it does not have the same price.
            return name, entry.model_copy(update={"name": chosen, "price": None})
        return name, entry

    def _base_url(self, entry: ModelEntry, model: str) -> str:
        """A team that has named a gateway wants every model to go through it."""
        if entry.base_url:
            return expand(entry.base_url, self.environment)
        if self.settings.openai_base_url:
            return self.settings.openai_base_url
        if model.startswith("claude") or entry.api == "messages":
            return self.settings.anthropic_base_url or ANTHROPIC
        return OPENAI

    def _key_variable(self, entry: ModelEntry, model: str, base_url: str) -> str:
        """The variable that holds the API key. Anthropic's is used only for Claude or its API."""
        has_openai_key = OPENAI_KEY in self.environment
        has_own_key = ANTHROPIC_KEY in self.environment
        is_named = bool(entry.base_url or self.settings.openai_base_url)
        if not is_named:
            return OPENAI_KEY if base_url == OPENAI else ANTHROPIC_KEY
        is_claude, host = "claude" in model, urlsplit(base_url).hostname
        if host == "api.anthropic.com" or (is_claude and entry.api == "messages"):
            return ANTHROPIC_KEY if has_own_key or not has_openai_key else OPENAI_KEY
        return ANTHROPIC_KEY if is_claude and has_own_key and not has_openai_key else OPENAI_KEY


_NO_SETTINGS = ModelEntry()
