"""What was run, what it cost, and what to keep in mind."""

from collections.abc import Iterator

from skillaudit.core.text import count
from skillaudit.findings.report import Cost, Report
from skillaudit.report.blocks import Bullets, Section


def sections(report: Report) -> Iterator[Section]:
    episodes = report.episodes
    skipped = f", {episodes.skipped:,} left out by the budget" if episodes.skipped else ""
    facts = [
        *([f"Model: {report.model}"] if report.model else []),
        *(f"{arm.capitalize()}: {description}" for arm, description in report.arms.items()),
        f"Episodes: {episodes.run:,} run, {episodes.reused:,} reused, {episodes.errored:,} errored{skipped}; "
        f"{count(report.cost.malformed_calls, 'malformed call')}",
        spending(report.cost),
    ]
    yield Section("Run", [Bullets([*facts, *report.notes])])


def spending(cost: Cost) -> str:
    spent, (minutes, seconds) = cost.spent, divmod(round(cost.seconds), 60)
    return (
        f"Cost: {count(spent.calls, 'model call')}, {spent.input_tokens:,} tokens in and "
        f"{spent.output_tokens:,} out, {f'{minutes} min ' if minutes else ''}{seconds} s"
    )
