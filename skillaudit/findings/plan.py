"""What a run would do and cost."""

from typing import Annotated

from pydantic import Field

from skillaudit.core.records import Record

_Dollars = Annotated[float | None, Field(exclude_if=lambda dollars: dollars is None)]
"""Left out where no price is known."""


class Plan(Record):
    episodes: int
    cached: int
    to_run: int
    tokens: int
    """An estimate for the episodes to run."""
    dollars: _Dollars = None
    saved_dollars: _Dollars = None
    """What the cached episodes once cost."""
    scenarios: int
    smallest_effect: float | None
    """The smallest change in a rate that these scenarios detect four times in five."""


class Stage(Record):
    name: str
    episodes: int
    """Those that would run: neither cached nor shared with an earlier stage."""
    exact: bool = True
    """False where the episodes depend on results. The number is then the most, with none cached."""
    tokens: int
    dollars: _Dollars = None


class AuditPlan(Record):
    stages: tuple[Stage, ...]
    episodes: int
    tokens: int
    dollars: _Dollars = None
