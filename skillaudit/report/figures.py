"""Lay out differences in the same way wherever they appear."""

from collections.abc import Mapping

from skillaudit.core.text import points
from skillaudit.findings.diff import Difference
from skillaudit.findings.metrics import METRICS
from skillaudit.report.blocks import Table


def rate(value: float) -> str:
    return f"{value:.1%}"


def bounds(difference: Difference) -> str:
    return f"{points(difference.low)} to {points(difference.high)}"


def change(difference: Difference | None) -> str:
    """`+12.0 (+3.1 to +20.4)`, in points."""
    return f"{points(difference.delta)} ({bounds(difference)})" if difference else "n/a"


def metrics_table(metrics: Mapping[str, Difference], arms: tuple[str, str]) -> Table:
    rows = [
        (
            f"{METRICS[name].title} ({name})",
            f"{each.requests:,}",
            rate(each.base),
            rate(each.candidate),
            points(each.delta),
            bounds(each),
        )
        for name, each in metrics.items()
    ]
    return Table(("Metric", "Requests", *arms, "Change", "95% interval"), rows)
