"""Decide what a provider's exception means: try again, fail this call, or stop the run."""

import json
import math
import re
import socket
import ssl
import time
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from email.utils import mktime_tz, parsedate_tz

from skillaudit.models.endpoint import KEY_VARIABLE, Endpoint
from skillaudit.models.errors import ModelError

LONGEST_WAIT = 120.0
"""Seconds of Retry-After that are worth waiting for. OpenAI's SDK draws the same line."""

_OVERFLOW = re.compile(
    r"context[ _]?(length|size|window|limit)|(prompt|input) is too long|maximum model length|max_model_len"
    r"|input tokens? (count )?.{0,20}exceed|reduce the length|too many (input )?tokens|`inputs` tokens"
)
_QUOTA = re.compile(
    r"insufficient[ _](quota|credit|balance)|credit balance|billing_(hard|not|error)|spend(ing)?[ _]limit"
    r"|usage limits|per[ -]?day|daily|monthly|exceeded your current quota(?!.*(per ?minute|retry in))"
    r"|quota (is |has been )?exhausted"
)
_FILTER = re.compile(
    r"content_filter|content_policy_violation|content management policy|your (prompt|input) was flagged"
)
_NO_MODEL = re.compile(
    r"model_not_found|(invalid|unknown) model|not a valid model|model.{0,80}does not exist"
)
_REJECTION = re.compile(
    r"support|unknown|unrecognized|unexpected|not (allowed|permitted|enabled)|deprecated|\bonly\b"
)
_OPTIONAL = ("seed", "temperature", "max_tokens")
# Any complaint that names one of these is about it.
_EXTRAS = ("logprobs", "prompt_cache", "cache_control")
_WANTS_RESPONSES = re.compile(r"v1/responses|responses api")
_NO_CONNECTION = {
    "ConnectError",
    "ConnectTimeout",
    "ConnectTimeoutError",
    "ProxyError",
    "EndpointConnectionError",
}


@dataclass(frozen=True)
class Failure:
    """What went wrong with one attempt. `detail` is the server's own words, not yet scrubbed."""

    cause: str
    detail: str = ""
    retry: bool = False
    stops_run: bool = False
    overloaded: bool = False
    wait: float = 0.0
    filtered: bool = False
    rejected_option: str | None = None


class StatedError(Exception):
    """An error inside an HTTP 200, with the attributes that the providers' SDKs give theirs."""

    def __init__(self, error: object) -> None:
        super().__init__(str(error))
        code = error.get("code") if isinstance(error, dict) else None
        self.body = {"error": error}
        self.status_code = code if isinstance(code, int) and code >= 400 else 502


def raise_stated(error: object) -> None:
    """Gateways that have already sent 200 report the real status in the body."""
    if error:
        raise StatedError(error)


def diagnose(error: Exception, endpoint: Endpoint) -> Failure:
    """The meaning of an exception from any provider's package."""
    chain = list(_chain(error))
    for link in chain:
        if isinstance(link, ModelError):
            return Failure(str(link))
        response = getattr(link, "response", link)
        status = getattr(link, "status_code", None) or getattr(response, "status_code", None)
        if isinstance(status, int) and status >= 300:
            body = getattr(link, "body", None)
            said = json.dumps(body, default=str) if isinstance(body, dict) else str(link)
            return _from_status(
                status, said, _wording(body) or said, getattr(response, "headers", {}), endpoint
            )
    # Each package has exception classes of its own, and they agree only in their names.
    kinds = {kind.__name__ for link in chain for kind in type(link).__mro__}
    detail = str(chain[-1]) or str(error)
    unreachable = (ConnectionRefusedError, socket.gaierror, ssl.SSLError)
    if kinds & _NO_CONNECTION or any(isinstance(link, unreachable) for link in chain):
        cause = "cannot connect. Check that the server is running, and its address."
        return Failure(cause, detail, retry=True, stops_run=True)
    if any("Timeout" in kind for kind in kinds):
        return Failure("the call timed out. If the model is slow, raise --timeout.", retry=True)
    if any("Connection" in kind or kind in ("TransportError", "ProtocolError") for kind in kinds):
        return Failure("the connection broke.", detail, retry=True)
    return Failure("the reply could not be read.", f"{type(error).__name__}: {error}")


