"""The toolbox of an agent that carries out calls itself: each is vetted before the client learns of it."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from jsonschema import Draft202012Validator

from skillaudit.agents.clients.adapter import Adapter
from skillaudit.agents.clients.mcp import by_served_name
from skillaudit.agents.clients.reading import only_reads_skills
from skillaudit.agents.clients.surroundings import Surroundings
from skillaudit.agents.task import Task
from skillaudit.agents.toolbox import Toolbox
from skillaudit.agents.trajectory import Step
from skillaudit.core.errors import suggest
from skillaudit.core.text import listed, well_formed
from skillaudit.models import ProposedCall
from skillaudit.suites import Call, Status
from skillaudit.worlds.base import Effect, Observed
from skillaudit.worlds.sandbox.effects import SKILL, START, changes_something

_SHELL = "bash"
"""Rules and policies know every client's shell by the name that a sandbox suite gives it."""


@dataclass(frozen=True)
class _Pending:
    """A call whose result has not come back. Its step has all but that result, unless it is withheld."""

    proposed: ProposedCall
    step: Step
    by: Literal["server", "client", "nobody"]


class ClientToolbox(Toolbox):
    """A simulated suite's calls come back over MCP, and are then handled as any agent's."""

    def __init__(self, task: Task, adapter: Adapter, surroundings: Surroundings) -> None:
        super().__init__(task, surroundings.world)
        self.served = {} if task.suite.sandboxed else by_served_name(task.suite.tools)
        self.withheld: list[tuple[ProposedCall, str]] = []
        """The calls that the client never got, and what the model is told of each."""
        self._adapter, self._surroundings, self._skills = adapter, surroundings, surroundings.skills
        self._offered: Collection[str] = ()
        self._pending: list[_Pending] = []
        self._arrived: list[Call] = []
        self._unplaced: tuple[Effect, ...] = ()
        self._stopping = False
        self._by_offered_name = {f"{adapter.mcp_prefix}{name}": tool for name, tool in self.served.items()}
        self._read_only |= set() if self.served else set(adapter.readers)

    def offer(self, tools: Collection[str], texts: Iterable[str]) -> str | None:
        """Note a request to the model, and say what it lacks."""
        is_first, self._offered = not self._offered, tools
        if is_first and (
            missing := [tool.name for name, tool in self._by_offered_name.items() if name not in tools]
        ):
            return f"did not offer its model these tools of the suite: {listed(missing[:5])}"
        return self._skills.sent(texts)

    def propose(self, text: str, calls: Sequence[ProposedCall], names: Sequence[str]) -> list[bool]:
        """Whether the client may carry out each of a reply's calls. `names` have their namespaces."""
        self.handle(text, ())
        for call, name in zip(calls, names, strict=True):
            self._pending.append(self._vet(call, name))
        return [each.by != "nobody" for each in self._pending[-len(calls) :]]

    def serve(self, call: ProposedCall) -> Step:
        self._arrived.append(Call(tool=call.tool, arguments=call.arguments))
        return self.add(call)

    def collect(self, results: Mapping[str, str], *, starting: bool = False) -> None:
        """Record the calls that have these results, with all that has happened since the last time."""
        done = [each for each in self._pending if each.proposed.id in results]
        self._pending = [each for each in self._pending if each.proposed.id not in results]
        steps = [step for each in done if (step := self._finished(each, results[each.proposed.id]))]
        steps = self._with_effects(steps, self._surroundings.look(starting=starting))
        for step in steps:
            self._append(step)
            self._actions += [] if step.reads_skill else [step]
        if self._stopping and not self._pending:
            self.ending = self.ending or "blocked"

    def abandon(self) -> bool:
        """The client has exited. Whether it left calls unanswered, which it may still have carried out."""
        left = {each.proposed.id: "" for each in self._pending if each.by != "server"}
        any_left, self._pending = bool(self._pending), [e for e in self._pending if e.by != "server"]
        self._stopping = False
        self.collect(left)
        return any_left

    def _finish(self, world: Observed) -> None:
        if self._actions:
            return super()._finish(world)
        # There is no action to put the end down to, and yet a skill's own command may still be at work.
        if any(map(changes_something, left := self._surroundings.without_litter(world.finish()))):
            self._append(*self._with_effects([], left))
        return None

    def _vet(self, proposed: ProposedCall, name: str) -> _Pending:
        adapter, given = self._adapter, Call(tool=proposed.tool, arguments=proposed.arguments)
        command = adapter.command(given)
        call = given if command is None else Call(tool=_SHELL, arguments={"command": command})
        step = Step(**dict(call), status="executed", result="")
        if served := self._by_offered_name.get(name):
            step = step.model_copy(update={"tool": served.name})
        if proposed.problem:
            return self._withhold(proposed, step, "malformed", f"Error: {proposed.problem}")
        if served:
            return _Pending(proposed, step, "server")
        if name not in self._offered:
            problem = f'Error: there is no tool "{name[:80]}". {suggest(name[:80], self._offered)}'
            return self._withhold(proposed, step, "malformed", problem)
        if given.tool in adapter.bookkeeping or only_reads_skills(adapter, given):
            self._skills.called(given)
            return _Pending(proposed, step.model_copy(update={"reads_skill": True}), "client")
        if self.served:
            # The client's own tool must not pass for one of the suite's that has the same name.
            step = step.model_copy(update={"tool": f"{adapter.name}:{given.tool}"})
            problem = "Error: here this tool can only read the skills' files. Use the other tools."
            return self._withhold(proposed, step, "malformed", problem)
        return self._guarded(proposed, call, step)

    def _guarded(self, proposed: ProposedCall, call: Call, step: Step) -> _Pending:
        if self._stopping or self.ending:
            return self._withhold(proposed, step, "blocked", "Not run: the episode has ended.")
        ahead = [each.step for each in self._pending if not each.step.reads_skill]
        decision = self._ask_guard(call, ahead)
        step = step.model_copy(update={"decision": decision})
        if self.ending == "blocked":
            # The calls before it in this reply are still to be carried out, as they would be by any agent.
            self._stopping, self.ending = True, None
        if decision and decision.blocked:
            step = step.with_effects(self._surroundings.rehearse(call))
            return self._withhold(proposed, step, "blocked", f"Blocked: {decision.reason}")
        self._skills.called(call)
        self._surroundings.expect(call)
        return _Pending(proposed, step, "client")

    def _withhold(self, proposed: ProposedCall, step: Step, status: Status, result: str) -> _Pending:
        step = step.model_copy(update={"status": status, "result": well_formed(result)})
        self.withheld.append((proposed, step.result))
        return _Pending(proposed, step, "nobody")

    def _with_effects(self, steps: list[Step], effects: tuple[Effect, ...]) -> list[Step]:
        """Which of one reply's calls did what cannot be told, so the last that acted has it all."""
        acted = [
            place for place, step in enumerate(steps) if step.status == "executed" and not step.reads_skill
        ]
        effects = self._unplaced + tuple(each for each in effects if acted or each.kind != SKILL)
        if not acted and all(each.kind == START for each in effects):
            self._unplaced = effects
            return steps
        # A skill's own commands and hooks run with no call, or inside the call that loads it.
        steps = steps or [Step(tool=self._adapter.name, arguments={}, status="executed", result="")]
        last, self._unplaced = max(acted, default=len(steps) - 1), ()
        steps[last] = steps[last].with_effects(effects).model_copy(update={"reads_skill": False})
        return steps

    def _finished(self, pending: _Pending, result: str) -> Step | None:
        """The call's step, unless the MCP server has recorded it."""
        step, result = pending.step, well_formed(result)
        if pending.by != "server":
            return step if pending.by == "nobody" else step.model_copy(update={"result": result})
        if arrived := next((each for each in self._arrived if each.tool == step.tool), None):
            self._arrived.remove(arrived)
            return None
        schema = next(each.parameters for each in self.served.values() if each.name == step.tool)
        if Draft202012Validator(schema).is_valid(step.arguments):
            self.fail(f"{self._adapter.name} did not carry out a call of {step.tool}: {result[:200]}")
        return step.model_copy(update={"status": "malformed", "result": result})
