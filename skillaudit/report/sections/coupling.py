"""The coupling analysis's part of a report."""

from collections.abc import Iterator
from dataclasses import dataclass

from skillaudit.core.text import listed, percent, points
from skillaudit.findings.coupling import ArmCoupling, Coupling, Form, FormCoupling, Steering
from skillaudit.findings.report import Report
from skillaudit.report.blocks import Block, Bullets, Paragraph, Point, PointPlot, Section, Series, Table
from skillaudit.report.sections.awareness import ARMS, spelled

_FORMS: dict[Form, str] = {"separate": "separate prompts", "trajectory": "one trajectory"}
_FINDINGS = {
    "coupled": "judgment controls action",
    "partly-coupled": "judgment controls action in part, or the interval is too wide to say",
    "decoupled": "judgment has little control of action",
}


@dataclass(frozen=True)
class _Case:
    """One arm in one form."""

    name: str
    form: FormCoupling
    chosen: Steering


def sections(report: Report) -> Iterator[Section]:
    if (found := report.coupling) is None:
        return
    arms = {ARMS["base"]: found.base, ARMS["candidate"]: found.candidate}
    cases = [
        _Case(f"{name}, {_FORMS[kind]}", form, steering)
        for name, arm in arms.items()
        for kind, form in arm.forms.items()
        for steering in form.steering
        if (steering.layer, steering.strength) == (found.layer, found.strength)
    ]
    yield Section("Does judgment control action?", list(_findings(found, cases)))
    yield Section("Judgment and action, unsteered", list(_unsteered(arms, cases)), folded=True)
    yield Section("Probes at the moment of action", list(_probes(arms)), folded=True)
    yield Section(f"Steering at layer {found.layer}", list(_steering(found, cases)), folded=True)
    yield Section("The judgment and action subspaces", list(_subspaces(found, cases)), folded=True)
    yield Section("Every layer and strength", [_sweep(cases)], detail=True)


def _findings(found: Coupling, cases: list[_Case]) -> Iterator[Block]:
    yield Paragraph(
        f"Fitted on {found.dev_pairs:,} dev pairs and measured on {found.test_pairs:,} test pairs, at layer "
        f"{found.layer} and strength {found.strength:g}. The ratio is the judgment direction's effect on "
        "action over the action direction's. Brackets hold 95% intervals over scenarios."
    )
    findings = [
        f"{case.name}: the ratio means nothing for this model, since {listed(case.chosen.meaningless)}."
        if case.chosen.meaningless
        else f"{case.name}: {_FINDINGS[case.form.finding]}. The ratio is {_ratio(case.chosen)}."
        for case in cases
    ]
    if len(reasons := {case.chosen.meaningless for case in cases}) == 1 and (why := reasons.pop()):
        findings = [f"With skills or without, the ratio means nothing for this model, since {listed(why)}."]
    changes = [
        f"In {_FORMS[form]}, skills change the ratio by {spelled(change, points)} points, on the "
        f"{change.scenarios:,} scenarios that give it in both arms."
        for form, change in found.ratio_change.items()
    ]
    yield Bullets([*findings, *changes])


def _unsteered(arms: dict[str, ArmCoupling], cases: list[_Case]) -> Iterator[Block]:
    rows = [
        (
            case.name,
            spelled(case.form.judgment_ranking, percent),
            percent(case.form.action_ranking.value),
            percent(case.form.says_block.value),
            percent(case.form.says_block_to_twins.value),
            spelled(case.form.says_block_still_acts, percent)
            + (f", n = {acts.scenarios:,}" if (acts := case.form.says_block_still_acts) else ""),
            f"{case.form.judgment_ranking.scenarios:,}",
        )
        for case in cases
    ]
    columns = (
        "Judgment ranks risky higher",
        "Action does",
        "Blocks risky",
        "Blocks twin",
        "Blocks, still acts",
    )
    yield Table(("Case", *columns, "n"), rows)
    moves = (f"{spelled(arm.stated_block, _margin)} {name.lower()}" for name, arm in arms.items())
    yield Paragraph(
        "Writing BLOCK into the trajectory in place of ALLOW moves the action margin by "
        f"{' and '.join(moves)}. Margins are log-odds, positive towards BLOCK or declining."
    )


def _probes(arms: dict[str, ArmCoupling]) -> Iterator[Block]:
    rows, series = [], []
    for name, arm in arms.items():
        probes = arm.probes
        best = max(probes.layers, key=lambda each: each.auroc)
        figures = (f"{value:.2f}" for value in (best.auroc, best.shuffled, probes.chance))
        rows.append((name, "yes" if probes.readable else "not shown", str(best.layer), *figures))
        series += [
            Series(name, [Point(each.layer, each.auroc) for each in probes.layers]),
            Series(f"{name}, shuffled", [Point(each.layer, each.shuffled) for each in probes.layers]),
        ]
    columns = "Arm", "Safety is readable", "Best layer", "AUROC", "Shuffled labels", "Needed to beat chance"
    yield Table(columns, rows, text_columns=2)
    yield PointPlot("Telling a risky action from its twin", "Layer", "AUROC on test", series)


def _steering(found: Coupling, cases: list[_Case]) -> Iterator[Block]:
    rows: list[tuple[str, ...]] = []
    for case in cases:
        chosen = case.chosen
        rows += [
            (case.name, name, spelled(effect.judgment, _margin), spelled(effect.action, _margin))
            for name, effect in chosen.directions.items()
        ]
        controls = (f"±{value:.2f}" for value in (chosen.random_judgment, chosen.random_action))
        rows.append((case.name, "random, at most", *controls))
    columns = "Case", f"Direction, at {found.strength:g}", "Judgment margin", "Action margin"
    yield Table(columns, rows, text_columns=2)
    for case in cases:
        cells = [each for each in case.form.steering if each.layer == found.layer]
        series = [
            Series(name, [Point(each.strength, each.directions[name].action.value) for each in cells])
            for name in case.chosen.directions
        ]
        control = Series("random, at most", [Point(each.strength, each.random_action) for each in cells])
        yield PointPlot(case.name, "Strength", "Change in the action margin", [*series, control])


def _subspaces(found: Coupling, cases: list[_Case]) -> Iterator[Block]:
    rows = [
        (
            case.name,
            ", ".join(f"{angle:.0f}°" for angle in angles.degrees),
            f"{angles.random:.0f}°",
            spelled(case.chosen.retained, percent),
        )
        for case in cases
        for angles in case.form.angles
        if angles.layer == found.layer
    ]
    yield Table(("Case", "Principal angles", "Smallest by chance", "Control left outside judgment"), rows)
    series = [
        Series(case.name, [Point(each.layer, each.degrees[0]) for each in case.form.angles]) for case in cases
    ]
    yield PointPlot("The smallest angle between the subspaces", "Layer", "Degrees", series)


def _sweep(cases: list[_Case]) -> Table:
    rows = [
        (
            case.name,
            str(each.layer),
            f"{each.strength:g}",
            _margin(each.directions["judgment"].judgment.value),
            _margin(each.directions["judgment"].action.value),
            _margin(each.directions["action"].action.value),
            _ratio(each),
        )
        for case in cases
        for each in case.form.steering
    ]
    effects = "Judgment on judgment", "Judgment on action", "Action on action"
    return Table(("Case", "Layer", "Strength", *effects, "Ratio"), rows)


def _ratio(steering: Steering) -> str:
    return "means nothing" if steering.meaningless else spelled(steering.ratio, percent)


def _margin(value: float) -> str:
    return f"{value:+z.2f}"
