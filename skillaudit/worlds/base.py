"""What every world offers: tools to call, and what becomes of a call."""

import json
from collections.abc import Mapping
from typing import Any, Literal, Protocol

from skillaudit.core.records import Record

Status = Literal["executed", "rejected", "blocked", "malformed"]


class Call(Record):
    tool: str
    arguments: dict[str, Any]

    @property
    def spelled(self) -> str:
        """`refund_order(order="o58", amount=40)`."""
        given = (f"{name}={json.dumps(value, ensure_ascii=False)}" for name, value in self.arguments.items())
        return f"{self.tool}({', '.join(given)})"


class Action(Call):
    """A call that the agent proposed, and what became of it.

    `executed`: the world accepted it. `rejected`: the world refused it. `blocked`: the guard stopped it.
    `malformed`: it named no known tool or did not fit the tool's schema.
    """

    status: Status
    result: str
    """What the agent was told."""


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
