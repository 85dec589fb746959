"""`image_generator`: a picture from the OpenAI images API, paid for from the meeting's tokens."""

import base64
from typing import Any

from bot.errors import UserError
from bot.project import Project
from bot.text import shorten
from bot.tools.tool import Result, Tool, ToolContext, failure

SCHEMA = {
    "type": "object",
    "properties": {
        "prompt": {"type": "string", "maxLength": 1000, "description": "What it shows."}
    },
    "required": ["prompt"],
}


def image_generator(project: Project, context: ToolContext) -> Tool:
    """Build the tool that makes a picture and shows it to the team."""
    config = project.config.image_generator

    async def run(arguments: dict[str, Any]) -> Result:
        import openai

        from bot.llm.connections import openai_client

        try:
            endpoint = project.endpoints.of("image_generator", project.endpoints.image_entry)
            call = await context.reserve(config.model, endpoint.price, 0, config.tokens)
        except UserError as why:
            return failure("not_allowed", str(why))
        body = {"model": config.model, "prompt": arguments["prompt"], "size": config.size}
        if config.model.startswith("dall-e"):  # it would send an address; newer models refuse this
            body["response_format"] = "b64_json"
        try:
            async with openai_client(endpoint) as client:
                answer = await client.post(
                    "/images/generations", cast_to=openai.types.ImagesResponse, body=body
                )
        except openai.APIStatusError as error:
            await context.settle(call)
            return failure("tool_error", shorten(error.message, 300))
        except openai.APIError:
            await context.lose(call)
            return failure("unreachable", "The image model did not answer.")
        usage, data = getattr(answer, "usage", None), getattr(answer, "data", None)
        tokens = usage.total_tokens if usage else config.tokens
        await context.settle(call, 0, tokens, counted=not usage)
        if not (data and data[0].b64_json):
            return failure("unsupported", "The image model sent no picture.")
        name = await context.keep(base64.b64decode(data[0].b64_json))
        text = f"The picture is shown to the team as {name}. You can't see it."
        return Result("ok", text, file=name)

    return Tool("image_generator", "Makes a picture, and shows it to the team.", SCHEMA, False, run)
