"""Give tools names that providers accept. MCP allows dots, and twice the length."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from skillaudit.core.records import digest
from skillaudit.models.results import Reply

if TYPE_CHECKING:
    from langchain_core.messages import BaseMessage

_NOT_IN_A_NAME = re.compile(r"[^A-Za-z0-9_-]")
_LONGEST = 64


def sendable(name: str) -> str:
    return _NOT_IN_A_NAME.sub("_", name)[:_LONGEST] or "unnamed"


class ToolNames:
    """The names for one list of tools. Only the model ever sees them."""

    def __init__(self, tools: Sequence[dict[str, Any]]) -> None:
        names = [tool["function"]["name"] for tool in tools]
        plain = [sendable(name) for name in names]
        self._sent = {
            name: short if plain.count(short) == 1 else f"{short[: _LONGEST - 9]}_{digest(name)[:8]}"
            for name, short in zip(names, plain, strict=True)
            if name != short
        }
        self._real = {sent: name for name, sent in self._sent.items()}
        self.tools = [
            {**tool, "function": {**tool["function"], "name": self._sent.get(name, name)}}
            for name, tool in zip(names, tools, strict=True)
        ]

    def for_model(self, messages: Sequence[BaseMessage]) -> list[BaseMessage]:
        return [self._renamed(message) for message in messages]

    def for_agent(self, reply: Reply) -> Reply:
        if not self._sent:
            return reply
        calls = [
            call.model_copy(update={"tool": self._real.get(call.tool, call.tool)}) for call in reply.calls
        ]
        listed = [
            {**each, "name": call.tool} if call.tool in self._sent else each
            for call, each in zip(calls, reply.message.tool_calls, strict=True)
        ]
        return replace(
            reply, calls=tuple(calls), message=reply.message.model_copy(update={"tool_calls": listed})
        )

    def _renamed(self, message: BaseMessage) -> BaseMessage:
        calls: Sequence[Mapping[str, Any]] = getattr(message, "tool_calls", ())
        listed = [{**call, "name": self._sent.get(call["name"]) or sendable(call["name"])} for call in calls]
        # LangChain's agents put the tool's name on its result too.
        named = {"name": sendable(message.name)} if message.type == "tool" and message.name else {}
        changes = named | ({"tool_calls": listed} if listed != list(calls) else {})
        return message.model_copy(update=changes) if changes else message
