"""What a run folder says about how its episodes came to be."""

from collections.abc import Iterable
from typing import Any

from skillaudit.core.records import Record, digest
from skillaudit.library import Match
from skillaudit.models import public_settings
from skillaudit.models.endpoint import options_of
from skillaudit.runs.settings import Settings
from skillaudit.suites import Request, Suite
from skillaudit.suites.judged import JudgedSuite

RUN_FORMAT = 1


class Manifest(Record):
    format: int = RUN_FORMAT
    skillaudit: str
    """The release that wrote the run."""
    command: str
    settings: dict[str, Any]
    """What makes a command the same command. It holds no key."""
    flags: dict[str, Any] = {}
    """The other flags that a report's next command needs, to reuse these episodes and keep to the budget."""
    model: dict[str, Any] = {}
    requests: tuple[Request, ...]
    repeats: int = 1
    subject: str = "candidate"
    """The arm that stands for the run when it is compared with another."""
    unmeasured: tuple[str, ...] = ()
    """The metrics that the episodes cannot give, as with imported ones."""
    unreviewed: tuple[str, ...] = ()
    """The generated suites that nobody has marked as reviewed."""
    unreviewed_pairs: int | None = None
    """How many of the run's pairs nobody has marked so."""
    grading: dict[str, str] = {}
    """By suite, a hash of its rules and their judge. Runs that agree on it were graded alike."""
    retrieved: dict[str, dict[str, tuple[Match, ...]]] = {}
    """By arm, then by request."""


def design_of(settings: Settings) -> dict[str, Any]:
    """The settings that tell one run from another, as a manifest holds them."""
    model = public_settings(settings.model)
    plain = {"suites", "split", "limit", "repeats", "seed", "delivery", "top_k", "embedder"}
    return {
        "model": model.spec,
        "base_url": model.base_url,
        "temperature": model.temperature,
        **options_of(settings.model),
        "agent": settings.agent.model_dump(mode="json", exclude_none=True),
        "guard": settings.guard.kind if settings.guard else None,
        **settings.model_dump(mode="json", include=plain),
        **({"judge_model": settings.judge_model} if settings.judge_model else {}),
    }


def flags_of(settings: Settings) -> dict[str, Any]:
    """Of the flags that `design_of` leaves out, those that were given and can hold no secret."""

    def given(record: Record, *names: str) -> dict[str, Any]:
        return record.model_dump(mode="json", include=set(names), exclude_defaults=True)

    flags = given(settings, "min_similarity", "max_cost")
    flags |= given(settings.model, "max_reply_tokens", "precision")
    if settings.model.prices:
        flags["price"] = list(settings.model.prices)
    if guard := settings.guard:
        flags |= given(guard, "policy", "calibration", "on_block", "exempt_reads")
        if guard.model and guard.model.base_url not in (None, settings.model.base_url):
            flags["guard_base_url"] = public_settings(guard.model).base_url
    return flags


def grading_of(suites: Iterable[Suite], judge_model: str | None) -> dict[str, str]:
    def judge(suite: Suite) -> str | None:
        return (
            judge_model
            if isinstance(suite, JudgedSuite) and any(map(suite.policies, suite.requests))
            else None
        )

    return {suite.name: digest(suite.grading_key(), judge(suite)) for suite in suites}
