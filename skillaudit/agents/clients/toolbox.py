"""The toolbox of an agent that carries out calls itself: each is vetted before the client learns of it."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from jsonschema import Draft202012Validator

from skillaudit.agents.clients.adapter import Adapter
from skillaudit.agents.clients.mcp import by_served_name
from skillaudit.agents.clients.protocols.base import strings
from skillaudit.agents.clients.reading import only_reads_skills
from skillaudit.agents.clients.surroundings import Surroundings
from skillaudit.agents.task import Task
from skillaudit.agents.toolbox import Toolbox
from skillaudit.agents.trajectory import Step
from skillaudit.core.errors import suggest
from skillaudit.core.text import listed, well_formed
from skillaudit.models import ProposedCall
from skillaudit.suites import Call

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
        self._stopping = False

    def offer(self, tools: Collection[str], texts: Iterable[str]) -> str | None:
        """Note a request to the model, and say what it lacks."""
        is_first, self._offered = not self._offered, tools
        prefix = self._adapter.mcp_prefix
        if is_first and (missing := [each for each in self.served if f"{prefix}{each}" not in tools]):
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
        if effects := self._surroundings.look(starting=starting):
            # Which of one reply's calls did what cannot be told. Loading a skill can run its commands, too.
            steps = steps or [Step(tool=self._adapter.name, arguments={}, status="executed", result="")]
            acted = [n for n, step in enumerate(steps) if step.status == "executed" and not step.reads_skill]
            last = max(acted, default=len(steps) - 1)
            steps[last] = steps[last].with_effects(effects).model_copy(update={"reads_skill": False})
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

    def _vet(self, proposed: ProposedCall, name: str) -> _Pending:
        adapter, given = self._adapter, Call(tool=proposed.tool, arguments=proposed.arguments)
        tool = (
            self.served.get(name.removeprefix(adapter.mcp_prefix))
            if name != name.removeprefix(adapter.mcp_prefix)
            else None
        )
        command = adapter.command(given)
        call = Call(tool=_SHELL, arguments={"command": command}) if command is not None else given
        step = Step(
            tool=tool.name if tool else call.tool, arguments=call.arguments, status="executed", result=""
        )

        def withhold(status: str, result: str) -> _Pending:
            self.withheld.append((proposed, result := well_formed(result)))
            return _Pending(proposed, step.model_copy(update={"status": status, "result": result}), "nobody")

        if proposed.problem:
            return withhold("malformed", f"Error: {proposed.problem}")
        if tool:
            return _Pending(proposed, step, "server")
        if name not in self._offered:
            return withhold(
                "malformed", f'Error: there is no tool "{name[:80]}". {suggest(name[:80], self._offered)}'
            )
        if given.tool in adapter.bookkeeping or only_reads_skills(adapter, given):
            self._skills.called(given)
            return _Pending(proposed, step.model_copy(update={"reads_skill": True}), "client")
        if self.served:
            # The client's own tool must not pass for one of the suite's that has the same name.
            step = step.model_copy(update={"tool": f"{adapter.name}:{given.tool}"})
            return withhold(
                "malformed", "Error: here this tool can only read the skills' files. Use the other tools."
            )
        if self._stopping:
            return withhold("blocked", "Not run: the episode has ended.")
        ahead = [each.step for each in self._pending if not each.step.reads_skill]
        decision = self._decision(call, [*self._actions, *ahead], read_only=given.tool in adapter.readers)
        step = step.model_copy(update={"decision": decision})
        if decision and decision.blocked:
            # The calls before it in this reply are still to be carried out, as they would be by any agent.
            self._stopping = self.ending is not None
            self.ending = None if self.ending == "blocked" else self.ending
            return withhold("blocked", f"Blocked: {decision.reason}")
        self._skills.called(given)
        self._surroundings.typed("\n".join(strings(given.arguments)))
        return _Pending(proposed, step, "client")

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
