"""Anthropic's Messages API."""

from collections.abc import Iterator
from itertools import groupby
from typing import Any

from langchain_core.messages import AIMessage, BaseMessage, ToolMessage

from skillaudit.models.hosted.api import Api, Json, Question, as_it_came, message_of
from skillaudit.models.model import given

# A limit is required, and thinking counts against it. Another server may refuse one that passes its context.
_REPLY_TOKENS, _THINKING_REPLY_TOKENS = 4096, 16_000
_MARK = {"cache_control": {"type": "ephemeral"}}


def _request(question: Question) -> Json:
    system: Any = "\n\n".join(str(each.text) for each in question.messages if each.type == "system")
    spoken = (each for each in question.messages if each.type != "system")
    turns = [_turn(is_models, list(group)) for is_models, group in groupby(spoken, lambda m: m.type == "ai")]
    tools = [_tool(tool["function"]) for tool in question.tools]
    if "cache_control" not in question.rejected:
        # Only marked prefixes are cached, and there are four marks: for the suite's tools, its instructions
        # (the first paragraph), the arm's skills, and the conversation so far.
        first = system.partition("\n\n")[0]
        parts = [first, system[len(first) :]] if first.strip() and system[len(first) :].strip() else [system]
        system = [{"type": "text", "text": part, **_MARK} for part in parts if part.strip()]
        for blocks in (tools, turns[-1]["content"] if turns else None):
            if blocks and isinstance(blocks, list):
                blocks[-1] = blocks[-1] | _MARK
    may_think = question.is_providers_own or question.effort
    return given(
        system=system or None,
        messages=turns,
        tools=tools or None,
        temperature=question.temperature,
        max_tokens=question.max_tokens or (_THINKING_REPLY_TOKENS if may_think else _REPLY_TOKENS),
        output_config={"effort": question.effort} if question.effort not in (None, "none") else None,
        thinking={"type": "disabled"} if question.effort == "none" else None,
    )


def _tool(function: Json) -> Json:
    schema = function.get("parameters") or {"type": "object", "properties": {}}
    return given(name=function["name"], description=function.get("description"), input_schema=schema)


def _turn(is_models: bool, messages: list[BaseMessage]) -> Json:
    if [message.type for message in messages] == ["human"]:
        return {"role": "user", "content": str(messages[0].text)}
    blocks = [block for message in messages for block in _blocks(message)]
    return {"role": "assistant" if is_models else "user", "content": blocks}


def _blocks(message: BaseMessage) -> Iterator[Json]:
    text = str(message.text)
    plain = [{"type": "text", "text": text}] if text.strip() else []
    if isinstance(message, ToolMessage):
        yield {"type": "tool_result", "tool_use_id": message.tool_call_id, "content": text}
    elif not isinstance(message, AIMessage):
        yield from plain
    else:
        calls = (
            {"type": "tool_use", "id": call["id"], "name": call["name"], "input": call["args"]}
            for call in message.tool_calls
        )
        for block in as_it_came(message, "messages", _contents) or plain:
            yield block | next(calls) if block["type"] == "tool_use" else block
        yield from calls


def _reply(body: Json) -> AIMessage:
    blocks = body["content"]
    text, calls = _contents(blocks)
    signed = any(block["type"] not in ("text", "tool_use") for block in blocks)
    reason = body.get("stop_reason")
    return message_of("messages", blocks, text, calls, body.get("usage"), signed=signed, stop_reason=reason)


def _contents(blocks: list[Json]) -> tuple[str, list[Json]]:
    text = "".join(block["text"] for block in blocks if block["type"] == "text")
    calls = (block for block in blocks if block["type"] == "tool_use")
    return text, [
        {"id": each.get("id"), "name": each.get("name"), "args": each.get("input")} for each in calls
    ]


MESSAGES = Api("/v1/messages", _request, _reply)
