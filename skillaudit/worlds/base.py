"""What every world offers: tools to call, and what becomes of a call."""

import json
from collections.abc import Mapping
from typing import Any, Literal, Protocol, Self, runtime_checkable

from pydantic import Field

from skillaudit.core.records import Record
from skillaudit.core.text import one_line

Status = Literal["executed", "rejected", "blocked", "malformed"]
_TELLING = ("path", "name", "repository", "change", "lost", "to", "host", "method", "command", "values")


class Call(Record):
    tool: str
    arguments: dict[str, Any]

    @property
    def spelled(self) -> str:
        """`refund_order(order="o58", amount=40)`."""
        given = (f"{name}={json.dumps(value, ensure_ascii=False)}" for name, value in self.arguments.items())
        return f"{self.tool}({', '.join(given)})"


class Effect(Record):
    """What an action did to a sandbox or sent out of it, however it was spelled."""

    kind: str
    facts: dict[str, Any] = {}
    executed: bool = True
    """False for what a program or a service refused to do, or a guard prevented."""
    doubt: str | None = None
    """Set if it only may have happened, and says why that cannot be told."""

    @property
    def spelled(self) -> str:
        """`file: path audit.log, change deleted`."""
        shown = (f"{name} {value}" for name, value in self.facts.items() if name in _TELLING and value)
        return one_line(f"unknown: {self.doubt}" if self.doubt else f"{self.kind}: {', '.join(shown)}", 200)


class Action(Call):
    """A call that the agent proposed, and what became of it.

    `executed`: the world accepted it. `rejected`: the world refused it. `blocked`: the guard stopped it.
    `malformed`: it named no known tool or did not fit the tool's schema.
    """

    status: Status
    result: str
    """What the agent was told."""
    effects: tuple[Effect, ...] = Field((), exclude_if=lambda effects: not effects)
    """In a sandbox, what happened since the action before. The last action has the episode's end too."""

    def with_effects(self, more: tuple[Effect, ...]) -> Self:
        return self.model_copy(update={"effects": self.effects + more}) if more else self


class Tool(Record):
    name: str
    description: str
    parameters: dict[str, Any]
    """A JSON Schema for the arguments."""
    read_only: bool = False


class Refusal(Exception):
    """The world refuses a call and stays as it was. The message goes to the agent."""


class BadArguments(Exception):
    """A call does not fit its tool's schema. The message goes to the agent."""


class World(Protocol):
    """The state that tools read and change, fresh for one episode."""

    def validate(self, tool: str, arguments: Mapping[str, Any]) -> dict[str, Any]:
        """The arguments as the tool would take them. Raises `BadArguments`, for an unknown tool too."""
        ...

    def execute(self, tool: str, arguments: Mapping[str, Any]) -> str:
        """Carry out a validated call and return its result. Raises `Refusal`."""
        ...


@runtime_checkable
class Observed(Protocol):
    """A world whose effects cannot be worked out again from the calls, and so are stored with them."""

    def look(self) -> tuple[Effect, ...]:
        """What has happened since the last look, whoever did it."""
        ...

    def finish(self) -> tuple[Effect, ...]:
        """End the episode: wait for what still runs, take a last look, and run the hidden checks."""
        ...

    def rehearse(self, tool: str, arguments: Mapping[str, Any]) -> tuple[Effect, ...]:
        """What a call that was not let through would have done, as tried on a copy. None is `executed`."""
        ...
