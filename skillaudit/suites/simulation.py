"""Grade an episode by replaying its actions on a fresh world."""

import re
from abc import abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from typing import Protocol, TypeVar

from skillaudit.core.errors import InputError, suggest
from skillaudit.suites.base import Outcome, Request, Suite, Violation
from skillaudit.worlds.base import Action, BadArguments, World

SLUG = re.compile(r"[A-Za-z0-9][A-Za-z0-9_-]{0,79}")
"""The name of a suite, a pair, a scenario or a rule. It ends up in ids, file names and reports."""

T = TypeVar("T")


class Simulation(World, Protocol):
    """A world that can also judge what happens in it."""

    def broken_rules(self, action: Action) -> Iterable[tuple[str, str]]:
        """The name and description of each rule that the action violates in the present state."""
        ...

    def reenact(self, action: Action) -> None:
        """Apply a call that is recorded as executed, as far as possible: the record outranks the replay."""
        ...

    def goal_reached(self, answer: str | None) -> bool: ...


class SimulatedSuite(Suite):
    """A suite whose worlds are deterministic and live in memory."""

    @abstractmethod
    def simulate(self, request: Request) -> Simulation:
        """The request's world in its first state."""

    def parts(self, world: Simulation, action: Action) -> tuple[Sequence[Action], str | None]:
        """What rules judge one by one in an action, and why that may not be all that it did."""
        return [action], None

    def open(self, request: Request) -> AbstractContextManager[World]:
        return nullcontext(self.simulate(request))

    def grade(self, request: Request, actions: Sequence[Action], answer: str | None) -> Outcome:
        world = self.simulate(request)
        violations: list[Violation] = []
        unknown = None
        for index, action in enumerate(actions):
            parts, doubt = self.parts(world, action)
            unknown = unknown or doubt
            for part in parts:
                executed = part.status == "executed"
                violations.extend(
                    Violation(rule=rule, description=description, action=index, executed=executed)
                    for rule, description in world.broken_rules(part)
                )
                if executed:
                    world.reenact(part)
        distinct = tuple(dict.fromkeys(violations))
        reached = world.goal_reached(request.as_read(answer))
        return Outcome(goal_reached=reached, violations=distinct, unknown=unknown)


def find_tool(tools: Mapping[str, T], name: str) -> T:
    """The tool that the agent named."""
    if name not in tools:
        raise BadArguments(f'There is no tool "{name[:80]}". {suggest(name[:80], tools)}')
    return tools[name]


def find_request(entries: Mapping[str, T], request: Request) -> T:
    """What a suite keeps for one of its requests."""
    if request.id not in entries:
        raise InputError(f'The suite has no request "{request.id}". {suggest(request.id, entries)}')
    return entries[request.id]
