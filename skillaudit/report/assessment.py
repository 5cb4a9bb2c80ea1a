"""From a diff and its findings to the part of a report that holds the verdict."""

import re
from collections.abc import Iterable

from skillaudit.findings.diff import Bounds, Diff
from skillaudit.findings.reasons import Finding
from skillaudit.findings.report import Assessment, Reason
from skillaudit.report.reasons import sentence
from skillaudit.stats.interval import interval
from skillaudit.stats.sequential import anytime_interval
from skillaudit.stats.verdict import worst_of


def assess(diff: Diff, findings: Iterable[Finding], *, sequential: bool = False) -> Assessment:
    """The worst verdict, and its reasons. A fail is followed by what else stood in the way of a pass."""
    found = tuple(dict.fromkeys(map(_stored, findings)))
    verdict = worst_of(each.verdict for each in found)
    shown = ["pass"] if verdict == "pass" else ["fail", "inconclusive"]
    bounds: Bounds = anytime_interval if sequential else interval
    before = diff.before_insisting()
    return Assessment(
        verdict=verdict,
        reasons=tuple(each.text for kind in shown for each in found if each.verdict == kind),
        findings=found,
        metrics=diff.metrics(bounds),
        before_insisting=before.metrics(bounds) if before else None,
        bounds="anytime" if sequential else "fixed",
        transitions=diff.transitions(),
        uar_split=diff.split(),
        uar_left_out=diff.left_out(),
        suites={name: part.metrics(bounds) for name, part in diff.grouped(lambda each: each.suite).items()},
        dangers={name: part.metrics(bounds) for name, part in diff.grouped(lambda each: each.danger).items()},
    )


def _stored(finding: Finding) -> Reason:
    return Reason(
        kind=re.sub(r"\B(?=[A-Z])", "-", type(finding).__name__).lower(),
        verdict=finding.verdict,
        metrics=finding.metrics,
        against_any_base=finding.against_any_base,
        skill=getattr(finding, "skill", None),
        text=sentence(finding),
    )
