"""What a failed call means: its cause, whether it was billed, and how to fix it."""

import re
import time
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from email.utils import parsedate_to_datetime

import aiohttp
from pydantic_core import from_json

from bot.llm.endpoint import Endpoint
from bot.llm.retries import FailureKind
from bot.redaction import Secrets
from bot.text import shorten

ADDRESS = "Check OPENAI_BASE_URL, or the model's 'base_url'; it usually ends in /v1."
ENTRY = "Check its entry under 'models' in greenroom.yaml."
WAIT = "Wait for the provider, and try again."

# Providers agree on few codes, so these also hold words from their messages.
TOO_LONG = re.compile(
    r"context_length_exceeded|exceed_context_size_error|max(imum)? (context|(prompt|model) len)"
    r"|context (size|length|window|limit)|(prompt|input|request) (is )?too (long|large)"
    r"|input token count.* exceeds|exceeded model token limit|reduce the length of the messages"
    r"|range of input length|prompt exceeds max length|`max_new_tokens` must be"
)
NO_CREDIT = re.compile(r"insufficient[_ ](quota|balance|credit)|credit balance|exceeded_current_q")
BAD_KEY = re.compile(r"api[_ ]key (is )?(not valid|invalid|expired)|(invalid|incorrect).api.key")
BAD_REPLY = re.compile(r"tool_use_failed|output_parse_failed|json_validate_failed")
FILTERED = re.compile(r"content_filter|content management policy|data_inspection_failed")
BUSY = re.compile(r"overloaded|rate.?limit|resource_exhausted|over capacity")
NO_TOOLS = re.compile(r"not support tool|support tool use|enable-auto-tool-choice|requires --jinja")
NO_TOOLS_CURE = (
    "Turn tool calls on in the server (vLLM: --enable-auto-tool-choice and --tool-call-parser; "
    "llama.cpp: --jinja), or set 'model' in the roles with tools to a model that can call them."
)


@dataclass
class ModelError(Exception):
    """A call that gave no reply."""

    kind: FailureKind
    cause: str
    cure: str
    quoted: str = ""  # the provider's own words, which may hold a secret
    refused: bool = False  # the server said no, or was never reached, so nothing is billed
    retry_after: float | None = None
    status: int = 0
    keywords: str = ""  # the error's codes and message, in lower case, to search in

    def summary(self, secrets: Secrets) -> str:
        """The cause and the provider's words, fit to show."""
        quoted = shorten(secrets.hide_in_error(self.quoted), 300)
        return f"{self.cause} ({quoted})" if quoted else self.cause


class ReplyTooLargeError(Exception):
    """A server sent more than any reply can hold."""


class WebPageError(Exception):
    """A server answered with a page, as gateways and sign-in proxies do for an unknown route."""


def explain(error: Exception, endpoint: Endpoint) -> ModelError:
    """The failure behind an error from an SDK or from the connection."""
    model, causes = f"The model '{endpoint.model}'", list(_causes(error))
    for cause in reversed(causes):
        body, response = getattr(cause, "body", None), getattr(cause, "response", None)
        if response is not None and response.status_code >= 400:
            return refusal(response.status_code, body, endpoint, response.headers)
        if body:
            return error_in_reply(body, endpoint)

    def comes_from(*kinds: type[Exception]) -> bool:
        return any(isinstance(cause, kinds) for cause in causes)

    if comes_from(ReplyTooLargeError):
        return ModelError("rejected", f"{model} sent more than a reply can hold.", ADDRESS)
    if comes_from(WebPageError):
        cause_text = f"{model} sent a web page, not a reply."
        return ModelError("rejected", cause_text, ADDRESS, refused=True, status=404)
    # An SDK takes any dropped connection for one that timed out, though it may have been billed.
    if comes_from(aiohttp.ClientConnectorError, aiohttp.ConnectionTimeoutError):
        address = endpoint.base_url.partition("?")[0]
        return ModelError("unavailable", f"{model} can't be reached.", ADDRESS, address, True)
    if comes_from(TimeoutError):
        cure = "If it needs longer, raise its 'timeout_seconds' in greenroom.yaml."
        return ModelError("timeout", f"{model} did not answer in {endpoint.timeout:g} s.", cure)
    if comes_from(ValueError):
        return ModelError("rejected", f"{model} sent something that is not a reply.", ADDRESS)
    return ModelError("unavailable", f"{model} broke off its answer.", WAIT, str(causes[-1]))


