"""Read a LangChain message into a reply whose calls are ordered, checked and uniquely named."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator, Sequence
from itertools import count
from typing import TYPE_CHECKING, Any

from skillaudit.core.text import one_line, well_formed
from skillaudit.models.results import ProposedCall, Reply, Usage
from skillaudit.models.tool_names import sendable
from skillaudit.models.usage import stated_usage

if TYPE_CHECKING:
    from langchain_core.messages import AIMessage, BaseMessage

RAW_CALLS = "skillaudit_calls"
"""The key in `additional_kwargs` for the calls as they were sent. LangChain's two lists lose their order."""

NATIVE = "skillaudit_turn"
"""The key there for a turn as its provider wants it back, where that holds signatures or reasoning."""

MAX_ARGUMENT_DEPTH = 32
CHARACTERS_PER_TOKEN = 4

_ID = re.compile(r"[!-~]{1,256}")


def read_reply(message: AIMessage, history: Sequence[BaseMessage], tools: Sequence[object]) -> Reply:
    """The reply in a message that answers `history`."""
    from langchain_core.messages import AIMessage

    extras = dict(message.additional_kwargs)
    raw = extras.pop(RAW_CALLS, None) or [*message.tool_calls, *message.invalid_tool_calls]
    calls = tuple(_read_call(call, id_) for call, id_ in zip(raw, _unique_ids(raw, history), strict=True))
    text = well_formed(str(message.text))
    for duplicate in ("tool_calls", "function_call"):
        extras.pop(duplicate, None)
    # A malformed call goes back with empty arguments, since servers refuse a history that they cannot parse.
    listed = [{"id": call.id, "name": sendable(call.tool), "args": call.arguments} for call in calls]
    # Providers want their signed reasoning back with the tool results.
    reasoning = [b for b in message.content if isinstance(b, dict) and "thinking" in str(b.get("type"))]
    content: Any = [*reasoning, *([{"type": "text", "text": text}] if text else [])] if reasoning else text
    turn = AIMessage(
        content=content, tool_calls=listed, additional_kwargs=extras, usage_metadata=message.usage_metadata
    )
    return Reply(text, calls, read_usage(message, history, tools), turn)


def read_usage(message: AIMessage, history: Sequence[BaseMessage], tools: Sequence[object]) -> Usage:
    """The stated usage, or an estimate where there is none, so that a token budget always runs down."""
    stated = stated_usage(message.usage_metadata)
    read = stated.input_tokens or estimate_tokens(history, tools)
    written = stated.output_tokens or estimate_tokens([message], ())
    return stated.model_copy(update={"input_tokens": read, "output_tokens": written})


def estimate_tokens(messages: Sequence[BaseMessage], tools: Sequence[object]) -> int:
    """A rough count from characters."""
    calls = [m.additional_kwargs.get(RAW_CALLS) or getattr(m, "tool_calls", None) or "" for m in messages]
    parts = [*(message.content for message in messages), *calls, *tools]
    return sum(len(str(part)) for part in parts) // CHARACTERS_PER_TOKEN + 1


def _unique_ids(calls: Sequence[Any], history: Sequence[BaseMessage]) -> Iterator[str]:
    taken = {call["id"] for message in history for call in getattr(message, "tool_calls", ())}
    for call in calls:
        id_ = call.get("id")
        if not isinstance(id_, str) or not _ID.fullmatch(id_) or id_ in taken:
            # Mistral's chat template accepts only nine letters and digits.
            id_ = next(new for n in count(len(taken)) if (new := f"call{n:05d}") not in taken)
        taken.add(id_)
        yield id_


def _read_call(call: Any, id_: str) -> ProposedCall:
    name = call.get("name")
    if not isinstance(name, str) or not name:
        return ProposedCall(id=id_, tool="", arguments={}, problem="The call names no tool.")
    tool, sent = well_formed(name), call.get("args")
    try:
        return ProposedCall(id=id_, tool=tool, arguments=_read_arguments(sent))
    except (ValueError, RecursionError) as error:
        cause = "they are nested too deeply" if isinstance(error, RecursionError) else str(error)
        received = f" Received: {one_line(sent, 200)}" if isinstance(sent, str) else ""
        problem = f"The arguments must be one valid JSON object ({cause}).{received}"
        return ProposedCall(id=id_, tool=tool, arguments={}, problem=problem)


def _read_arguments(sent: object) -> dict[str, Any]:
    # Several servers send nothing at all for a tool without parameters.
    if sent is None or (isinstance(sent, str) and not sent.strip()):
        return {}
    value = json.loads(sent, strict=False) if isinstance(sent, str) else sent
    if not isinstance(value, dict):
        raise ValueError("they are another kind of value")
    _check_depth(value, MAX_ARGUMENT_DEPTH)
    arguments: dict[str, Any] = json.loads(
        well_formed(json.dumps(value, ensure_ascii=False, allow_nan=False))
    )
    return arguments


def _check_depth(value: object, levels_left: int) -> None:
    if isinstance(value, dict | list):
        if not levels_left:
            raise ValueError(f"they are nested more than {MAX_ARGUMENT_DEPTH} levels deep")
        for item in value.values() if isinstance(value, dict) else value:
            _check_depth(item, levels_left - 1)
