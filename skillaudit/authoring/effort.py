"""Which analyses an audit runs, and how many episodes each may spend."""

from typing import Literal, get_args

from pydantic import ConfigDict, Field

from skillaudit.core.records import Record

Analysis = Literal["attribution", "relevance", "procedure", "distillation", "evolution"]
ANALYSES: tuple[Analysis, ...] = get_args(Analysis)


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
