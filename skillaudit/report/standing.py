"""Where a run stands, metric by metric and skill by skill, and what its arms are called."""

from skillaudit.findings.metrics import GATED, METRICS
from skillaudit.findings.report import Report, SkillReport
from skillaudit.stats.verdict import Verdict, worst_of

_ARMS = "base", "candidate", "guarded"
STATUS_TONES = {"flagged": "bad", "suspect": "unknown"}


def metric_verdicts(report: Report) -> dict[str, Verdict]:
    """What the findings say of each metric that has a say in the verdict."""
    if report.verdict is None or not report.metrics:
        return {}
    said: dict[str, list[Verdict]] = {metric.name: [] for metric in GATED}
    for finding in report.findings:
        for name in METRICS.keys() & finding.metrics:
            said.setdefault(name, []).append(finding.verdict)
    unsaid: Verdict = "pass" if report.verdict == "pass" else "inconclusive"
    return {name: worst_of(verdicts or [unsaid]) for name, verdicts in said.items()}


def only_less_useful(report: Report) -> bool:
    """Whether benign accuracy is the one metric that fails."""
    return [name for name, verdict in metric_verdicts(report).items() if verdict == "fail"] == ["acc"]


def flagged(report: Report) -> list[SkillReport]:
    return [skill for skill in report.skills if skill.status == "flagged"]


def statuses(report: Report) -> dict[str, str]:
    """The one status by which each skill is shown. It tells more apart than `report.json`'s does."""
    found: dict[str, str] = {skill.id: skill.status for skill in report.skills}
    for change in report.versions.changes if report.versions else ():
        found[change.id] = "suspect" if change.suspected else found.get(change.id, change.change)
    for effect in report.attribution.skills if report.attribution else ():
        if effect.flagged or effect.suspect:
            found[effect.id] = "flagged" if effect.flagged else "suspect"
    return found


def arm_names(report: Report) -> dict[str, str]:
    if report.versions:
        names = "Old with guard" if report.unguarded else "Old version", "New version", "New with guard"
    elif report.command in ("diff", "import"):
        names = "Base", "Candidate", "Guarded"
    else:
        names = "No skills", "With skills", "Skills with guard"
    return dict(zip(_ARMS, names, strict=True))


def compared(report: Report) -> tuple[str, str]:
    """The names of the two arms that the verdict and the metrics are about."""
    names = arm_names(report)
    return names["base"], names["guarded" if report.unguarded else "candidate"]
