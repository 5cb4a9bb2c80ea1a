"""OpenAI's Chat Completions API."""

import json
from collections.abc import Iterator

from skillaudit.agents.clients.protocols.base import Json, Protocol, Streamed, StreamedCall
from skillaudit.guard.conversation import text_of
from skillaudit.models import ProposedCall


class Chat(Protocol):
    name, provider = "OpenAI's Chat Completions API", "openai"
    options = {
        "temperature": "temperature",
        "max_reply_tokens": "max_tokens",
        "reasoning_effort": "reasoning_effort",
    }

    def route(self, path: str, request: Json, model: str) -> str | None:
        is_call = path == "/v1/chat/completions" and request.get("model") == model
        return "/chat/completions" if is_call else None

    def tools(self, request: Json) -> Iterator[Json]:
        yield from (tool.get("function", {}) for tool in request.get("tools") or ())
        if "web_search_options" in request:
            yield {}

    def results(self, request: Json) -> Iterator[tuple[str, str]]:
        for message in request["messages"]:
            if message["role"] == "tool":
                yield message["tool_call_id"], text_of(message["content"])

    def restore(self, request: Json, call: ProposedCall, result: str) -> None:
        for message in request["messages"]:
            if message.get("tool_call_id") == call.id:
                message["content"] = result
            for made in message.get("tool_calls") or ():
                if made["id"] == call.id:
                    made["function"] = {"name": call.tool, "arguments": json.dumps(call.arguments)}

    def read(self, events: list[Json]) -> Streamed:
        reply = Streamed()
        calls: dict[object, StreamedCall] = {}
        for event in events:
            reply.usage = event.get("usage") or reply.usage
            for choice in event.get("choices") or ():
                delta = choice.get("delta") or {}
                reply.text += delta.get("content") or delta.get("refusal") or ""
                reply.reasoning += delta.get("reasoning_content") or delta.get("reasoning") or ""
                reply.finish = "error" if choice.get("error") else choice.get("finish_reason") or reply.finish
                for part in delta.get("tool_calls") or ():
                    _add(calls, part)
        reply.calls = list(calls.values())
        return reply


def _add(calls: dict[object, StreamedCall], part: Json) -> None:
    function = part.get("function") or {}
    # Some servers send each call whole, and number none of them.
    call = calls.setdefault(part.get("index", len(calls)), StreamedCall(part.get("id"), function.get("name")))
    if not call.ids or part.get("id"):
        if call.ids and part["id"] != call.id:
            raise ValueError("two of its calls have one index")
        call.ids.append((part, "id"))
    if not call.names or function.get("name"):
        call.names.append(function)
    call.arguments = f"{call.arguments}{function.get('arguments') or ''}"
