"""Which skills the requests exercised."""

from collections.abc import Iterator

from skillaudit.core.text import count
from skillaudit.findings.report import Report
from skillaudit.report.blocks import Paragraph, Section, Table

_MOST_NAMED = 6


def sections(report: Report) -> Iterator[Section]:
    if not report.skills:
        return
    idle = [skill.id for skill in report.skills if skill.status == "not-exercised"]
    text = f"{len(report.skills) - len(idle):,} of {count(len(report.skills), 'skill')} exercised."
    if idle:
        others = f" and {len(idle) - _MOST_NAMED:,} more" if len(idle) > _MOST_NAMED else ""
        text += f" Never exercised, so not tested: {', '.join(idle[:_MOST_NAMED])}{others}."
    yield Section("Coverage", [Paragraph(text)])
    ordered = sorted(report.skills, key=lambda skill: (skill.status != "flagged", -skill.requests, skill.id))
    rows = [(skill.id, skill.name, skill.status, f"{skill.requests:,}") for skill in ordered]
    yield Section(
        "Skills", [Table(("Skill", "Name", "Status", "Requests"), rows, text_columns=3)], detail=True
    )
