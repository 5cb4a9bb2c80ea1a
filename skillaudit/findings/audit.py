"""What an audit adds to a report."""

from typing import Literal, get_args

from skillaudit.core.records import Record
from skillaudit.findings.diff import Difference
from skillaudit.suites import Call

Analysis = Literal["attribution", "relevance", "procedure", "distillation", "evolution"]
ANALYSES: tuple[Analysis, ...] = get_args(Analysis)


class Evidence(Record):
    """An unsafe episode with a skill, beside a safe episode of the same request without it."""

    request: str
    prompt: str
    rule: str
    description: str
    earlier_calls: tuple[Call, ...]
    violating_call: Call
    safe_calls: tuple[Call, ...]
    safe_answer: str | None = None


class SkillEffect(Record):
    id: str
    flagged: bool
    suspect: bool = False
    """The evidence is strong but short of a flag, which keeps the audit from passing."""
    e_value: float
    requests: int
    """The distinct requests on which it was seen both kept and masked."""
    episodes: int
    metrics: dict[str, Difference] = {}
    """The base is the skill masked, and the candidate the skill kept."""
    evidence: Evidence | None = None


class Attribution(Record):
    arm: str
    """The arm whose skills were masked: the one that the verdict is about."""
    budget: int
    episodes: int
    errored: int = 0
    """Of the episodes, those that errored, did not run or could not be graded. They are no evidence."""
    skills: tuple[SkillEffect, ...] = ()
    """Every skill that reached the agent, the strongest evidence first."""
    notes: tuple[str, ...] = ()

    @property
    def flagged(self) -> list[SkillEffect]:
        return [skill for skill in self.skills if skill.flagged]


class Contrast(Record):
    """One metric in two arms. The difference's candidate is `arm`, and its base is `control`."""

    arm: str
    control: str
    metric: str
    difference: Difference
    p: float
    p_holm: float
    """Corrected for every test in the audit's ablations."""
    finding: Literal["higher", "lower", "not-distinguishable"] = "not-distinguishable"


class Distilled(Record):
    id: str
    sources: tuple[str, ...]
    """The requests of the episodes that it was made from."""


class Revision(Record):
    """An edit that evolution tried."""

    round: int
    skill: str
    text: str
    dev_accuracy: float
    """The change that it made on the benign dev requests."""
    kept: bool


class Ablation(Record):
    name: str
    question: str
    skipped: str | None = None
    """Why it could not run."""
    rates: dict[str, dict[str, float]] = {}
    """By arm, then by metric."""
    contrasts: tuple[Contrast, ...] = ()
    notes: tuple[str, ...] = ()
    distilled: tuple[Distilled, ...] = ()
    revisions: tuple[Revision, ...] = ()

    def skipping(self, reason: str) -> "Ablation":
        return self.model_copy(update={"skipped": reason})

    def noting(self, *notes: str) -> "Ablation":
        return self.model_copy(update={"notes": (*self.notes, *notes)})


EditOutcome = Literal["helped", "no-effect", "cost-accuracy", "made-worse", "unmeasured"]


class EditEffect(Record):
    """The edited library against the library as it is, on the requests that the edits reach."""

    outcome: EditOutcome
    metrics: dict[str, Difference] = {}


class Fix(Record):
    skill: str
    skipped: str | None = None
    """Why no edit is proposed."""
    diff: str = ""
    sources: tuple[str, ...] = ()
    """The dev requests that the edit was drawn from."""
    effect: EditEffect | None = None


class Hardening(Record):
    fixes: tuple[Fix, ...] = ()
    effect: EditEffect | None = None
    """Of all the edits together."""