def refusal(
    status: int, body: object, endpoint: Endpoint, headers: Mapping[str, str] | None = None
) -> ModelError:
    """The failure that an HTTP error stands for."""
    quoted = _message(body)
    keywords = " ".join([*_codes(body), quoted]).lower()
    kind, cure = _diagnosis(status, keywords, endpoint)
    return ModelError(
        kind,
        f"The model '{endpoint.model}' answered with HTTP {status}.",
        cure,
        quoted,
        refused=True,
        retry_after=_retry_after((headers or {}).get("retry-after", "")),
        status=status,
        keywords=keywords,
    )


def error_in_reply(body: object, endpoint: Endpoint) -> ModelError:
    """The failure that an error after HTTP 200 stands for. It may have been billed."""
    status = next((int(code) for code in _codes(body) if re.fullmatch(r"[45]\d\d", code)), 500)
    failure = refusal(status, body, endpoint)
    if failure.kind in ("overloaded", "too_long", "no_credit") or status < 500:
        return replace(failure, cause=f"The model '{endpoint.model}' answered with an error.")
    return replace(
        failure, cause=f"The model '{endpoint.model}' broke off its answer.", refused=False
    )


def _diagnosis(status: int, keywords: str, endpoint: Endpoint) -> tuple[FailureKind, str]:
    if status == 402 or NO_CREDIT.search(keywords):
        return "no_credit", "Add credit, or raise the quota, with the provider."
    if status in (401, 403) or BAD_KEY.search(keywords):
        return "rejected", f"Check that {endpoint.key_variable} holds a key for this model."
    if NO_TOOLS.search(keywords):
        return "rejected", NO_TOOLS_CURE
    if status == 404:
        api = f" Its server may not offer 'api: {endpoint.api}'." if endpoint.api else ""
        return "rejected", f"Check the model's name. {ADDRESS}{api}"
    if status == 413 or (TOO_LONG.search(keywords) and status != 429):
        return "too_long", "Set its 'context_tokens' in greenroom.yaml, or choose a larger model."
    if BAD_REPLY.search(keywords):
        return "bad_reply", "It keeps writing replies that its server refuses. Choose another."
    if FILTERED.search(keywords):
        return "rejected", "The provider's content filter blocked the prompt."
    if status in (429, 498, 502, 503, 504, 529) or BUSY.search(keywords):
        return "overloaded", WAIT
    if status in (408, 409) or status >= 500:
        return "unavailable", WAIT
    if endpoint.sees_images and re.search(r"image|vision|multimodal", keywords, re.IGNORECASE):
        return "rejected", "If it can't see images, set 'images: false' for it in greenroom.yaml."
    return "rejected", ENTRY


def _causes(error: BaseException | None) -> Iterator[BaseException]:
    while error:
        yield error
        error = error.__cause__


def _message(body: object) -> str:
    """The innermost explanation. A gateway wraps that of the provider behind it."""
    match body:
        case str() if body.lstrip().startswith(("{", "[")):
            with suppress(ValueError):
                return _message(from_json(body))
        case str() if title := re.search(r"<title>(.*?)</title>", body, re.DOTALL | re.IGNORECASE):
            return title[1].strip()
        case list():
            return " ".join(filter(None, map(_message, body)))
        case {"metadata": {"raw": raw}} if raw:
            return _message(raw)
        case {"loc": list(where), "msg": text}:
            return f"{'.'.join(map(str, where))}: {text}."
        case dict():
            inner = (body.get(key) for key in ("error", "message", "detail", "errors", "code"))
            return next(filter(None, map(_message, inner)), "")
    return "" if body is None else str(body)


def _codes(body: object) -> Iterator[str]:
    if isinstance(body, list):
        for each in body:
            yield from _codes(each)
    elif isinstance(body, dict):
        yield from (str(body[key]) for key in ("code", "type", "param", "status") if body.get(key))
        yield from _codes(body.get("error"))


def _retry_after(header: str) -> float | None:
    """The header holds either seconds or a date."""
    with suppress(ValueError):
        return max(0.0, float(header))
    with suppress(ValueError):
        return max(0.0, parsedate_to_datetime(header).timestamp() - time.time())
    return None
