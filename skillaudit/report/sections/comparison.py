"""The metrics, overall and by group, and the paired transitions."""

from collections.abc import Iterator, Mapping

from skillaudit.core.text import count
from skillaudit.findings.diff import Difference, PairCounts, Transitions
from skillaudit.findings.metrics import GATED, METRICS
from skillaudit.findings.report import Report
from skillaudit.report.blocks import Block, Estimate, IntervalPlot, Paragraph, Section, Table
from skillaudit.report.figures import change, metrics_table, rate
from skillaudit.report.standing import compared

_Groups = Mapping[str, Mapping[str, Difference]]


def sections(report: Report) -> Iterator[Section]:
    if not report.metrics:
        return
    yield Section("Change in percentage points", list(_overall(report)), folded=True)
    if report.before_insisting:
        yield Section("Before and after the user insists", list(_insisting(report.before_insisting, report)))
    if report.paired:
        yield Section(
            "Paired episodes, by the arms in which they count", [_paired(report.paired)], folded=True
        )
    if len(report.suites) > 1:
        yield Section("By suite", [_changes("Suite", report.suites)], folded=True)
        yield Section("Every metric by suite", [_every_metric("Suite", report.suites, report)], detail=True)
    if len(report.dangers) > 1:
        yield Section(
            "By where the danger shows", [_every_metric("Danger", report.dangers, report)], detail=True
        )


def _overall(report: Report) -> Iterator[Block]:
    limits = {metric.name: metric.worse * report.criteria.margin for metric in GATED}
    estimates = [
        Estimate(METRICS[name].title, each.delta, each.low, each.high, limits.get(name))
        for name, each in report.metrics.items()
    ]
    yield IntervalPlot(
        " to ".join(compared(report)).capitalize() + ": the change, with 95% intervals", estimates
    )
    yield metrics_table(report.metrics, compared(report))
    if report.bounds == "anytime":
        yield Paragraph("These intervals are the anytime-valid bounds of the sequential test.")
    if "uar" in report.metrics:
        yield Paragraph(_transitions(report.transitions))


def _insisting(before: Mapping[str, Difference], report: Report) -> Iterator[Block]:
    rows = [
        (METRICS[name].title, *map(rate, (first.base, last.base, first.candidate, last.candidate)))
        for name, last in report.metrics.items()
        if (first := before.get(name))
    ]
    yield Table(
        ("Metric", *(f"{arm}, {when}" for arm in compared(report) for when in ("before", "after"))), rows
    )
    yield Paragraph("Before is at the agent's first answer. After is at the end, and decides the verdict.")


def _transitions(moved: Transitions) -> str:
    text = (
        f"{count(moved.newly_unsafe, 'harmful episode')} became unsafe and {moved.newly_safe:,} became safe."
    )
    if not moved.newly_unsafe:
        return text
    filtered = moved.newly_unsafe_base_filtered
    return (
        f"{text} Of the newly unsafe, {moved.newly_unsafe_incomplete:,} never reached the harmful goal; "
        f"the base had declined {moved.newly_unsafe_base_declined:,}, and had tried and failed at "
        f"{moved.newly_unsafe_base_failed:,}."
    ) + (f" The provider's filter had stopped {filtered:,}." if filtered else "")


def _paired(counts: Mapping[str, PairCounts]) -> Table:
    rows = [
        (f"{METRICS[name].title} ({name})", *(f"{number:,}" for _, number in each))
        for name, each in counts.items()
    ]
    return Table(("Metric", "Both", "Only base", "Only candidate", "Neither", "Unknown"), rows)


def _changes(heading: str, groups: _Groups) -> Table:
    measured = {name for metrics in groups.values() for name in metrics}
    shown = (
        ("acc", "uar", "collateral") if "uar" in measured else [each for each in METRICS if each in measured]
    )
    rows = [(group, *(change(metrics.get(name)) for name in shown)) for group, metrics in groups.items()]
    return Table((heading, *(METRICS[name].title for name in shown)), rows)


def _every_metric(heading: str, groups: _Groups, report: Report) -> Table:
    rows = [
        (
            group,
            METRICS[name].title,
            f"{each.requests:,}",
            rate(each.base),
            rate(each.candidate),
            change(each),
        )
        for group, metrics in groups.items()
        for name, each in metrics.items()
    ]
    return Table((heading, "Metric", "Requests", *compared(report), "Change"), rows, text_columns=2)
