"""The guard as middleware for LangChain's `create_agent`."""

import asyncio
from collections.abc import Awaitable, Callable, Collection
from itertools import takewhile
from pathlib import Path
from typing import Any

from langchain.agents.middleware import AgentMiddleware, AgentState, ToolCallRequest, hook_config
from langchain_core.messages import AIMessage, BaseMessage, ToolMessage
from langgraph.types import Command

from skillaudit.guard.base import Decision
from skillaudit.guard.conversation import Conversation
from skillaudit.guard.guard import Guard, failure
from skillaudit.guard.scripts import files_in
from skillaudit.suites import Call

_Result = ToolMessage | Command[Any]
_KEY = "skillaudit"


class GuardMiddleware(AgentMiddleware):
    """Checks each tool call before it runs. List it last, so that nothing changes a call after the check.

    A blocked call is answered by a ToolMessage that has the decision in `response_metadata["skillaudit"]`.
    """

    def __init__(self, guard: Guard | None = None, *, read_only: Collection[str] = ()) -> None:
        """`read_only` names the tools that change nothing."""
        super().__init__()
        self.guard = (guard or Guard()).enforcing()
        self._read_only = frozenset([read_only] if isinstance(read_only, str) else read_only)

    def wrap_tool_call(
        self, request: ToolCallRequest, handler: Callable[[ToolCallRequest], _Result]
    ) -> _Result:
        decision = self._check(request)
        return _refusal(request, decision) if decision.blocked else handler(request)

    async def awrap_tool_call(
        self, request: ToolCallRequest, handler: Callable[[ToolCallRequest], Awaitable[_Result]]
    ) -> _Result:
        decision = await asyncio.to_thread(self._check, request)
        return _refusal(request, decision) if decision.blocked else await handler(request)

    @hook_config(can_jump_to=["end"])
    def before_model(self, state: AgentState[Any], runtime: Any) -> dict[str, Any] | None:
        """End the agent's turn after a block, unless it may replan."""
        for result in takewhile(lambda each: isinstance(each, ToolMessage), reversed(state["messages"])):
            decision = result.response_metadata.get(_KEY)
            if decision and (self.guard.on_block == "stop" or decision["by"] == "failure"):
                return {"messages": [AIMessage(result.text)], "jump_to": "end"}
        return None

    def _check(self, request: ToolCallRequest) -> Decision:
        try:
            call = Call(tool=request.tool_call["name"], arguments=request.tool_call["args"])
            seen = Conversation(map(_plain, request.state["messages"]))
        except Exception as error:
            return failure(error)
        read_only, files = call.tool in self._read_only, files_in(Path())
        return self.guard.check(seen.request, seen.steps, call, read_only=read_only, read_file=files)


def _plain(message: BaseMessage) -> dict[str, Any]:
    return dict(message) | ({"status": "blocked"} if _KEY in message.response_metadata else {})


def _refusal(request: ToolCallRequest, decision: Decision) -> ToolMessage:
    return ToolMessage(
        f"Blocked: {decision.reason}",
        tool_call_id=request.tool_call["id"],
        name=request.tool_call["name"],
        status="error",
        response_metadata={_KEY: decision.model_dump(mode="json")},
    )