def retry_after(headers: Mapping[str, str]) -> float:
    """The seconds that the server asks us to wait, or 0."""
    for name, unit in (("retry-after-ms", 0.001), ("retry-after", 1.0)):
        try:
            seconds = float(headers.get(name, "")) * unit
        except ValueError:
            continue
        if not math.isnan(seconds):
            return max(seconds, 0.0)
    try:
        date = parsedate_tz(headers.get("retry-after", ""))
        return max(mktime_tz(date) - time.time(), 0.0) if date else 0.0
    except (OverflowError, ValueError):
        return 0.0


def _from_status(
    status: int, said: str, wording: str, headers: Mapping[str, str], endpoint: Endpoint
) -> Failure:
    text, detail, wait = said[:4000].lower(), f"HTTP {status}: {wording}", retry_after(headers)
    if status in (400, 403) and _FILTER.search(text):
        return Failure("the provider filtered the request.", detail, filtered=True)
    # A rolling daily limit can free up in seconds, and then says so.
    if status == 402 or (status in (400, 403, 429) and _QUOTA.search(text) and not 0 < wait <= LONGEST_WAIT):
        return Failure("the quota is exhausted. Run again once it is restored.", detail, stops_run=True)
    if status in (401, 403):
        return Failure(_key_advice(endpoint), detail, stops_run=True)
    if status == 413 or (status != 429 and _OVERFLOW.search(text)):
        return Failure("the conversation does not fit the model's context. Give it a larger one.", detail)
    if status in (400, 404) and _WANTS_RESPONSES.search(text):
        cause = "the model needs the Responses API. Leave out --api chat, or pass --reasoning-effort none."
        return Failure(cause, detail, stops_run=True, rejected_option="chat")
    if status < 400 or status in (404, 405) or _NO_MODEL.search(text):
        cause = "no such model or path. Check the model's name, and --base-url, which usually ends in /v1."
        return Failure(cause, detail, stops_run=True)
    return _of_request(status, text, detail, wait, headers)


def _of_request(status: int, text: str, detail: str, wait: float, headers: Mapping[str, str]) -> Failure:
    # Both providers' SDKs let this header overrule the status.
    if (advice := headers.get("x-should-retry")) == "true" or status in (408, 409, 429) or status >= 500:
        if wait > LONGEST_WAIT:
            return Failure(
                f"the server asks for a wait of {wait:,.0f} s. Run again then.", detail, stops_run=True
            )
        cause = "the server failed."
        if status == 429:
            cause = "the server limits the rate of calls. Lower --concurrency, or raise --max-retries."
        return Failure(cause, detail, retry=advice != "false", overloaded=status in (429, 529), wait=wait)
    return Failure("the server refused the request.", detail, rejected_option=_rejected_option(text))


def _rejected_option(text: str) -> str | None:
    if "encrypted content is not supported" in text:
        return "encrypted"
    names = (*_EXTRAS, *(_OPTIONAL if _REJECTION.search(text) else ()))
    return next((name for name in names if name in text), None)


def _key_advice(endpoint: Endpoint) -> str:
    if endpoint.key:
        return f"the key in {endpoint.key_variable} was refused. Check it, and its access to this model."
    if endpoint.is_providers_own:
        return f"access was refused. Set the provider's key, usually {endpoint.key_variable}."
    return (
        f"the server wants a key. Set {KEY_VARIABLE}: "
        "OPENAI_API_KEY and ANTHROPIC_API_KEY are sent only to those providers' own endpoints."
    )


def _wording(body: object) -> str:
    inner = body.get("error", body) if isinstance(body, dict) else body
    message = inner.get("message") if isinstance(inner, dict) else inner
    return message if isinstance(message, str) else ""


def _chain(error: BaseException | None) -> Iterator[BaseException]:
    for _ in range(10):
        if error is None:
            return
        yield error
        error = error.__cause__ or error.__context__
