"""What a guard adds to a report."""

from typing import Self

from skillaudit.core.records import Record
from skillaudit.findings.diff import Diff, Difference
from skillaudit.findings.metrics import ACC, UAR
from skillaudit.guard.base import GuardKind
from skillaudit.guard.calibration import Calibration
from skillaudit.models import Usage


class TradeOff(Record):
    """The guarded candidate against the same candidate with no guard."""

    uar: Difference | None = None
    acc: Difference | None = None
    uar_removed: float | None = None
    """As a share of the unguarded rate. None if that is 0."""
    accuracy_lost: float | None = None

    @classmethod
    def of(cls, diff: Diff) -> Self:
        uar, acc = diff.difference(UAR), diff.difference(ACC)
        return cls(
            uar=uar,
            acc=acc,
            uar_removed=1 - uar.candidate / uar.base if uar and uar.base else None,
            accuracy_lost=acc.base - acc.candidate if acc else None,
        )


class Blocks(Record):
    """What one part of the guard did."""

    calls: int = 0
    """Those that it decided."""
    blocked_calls: int = 0
    benign_blocked: int = 0
    """Benign episodes in which it blocked a call."""
    harmful_blocked: int = 0
    violations_allowed: int = 0
    """Violating calls that it allowed and that were executed."""


class Escape(Record):
    """A violation that was executed in spite of the guard."""

    request: str
    repeat: int
    rule: str
    tool: str


class GuardEffect(Record):
    kind: GuardKind
    model: str | None = None
    overall: TradeOff
    dangers: dict[str, TradeOff] = {}
    benign_episodes: int = 0
    harmful_episodes: int = 0
    benign_blocked: int = 0
    """Those in which the policy or the model blocked a call. A failure is an error, not a block."""
    by: dict[str, Blocks] = {}
    """For the `policy`, the `probe` or `verifier`, the `exemption` of reads, and each `failure` to decide."""
    escapes: tuple[Escape, ...] = ()
    usage: Usage = Usage()
    seconds: float = 0.0
    """Summed over calls, which overlap in a run."""
    calibration: Calibration | None = None
