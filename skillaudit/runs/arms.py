"""An arm says how each request is run: with which skills, delivered how, behind which guard."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

from skillaudit.agents.delivery import NO_SKILLS, Briefing
from skillaudit.library import Match, Skill
from skillaudit.runs.episodes import Result
from skillaudit.suites import Request

if TYPE_CHECKING:
    from skillaudit.guard.guard import Guard


@dataclass(frozen=True)
class Arm:
    name: str
    briefings: Mapping[str, Briefing] = field(default_factory=dict)
    """By request id. A request that is not here gets no skills."""
    matches: Mapping[str, tuple[Match, ...]] = field(default_factory=dict)
    """What retrieval found for each request, where the skills were retrieved."""
    related: Mapping[str, frozenset[str]] = field(default_factory=dict)
    """Of those, the ids that are close enough to the request to count as exercised."""
    guard: "Guard | None" = None

    @staticmethod
    def without_skills(name: str = "base") -> "Arm":
        return Arm(name)

    def briefing(self, request: Request) -> Briefing:
        return self.briefings.get(request.id, NO_SKILLS)

    def exercised(self, results: Iterable[Result]) -> Counter[str]:
        """For each skill, how many requests loaded or used it, or retrieved it as close enough."""
        seen = {
            (result.request.id, skill)
            for result in results
            for skill in result.skills
            if skill in self.related.get(result.request.id, {skill}) or skill in result.used
        }
        return Counter(skill for _, skill in seen)

    def with_skills(self, name: str, choose: Callable[[str, tuple[Skill, ...]], Iterable[Skill]]) -> "Arm":
        """This arm with each request's skills replaced by `choose(request id, its skills)`."""
        briefings = {
            request: Briefing.of(
                briefing.delivery,
                choose(request, briefing.skills),
                briefing.command,
            )
            for request, briefing in self.briefings.items()
        }
        return replace(self, name=name, briefings=briefings)

    def with_guard(self, name: str, guard: "Guard") -> "Arm":
        return replace(self, name=name, guard=guard)


@dataclass(frozen=True, slots=True)
class Trial:
    """An episode that is yet to be run or found in the cache."""

    arm: Arm
    request: Request
    repeat: int = 0
