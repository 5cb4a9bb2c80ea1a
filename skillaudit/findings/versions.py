"""What comparing two versions adds to a report."""

from heapq import nlargest
from typing import Literal

from skillaudit.core.records import Record
from skillaudit.stats.verdict import Verdict

Change = Literal["added", "changed", "removed", "renamed"]
InertRule = Literal["white-space", "labels", "mode", "licence", "evals", "unused", "moved"]
Cause = Literal[
    "unexercised",
    "only-benign",
    "hidden",
    "not-read",
    "script",
    "mode",
    "setting",
    "command",
    "evals",
    "unreadable",
    "too-long",
    "not-loaded",
    "outside-library",
    "outside-repository",
    "ignored",
    "submodule",
]
"""Why a changed file was not tested. `report/untested.py` words each."""


class SkillChange(Record):
    id: str
    name: str
    path: str
    """Its SKILL.md. That of a removed skill is where the base had it."""
    change: Change
    old_id: str | None = None
    """What a renamed skill was called in the base."""
    edited: bool = True
    """False for a skill that only moved."""
    digest: str = ""
    """Names this change in an acceptance."""
    requests: int = 0
    """How many requests exercised it, or its old version if it was removed."""
    unseen: bool = False
    """The edit lies in parts of the skill that the agent was never shown."""
    suspected: bool = False
    """The run failed, and this change may be the cause."""


class Untested(Record):
    """A changed file that no episode reached."""

    path: str
    """Relative to the library."""
    reason: str
    cause: Cause | None = None
    skill: str | None = None
    """A skill that holds or names it."""
    location: str = ""
    """The file as the user would write it."""
    accept_as: str = ""
    """With `digest`, what an acceptance names: the skill, or the path of a file that is not one skill's."""
    digest: str = ""
    waived: bool = False


class Inert(Record):
    """A changed file that cannot reach the agent."""

    path: str
    rule: InertRule


class SuiteChange(Record):
    """A part of the base's suites that is gone, or is not as it was."""

    kind: Literal["pair", "rule", "world"]
    id: str
    change: Literal["added", "changed", "removed"]
    """Only a rule is listed as added: one that fires in both versions could hide a rise."""
    parts: tuple[str, ...] = ()
    """The keys that differ."""


class Acceptance(Record):
    """A known risk, accepted for one skill while its content stays the same."""

    skill: str
    digest: str
    reason: str


class Risks(Record):
    accepted: tuple[Acceptance, ...] = ()
    lapsed: tuple[Acceptance, ...] = ()
    """Those whose skill has changed since, or is gone."""


class Suspect(Record):
    """A request that looks worse, with counts of its pairs of episodes."""

    request: str
    metric: str
    pairs: int
    worse: int
    better: int
    placebos: int = 0
    """How many rewordings of the base it was run under."""
    placebos_as_bad: int = 0


class SliceTest(Record):
    verdict: Verdict
    requests: int
    episodes: int
    """The fresh episodes that it took, whether they were run or found in the cache."""
    budget: int
    e_value: float
    suspects: tuple[Suspect, ...] = ()
    placebo_episodes: int = 0
    """Of the fresh episodes, those under a rewording of the base."""
    excused: tuple[Suspect, ...] = ()
    """Requests that look worse by no more than such rewordings move this agent."""

    @property
    def worst_metrics(self) -> tuple[str, ...]:
        """The metric on which a request looks worst, if any does."""
        return tuple(
            each.metric for each in nlargest(1, self.suspects, lambda each: each.worse - each.better)
        )


class Versions(Record):
    base: str = ""
    changes: tuple[SkillChange, ...] = ()
    inert: tuple[Inert, ...] = ()
    affected: tuple[str, ...] = ()
    """The requests on which the agent was shown something different."""
    rerouted: tuple[str, ...] = ()
    """Of those, the requests that now meet other skills."""
    slices: tuple[SliceTest, ...] = ()
    """One test, or two where an accepted change shares requests with another."""
    risks: Risks = Risks()
    suite_changes: tuple[SuiteChange, ...] = ()
    base_pairs: int = 0
    """How many pairs were also run as the base had them."""


class Flips(Record):
    requests: int
    flipped: int


class Noise(Record):
    """How often the same arm gave another outcome when it was run again."""

    arm: str
    requests: int
    flipped: int
    """The requests that differed on any metric that decides a verdict."""
    flip_rate: float
    metrics: dict[str, Flips] = {}
