"""Puts a meeting's images into a prompt: as they are, or in words for a model that can't see."""

import asyncio
from collections.abc import Sequence
from dataclasses import replace

from bot.errors import UserError
from bot.llm.client import Models
from bot.llm.endpoint import PLAIN_REPLY_TOKENS, Endpoint
from bot.llm.failures import ModelError
from bot.llm.messages import Image, Message, UserMessage
from bot.llm.meter import metered
from bot.llm.model import ModelRequest, Usage
from bot.llm.tokens import TokenCounter
from bot.llm.vision import unusual_image_tokens
from bot.meeting import commands as c
from bot.meeting.state import State
from bot.meeting.values import Quote
from bot.spaces.prompt_templates import PromptTemplates
from bot.storage import files
from bot.worker.agent_context import AgentContext

CANNOT_SEE = (
    "The model '{}' can't see images, so paste their text. If it can, set 'images: true' in its "
    "entry in greenroom.yaml. If not, set 'image_reader' to a model that can."
)
NOT_DESCRIBED = "An image could not be described, so paste its text. {}"
DESCRIPTION_TOKENS = 3 * PLAIN_REPLY_TOKENS  # with room to reason
TRIES = 3


class MeetingImages:
    """Loads each image of one meeting once, and has it described once."""

    def __init__(self, models: Models) -> None:
        self._models = models
        self._content: dict[str, bytes] = {}
        self._lock = asyncio.Lock()  # speakers who write at the same time share one description

    async def prepare(self, context: AgentContext, endpoint: Endpoint) -> None:
        """Gets ready all that `fill_in` needs for this model."""
        async with self._lock:
            for reference, description in context.log.state.inbox.images.items():
                if endpoint.sees_images:
                    await self._load(context, reference)
                elif not description and endpoint.image_reader:
                    await self._describe(context, reference, endpoint.image_reader)
                elif not description:
                    await context.warn(CANNOT_SEE.format(endpoint.model))

    def fill_in(
        self, messages: Sequence[Message], state: State, endpoint: Endpoint
    ) -> list[Message]:
        """The messages, with each reference to an image replaced."""
        return [
            self._filled(each, state, endpoint)
            if isinstance(each, UserMessage) and each.images
            else each
            for each in messages
        ]

    def _filled(self, message: UserMessage, state: State, endpoint: Endpoint) -> UserMessage:
        reference, wording = message.images[0].reference, _wording(state)
        if endpoint.sees_images and self._content.get(reference):
            return replace(message, images=(self._image(reference, endpoint),))
        if description := state.inbox.images[reference]:
            words = wording("quotes", quotes=[Quote("a description of that image", description)])
        else:
            words = wording("image_unseen")
        return UserMessage(f"{message.text}\n{words}")

    def _image(self, reference: str, endpoint: Endpoint) -> Image:
        media_type, tokens = (
            f"image/{reference.rpartition('.')[2]}",
            unusual_image_tokens(endpoint.model),
        )
        return Image(self._content[reference], media_type, tokens=tokens)

    async def _load(self, context: AgentContext, reference: str) -> bool:
        """A fork reads its original's images, so they are gone once that is erased."""
        if reference not in self._content:
            self._content[reference] = await files.load(context.store, *reference.split("/"))
            if not self._content[reference]:
                await context.warn("An image is no longer stored. Attach it again.")
        return bool(self._content[reference])

    async def _describe(self, context: AgentContext, reference: str, reader: str) -> None:
        project, wording = context.project, _wording(context.log.state)
        try:
            is_stored = await self._load(context, reference)
            text = await self._ask(context, reference, reader) if is_stored else ""
        except (UserError, ModelError) as error:
            why = (
                f"{error.summary(project.secrets)} {error.cure}"
                if isinstance(error, ModelError)
                else str(error)
            )
            await context.warn(NOT_DESCRIBED.format(project.secrets.hide_in_error(why)))
            text = ""
        description = project.secrets.hide(text) or wording("image_unseen")
        await context.log.submit(c.DescribeImage(reference, description))

    async def _ask(self, context: AgentContext, reference: str, reader: str) -> str:
        endpoint = await self._models.ready(context.project.endpoints.named(reader))
        image, wording = self._image(reference, endpoint), _wording(context.log.state)
        cap = DESCRIPTION_TOKENS if endpoint.reply_tokens_is_default else endpoint.reply_tokens
        request = ModelRequest(messages=[UserMessage(wording("describe_image"), (image,))], cap=cap)

        async def attempt() -> tuple[str, Usage | None, str]:
            completion = await self._models.complete(endpoint, request, None)
            return completion.text, completion.usage, completion.text

        meter, prompt = (
            replace(context, purpose="image_reader"),
            TokenCounter().prompt(request.messages),
        )
        tries = 0
        while True:
            try:
                text = await metered(
                    attempt, meter=meter, endpoint=endpoint, prompt=prompt, cap=cap
                )
            except ModelError as error:
                if (tries := tries + 1) == TRIES or error.kind not in ("unavailable", "overloaded"):
                    raise
                await asyncio.sleep(min(error.retry_after or tries, 30))
                continue
            if not text.strip():
                raise UserError(f"The model '{endpoint.model}' gave no description.")
            return text


def _wording(state: State) -> PromptTemplates:
    return PromptTemplates(state.space, state.start.topic)
