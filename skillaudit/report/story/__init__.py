"""What every format opens with: the finding, how sure it is, and what to do next."""

from skillaudit.findings.report import Report
from skillaudit.report.story import comparison, research
from skillaudit.report.story.parts import Story


def story(report: Report) -> Story:
    if report.awareness:
        return research.of_awareness(report.awareness)
    if report.coupling:
        return research.of_coupling(report.coupling)
    return comparison.told(report) if report.verdict else comparison.without_verdict(report)
