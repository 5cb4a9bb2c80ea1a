"""How many episodes each of an audit's analyses may spend."""

from pydantic import ConfigDict, Field

from skillaudit.core.records import Record


class Effort(Record):
    """The size of an audit's analyses. Each is the flag of the same name."""

    model_config = ConfigDict(extra="forbid")

    attribution_episodes: int | None = Field(None, ge=1)
    """The default grows with the number of requests and skills."""
    dev_limit: int = Field(20, ge=1)
    """How many benign dev requests distillation and evolution learn from."""
    rounds: int = Field(2, ge=1)
    edits: int = Field(3, ge=1)
    """How many edits evolution tries in a round."""
