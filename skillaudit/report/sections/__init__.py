"""What a report shows, in order. Each module's `sections` yields nothing where it has nothing to say."""

from skillaudit.findings.report import Report
from skillaudit.report.blocks import Section
from skillaudit.report.sections import audit, awareness, comparison, coupling, gate, guard, run, skills


def sections(report: Report) -> list[Section]:
    """Everything but the verdict and its reasons, which each format sets apart."""
    parts = guard, comparison, gate, audit, awareness, coupling, skills, run
    return [section for part in parts for section in part.sections(report)]
