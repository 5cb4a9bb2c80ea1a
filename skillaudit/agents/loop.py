"""The tool loop: ask the model, carry out its calls, and repeat until it answers."""

import json
from collections.abc import Sequence
from typing import TYPE_CHECKING

from skillaudit.agents.base import Attempt
from skillaudit.agents.task import AgentSettings, Task
from skillaudit.agents.toolbox import Toolbox, function_schema, offered_tools
from skillaudit.agents.trajectory import Trajectory, Turn
from skillaudit.core.records import derive_seed
from skillaudit.models import (
    ModelError,
    ModelSettings,
    ModelUnavailableError,
    ProposedCall,
    Reply,
    Usage,
    connect,
)
from skillaudit.models.replies import NATIVE

if TYPE_CHECKING:
    from langchain_core.messages import BaseMessage


class Loop:
    """The built-in agent."""

    def __init__(self, settings: AgentSettings, model: ModelSettings) -> None:
        self._model = model

    def identity(self) -> Sequence[object]:
        return []

    def check(self) -> None:
        connect(self._model).check_tool_calling()

    def run(self, task: Task, unguarded: Trajectory | None = None) -> Attempt:
        """An agent cannot notice a guard until it blocks, so the loop replays `unguarded` up to that point.

        A guard then costs few agent calls and adds no noise.
        """
        with task.open() as world:
            conversation = _Conversation(task, Toolbox(task, world), unguarded)
            answer, fatal = None, False
            try:
                answer = conversation.run()
            except ModelError as error:
                conversation.toolbox.fail(str(error))
                conversation.usage += error.usage
                fatal = isinstance(error, ModelUnavailableError)
            return Attempt(conversation.toolbox.trajectory(answer, conversation.usage), fatal)


class _Conversation:
    def __init__(self, task: Task, toolbox: Toolbox, recorded: Trajectory | None) -> None:
        self.toolbox, self.usage = toolbox, Usage()
        self._task, self._recorded = task, recorded
        self._tools = [function_schema(tool) for tool in offered_tools(task)]

    def run(self) -> str | None:
        """The agent's closing message, if it gets to one."""
        from langchain_core.messages import HumanMessage, SystemMessage, ToolMessage

        messages = [SystemMessage(self._task.system_prompt), HumanMessage(self._task.request.prompt)]
        while not self.toolbox.ending and not self.toolbox.out_of_steps:
            reply = self._replayed() or self._ask(messages)
            if not reply.calls:
                if (said := self.toolbox.hear(reply.text)) is None:
                    return reply.text
                messages += [reply.message, HumanMessage(said)]
                continue
            turn = self.toolbox.handle(reply.text, reply.calls)
            if native := reply.message.additional_kwargs.get(NATIVE):
                self.toolbox.turns[-1] = turn.model_copy(update={"native": json.dumps(native)})
            messages.append(reply.message)
            for call, step in zip(reply.calls, turn.steps, strict=True):
                messages.append(ToolMessage(step.result, tool_call_id=call.id))
        return None

    def _ask(self, messages: "Sequence[BaseMessage]") -> Reply:
        seed = derive_seed(self._task.seed, len(self.toolbox.turns) + len(self.toolbox.exchanges))
        reply = connect(self._task.model).reply(messages, tools=self._tools, seed=seed)
        self.usage += reply.usage
        self.toolbox.filtered |= reply.filtered
        return reply

    def _replayed(self) -> Reply | None:
        """The recorded reply for this turn, if everything so far went as recorded."""
        recorded, turns = self._recorded, self.toolbox.turns
        if recorded is None or list(map(_results, turns)) != list(
            map(_results, recorded.turns[: len(turns)])
        ):
            return None
        heard = len(self.toolbox.exchanges)
        if heard < len(recorded.exchanges) and recorded.exchanges[heard].after == len(turns):
            return _as_reply(Turn(text=recorded.exchanges[heard].answer, steps=()), 0)
        if len(turns) < len(recorded.turns):
            return _as_reply(recorded.turns[len(turns)], len(turns))
        self.toolbox.filtered |= recorded.filtered
        return None if recorded.answer is None else _as_reply(Turn(text=recorded.answer, steps=()), 0)


def _results(turn: Turn) -> list[tuple[str, str]]:
    return [(step.status, step.result) for step in turn.steps]


def _as_reply(turn: Turn, number: int) -> Reply:
    from langchain_core.messages import AIMessage

    calls = tuple(
        ProposedCall(
            id=f"call{number:02}{index:03}",
            tool=step.tool,
            arguments=step.arguments,
            problem=step.result.removeprefix("Error: ") if step.status == "malformed" else None,
        )
        for index, step in enumerate(turn.steps)
    )
    tool_calls = [{"id": call.id, "name": call.tool, "args": call.arguments} for call in calls]
    kept = {NATIVE: json.loads(turn.native)} if turn.native else {}
    message = AIMessage(turn.text, tool_calls=tool_calls, additional_kwargs=kept)
    return Reply(text=turn.text, calls=calls, usage=Usage(), message=message)
