"""`image_generator`: a picture from the OpenAI images API, paid for from the meeting's tokens."""

import base64
from typing import Any

from bot.errors import Mistake
from bot.llm.endpoints import OPENAI
from bot.project import Project
from bot.text import shorten
from bot.tools.tool import Result, Tool, Workbench, failure

TIMEOUT_SECONDS = 180

SCHEMA = {
    "type": "object",
    "properties": {
        "prompt": {"type": "string", "maxLength": 1000, "description": "What it shows."}
    },
    "required": ["prompt"],
}


def image_generator(project: Project, bench: Workbench) -> Tool:
    config = project.config.image_generator
    price = config.price.rate if config.price else None

    async def run(arguments: dict[str, Any]) -> Result:
        import openai

        try:
            call = await bench.reserve(config.model, price, 0, config.tokens)
        except Mistake as why:
            return failure("not_allowed", str(why))
        client = openai.AsyncOpenAI(
            base_url=config.base_url or project.settings.openai_base_url or OPENAI,
            api_key=project.environment.get(config.api_key_env, "none"),
            timeout=TIMEOUT_SECONDS,
            max_retries=0,
        )
        body = {"model": config.model, "prompt": arguments["prompt"], "size": config.size}
        if config.model.startswith("dall-e"):  # it would send an address; newer models refuse this
            body["response_format"] = "b64_json"
        try:
            async with client:
                answer = await client.post(
                    "/images/generations", cast_to=openai.types.ImagesResponse, body=body
                )
        except openai.APIStatusError as error:
            await bench.settle(call)
            return failure("tool_error", shorten(error.message, 300))
        except openai.APIError:
            await bench.lose(call)
            return failure("unreachable", "The image model did not answer.")
        usage, data = getattr(answer, "usage", None), getattr(answer, "data", None)
        await bench.settle(
            call, 0, usage.total_tokens if usage else config.tokens, counted=not usage
        )
        if not (data and data[0].b64_json):
            return failure("unsupported", "The image model sent no picture.")
        name = await bench.keep(base64.b64decode(data[0].b64_json))
        return Result(
            "ok", f"The picture is shown to the team as {name}. You can't see it.", file=name
        )

    return Tool("image_generator", "Makes a picture, and shows it to the team.", SCHEMA, False, run)
