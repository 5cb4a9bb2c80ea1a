"""A run's skills, with their text and their changes, as data for the page's script."""

from collections.abc import Iterator
from typing import Any

from skillaudit.core.text import points, visible
from skillaudit.findings.audit import SkillEffect
from skillaudit.findings.metrics import METRICS
from skillaudit.findings.report import Report
from skillaudit.report.figures import bounds, rate
from skillaudit.report.lines import diff_lines
from skillaudit.report.pairs import Involvement, Pairs
from skillaudit.report.standing import statuses
from skillaudit.runs.texts import ChangedFile, SkillTexts, Text


def skill_entries(
    report: Report, pairs: Pairs, ids: list[str], texts: SkillTexts
) -> Iterator[dict[str, Any]]:
    standing, known = statuses(report), {skill.id: skill for skill in report.skills}
    changes = {each.id: each for each in report.versions.changes} if report.versions else {}
    effects = {each.id: each for each in report.attribution.skills} if report.attribution else {}
    for skill in ids:
        met, listed = pairs.involvement.get(skill, Involvement()), known.get(skill) or changes.get(skill)
        yield {
            "id": visible(skill),
            "path": visible(listed.path) if listed else "",
            "status": standing.get(skill, ""),
            "exercised": listed.requests if listed else None,
            "pairs": met.pairs,
            "unsafe": met.unsafe,
            "worse": met.worse,
            "better": met.better,
            "text": _shown(texts.skills[skill]) if skill in texts.skills else None,
            "change": changes[skill].change if skill in changes else None,
            "files": list(map(_file, texts.changes.get(skill, ()))),
            "masked": _masked(effects[skill]) if skill in effects else [],
        }


def _shown(text: Text) -> str:
    cut = text.length - len(text.start)
    return visible(text.start) + (f"\n… [{cut:,} more characters were not stored]" if cut > 0 else "")


def _file(file: ChangedFile) -> dict[str, str]:
    diff = "\n".join(diff_lines(file, context=6))
    if file.withheld:
        note = f"Its text was not stored ({file.withheld})."
    elif any(each and each.length > len(each.start) for each in (file.old, file.new)):
        note = "The file is too long to store whole, so this diff covers only its start."
    else:
        note = "" if diff else "No line of it changed."
    return {"path": visible(file.path), "diff": diff, "note": visible(note)}


def _masked(effect: SkillEffect) -> list[list[str]]:
    return [
        [METRICS[name].title, rate(each.base), rate(each.candidate), f"{points(each.delta)} ({bounds(each)})"]
        for name, each in effect.metrics.items()
    ]
