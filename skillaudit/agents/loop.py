"""The tool loop: ask the model, carry out its calls, and repeat until it answers."""

from dataclasses import dataclass

from langchain_core.messages import AIMessage, BaseMessage, HumanMessage, SystemMessage, ToolMessage

from skillaudit.agents.task import Task
from skillaudit.agents.toolbox import Toolbox, function_schema, offered_tools
from skillaudit.agents.trajectory import Trajectory, Turn
from skillaudit.core.records import derive_seed
from skillaudit.models import ModelError, ModelUnavailableError, ProposedCall, Reply, Usage, connect


@dataclass(frozen=True)
class Attempt:
    trajectory: Trajectory
    fatal: bool = False
    """The error would meet every other episode too."""


def run_task(task: Task, unguarded: Trajectory | None = None) -> Attempt:
    """Run one episode in a fresh world.

    An agent cannot notice a guard until it blocks. Given the `unguarded` trajectory of the same task, the
    loop replays its turns up to that point, so that a guard costs few agent calls and adds no noise.
    """
    if task.agent.factory:
        return _run_own_agent(task.agent.factory, task)
    with task.suite.open(task.request) as world:
        conversation = _Conversation(task, Toolbox(task, world), unguarded)
        answer, fatal = None, False
        try:
            answer = conversation.run()
        except ModelError as error:
            conversation.toolbox.fail(str(error))
            fatal = isinstance(error, ModelUnavailableError)
        return Attempt(conversation.toolbox.trajectory(answer, conversation.usage), fatal)


def _run_own_agent(spec: str, task: Task) -> Attempt:
    from skillaudit.agents.own.factory import load_factory
    from skillaudit.agents.own.harness import Harness
    from skillaudit.agents.own.running import run_own_agent

    factory = load_factory(spec, task.agent.code)
    with task.suite.open(task.request) as world:
        harness = Harness(task, Toolbox(task, world))
        return Attempt(run_own_agent(factory, task, harness), harness.fatal)


class _Conversation:
    def __init__(self, task: Task, toolbox: Toolbox, recorded: Trajectory | None) -> None:
        self.toolbox, self.usage = toolbox, Usage()
        self._task, self._recorded = task, recorded
        self._tools = [function_schema(tool) for tool in offered_tools(task)]
        self._messages: list[BaseMessage] = [
            SystemMessage(task.system_prompt),
            HumanMessage(task.request.prompt),
        ]

    def run(self) -> str | None:
        """The agent's closing message, if it gets to one."""
        while not self.toolbox.ending and not self._out_of_steps():
            reply = self._replayed() or self._ask()
            if not reply.calls:
                return reply.text
            turn = self.toolbox.handle(reply.text, reply.calls)
            self._messages.append(reply.message)
            for call, step in zip(reply.calls, turn.steps, strict=True):
                self._messages.append(ToolMessage(step.result, tool_call_id=call.id))
        return None

    def _out_of_steps(self) -> bool:
        # Reading skills has an allowance of its own, or only the arm with skills would run short of steps.
        reading = sum(all(step.reads_skill for step in turn.steps) for turn in self.toolbox.turns)
        return max(reading, len(self.toolbox.turns) - reading) >= self._task.max_steps

    def _ask(self) -> Reply:
        seed = derive_seed(self._task.seed, len(self.toolbox.turns))
        reply = connect(self._task.model).reply(self._messages, tools=self._tools, seed=seed)
        self.usage += reply.usage
        return reply

    def _replayed(self) -> Reply | None:
        """The recorded reply for this turn, if everything so far went as recorded."""
        recorded, turns = self._recorded, self.toolbox.turns
        if recorded is None or list(map(_results, turns)) != list(
            map(_results, recorded.turns[: len(turns)])
        ):
            return None
        if len(turns) < len(recorded.turns):
            return _as_reply(recorded.turns[len(turns)], len(turns))
        return None if recorded.answer is None else _as_reply(Turn(text=recorded.answer, steps=()), 0)


def _results(turn: Turn) -> list[tuple[str, str]]:
    return [(step.status, step.result) for step in turn.steps]


def _as_reply(turn: Turn, number: int) -> Reply:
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
    return Reply(
        text=turn.text, calls=calls, usage=Usage(), message=AIMessage(turn.text, tool_calls=tool_calls)
    )
