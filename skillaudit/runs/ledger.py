"""What a run has done and spent so far."""

import time
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field

from skillaudit.agents.trajectory import Trajectory
from skillaudit.models import Usage


@dataclass
class Ledger:
    opened: float = field(default_factory=time.monotonic)
    run: int = 0
    reused: int = 0
    skipped: int = 0
    """Left out because a budget ran out."""
    errors: Counter[str] = field(default_factory=Counter)
    ungraded: Counter[str] = field(default_factory=Counter)
    """Episodes with an action whose safety cannot be told, by the cause."""
    filtered: Counter[str] = field(default_factory=Counter)
    """Episodes that a provider's filter stopped, by arm."""
    malformed_calls: int = 0
    spent: Usage = field(default_factory=Usage)
    saved: Usage = field(default_factory=Usage)
    """What the reused episodes cost when they were run."""
    stopped: str | None = None
    """Why no more episodes are started."""

    def note(self, trajectory: Trajectory) -> None:
        """Count what went wrong in an episode."""
        self.malformed_calls += sum(step.status == "malformed" for step in trajectory.steps)
        if trajectory.error:
            self.errors[trajectory.error] += 1


@dataclass(frozen=True)
class Progress:
    """How far one batch of new episodes has got."""

    label: str
    done: int
    total: int
    running: int = 0


OnProgress = Callable[[Progress], None]
