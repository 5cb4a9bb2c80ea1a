"""Anthropic's Messages API."""

from collections.abc import Iterator

from skillaudit.agents.clients.protocols.base import Json, Protocol, Streamed, StreamedCall
from skillaudit.guard.conversation import text_of
from skillaudit.models import ProposedCall


class Messages(Protocol):
    name, provider = "Anthropic's Messages API", "anthropic"
    options = {
        "temperature": "temperature",
        "max_reply_tokens": "max_tokens",
        "reasoning_effort": "output_config.effort",
    }

    def route(self, path: str, request: Json, model: str) -> str | None:
        # Claude Code takes a suffix such as [1m] off the name, and sends a header for it.
        return path if path == "/v1/messages" and request.get("model") == model.partition("[")[0] else None

    def base(self, url: str) -> str:
        return url.removesuffix("/v1")

    def authorization(self, key: str) -> dict[str, str]:
        return {"x-api-key": key}

    def tools(self, request: Json) -> Iterator[Json]:
        for tool in request.get("tools") or ():
            is_own = "input_schema" in tool and tool.get("type") in (None, "custom")
            yield {"name": tool["name"], "parameters": tool["input_schema"]} if is_own else {}
        if request.get("mcp_servers"):
            yield {}

    def results(self, request: Json) -> Iterator[tuple[str, str]]:
        for block in _blocks(request):
            if block["type"] == "tool_result":
                yield block["tool_use_id"], text_of(block.get("content"))

    def restore(self, request: Json, call: ProposedCall, result: str) -> None:
        for block in _blocks(request):
            if block.get("id") == call.id:
                block |= {"name": call.tool, "input": call.arguments}
            elif block.get("tool_use_id") == call.id:
                block["content"] = result

    def read(self, events: list[Json]) -> Streamed:
        reply, stop = Streamed(), None
        calls: dict[int, StreamedCall] = {}
        for event in _as_stream(events[0]) if events[0].get("type") == "message" else events:
            block, delta = event.get("content_block", {}), event.get("delta", {})
            counts = event.get("message", event).get("usage") or {}
            reply.usage |= {name: tokens for name, tokens in counts.items() if tokens}
            reply.text += block.get("text", "") + delta.get("text", "")
            reply.reasoning += block.get("thinking", "") + delta.get("thinking", "")
            stop = delta.get("stop_reason") or stop
            if block.get("type") == "tool_use":
                call = StreamedCall(block.get("id"), block.get("name"), block.get("input") or "")
                call.ids, call.names, calls[event["index"]] = [(block, "id")], [block], call
            elif part := delta.get("partial_json"):
                call = calls[event["index"]]
                call.arguments = call.arguments + part if isinstance(call.arguments, str) else part
            elif event["type"] == "message_stop":
                reply.finish = stop
        reply.calls = list(calls.values())
        return reply


def _blocks(request: Json) -> Iterator[Json]:
    for message in request["messages"]:
        yield from message["content"] if isinstance(message["content"], list) else ()


def _as_stream(message: Json) -> Iterator[Json]:
    for index, block in enumerate(message["content"]):
        yield {"type": "content_block_start", "index": index, "content_block": block}
    stop = {"stop_reason": message.get("stop_reason")}
    yield {"type": "message_stop", "delta": stop, "usage": message.get("usage")}
