"""OpenAI's Responses API."""

import json
from collections.abc import Iterable, Iterator

from skillaudit.agents.clients.protocols.base import (
    Json,
    Protocol,
    Streamed,
    StreamedCall,
    qualified,
    strings,
)
from skillaudit.guard.conversation import text_of
from skillaudit.models import ProposedCall

_CALLS = ("function_call", "custom_tool_call")
_RESULTS = ("function_call_output", "custom_tool_call_output")
_ENDS = ("response.completed", "response.incomplete", "response.failed")


class Responses(Protocol):
    name, provider = "OpenAI's Responses API", "openai"
    options = {
        "temperature": "temperature",
        "max_reply_tokens": "max_output_tokens",
        "reasoning_effort": "reasoning.effort",
    }

    def route(self, path: str, request: Json, model: str) -> str | None:
        return "/responses" if path == "/v1/responses" and request.get("model") == model else None

    def tools(self, request: Json) -> Iterator[Json]:
        for holder in (request, *request["input"]):
            yield from _tools(holder.get("tools") or ())

    def results(self, request: Json) -> Iterator[tuple[str, str]]:
        for item in request["input"]:
            if item.get("type") in _RESULTS:
                yield item["call_id"], text_of(item["output"])

    def restore(self, request: Json, call: ProposedCall, result: str) -> None:
        for item in request["input"]:
            if item.get("call_id") == call.id:
                item |= {"output": result} if item["type"] in _RESULTS else {"name": call.tool}

    def read(self, events: list[Json]) -> Streamed:
        reply = Streamed()
        end: Json = next((event["response"] for event in events if event.get("type") in _ENDS), {})
        # Codex acts on each item as it is done, and never reads the copy in the last event.
        done = [event["item"] for event in events if event.get("type") == "response.output_item.done"]
        copies = [*(event["item"] for event in events if "item" in event), *(end.get("output") or ())]
        refused = False
        for item in done:
            if item["type"] in _CALLS:
                reply.calls.append(_call(item, copies))
            elif item["type"] == "message":
                parts = (part.get("text") or part.get("refusal") or "" for part in item["content"])
                reply.text = "\n".join(filter(None, [reply.text, *parts]))
                refused |= any(part["type"] == "refusal" for part in item["content"])
            elif item["type"] == "reasoning":
                reply.reasoning += "\n".join(strings([item.get("summary"), item.get("content")]))
            else:
                raise ValueError(f"it holds an item of the type {item['type']}")
        if sum(item["type"] in _CALLS for item in end.get("output") or ()) > len(reply.calls):
            raise ValueError("it ends with a call that was never streamed")
        ended = next(
            (event["type"].partition(".")[2] for event in events if event.get("type") in _ENDS), None
        )
        reason = (end.get("incomplete_details") or {}).get("reason") or end.get("status") or ended
        reply.finish = "refusal" if refused else reason
        reply.usage = end.get("usage") or {}
        return reply


def _tools(tools: Iterable[Json], namespace: str = "") -> Iterator[Json]:
    for tool in tools:
        if tool["type"] == "namespace":
            yield from _tools(tool["tools"], tool["name"])
        else:
            is_own = tool["type"] in ("function", "custom")
            yield (
                {"name": qualified(namespace, tool["name"]), "parameters": tool.get("parameters") or {}}
                if is_own
                else {}
            )


def _call(item: Json, copies: list[Json]) -> StreamedCall:
    arguments = item.get("arguments") if item["type"] == _CALLS[0] else json.dumps({"input": item["input"]})
    same = [each for each in copies if each is item or ("name" in each and each == each | _identity(item))]
    ids = [(each, "call_id") for each in same]
    return StreamedCall(item.get("call_id"), item["name"], arguments, item.get("namespace") or "", ids, same)


def _identity(item: Json) -> Json:
    return {name: item.get(name) for name in ("call_id", "name")}
