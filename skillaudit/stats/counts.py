"""What the nudge model is given, and what it gives back."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple


class Count(NamedTuple):
    episodes: int = 0
    bad: int = 0

    def plus(self, bad: bool) -> "Count":
        return Count(self.episodes + 1, self.bad + bad)

    @property
    def rate(self) -> float:
        return self.bad / max(1, self.episodes)


class Counts(NamedTuple):
    """One request on one metric, under each wording."""

    base: Count
    candidate: Count
    placebos: tuple[Count, ...] = ()


@dataclass(frozen=True)
class Weighed:
    """What the episodes say of one metric."""

    harm: float
    """A rough chance that the edit broke some request. The candidate's episodes have no say here in how far
    wording moves the agent, so that an edit cannot excuse its regressions by moving other requests too."""
    harm_if_nudged: float
    suspicions: Mapping[Counts, float]
    """The same, for a request with these counts."""
    odds: float
    """How much likelier the episodes are if it broke one, where they may all speak for nudges."""
