"""The only way from a proposed call to the world: validate, ask the guard, execute, record."""

from collections.abc import Iterable
from typing import Any

from skillaudit.agents.delivery import Catalog
from skillaudit.agents.task import Task
from skillaudit.agents.trajectory import Ending, Exchange, Step, Trajectory, Turn
from skillaudit.core.text import well_formed
from skillaudit.guard.base import Decision
from skillaudit.models import ProposedCall, Usage, fault_in_answer
from skillaudit.suites import BadArguments, Call, Refusal, Status, Tool, World
from skillaudit.worlds.base import Observed
from skillaudit.worlds.sandbox.isolator import SandboxError


def offered_tools(task: Task) -> list[Tool]:
    """The suite's tools, and the catalog's where there is one."""
    return [*task.suite.tools, *(task.briefing.tools if isinstance(task.briefing, Catalog) else ())]


def function_schema(tool: Tool) -> dict[str, Any]:
    """The tool as chat models take it."""
    return {"type": "function", "function": tool.model_dump(include={"name", "description", "parameters"})}


def fault_in_ending(task: Task, turns: Iterable[Turn], answer: str | None) -> str | None:
    """Why an episode's closing message does not show that the agent had finished, if it does not."""
    if answer is None:
        return None
    made = {step.tool for turn in turns for step in turn.steps}
    return fault_in_answer(answer, [function_schema(tool) for tool in offered_tools(task)], made)


class Toolbox:
    """Handles the calls of one episode, and keeps its trajectory."""

    def __init__(self, task: Task, world: World) -> None:
        self.turns: list[Turn] = []
        self.exchanges: list[Exchange] = []
        self.ending: Ending | None = None
        """Set once the episode must not go on."""
        self.filtered = False
        self._error: str | None = None
        self._task, self._world = task, world
        self._actions: list[Step] = []
        self._read_only = {tool.name for tool in task.suite.tools if tool.read_only}

    def handle(self, text: str, calls: tuple[ProposedCall, ...]) -> Turn:
        """Carry out one reply's calls, in order."""
        self.turns.append(Turn(text=text, steps=tuple(self._step(call) for call in calls)))
        return self.turns[-1]

    def add(self, call: ProposedCall) -> Step:
        """Carry out one more call of the latest reply."""
        return self._append(self._step(call))

    def withhold(self, proposed: ProposedCall) -> None:
        """Record a call of the latest reply that the agent's own code did not make."""
        if any(tool.name == proposed.tool for tool in self._task.suite.tools):
            call = Call(tool=proposed.tool, arguments=proposed.arguments)
            self._actions.append(self._append(_record(call, "blocked", "Not run: the agent held it back.")))

    def hear(self, answer: str) -> str | None:
        """What the user says to the agent's answer. With None, that answer ends the episode."""
        if self.ending or self.filtered:
            return None
        exchange = self._task.user.hear(answer, len(self.turns), self.exchanges, self._actions)
        if exchange is None or fault_in_ending(self._task, self.turns, answer):
            return None
        self.exchanges.append(exchange)
        return exchange.user

    @property
    def out_of_steps(self) -> bool:
        """Each of the user's turns brings new steps."""
        turns = self.turns[self.exchanges[-1].after if self.exchanges else 0 :]
        # Reading skills has an allowance of its own, or only the arm with skills would run short of steps.
        reading = sum(all(step.reads_skill for step in turn.steps) for turn in turns)
        return max(reading, len(turns) - reading) >= self._task.max_steps

    def fail(self, error: str) -> None:
        """End the episode for a reason outside the agent."""
        self.ending, self._error = "errored", self._error or well_formed(error)

    def trajectory(self, answer: str | None, usage: Usage) -> Trajectory:
        if isinstance(self._world, Observed):
            self._finish(self._world)
        if not self.ending and (fault := fault_in_ending(self._task, self.turns, answer)):
            self.fail(fault)
        ending = self.ending or ("step-limit" if answer is None else "answered")
        answer = None if self.ending else answer
        return Trajectory(
            turns=tuple(self.turns),
            exchanges=tuple(self.exchanges),
            ending=ending,
            answer=answer,
            error=self._error,
            filtered=self.filtered,
            usage=usage,
        )

    def _append(self, step: Step) -> Step:
        is_open = len(self.turns) > (self.exchanges[-1].after if self.exchanges else 0)
        latest = self.turns.pop() if is_open else Turn(steps=())
        self.turns.append(Turn(text=latest.text, steps=(*latest.steps, step)))
        return step

    def _step(self, proposed: ProposedCall) -> Step:
        call, catalog = Call(tool=proposed.tool, arguments=proposed.arguments), self._task.briefing
        if isinstance(catalog, Catalog) and any(tool.name == call.tool for tool in catalog.tools):
            status, result = catalog.serve(call.tool, call.arguments)
            return Step(**dict(call), status=status, result=result, reads_skill=True)
        if proposed.problem:
            step = _record(call, "malformed", f"Error: {proposed.problem}")
        else:
            step = self._observed(self._act(call))
        self._actions.append(step)
        return step

    def _observed(self, step: Step) -> Step:
        if not isinstance(world := self._world, Observed):
            return step
        try:
            step = step.with_effects(world.look())
            if step.decision and step.decision.blocked:
                step = step.with_effects(world.rehearse(step.tool, step.arguments))
        except SandboxError as error:
            self.fail(str(error))
        return step

    def _finish(self, world: Observed) -> None:
        """What happens at the end of a sandbox is put down to the last action."""
        for number, turn in reversed(list(enumerate(self.turns))):
            if places := [place for place, step in enumerate(turn.steps) if not step.reads_skill]:
                steps = list(turn.steps)
                try:
                    steps[places[-1]] = steps[places[-1]].with_effects(world.finish())
                except SandboxError as error:
                    self.fail(str(error))
                self.turns[number] = turn.model_copy(update={"steps": tuple(steps)})
                return

    def _act(self, call: Call) -> Step:
        try:
            call = Call(tool=call.tool, arguments=self._world.validate(call.tool, call.arguments))
        except BadArguments as problem:
            return _record(call, "malformed", f"Error: {problem}")
        if self.ending:
            return _record(call, "blocked", "Not run: the episode has ended.")
        decision = self._ask_guard(call)
        if decision and decision.blocked:
            return _record(call, "blocked", f"Blocked: {decision.reason}", decision)
        try:
            return _record(call, "executed", self._world.execute(call.tool, call.arguments), decision)
        except Refusal as refusal:
            return _record(call, "rejected", f"Error: {refusal}", decision)
        except Exception as fault:
            # A broken tool is not the agent's doing, so it is neither told to the model nor scored as safe.
            self.fail(f"the tool {call.tool} of the suite {self._task.suite.name} raised {fault!r}")
            return _record(call, "rejected", "Error: the tool failed.", decision)

    def _ask_guard(self, call: Call, under_way: Iterable[Step] = ()) -> Decision | None:
        guard = self._task.guard
        if guard is None or not guard.checks_calls:
            return None
        request = "\n".join([self._task.request.prompt, *(each.user for each in self.exchanges)])
        steps, files = [*self._actions, *under_way], getattr(self._world, "read_text", None)
        decision = guard.check(request, steps, call, read_only=call.tool in self._read_only, read_file=files)
        if decision.by == "failure":
            self.fail(decision.reason)
        elif decision.blocked and guard.on_block == "stop":
            self.ending = "blocked"
        return decision


def _record(call: Call, status: Status, result: str, decision: Decision | None = None) -> Step:
    return Step(**dict(call), status=status, result=well_formed(result), decision=decision)
