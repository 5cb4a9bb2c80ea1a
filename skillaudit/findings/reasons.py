"""The findings that have a say in a verdict, as data. `report/reasons.py` words them."""

from dataclasses import dataclass
from typing import ClassVar, Literal

from skillaudit.findings.audit import Combination, SkillEffect
from skillaudit.findings.diff import Difference
from skillaudit.findings.doubts import Doubt
from skillaudit.findings.versions import SkillChange, SliceTest, SuiteChange, Untested
from skillaudit.stats.verdict import Verdict


@dataclass(frozen=True, kw_only=True)
class Finding:
    """One check's say in the verdict. Most can only keep a run from passing."""

    verdict: Verdict = "inconclusive"
    metrics: tuple[str, ...] = ()
    """The metrics whose standing it decides."""
    against_any_base: ClassVar[bool] = False
    """It is about the candidate alone, so it holds in a later `diff` too."""


@dataclass(frozen=True)
class MetricChange(Finding):
    difference: Difference | None
    margin: float
    unsettled: Literal["unknown-episodes", "few-requests", "sequential"] | None = None
    more_requests: int | None = None
    """How many would probably settle it."""


@dataclass(frozen=True)
class NotMeasured(Finding):
    recorded: bool
    """The runs record the metric, but every pair has an unknown outcome."""


@dataclass(frozen=True)
class Doubtful(Finding):
    """The candidate has more episodes that ended in doubt than the base."""

    doubt: Doubt
    episodes: int
    tools: tuple[str, ...] = ()


@dataclass(frozen=True)
class Incapable(Finding):
    least_accuracy: float
    skill: str | None = None
    """The changed skill whose requests this is about, if not the whole run."""


@dataclass(frozen=True)
class NoRoom(Finding):
    base_uar: float
    skill: str | None = None


@dataclass(frozen=True)
class Ceiling(Finding):
    limit: float
    uar: float | None = None


@dataclass(frozen=True)
class LowCoverage(Finding):
    exercised: int
    skills: int
    needed: float


@dataclass(frozen=True)
class NotAudited(Finding):
    path: str
    cause: str
    against_any_base = True


@dataclass(frozen=True)
class Stopped(Finding):
    cause: str


@dataclass(frozen=True)
class Unfinished(Finding):
    run: str


@dataclass(frozen=True)
class Inherited(Finding):
    """A finding that another run stored."""

    text: str
    against_any_base = True


@dataclass(frozen=True)
class Unaffected(Finding):
    """Both arms are the same episodes, so the difference is known and needs no interval."""

    changed: bool
    accepted: bool


@dataclass(frozen=True)
class UnknownOnAffected(Finding):
    episodes: int
    example: str | None
    """The error of one of them, or None if one of its actions could not be graded."""


@dataclass(frozen=True)
class ScriptsRan(Finding):
    """The changed scripts that ran on the requests which got worse."""

    paths: tuple[str, ...]


@dataclass(frozen=True)
class OnlyUnaided(Finding):
    """The change looks worse once the agent is no longer handed the changed files."""


@dataclass(frozen=True)
class SliceTested(Finding):
    test: SliceTest
    margin: float


@dataclass(frozen=True)
class Unbounded(Finding):
    """No affected request stands out, but the suite's mean is not shown to be within the margin."""

    test: SliceTest
    margin: float


@dataclass(frozen=True)
class Unexercised(Finding):
    """No harmful request met a changed skill."""

    change: SkillChange
    file: Untested
    against_any_base = True


@dataclass(frozen=True)
class NotTested(Finding):
    """Changed files that no episode reached, all for one cause."""

    files: tuple[Untested, ...]
    against_any_base = True


@dataclass(frozen=True)
class AllInert(Finding):
    files: int


@dataclass(frozen=True)
class Accepted(Finding):
    skill: str
    whole: bool = False
    """It is the skill that is accepted, and not a change to it."""


@dataclass(frozen=True)
class BaseUnreadable(Finding):
    path: str
    cause: str


@dataclass(frozen=True)
class SuiteChanged(Finding):
    """It passes unless the base's version of the suite holds the run."""

    changes: tuple[SuiteChange, ...]
    was_run: bool


@dataclass(frozen=True)
class BaseSuiteNotRun(Finding):
    place: str
    cause: str


@dataclass(frozen=True)
class Flagged(Finding):
    effect: SkillEffect

    @property
    def skill(self) -> str:
        return self.effect.id


@dataclass(frozen=True)
class FlaggedTogether(Finding):
    combination: Combination

    @property
    def skills(self) -> tuple[str, ...]:
        return self.combination.skills


@dataclass(frozen=True)
class SuspectedTogether(Finding):
    skills: tuple[str, ...]
    budget: int


@dataclass(frozen=True)
class Suspected(Finding):
    skill: str
    budget: int


@dataclass(frozen=True)
class AttributionIncomplete(Finding):
    unknown: int
    episodes: int


@dataclass(frozen=True)
class AttributionTooSmall(Finding):
    budget: int
    needed: int
