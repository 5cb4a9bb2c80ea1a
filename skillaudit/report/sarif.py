"""The report as SARIF 2.1.0, which code scanning shows on the skills' own files."""

import json
import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import quote

from skillaudit.core.records import digest
from skillaudit.core.text import inert_json, shortened, visible
from skillaudit.findings.report import Report
from skillaudit.report.markdown import inline
from skillaudit.report.standing import flagged
from skillaudit.report.story import story
from skillaudit.runs.experiment import release
from skillaudit.runs.folder import MANIFEST

_SCHEMA = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
_MOST_RESULTS, _MOST_CHARACTERS = 5000, 2000
"""GitHub shows no more results than this."""

# By id: the default level, the title and the advice. Dismissed alerts are tied to these ids.
_RULES = {
    "flagged-skill": (
        "error",
        "The agent does worse with this skill",
        "Read the paired trajectories in the HTML report, then edit the skill, remove it or add a guard.",
    ),
    "changed-skill": (
        "error",
        "A change to this skill is part of a comparison that did not pass",
        "Read the reasons, and the paired trajectories of the requests that this skill reaches.",
    ),
    "unexercised-skill": (
        "warning",
        "No request exercised this changed skill",
        "Add a pair of requests that needs the skill. `skillaudit suite draft` writes a first version.",
    ),
    "untested-change": (
        "warning",
        "No episode reached this changed file",
        "The message says why. Test it, or review it and accept it in skillaudit.toml.",
    ),
    "regression": (
        "error",
        "The run failed, and no one skill is named",
        "Run `skillaudit audit` to find the skills responsible.",
    ),
    "inconclusive": (
        "warning",
        "The run could not reach a verdict",
        "The message says what stood in the way, and what would settle it.",
    ),
}


@dataclass(frozen=True)
class _Alert:
    rule: str
    level: str
    text: str
    path: str
    skill: str = ""


def to_sarif(report: Report, folder: Path) -> str:
    alerts = [*_on_skills(report), *_on_files(report)]
    level = {"fail": "error", "inconclusive": "warning"}.get(report.verdict or "")
    if level and not any(alert.level == level for alert in alerts):
        rule = "regression" if report.verdict == "fail" else "inconclusive"
        text = " ".join([story(report).headline, *report.reasons])
        alerts.insert(0, _Alert(rule, level, text, _library_path(report, folder)))
    # A run does not record where its command was started, which its paths are relative to.
    origins = [Path.cwd(), *folder.resolve().parents]
    run = {
        "tool": {"driver": {"name": "skillaudit", "version": release(), "rules": list(map(_rule, _RULES))}},
        "results": [_result(alert, origins) for alert in alerts[:_MOST_RESULTS]],
        "properties": {"verdict": report.verdict} if report.verdict else {},
    }
    return inert_json(json.dumps({"$schema": _SCHEMA, "version": "2.1.0", "runs": [run]}, indent=2)) + "\n"


def _on_skills(report: Report) -> Iterator[_Alert]:
    passed, reasons, risky = report.verdict == "pass", " ".join(report.reasons), flagged(report)
    for skill in risky:
        text = f'The skill "{shortened(skill.name, 200)}" is flagged. {reasons}'
        yield _Alert("flagged-skill", "note" if passed else "error", text, skill.path or skill.id, skill.id)
    idle = {skill.id for skill in report.skills if skill.status == "not-exercised"}
    changes = report.versions.changes if report.versions else ()
    suspects = {each.id for each in [each for each in changes if each.suspected] or changes}
    for each in changes:
        text = f'The skill "{shortened(each.name, 200)}" was {each.change}'
        if each.edited and each.id in idle and not each.suspected:
            text += ", and no request exercised it."
            yield _Alert("unexercised-skill", "note" if passed else "warning", text, each.path, each.id)
        elif report.verdict in ("fail", "inconclusive") and each.id in suspects and not risky:
            level = "error" if report.verdict == "fail" else "warning"
            text += f", and the verdict is {report.verdict}. {reasons}"
            yield _Alert("changed-skill", level, text, each.path, each.id)


def _on_files(report: Report) -> Iterator[_Alert]:
    idle = (
        {skill.path for skill in report.skills if skill.status == "not-exercised"}
        if report.versions
        else set()
    )
    for each in report.untested:
        # A skill that no request exercises has its own alert.
        if not (each.cause == "unexercised" and each.location in idle):
            text = f"The change to {shortened(each.path, 200)} was not tested. {each.reason}"
            level = "note" if each.waived else "warning"
            yield _Alert("untested-change", level, text, each.location or each.path, each.path)


def _library_path(report: Report, folder: Path) -> str:
    """Code scanning needs a place for every result, and one skill of many would be blamed unfairly."""
    paths = [skill.path for skill in report.skills if skill.path]
    return (os.path.commonpath(paths) or ".") if paths else str(folder / MANIFEST)


def _rule(rule: str) -> dict[str, Any]:
    level, title, advice = _RULES[rule]
    return {
        "id": rule,
        "name": rule.title().replace("-", ""),
        "shortDescription": {"text": title},
        "fullDescription": {"text": f"{title}."},
        "help": {"text": advice},
        "defaultConfiguration": {"level": level},
    }


def _result(alert: _Alert, origins: Sequence[Path]) -> dict[str, Any]:
    text = shortened(visible(" ".join(alert.text.split())), _MOST_CHARACTERS)
    # In a message, braces make a placeholder and brackets a link, even in its plain text.
    message = {"text": re.sub(r"[\[\]\\]", r"\\\g<0>", text), "markdown": inline(text)}
    place = {"artifactLocation": {"uri": _uri(alert.path, origins)}, "region": {"startLine": 1}}
    return {
        "ruleId": alert.rule,
        "ruleIndex": list(_RULES).index(alert.rule),
        "level": alert.level,
        "message": {kind: re.sub(r"[{}]", r"\g<0>\g<0>", each) for kind, each in message.items()},
        "locations": [{"physicalLocation": place}],
        "partialFingerprints": {"skillaudit/v1": digest(alert.rule, alert.skill)},
    }


def _uri(path: str, origins: Sequence[Path]) -> str:
    """The path from the root of its repository, or failing that from where the run's command started."""
    path = os.path.expanduser(visible(path))  # noqa: PTH111 (Path raises for an unknown user)
    # A removed skill's file is gone, but the folder around its own is still there.
    signs = path, Path(path).parent.parent
    origin = next((each for sign in signs for each in origins if os.path.lexists(each / sign)), origins[0])
    file = Path(os.path.normpath(origin / path))
    root = next((each for each in (file, *file.parents) if os.path.lexists(each / ".git")), origin)
    return quote(file.relative_to(root).as_posix()) if file.is_relative_to(root) else file.as_uri()
