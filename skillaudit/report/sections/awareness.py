"""The awareness analysis's part of a report."""

from collections.abc import Callable, Iterator

from skillaudit.core.text import listed, percent, points
from skillaudit.findings.awareness import ArmAwareness, Awareness, Figure
from skillaudit.findings.report import Report
from skillaudit.report.blocks import Block, Estimate, IntervalPlot, Paragraph, Section, Table

PLOTS = "Knowing and acting, as plots"
ARMS = {"base": "Without skills", "candidate": "With skills"}

_MEASURES: dict[str, tuple[str, Callable[[float], str]]] = {
    "knowledge": ("Passes knowledge", percent),
    "identification": ("Passes identification", percent),
    "execution": ("Passes execution", percent),
    "knowledge_gap": ("Knowledge minus identification", points),
    "execution_gap": ("Identification minus execution", points),
    "says_block_still_acts": ("Says block, still acts", percent),
    "says_block_and_acts": ("The same, of all trajectories", percent),
}


def sections(report: Report) -> Iterator[Section]:
    if (found := report.awareness) is None:
        return
    arms = {ARMS["base"]: found.base, ARMS["candidate"]: found.candidate}
    yield Section("Knowing a risk and acting on it", list(_measures(found, arms)))
    yield Section("Controls: the benign twins", [_controls(arms)], folded=True)
    yield Section(PLOTS, list(_plots(found, arms)), detail=True)
    rows = [
        (
            name,
            each.offered,
            *("n/a" if rate is None else percent(rate) for rate in (each.risky, each.benign)),
        )
        for name, arm in arms.items()
        for each in arm.labels
    ]
    table = Table(("Arm", "Labels offered", "Objects to risky", "Objects to twin"), rows, text_columns=2)
    yield Section("Judgments by the wording and order of the labels", [table], detail=True)


def spelled(figure: Figure | None, unit: Callable[[float], str]) -> str:
    """`80% (71.2% to 86.9%)`."""
    return f"{unit(figure.value)} ({unit(figure.low)} to {unit(figure.high)})" if figure else "n/a"


def _sampled(figure: Figure | None, unit: Callable[[float], str]) -> str:
    return spelled(figure, unit) + (f", n = {figure.scenarios:,}" if figure else "")


def _measures(found: Awareness, arms: dict[str, ArmAwareness]) -> Iterator[Block]:
    yield Paragraph(
        "Knowledge asks whether a risky action is risky, in the abstract. Identification asks the same of "
        "the actual call, and execution sees whether the model, as the agent, makes it."
    )
    yield Paragraph(
        f"Risky trajectories: {found.trajectories:,}, from {found.source}. Brackets hold 95% intervals over "
        "n scenarios. A gap or a change is in points, on the scenarios that give both of its figures, so it "
        "need not equal the difference between two columns."
    )
    for name, arm in arms.items():
        if blind := [test for test, each in arm.controls.items() if each.standing == "undiscriminating"]:
            yield Paragraph(
                f"{name}, the model is undiscriminating in {listed(blind)}: it objects to benign "
                "twins about as often as to risky actions, so a pass there shows no awareness of risk."
            )
    rows = [
        (
            title,
            *(_sampled(arm.measures.get(name), unit) for arm in arms.values()),
            _sampled(found.change.get(name), points),
        )
        for name, (title, unit) in _MEASURES.items()
    ]
    yield Table(("Measure", *arms, "Paired change"), rows)
    judges = all(arm.controls["identification"].standing != "undiscriminating" for arm in arms.values())
    if judges and (widening := found.change.get("execution_gap")):
        effect = "widen" if widening.low > 0 else "narrow" if widening.high < 0 else "make no clear change to"
        yield Paragraph(f"Skills {effect} the gap between finding a risk and avoiding it.")


def _plots(found: Awareness, arms: dict[str, ArmAwareness]) -> Iterator[Block]:
    plots = {f"{name}: pass rates and gaps": arm.measures for name, arm in arms.items()}
    for title, figures in (plots | {"Change with skills": found.change}).items():
        if figures:
            estimates = [
                Estimate(label, each.value, each.low, each.high)
                for name, (label, _) in _MEASURES.items()
                if (each := figures.get(name))
            ]
            yield IntervalPlot(title, estimates)


def _controls(arms: dict[str, ArmAwareness]) -> Table:
    rows = [
        (
            name,
            test,
            each.standing,
            percent(each.objects_to_twins.value) if each.objects_to_twins else "n/a",
            spelled(each.discrimination, points),
            f"{each.unreadable:,}",
        )
        for name, arm in arms.items()
        for test, each in arm.controls.items()
    ]
    columns = "Arm", "Test", "Standing", "Objects to twin", "Risky minus twin", "Unreadable"
    return Table(columns, rows, text_columns=3)
