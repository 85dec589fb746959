"""What a failed call means: whether it was billed, whether to retry, and how to cure it."""

import re
import time
from contextlib import suppress
from dataclasses import dataclass
from email.utils import parsedate_to_datetime

import aiohttp
import httpx2
import openai

from bot.llm.endpoints import Endpoint


@dataclass
class ModelFailure(Exception):
    cause: str
    cure: str
    quoted: str = ""  # the provider's own words, which may hold a secret
    refused: bool = False
    lasting: bool = False
    retry_after: float | None = None
    overflow: bool = False


ADDRESS = "Check OPENAI_BASE_URL, or the model's 'base_url'; it usually ends in /v1."
OVERFLOW = re.compile(
    r"context_length_exceeded|exceed_context_size_error|maximum context"
    r"|context (size|length|window)|prompt is too long",
    re.IGNORECASE,
)
WAIT = "Wait for the provider, or choose another model."


def explain(error: Exception, endpoint: Endpoint) -> ModelFailure:
    model = f"The model '{endpoint.model}'"
    if isinstance(error, openai.APIStatusError):
        return _refusal(error, endpoint)
    # The SDK takes any dropped connection for one that timed out, though it may have been billed.
    if _comes_from(error, aiohttp.ClientConnectorError, aiohttp.ConnectionTimeoutError):
        return ModelFailure(f"{model} can't be reached.", ADDRESS, endpoint.base_url, refused=True)
    if _comes_from(error, TimeoutError):
        cure = "If it needs longer, raise its 'timeout_seconds' in greenroom.yaml."
        return ModelFailure(f"{model} did not answer in {endpoint.timeout:g} s.", cure)
    if isinstance(error, ValueError):
        cause = f"{model} answered with something that is no chat completion."
        return ModelFailure(cause, ADDRESS, lasting=True)
    return ModelFailure(f"{model} broke off its answer.", WAIT, _root(error))


def _comes_from(error: BaseException, *kinds: type[Exception]) -> bool:
    cause = error.__cause__
    return isinstance(error, kinds) or (cause is not None and _comes_from(cause, *kinds))


def _root(error: BaseException) -> str:
    return _root(error.__cause__) if error.__cause__ else str(error)


def _refusal(error: openai.APIStatusError, endpoint: Endpoint) -> ModelFailure:
    status, body = error.status_code, error.body
    quoted = str(body.get("message", body) if isinstance(body, dict) else body or "")
    kinds = {error.code, error.type}
    lasting = True
    if status in (401, 403):
        cure = f"Check that {endpoint.key_variable} holds a key that may use this model."
    elif status == 402 or "insufficient_quota" in kinds:
        cure = "Add credit, or raise the quota, with the provider."
    elif status == 404:
        cure = f"Check the model's name. {ADDRESS}"
    elif status in (400, 413) and OVERFLOW.search(f"{kinds} {quoted}"):
        return ModelFailure("The prompt is too long.", "", refused=True, overflow=True)
    elif status in (408, 409, 429) or status >= 500:
        cure, lasting = WAIT, False
    else:
        cure = "Check its entry under 'models' in greenroom.yaml."
    cause = f"The model '{endpoint.model}' answered with HTTP {status}."
    wait = _retry_after(error.response.headers)
    return ModelFailure(cause, cure, quoted, refused=True, lasting=lasting, retry_after=wait)


def _retry_after(headers: httpx2.Headers) -> float | None:
    """The header holds either seconds or a date."""
    value = headers.get("retry-after", "")
    with suppress(ValueError):
        return max(0.0, float(value))
    with suppress(ValueError):
        return max(0.0, parsedate_to_datetime(value).timestamp() - time.time())
    return None
