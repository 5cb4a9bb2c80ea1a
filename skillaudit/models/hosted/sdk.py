"""Post JSON through a provider's SDK, by its raw path: the typed one costs far more processor time."""

import json
import ssl
import threading
import time
from functools import cache
from typing import Any, Literal
from urllib.parse import parse_qsl, urlsplit

import httpx2

from skillaudit.core.errors import InputError
from skillaudit.models.endpoint import Endpoint
from skillaudit.models.errors import ModelError

MAX_REPLY_BYTES = 4 * 2**20

# An SDK that is given no key looks for one in the environment. The real one is set on each request.
_NO_KEY = "none"
_PLAIN_HEADERS = {"host", "accept", "accept-encoding", "content-type", "content-length", "user-agent"}
_PLAIN_HEADERS |= {"anthropic-version"}
_LOOPBACK = ("localhost", "127.0.0.1", "::1")


class Sdk:
    """Safe to share. Each thread has its own connection, since a shared pool's work grows with its size."""

    def __init__(self, maker: Literal["openai", "anthropic"], endpoint: Endpoint, timeout: float) -> None:
        self._endpoint, self._timeout, self._local = endpoint, timeout, threading.local()
        self._kind: Any
        if maker == "openai":
            from openai import OpenAI

            self._kind, self._options = OpenAI, {}
        else:
            from anthropic import Anthropic

            self._kind, self._options = Anthropic, {"open_telemetry": False}
        self._client()  # A bad proxy setting is bad input, and not a failed call.

    def post(self, url: str, payload: object) -> Any:
        """The reply's JSON value."""
        content = json.dumps(payload, ensure_ascii=False).encode(errors="replace")
        response = self._client().post(url, cast_to=httpx2.Response, content=content)
        try:
            return json.loads(response.content.decode(errors="replace"))
        except (ValueError, RecursionError):
            raise ModelError("the reply is not JSON. Check --base-url, which usually ends in /v1.") from None

    def _client(self) -> Any:
        if not hasattr(self._local, "client"):
            self._local.client = self._kind(
                base_url=self._endpoint.base,
                default_query=dict(parse_qsl(urlsplit(self._endpoint.url or "").query)),
                api_key=_NO_KEY,
                timeout=self._timeout,
                max_retries=0,
                http_client=_Bounded(self._endpoint, self._timeout),
                **self._options,
            )
        return self._local.client


class _Bounded(httpx2.Client):
    """Decides what each request gives away, and reads each reply within the limits."""

    def __init__(self, endpoint: Endpoint, seconds: float) -> None:
        is_near = urlsplit(endpoint.base).hostname in _LOOPBACK
        try:
            super().__init__(verify=_certificates(), trust_env=not is_near)
        except (ImportError, ValueError, httpx2.InvalidURL):
            raise InputError(
                "The proxy cannot be used. Name an HTTP one in HTTPS_PROXY, or unset ALL_PROXY."
            ) from None
        self._seconds, self._is_trusted = seconds, endpoint.is_providers_own
        self._ours = httpx2.Headers(endpoint.credentials)
        self._ours.update(endpoint.headers)

    def send(self, request: httpx2.Request, **options: Any) -> httpx2.Response:
        # The SDKs add headers from the environment, which often hold a key, and have no switch for that.
        kept = [
            (name, value)
            for name, value in request.headers.items()
            if name in _PLAIN_HEADERS or (self._is_trusted and name not in ("authorization", "x-api-key"))
        ]
        request.headers = httpx2.Headers({**dict(kept), **self._ours})
        deadline = time.monotonic() + self._seconds
        # A redirect would take prompts elsewhere.
        response = super().send(request, stream=True, follow_redirects=False)
        body = bytearray()
        try:
            for chunk in response.iter_bytes():
                body += chunk
                if len(body) > MAX_REPLY_BYTES:
                    raise ModelError(f"the reply is larger than the limit of {MAX_REPLY_BYTES // 2**20} MiB.")
                if time.monotonic() > deadline:
                    raise TimeoutError
        finally:
            response.close()
        response.headers.pop("content-encoding", None)
        return httpx2.Response(
            response.status_code, headers=response.headers, content=bytes(body), request=request
        )


@cache
def _certificates() -> ssl.SSLContext:
    return httpx2.create_ssl_context()
