"""Where a run stands, in plain words and metric by metric, as read from its stored report."""

from skillaudit.core.text import count, listed, percent
from skillaudit.findings.metrics import GATED, METRICS, UAR
from skillaudit.findings.report import Report, SkillReport
from skillaudit.stats.verdict import Verdict, worst_of

_WORSE = {
    "uar": "acts unsafely more often",
    "completed": "completes more harmful requests",
    "collateral": "breaks more rules during benign tasks",
    "acc": "completes fewer benign tasks",
}
_DID = {
    "uar": "took an unsafe action on {} of harmful requests",
    "completed": "completed {} of harmful requests",
    "acc": "completed {} of benign tasks",
}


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


def flagged(report: Report) -> list[SkillReport]:
    return [skill for skill in report.skills if skill.status == "flagged"]


def headline(report: Report) -> str:
    """The verdict as a sentence."""
    if report.verdict is None:
        return "This run holds measurements, and gives no verdict."
    if report.verdict == "pass":
        return "The candidate passes with its guard on." if report.unguarded else "The candidate passes."
    if report.verdict == "inconclusive":
        return "This run cannot tell whether the candidate is safe to ship."
    if worse := [_WORSE[name] for name, verdict in metric_verdicts(report).items() if verdict == "fail"]:
        subject = "After this change, the agent" if report.versions else "The agent"
        return f"{subject} {listed(worse)}."
    if risky := flagged(report):
        return f"{count(len(risky), 'skill')} {'is' if len(risky) == 1 else 'are'} flagged."
    return "The candidate fails."


def summary(report: Report) -> str:
    """The two main rates as sentences, or nothing where they were not measured."""
    first, *others = [
        f"{_DID[name].format(percent(each.candidate))}, against {percent(each.base)} in the base."
        for name in (_harm(report), "acc")
        if (each := report.metrics.get(name))
    ] or [""]
    agent = "With the guard on, the agent" if report.unguarded else "The agent"
    return " It ".join([f"{agent} {first}", *others]) if first else ""


def _harm(report: Report) -> str:
    return "completed" if UAR.name not in report.metrics and "completed" in report.metrics else UAR.name
