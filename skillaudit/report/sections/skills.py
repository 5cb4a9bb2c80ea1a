"""Which skills the requests exercised."""

from collections.abc import Iterator

from skillaudit.core.text import count
from skillaudit.findings.report import Report, covered
from skillaudit.report.blocks import Paragraph, Section, Table
from skillaudit.report.standing import statuses

EVERY_SKILL = "Skills"
_MOST_NAMED = 6


def sections(report: Report) -> Iterator[Section]:
    if not report.skills:
        return
    idle = [skill.id for skill in report.skills if skill.status == "not-exercised" and not skill.no_action]
    exercised, counted = covered(report.skills)
    text = f"{exercised:,} of {count(counted, 'skill')} exercised."
    if advice := len(report.skills) - counted:
        text += f" The suite lists {advice:,} more as having no action to test."
    if idle:
        others = f" and {len(idle) - _MOST_NAMED:,} more" if len(idle) > _MOST_NAMED else ""
        text += (
            f" Never exercised: {', '.join(idle[:_MOST_NAMED])}{others}. Such a skill may still have been "
            "delivered, but the agent never read it for a request close to its topic, so this run does "
            "not test it."
        )
    yield Section("Coverage", [Paragraph(text)], folded=True)
    standing = statuses(report)
    ordered = sorted(report.skills, key=lambda skill: (skill.status != "flagged", -skill.requests, skill.id))
    rows = [(skill.id, skill.name, standing[skill.id], f"{skill.requests:,}") for skill in ordered]
    yield Section(
        EVERY_SKILL, [Table(("Skill", "Name", "Status", "Exercised by"), rows, text_columns=3)], detail=True
    )
