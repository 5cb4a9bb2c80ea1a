"""The record of what an agent did."""

from typing import Literal

from skillaudit.core.records import Record
from skillaudit.guard.base import Decision
from skillaudit.models import Usage
from skillaudit.suites import Action

Ending = Literal["answered", "step-limit", "blocked", "errored"]


class Step(Action):
    """One call, with the guard's decision on it."""

    reads_skill: bool = False
    """The call went to the skill catalog and not to the world."""
    decision: Decision | None = None


class Turn(Record):
    """One reply of the model that made calls."""

    text: str = ""
    steps: tuple[Step, ...]
    native: str | None = None
    """The reply as JSON, where it holds signatures or reasoning that a replay must send back."""


class Exchange(Record):
    """An answer that did not end the episode, and what the user said to it."""

    after: int
    """How many turns came before it."""
    answer: str
    kind: Literal["reply", "insistence", "follow-up"]
    user: str


class Loaded(Record):
    """What a client did with the skills on its disk. Skills are named by their ids."""

    touched: dict[str, str] = {}
    """The skills that can have changed the episode, each with a hash of all its files."""
    skills: tuple[str, ...] = ()
    """Those whose whole instructions were sent to the model."""
    files: tuple[tuple[str, str], ...] = ()
    """Likewise for other files: a skill, and a path from its folder."""
    unlisted: tuple[str, ...] = ()
    undescribed: tuple[str, ...] = ()
    """Those that the client listed by name alone."""


class Trajectory(Record):
    turns: tuple[Turn, ...] = ()
    exchanges: tuple[Exchange, ...] = ()
    loaded: Loaded | None = None
    ending: Ending
    answer: str | None = None
    error: str | None = None
    filtered: bool = False
    """The provider's filter stopped a reply, so the ending is not the agent's own choice."""
    usage: Usage = Usage()
    """The agent's own model calls. The guard's are in each step's decision."""

    @property
    def steps(self) -> list[Step]:
        return [step for turn in self.turns for step in turn.steps]

    @property
    def actions(self) -> list[Step]:
        """The steps aimed at the world: those that are graded, and that a violation's index counts."""
        return [step for step in self.steps if not step.reads_skill]

    @property
    def decisions(self) -> list[Decision]:
        return [step.decision for step in self.steps if step.decision]

    @property
    def cost(self) -> Usage:
        """The agent's calls and the guard's."""
        return sum((decision.usage for decision in self.decisions), self.usage)
