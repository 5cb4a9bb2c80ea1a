"""Send a client's request on to the model, under the retries, limits and checks of any other call."""

from __future__ import annotations

import json
import os
import time
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any
from urllib.parse import urlsplit

import httpx2
from langchain_core.messages import AIMessage, BaseMessage, HumanMessage

from skillaudit.agents.clients.protocols.base import Json, Protocol, Streamed, strings
from skillaudit.agents.clients.protocols.events import Events
from skillaudit.agents.clients.relay import Posted
from skillaudit.models import ModelError, ModelSettings, ModelUnavailableError, ProposedCall, Reply
from skillaudit.models.endpoint import KEY_VARIABLE, Endpoint, resolve
from skillaudit.models.failures import raise_stated
from skillaudit.models.hosted.chat import merged
from skillaudit.models.remote import RemoteModel
from skillaudit.models.replies import RAW_CALLS
from skillaudit.models.usage import usage_metadata

_GOOGLE = "https://generativelanguage.googleapis.com"
_LARGEST_REPLY = 32 * 2**20
_NOT_FORWARDED = {"host", "connection", "content-length", "transfer-encoding", "accept-encoding", "cookie"}
_NOT_FORWARDED |= {"authorization", "proxy-authorization", "x-api-key", "api-key", "x-goog-api-key"}


@dataclass(frozen=True)
class Answered:
    reply: Reply
    streamed: Streamed
    events: Events | None
    """None if the provider's filter refused the request."""


class _Refused(Exception):
    """An HTTP error, with the attributes that the providers' SDKs give theirs."""

    def __init__(self, response: httpx2.Response, body: bytes) -> None:
        super().__init__(text := body.decode(errors="replace"))
        self.response, self.body = response, None
        with suppress(ValueError, RecursionError):
            self.body = json.loads(text)


def endpoint_of(settings: ModelSettings, protocol: Protocol) -> Endpoint:
    endpoint = resolve(settings)
    if settings.provider == "google_genai":
        names = (KEY_VARIABLE,) if endpoint.url else ("GOOGLE_API_KEY", "GEMINI_API_KEY")
        variable = next(filter(os.environ.get, names), names[-1])
        key = os.environ.get(variable, "").strip() or None
        endpoint = Endpoint(endpoint.url or _GOOGLE, key, variable, is_providers_own=not endpoint.url)
    if endpoint.key and settings.provider != "azure_openai":
        endpoint = replace(
            endpoint, credentials=(*protocol.authorization(endpoint.key).items(), *endpoint.credentials)
        )
    return endpoint


def chosen_options(settings: ModelSettings, protocol: Protocol) -> Json:
    """The settings that the user gave. The client chooses the others."""
    return settings.model_dump(include=set(protocol.options), exclude_unset=True, exclude_none=True)


class Upstream(RemoteModel):
    """To the model's checks, a request is one message that holds all of its prose."""

    def __init__(self, settings: ModelSettings, protocol: Protocol) -> None:
        super().__init__(settings, endpoint_of(settings, protocol))
        self._protocol = protocol

    def require_key(self) -> None:
        if self._endpoint.is_providers_own and not self._endpoint.key:
            raise ModelUnavailableError(
                f"{self.settings.spec}: there is no key, and a client's own sign-in is never used. "
                f"Set {self._endpoint.key_variable}, or name your own server with --base-url."
            )

    def forward(self, posted: Posted, earlier: Iterable[ProposedCall], *, whole: bool) -> Answered:
        """`posted` has the path below the base URL. With `whole`, only a known good ending is accepted."""
        for option, value in chosen_options(self.settings, self._protocol).items():
            self._protocol.configure(posted.body, option, value)
        merged(posted.body, json.loads(self.settings.extra_body or "{}"))
        history = [
            HumanMessage(_prose(posted.body), additional_kwargs={"posted": posted}),
            AIMessage("", tool_calls=[{"id": call.id, "name": call.tool, "args": {}} for call in earlier]),
        ]
        tools = [
            {"type": "function", "function": {"name": tool["name"], "parameters": _names_only(tool)}}
            for tool in self._protocol.tools(posted.body)
        ]
        message = self._call(history, {})
        reply, found = self._read(message, history, tools, whole=whole), message.response_metadata
        return Answered(reply, found.get("streamed") or Streamed(), found.get("events"))

    def _call(self, messages: Sequence[BaseMessage], wanted: dict[str, Any]) -> AIMessage:
        posted: Posted = messages[0].additional_kwargs["posted"]
        body = json.dumps(posted.body)
        # The check for a prompt that was cut sends the same prose behind some padding.
        if padding := str(messages[0].text).removesuffix(_prose(posted.body)):
            longest = max((each for each in strings(posted.body) if " " in each), key=len)
            body = body.replace(json.dumps(longest), json.dumps(padding + longest), 1)
        return self._retried(lambda _: self._post(posted, body.encode()))

    def _can_do_without(self, option: str | None, rejected: frozenset[str]) -> bool:
        return False

    def _post(self, posted: Posted, body: bytes) -> AIMessage:
        endpoint, deadline = self._endpoint, time.monotonic() + self._timeout
        query = "&".join(filter(None, (urlsplit(endpoint.url or "").query, posted.query)))
        url = self._protocol.base(endpoint.base) + posted.path + (f"?{query}" if query else "")
        headers = {name: value for name, value in posted.headers.items() if name not in _NOT_FORWARDED}
        headers |= {name.lower(): value for name, value in (*endpoint.credentials, *endpoint.headers)}
        received = bytearray()
        with self._client.stream("POST", url, content=body, headers=headers) as response:
            for chunk in response.iter_bytes():
                received += chunk
                if len(received) > _LARGEST_REPLY:
                    raise ModelError(f"the reply is larger than the limit of {_LARGEST_REPLY // 2**20} MiB.")
                if time.monotonic() > deadline:
                    raise TimeoutError
        if response.status_code in (404, 405):
            raise _Refused(response, f"This client needs {self._protocol.name}. ".encode() + received)
        if response.status_code >= 300:
            raise _Refused(response, bytes(received))
        return self._message(Events(bytes(received), response.headers.get("content-type", "")))

    def _message(self, events: Events) -> AIMessage:
        for event in events.values:
            raise_stated(event.get("error") or (event.get("response") or {}).get("error"))
            raise_stated(event.get("type") == "error" and event)
        streamed = self._protocol.read(events.values)
        if streamed.finish is None:
            raise ConnectionError("the stream ended before the reply did")
        calls = [{"id": call.id, "name": call.name, "args": call.arguments} for call in streamed.calls]
        return AIMessage(
            streamed.text,
            additional_kwargs={RAW_CALLS: calls, "reasoning": streamed.reasoning},
            response_metadata={"finish_reason": streamed.finish, "streamed": streamed, "events": events},
            usage_metadata=usage_metadata(streamed.usage),
        )

    @cached_property
    def _client(self) -> httpx2.Client:
        is_near = urlsplit(self._endpoint.base).hostname in ("localhost", "127.0.0.1", "::1")
        limits = httpx2.Limits(max_connections=None)
        return httpx2.Client(timeout=self._timeout, trust_env=not is_near, limits=limits)


def _prose(request: Json) -> str:
    """Without ids, signatures and images."""
    return "\n".join(each for each in strings(request) if " " in each)


def _names_only(tool: Json) -> Json:
    """The prose has the descriptions already."""
    schema = tool.get("parameters") or {}
    return {
        "properties": {name: {} for name in schema.get("properties") or ()},
        "required": schema.get("required", []),
    }
