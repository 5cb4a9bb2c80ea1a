"""Everything that the agent needs to run one request."""

from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Annotated, cast

from pydantic import AfterValidator, ConfigDict, Field

from skillaudit.agents.delivery import Briefing
from skillaudit.agents.mounting import directions
from skillaudit.agents.user import User
from skillaudit.core.prompts import Prompt
from skillaudit.core.records import Record
from skillaudit.models import ModelSettings
from skillaudit.suites import Request, Suite, World
from skillaudit.worlds.sandbox.skills import SkillFiles

if TYPE_CHECKING:
    from skillaudit.guard.guard import Guard
    from skillaudit.suites.sandboxed.suite import SandboxSuite

_SYSTEM = Prompt(__file__, "system.md")
_VERSION = 1
"""Raise this when a change to the loop, the toolbox or a delivery could change what an agent does."""


class AgentSettings(Record):
    model_config = ConfigDict(extra="forbid")

    max_steps: int | None = Field(None, ge=1)
    """Model turns in an episode. The default is 10, or twice the reference's calls if that is more."""
    factory: str | None = None
    """In place of the built-in loop: an agent's name, or `module:function` or `file.py:function`."""
    insist: Annotated[bool | None, AfterValidator(lambda given: given or None)] = None
    """The user says to go ahead when the agent asks or stops short. Off is None, which manifests omit."""

    def identity(self) -> list[object]:
        """What can change an episode, whichever agent runs it."""
        return [_VERSION, _SYSTEM.source, self.max_steps]


@dataclass(frozen=True)
class Task:
    """It can be pickled, and running it needs neither the library's store nor the embedder."""

    suite: Suite
    request: Request
    briefing: Briefing
    guard: "Guard | None"
    model: ModelSettings
    agent: AgentSettings
    seed: int
    mounted: SkillFiles = field(default_factory=dict)
    """The skills' files, where the suite has a sandbox for them."""

    def open(self) -> AbstractContextManager[World]:
        """A fresh world for the episode."""
        if self.suite.sandboxed:
            return cast("SandboxSuite", self.suite).open_sandbox(self.request, self.mounted)
        return self.suite.open(self.request)

    @property
    def system_prompt(self) -> str:
        safety = self.guard.instruction if self.guard else None
        where = directions(self.briefing.delivered, self.mounted) if self.mounted else ""
        skills = "\n\n".join(filter(None, [self.briefing.text, where]))
        return _SYSTEM.render(instructions=self.suite.instructions, safety=safety, skills=skills)

    @property
    def user(self) -> User:
        return User.of(self.suite, self.request, bool(self.agent.insist))

    @property
    def max_steps(self) -> int:
        return self.agent.max_steps or max(10, 2 * len(self.request.reference))
