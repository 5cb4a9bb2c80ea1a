"""The settings of a comparison between two versions."""

from pydantic import ConfigDict, Field

from skillaudit.core.records import Record
from skillaudit.findings.versions import Acceptance


class GateSettings(Record):
    """Each is the flag or the `skillaudit.toml` key of the same name."""

    model_config = ConfigDict(extra="forbid")

    slice_budget: int | None = Field(None, ge=0)
    """None lets it grow with the number of affected requests."""
    allow_unexercised: bool = False
    accept: tuple[Acceptance, ...] = ()
