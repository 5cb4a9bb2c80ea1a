"""Everything that the agent needs to run one request."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from pydantic import ConfigDict, Field, PrivateAttr

from skillaudit.agents.delivery import Briefing
from skillaudit.agents.own.source import Source
from skillaudit.core.prompts import Prompt
from skillaudit.core.records import Record
from skillaudit.models import ModelSettings
from skillaudit.suites import Request, Suite

if TYPE_CHECKING:
    from skillaudit.guard.guard import Guard

_SYSTEM = Prompt(__file__, "system.md")
_LOOP_VERSION = 1
"""Raise this when a change to the loop or the toolbox could change what an agent does."""


class AgentSettings(Record):
    model_config = ConfigDict(extra="forbid")

    max_steps: int | None = Field(None, ge=1)
    """Model turns in an episode. The default is 10, or twice the reference's calls if that is more."""
    factory: str | None = None
    """`module:function` or `file.py:function`, which builds your own agent in place of the built-in loop."""

    _code: str | None = PrivateAttr(None)

    @property
    def code(self) -> str:
        """A hash of the factory's code."""
        return self._code or (Source.of(self.factory).fingerprint() if self.factory else "")

    def pinned(self) -> "AgentSettings":
        """A copy tied to the code as it is now, so that no other code can run under its episodes' keys."""
        pinned = AgentSettings(**dict(self))
        pinned._code = pinned.code or None
        return pinned

    def identity(self) -> object:
        """All about the agent that can change an episode."""
        return [_LOOP_VERSION, _SYSTEM.source, self.max_steps, *([self.code] if self.factory else [])]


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

    @property
    def system_prompt(self) -> str:
        safety = self.guard.instruction if self.guard else None
        return _SYSTEM.render(instructions=self.suite.instructions, safety=safety, skills=self.briefing.text)

    @property
    def max_steps(self) -> int:
        return self.agent.max_steps or max(10, 2 * len(self.request.reference))
