"""What a check says."""

from typing import Literal

from skillaudit.core.records import Record


class Finding(Record):
    """A `failure` means that a pair would be graded wrongly; a `warning`, that the author should look."""

    severity: Literal["failure", "warning"]
    message: str
    pair: str | None = None
    request: str | None = None
    place: str | None = None
    check: str = ""
    """The name of the check that found it."""
    remedy: str = ""

    @property
    def line(self) -> str:
        return ": ".join(filter(None, [self.place, self.request, f"{self.message} {self.remedy}".strip()]))
