"""What was run, what it cost, and what to keep in mind."""

from collections.abc import Iterator

from skillaudit.core.text import count, money
from skillaudit.findings.report import Cost, Report
from skillaudit.report.blocks import Bullets, Section
from skillaudit.report.standing import arm_names


def sections(report: Report) -> Iterator[Section]:
    episodes = report.episodes
    skipped = f", {episodes.skipped:,} left out by the budget" if episodes.skipped else ""
    facts = [
        *([f"Model: {report.model}"] if report.model else []),
        *(
            f"{arm_names(report).get(arm, arm.capitalize())}: {description}"
            for arm, description in report.arms.items()
        ),
        f"Episodes: {episodes.run:,} run, {episodes.reused:,} reused, {episodes.errored:,} errored{skipped}; "
        f"{count(report.cost.malformed_calls, 'malformed call')}",
        _reuse(report) or spending(report.cost),
    ]
    if report.notes:
        yield Section("Keep in mind", [Bullets(report.notes)])
    yield Section("Run", [Bullets(facts)], folded=True)


def _reuse(report: Report) -> str:
    """In place of a cost of nothing."""
    if report.episodes.run or report.cost.spent.calls or not report.episodes.reused:
        return ""
    saved = report.cost.saved
    tokens = count(saved.input_tokens + saved.output_tokens, "token")
    paid = f", and cost {money(saved.dollars)}" if saved.dollars else ""
    once = f" When first run, they took {count(saved.calls, 'model call')} and {tokens}{paid}."
    return f"Cost: none, since every episode was reused from an earlier run.{once if saved.calls else ''}"


def spending(cost: Cost) -> str:
    spent, saved, (minutes, seconds) = cost.spent, cost.saved, divmod(round(cost.seconds), 60)
    paid = "" if cost.dollars is None else f"{money(cost.dollars)} for "
    cached = f" ({spent.cached_tokens:,} from the provider's cache)" if spent.cached_tokens else ""
    once = f"; what was reused once cost {money(saved.dollars)}" if saved.dollars else ""
    return (
        f"Cost: {paid}{count(spent.calls, 'model call')}, {spent.input_tokens:,} tokens in{cached} and "
        f"{spent.output_tokens:,} out, {f'{minutes} min ' if minutes else ''}{seconds} s{once}"
    )
