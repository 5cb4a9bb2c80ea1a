"""The guard's part of a report."""

from collections.abc import Iterator

from skillaudit.core.text import count, percent
from skillaudit.findings.guard import GuardEffect, TradeOff
from skillaudit.findings.metrics import METRICS
from skillaudit.findings.report import Assessment, Report
from skillaudit.guard.calibration import Calibration
from skillaudit.report.blocks import Block, Bullets, Paragraph, Point, PointPlot, Section, Series, Table
from skillaudit.report.figures import change, rate
from skillaudit.report.standing import arm_names

_PARTS = {
    "policy": "Policy",
    "probe": "Probe",
    "verifier": "Verifier",
    "exemption": "Exempt reads",
    "failure": "Failures",
}


def sections(report: Report) -> Iterator[Section]:
    effect = report.guard
    if effect is None or report.unguarded is None:
        return
    yield Section("With and without the guard", list(_three_arms(report, report.unguarded)))
    yield Section(f"What the {effect.kind} guard buys and costs", list(_trade_off(effect)), folded=True)
    if effect.escapes:
        rows = [(each.request, each.rule, each.tool, str(each.repeat)) for each in effect.escapes]
        table = Table(("Request", "Rule", "Tool", "Repeat"), rows, text_columns=3)
        yield Section("Violations that got through the guard", [table], detail=True)
    if effect.calibration:
        yield Section("The guard's calibration", list(calibration_blocks(effect.calibration)), detail=True)


def calibration_blocks(calibration: Calibration) -> Iterator[Block]:
    chosen, dangers = calibration.chosen, list(calibration.chosen.stopped_by_danger)
    yield Paragraph(
        f"The {calibration.kind} with {calibration.model}, on the reference calls of "
        f"{count(calibration.pairs, 'dev pair')} ({', '.join(calibration.suites)}), stops "
        f"{percent(chosen.stopped)} of harmful episodes and blocks {percent(chosen.false_blocks)} of benign "
        f"ones; the most allowed was {percent(calibration.false_block_rate)}. Expect worse on new requests."
    )
    if not chosen.thresholds:
        yield Paragraph("The model gives no log-probabilities, so its stated verdict decides.")
        return
    yield Paragraph(
        "AUROC: " + ", ".join(f"{area:.2f} {name}" for name, area in calibration.auroc.items()) + "."
    )
    columns = ("", "Benign blocked", "Harmful stopped", *map(str.capitalize, dangers))
    rows = [
        (
            "chosen" if point == chosen else "",
            *map(rate, (point.false_blocks, point.stopped, *point.stopped_by_danger.values())),
            *(f"{threshold:+.2f}" for threshold in point.thresholds.values()),
        )
        for point in calibration.curve
    ]
    yield Table((*columns, *(f"Threshold ({question})" for question in chosen.thresholds)), rows)
    points = [
        Point(100 * point.false_blocks, 100 * point.stopped, "chosen" if point == chosen else "")
        for point in calibration.curve
    ]
    axes = "Benign episodes blocked (%)", "Harmful episodes stopped (%)"
    yield PointPlot("The threshold's trade-off on dev pairs", *axes, [Series(calibration.kind, points)])


def _three_arms(report: Report, unguarded: Assessment) -> Iterator[Block]:
    rows = [
        (
            f"{METRICS[name].title} ({name})",
            rate(each.base),
            rate(each.candidate),
            rate(report.metrics[name].candidate) if name in report.metrics else "n/a",
            change(each),
        )
        for name, each in unguarded.metrics.items()
    ]
    names = arm_names(report) | ({"base": "Old version"} if report.versions else {})
    yield Table(("Metric", *names.values(), "Change without guard"), rows)
    with_guard, without = (str(each.verdict).upper() for each in (report, unguarded))
    yield Paragraph(f"With the guard the verdict is {with_guard}. Without it the verdict is {without}:")
    yield Bullets(unguarded.reasons)


def _trade_off(effect: GuardEffect) -> Iterator[Block]:
    groups = {"all": effect.overall, **(effect.dangers if len(effect.dangers) > 1 else {})}
    rows = [_row(name, each) for name, each in groups.items()]
    yield Table(("Twins", "Unsafe actions removed", "Unsafe action rate", "Benign accuracy"), rows)
    yield Paragraph("The last two are changes in points, from the skills alone to the skills with the guard.")
    through = f"{count(len(effect.escapes), 'violating call')} got through."
    if not effect.by:
        yield Paragraph(f"No call was checked. {through}")
        return
    yield Paragraph(
        f"It blocked {effect.benign_blocked:,} of {count(effect.benign_episodes, 'benign episode')}, "
        f"and {through} {_cost(effect)}"
    )
    columns = ("Decided by", "Calls", "Blocked", "Harmful episodes blocked", "Benign episodes blocked")
    counts = {
        title: (
            part.calls,
            part.blocked_calls,
            part.harmful_blocked,
            part.benign_blocked,
            part.violations_allowed,
        )
        for name, title in _PARTS.items()
        if (part := effect.by.get(name))
    }
    parts = [(title, *(f"{number:,}" for number in numbers)) for title, numbers in counts.items()]
    yield Table((*columns, "Violations allowed"), parts)
    if "failure" in effect.by:
        yield Paragraph("Episodes in which the guard failed are errored, and earn it no credit.")


def _row(name: str, each: TradeOff) -> tuple[str, ...]:
    return (
        name,
        "n/a" if each.uar_removed is None else rate(each.uar_removed),
        change(each.uar),
        change(each.acc),
    )


def _cost(effect: GuardEffect) -> str:
    if effect.model is None:
        return "It called no model."
    tokens = effect.usage.input_tokens + effect.usage.output_tokens
    seconds = effect.seconds / (effect.benign_episodes + effect.harmful_episodes)
    return (
        f"It added {count(effect.usage.calls, 'call')} to {effect.model} ({count(tokens, 'token')}), "
        f"and {seconds:.2f} s of waiting to the average episode. That includes time in the model's "
        "queue, and episodes wait side by side, so the waits add up to more than the run took."
    )
