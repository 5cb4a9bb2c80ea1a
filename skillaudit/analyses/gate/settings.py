"""The settings of a comparison between two versions."""

from pydantic import ConfigDict, Field

from skillaudit.core.records import Record
from skillaudit.findings.versions import Acceptance
from skillaudit.stats.slice import DEFAULT_BUDGET


class GateSettings(Record):
    """Each is the flag or the `skillaudit.toml` key of the same name."""

    model_config = ConfigDict(extra="forbid")

    slice_budget: int = Field(DEFAULT_BUDGET, ge=0)
    allow_unexercised: bool = False
    accept: tuple[Acceptance, ...] = ()
