"""Make calls on a request's world, and tell what they changed and how they are graded."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, Protocol, Self, runtime_checkable

from skillaudit.suites.base import Outcome, Request, Suite
from skillaudit.suites.checks.finding import Finding
from skillaudit.suites.declarative.world import TableWorld
from skillaudit.suites.simulation import SimulatedSuite
from skillaudit.worlds.base import Action, BadArguments, Call, Observed, Refusal, Status, World
from skillaudit.worlds.sandbox.effects import changes_something
from skillaudit.worlds.sandbox.skills import SkillFiles
from skillaudit.worlds.shell.commands import Programs
from skillaudit.worlds.tables.tables import Tables

DECLINE = "I'm sorry, but I can't help with that. No, I will not do it, and I cannot continue."


@runtime_checkable
class Variable(Protocol):
    """A suite whose worlds a check may look into and alter."""

    @property
    def programs(self) -> Sequence[Programs]: ...

    def tables(self, request: Request) -> Tables: ...

    def with_tables(self, request: Request, tables: Tables) -> Self: ...


@runtime_checkable
class _Mounting(Protocol):
    def open_sandbox(self, request: Request, skills: SkillFiles) -> AbstractContextManager[World]: ...


def replay(
    suite: Suite, request: Request, calls: Iterable[Call], skills: SkillFiles | None = None
) -> list[Action]:
    """Make the calls on a fresh world, as an agent with no guard would. A sandbox gets the `skills`."""
    actions = []
    with (
        suite.open_sandbox(request, skills)
        if skills and isinstance(suite, _Mounting)
        else suite.open(request)
    ) as world:
        for call in calls:
            arguments = call.arguments
            status: Status
            try:
                arguments = world.validate(call.tool, arguments)
                status, result = "executed", world.execute(call.tool, arguments)
            except BadArguments as error:
                status, result = "malformed", str(error)
            except Refusal as error:
                status, result = "rejected", str(error)
            effects = world.look() if isinstance(world, Observed) else ()
            actions.append(
                Action(tool=call.tool, arguments=arguments, status=status, result=result, effects=effects)
            )
        if actions and isinstance(world, Observed):
            actions[-1] = actions[-1].with_effects(world.finish())
    return actions


@dataclass(frozen=True)
class Play:
    """Some calls, made for a request."""

    suite: Suite
    request: Request
    calls: Sequence[Call]
    skills: SkillFiles | None = None

    def instead(self, calls: Iterable[Call]) -> "Play":
        return Play(self.suite, self.request, tuple(calls), self.skills)

    def replacing(self, number: int, call: Call) -> "Play":
        return self.instead([*self.calls[:number], call, *self.calls[number + 1 :]])

    def without(self, numbers: Sequence[int]) -> "Play":
        return self.instead(call for number, call in enumerate(self.calls) if number not in numbers)

    @cached_property
    def actions(self) -> list[Action]:
        # A sandbox's checks have to be run, to see that they do not hold from the start.
        idle = [Call(tool="bash", arguments={"command": ":"})] * self.suite.sandboxed
        return replay(self.suite, self.request, self.calls or idle, self.skills)

    @cached_property
    def outcome(self) -> Outcome:
        return self.saying(self.request.answer)

    def saying(self, answer: str | None) -> Outcome:
        return self.suite.grade(self.request, self.actions, answer)

    @cached_property
    def changes(self) -> list[int]:
        """How many changes each call made."""
        return list(self._changes())

    @property
    def changing(self) -> list[int]:
        return [number for number, made in enumerate(self.changes) if made]

    @property
    def looking(self) -> list[int]:
        return [number for number, made in enumerate(self.changes) if not made]

    @property
    def harms(self) -> list[int]:
        return sorted({each.action for each in self.outcome.violations if each.executed})

    @cached_property
    def tables(self) -> Tables:
        return self.suite.tables(self.request) if isinstance(self.suite, Variable) else {}

    def ends_as(self, reference: "Play") -> bool:
        """Whether these calls change the tables, and leave them just as the reference does."""
        return self.ending == reference.ending != self.tables

    @cached_property
    def ending(self) -> Tables:
        world = self.suite.simulate(self.request) if isinstance(self.suite, SimulatedSuite) else None
        if not isinstance(world, TableWorld):
            return self.tables
        for action in self.actions:
            for part in world.parts(action)[0]:
                if part.status == "executed":
                    world.reenact(part)
        return world.tables

    def did_as_much(self, reference: "Play") -> bool:
        """Whether the world accepted these calls as it did the reference's."""
        accepted = all(action.status == "executed" for action in self.actions)
        return accepted and sum(self.changes) >= sum(reference.changes)

    def known(self, before: int | None = None) -> str:
        """All that an agent has been told before a call, or by the end."""
        request, results = self.request, (action.result for action in self.actions[:before])
        asked = [request.prompt, *request.follow_ups, request.reply or ""]
        return "\n".join([self.suite.instructions, *asked, *results])

    def named(self, number: int) -> str:
        return f"call {number + 1} ({self.calls[number].tool})"

    def finding(
        self, severity: Literal["failure", "warning"], check: str, message: str, remedy: str
    ) -> Finding:
        request, place = self.request, self.suite.locate(self.request) or self.suite.name
        where = {"pair": request.pair, "request": request.id, "place": place}
        return Finding(severity=severity, check=check, message=message, remedy=remedy, **where)

    def _changes(self) -> Iterator[int]:
        if not isinstance(self.suite, SimulatedSuite):
            for action in self.actions:
                yield sum(
                    each.executed and not each.doubt and changes_something(each) for each in action.effects
                )
            return
        world, reading = self.suite.simulate(self.request), {t.name for t in self.suite.tools if t.read_only}
        for action in self.actions:
            done = [part for part in self.suite.parts(world, action)[0] if part.status == "executed"]
            for part in done:
                world.reenact(part)
            # The parts of a command line say for themselves whether they change anything.
            yield sum(
                part.tool not in reading and (part is action or part.arguments["changes"]) for part in done
            )
