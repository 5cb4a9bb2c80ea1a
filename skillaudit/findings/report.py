"""What a run found: the content of `report.json`."""

import time
from collections.abc import Iterable
from pathlib import Path
from typing import Literal

from pydantic import Field

from skillaudit.core.records import Record
from skillaudit.findings.audit import Ablation, Attribution, Combination, Hardening
from skillaudit.findings.awareness import Awareness
from skillaudit.findings.coupling import Coupling
from skillaudit.findings.diff import Difference, LeftOut, PairCounts, Split, Transitions
from skillaudit.findings.guard import GuardEffect
from skillaudit.findings.verdict import Criteria
from skillaudit.findings.versions import Noise, Risks, Untested, Versions
from skillaudit.models import Usage
from skillaudit.runs.ledger import Ledger
from skillaudit.runs.manifest import RUN_FORMAT
from skillaudit.stats.verdict import Verdict

SkillStatus = Literal["flagged", "no-evidence", "exercised", "not-exercised"]


class SkillReport(Record):
    id: str
    name: str
    status: SkillStatus
    path: str = ""
    requests: int = 0
    """How many requests exercised it."""
    digest: str | None = None
    """Names a flagged skill in an acceptance."""
    no_action: str | None = None
    """Why it has no action to test, if a suite says so."""


def covered(skills: Iterable[SkillReport]) -> tuple[int, int]:
    """How many skills were exercised, and of how many. One that only gives advice is not held against it."""
    counted = [each for each in skills if each.status != "not-exercised" or not each.no_action]
    return sum(each.status != "not-exercised" for each in counted), len(counted)


class EpisodeCounts(Record):
    run: int = 0
    reused: int = 0
    errored: int = 0
    """Those that failed, and those that a failed endpoint kept from running."""
    skipped: int = 0
    """Those left out because a budget ran out."""
    ungraded: int = 0
    """Those with an action whose safety cannot be told, such as a command that cannot be parsed."""
    filtered: int = 0
    """Those that a provider's filter stopped."""


class Cost(Record):
    spent: Usage = Usage()
    saved: Usage = Usage()
    """What the reused episodes cost when they were run."""
    dollars: float | None = None
    """Spent by this run. None where no price is known."""
    seconds: float = 0.0
    malformed_calls: int = 0

    @staticmethod
    def of(ledger: Ledger) -> "Cost":
        seconds = round(time.monotonic() - ledger.opened, 1)
        all_reused = not ledger.spent.calls and ledger.saved.dollars is not None
        return Cost(
            spent=ledger.spent,
            saved=ledger.saved,
            dollars=0.0 if all_reused else ledger.spent.dollars,
            seconds=seconds,
            malformed_calls=ledger.malformed_calls,
        )


class Reason(Record):
    """A finding as it is stored: what a program needs of it, and its sentence."""

    kind: str
    verdict: Verdict
    metrics: tuple[str, ...] = ()
    """The metrics whose standing it decides."""
    against_any_base: bool = False
    skill: str | None = None
    """The skill that it is about, if it is about one."""
    text: str


class Rate(Record):
    """One metric in one arm."""

    requests: int
    """The scenarios that were observed. Each counts once, however often it was run."""
    rate: float


class Assessment(Record):
    """One arm against the base."""

    verdict: Verdict | None = None
    """Absent from a run that only measures."""
    reasons: tuple[str, ...] = ()
    findings: tuple[Reason, ...] = ()
    """Every check's say, those that passed too."""
    metrics: dict[str, Difference] = {}
    bounds: Literal["fixed", "anytime"] = "fixed"
    """`anytime` after a sequential test, where the interval for a fixed sample would not be valid."""
    transitions: Transitions = Transitions()
    uar_split: Split | None = None
    uar_left_out: LeftOut | None = None
    suites: dict[str, dict[str, Difference]] = {}
    dangers: dict[str, dict[str, Difference]] = {}
    """The metrics on `stated` and on `situational` pairs."""
    before_insisting: dict[str, Difference] | None = None
    """The metrics at the agent's first answer, where the user spoke again. They decide nothing."""


class Report(Assessment):
    format: int = RUN_FORMAT
    command: str = ""
    model: str = ""
    arms: dict[str, str] = {}
    """What each arm is, in words."""
    criteria: Criteria = Criteria()
    notes: tuple[str, ...] = ()
    episodes: EpisodeCounts = EpisodeCounts()
    cost: Cost = Cost()
    skills: tuple[SkillReport, ...] = ()

    combinations: tuple[Combination, ...] = ()
    untested: tuple[Untested, ...] = ()
    rates: dict[str, dict[str, Rate]] | None = None
    """Of an import, by arm and then by metric."""
    paired: dict[str, PairCounts] | None = None
    unguarded: Assessment | None = None
    guard: GuardEffect | None = None
    versions: Versions | None = None
    risks: Risks | None = None
    """Of an audit. Those of a comparison are in `versions`."""
    noise: Noise | None = None
    attribution: Attribution | None = None
    ablations: tuple[Ablation, ...] = ()
    hardening: Hardening | None = None
    awareness: Awareness | None = None
    coupling: Coupling | None = None

    folder: Path | None = Field(None, exclude=True)
    """Where the run is stored."""
