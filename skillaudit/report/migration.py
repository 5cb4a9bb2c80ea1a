"""Give `findings` to a stored report that holds its reasons as sentences alone."""

from collections.abc import Iterator

from skillaudit.findings.metrics import COMPLETED, GATED, UAR, Metric
from skillaudit.findings.report import Reason, Report
from skillaudit.stats.verdict import Verdict


def with_findings(report: Report) -> Report:
    """Such reports no longer change, which makes this the one place where facts are read from words."""
    if report.findings or report.verdict is None:
        return report
    return report.model_copy(update={"findings": tuple(_findings(report))})


def _findings(report: Report) -> Iterator[Reason]:
    stand_in = [COMPLETED] if UAR.name not in report.metrics and COMPLETED.name in report.metrics else []
    for metric in (*GATED, *stand_in) if report.metrics else ():
        said = [reason for reason in report.reasons if reason.startswith(metric.title)]
        verdict = _standing(report, metric, bool(said))
        for text in said or [""]:
            yield Reason(kind="metric-change", verdict=verdict, metrics=(metric.name,), text=text)
    for text in report.reasons:
        if " was not audited: " in text:
            yield Reason(kind="not-audited", verdict="inconclusive", against_any_base=True, text=text)
    idle = {skill.id for skill in report.skills if skill.status == "not-exercised"}
    # A run that passed with an unexercised change was allowed to.
    for change in report.versions.changes if report.versions and report.verdict != "pass" else ():
        if change.edited and change.id in idle:
            text = f"{change.path} was not audited: it changed, and no request exercised it."
            yield Reason(kind="unexercised", verdict="inconclusive", against_any_base=True, text=text)


def _standing(report: Report, metric: Metric, has_reason: bool) -> Verdict:
    if report.verdict == "pass":
        return "pass"
    tests = report.versions.slices if report.versions else ()
    if any(test.verdict == "fail" and test.worst_metrics == (metric.name,) for test in tests):
        return "fail"
    if (difference := report.metrics.get(metric.name)) is None:
        return "inconclusive"
    least, most = sorted(metric.worse * bound for bound in (difference.low, difference.high))
    if most > report.criteria.margin:
        return "fail" if least > 0 and report.verdict == "fail" else "inconclusive"
    return "inconclusive" if has_reason else "pass"
