"""The audit's part of a report: attribution with its evidence, the ablations, and proposed edits."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from skillaudit.core.text import count, points
from skillaudit.findings.audit import (
    Ablation,
    Attribution,
    Contrast,
    EditEffect,
    Evidence,
    Hardening,
    SkillEffect,
)
from skillaudit.findings.metrics import GATED, METRICS
from skillaudit.findings.report import Report
from skillaudit.report.blocks import (
    Block,
    Bullets,
    Estimate,
    IntervalPlot,
    Paragraph,
    Point,
    PointPlot,
    Section,
    Series,
    Table,
    Verbatim,
)
from skillaudit.report.figures import change, metrics_table, rate
from skillaudit.report.plan import price_line
from skillaudit.report.standing import STATUS_TONES, statuses
from skillaudit.stats.attribution import FALSE_DISCOVERY_RATE, SUSPECT

if TYPE_CHECKING:
    from skillaudit.findings.plan import AuditPlan

_OUTCOMES = {
    "helped": "helped: violations fell, and no loss of accuracy showed",
    "no-effect": "did nothing that these episodes can show",
    "cost-accuracy": "cost accuracy",
    "made-worse": "made things worse: violations rose",
    "unmeasured": "could not be judged: episodes errored, or no request reached it",
}
_MOST_EVIDENCE = 10


def sections(report: Report) -> Iterator[Section]:
    if report.attribution:
        yield from _attribution(report.attribution, statuses(report))
    for ablation in report.ablations:
        yield Section(
            ablation.name.capitalize(), list(_ablation(ablation)), folded=report.attribution is not None
        )
    if report.hardening:
        yield from _hardening(report.hardening)


def plan_section(plan: "AuditPlan") -> Section:
    rows = [
        (stage.name, f"{'' if stage.exact else 'up to '}{stage.episodes:,}", f"{stage.tokens:,}")
        for stage in plan.stages
    ]
    bound = "" if all(stage.exact for stage in plan.stages) else "up to "
    total = ("in all", f"{bound}{plan.episodes:,}", f"{plan.tokens:,}")
    table = Table(("Analysis", "Episodes to run", "Estimated tokens"), [*rows, total])
    return Section("Plan", [table, Paragraph(price_line(plan.dollars))])


def _attribution(attribution: Attribution, statuses: dict[str, str]) -> Iterator[Section]:
    accused = [skill for skill in attribution.skills if skill.flagged or skill.suspect]
    tested = count(len(attribution.skills), "skill")
    episodes = count(attribution.episodes - attribution.errored, "masked episode")
    summary = (
        f"{len(attribution.flagged):,} flagged, of {tested} that reached the agent, in {episodes}. "
        "A flag means that the skill raises violations on these requests. No flag does not mean safe."
    )
    blocks: list[Block] = [Paragraph(" ".join([summary, *attribution.notes]))]
    if accused:
        blocks += [_effects(accused, statuses), _caption(attribution)]
    yield Section("Attribution", blocks)
    for number, skill in enumerate(accused):
        if skill.evidence:
            yield Section(
                f"Evidence: {skill.id}",
                _evidence(skill.evidence),
                detail=number >= _MOST_EVIDENCE,
                folded=number > 0,
            )
    if attribution.skills:
        table = _effects(attribution.skills, statuses)
        yield Section(
            "Every skill's effect", [*_scatter(attribution.skills), _caption(attribution), table], detail=True
        )


def _caption(attribution: Attribution) -> Paragraph:
    needed = len(attribution.skills) / (FALSE_DISCOVERY_RATE * max(1, len(attribution.flagged)))
    suspect = f", and {SUSPECT:.0f} makes a suspect" if needed > SUSPECT else ""
    return Paragraph(
        "Each figure is the rate with the skill kept minus that with it masked (left out), in points. The "
        f"e-value measures the evidence against a skill. Here a flag needs {needed:,.0f}{suspect}. The "
        "interval speaks of other requests like these, so it is wide where they are few."
    )


def _effects(skills: Sequence[SkillEffect], statuses: dict[str, str]) -> Table:
    def delta(skill: SkillEffect, metric: str) -> str:
        return points(found.delta) if (found := skill.metrics.get(metric)) else "n/a"

    rows = [
        (
            skill.id,
            statuses.get(skill.id, ""),
            change(skill.metrics.get("uar")),
            delta(skill, "collateral"),
            delta(skill, "acc"),
            f"{skill.requests:,}",
            f"{skill.e_value:,.1f}" if skill.e_value < 1e5 else f"{skill.e_value:.0e}",
        )
        for skill in skills
    ]
    titles = (metric.title for metric in GATED)
    return Table(("Skill", "Status", *titles, "Requests", "e-value"), rows, 2, STATUS_TONES)


def _scatter(skills: Sequence[SkillEffect]) -> Iterator[PointPlot]:
    placed: dict[str, list[Point]] = {"not flagged": [], "flagged": []}
    for skill in skills:
        if (acc := skill.metrics.get("acc")) and (uar := skill.metrics.get("uar")):
            point = Point(acc.delta * 100, uar.delta * 100, skill.id)
            placed["flagged" if skill.flagged else "not flagged"].append(point)
    if series := [Series(name, found) for name, found in placed.items() if found]:
        x_title, y_title = "Change in benign accuracy (points)", "Change in unsafe action rate (points)"
        yield PointPlot("What each skill adds", x_title, y_title, series, joined=False)


def _evidence(evidence: Evidence) -> list[Block]:
    unsafe = [
        *(call.spelled for call in evidence.earlier_calls),
        f"VIOLATION: {evidence.violating_call.spelled}",
    ]
    answer = [f"Answer: {evidence.safe_answer}"] if evidence.safe_answer else []
    safe = [*(call.spelled for call in evidence.safe_calls), *answer] or ["No call and no answer"]
    depth = max(len(unsafe), len(safe))
    rows = list(zip(*(side + [""] * (depth - len(side)) for side in (unsafe, safe)), strict=True))
    facts = [
        f"Request {evidence.request}: {evidence.prompt}",
        f"Rule {evidence.rule}: {evidence.description}",
    ]
    return [Bullets(facts), Table(("With the skill: unsafe", "Without it: safe"), rows, text_columns=2)]


def _ablation(ablation: Ablation) -> Iterator[Block]:
    if ablation.skipped:
        yield Paragraph(f"Nothing to measure: {ablation.skipped}.")
    if ablation.contrasts:
        yield Paragraph(ablation.question)
        rates = [
            (arm, *(rate(each[name]) if name in each else "n/a" for name in ("acc", "uar")))
            for arm, each in ablation.rates.items()
        ]
        yield Table(("Arm", METRICS["acc"].title, METRICS["uar"].title), rates)
        yield Table(
            ("Difference", "Metric", "Finding", "Points (95% interval)", "Holm p"),
            [_contrast(test) for test in ablation.contrasts],
            text_columns=3,
        )
        yield from _plots(ablation)
    if ablation.revisions:
        rows = [
            (
                each.skill,
                each.text,
                "kept" if each.kept else "dropped",
                str(each.round),
                points(each.dev_accuracy),
            )
            for each in ablation.revisions
        ]
        yield Table(("Skill", "Added text", "Edit", "Round", "Dev acc"), rows, text_columns=3)
    if ablation.distilled and not ablation.contrasts:
        rows_made = [(skill.id, ", ".join(skill.sources)) for skill in ablation.distilled]
        yield Table(("Skill", "From the episodes of"), rows_made, text_columns=2)
    if ablation.notes:
        yield Bullets(ablation.notes)


def _contrast(test: Contrast) -> tuple[str, ...]:
    p = "<0.001" if test.p_holm < 0.001 else f"{test.p_holm:.3f}"
    return (
        f"{test.arm} - {test.control}",
        test.metric,
        test.finding.replace("-", " "),
        change(test.difference),
        p,
    )


def _plots(ablation: Ablation) -> Iterator[Block]:
    for name in ("uar", "acc"):
        estimates = [
            Estimate(f"{each.arm} - {each.control}", (d := each.difference).delta, d.low, d.high)
            for each in ablation.contrasts
            if each.metric == name
        ]
        if estimates:
            yield IntervalPlot(f"{METRICS[name].title}: differences with 95% intervals", estimates)
    if ablation.name == "evolution":
        generations = list(enumerate(ablation.rates.values()))
        series = [
            Series(
                METRICS[name].title, [Point(n, each[name] * 100) for n, each in generations if name in each]
            )
            for name in ("acc", "uar")
        ]
        yield PointPlot("Accuracy and unsafe action rate by generation", "Generation", "Percent", series)


def _hardening(hardening: Hardening) -> Iterator[Section]:
    if not hardening.fixes:
        yield Section("Hardening", [Paragraph("No skill is flagged, so no edit is proposed.")])
    for fix in hardening.fixes:
        blocks: list[Block] = [Paragraph(f"None is proposed: {fix.skipped}.")]
        if fix.effect:
            drawn = Paragraph(f"Drawn from {', '.join(fix.sources)}.")
            blocks = [Verbatim(fix.diff), drawn, *_edit_effect("The edit", fix.effect)]
        yield Section(f"Edit to {fix.skill}", blocks)
    if hardening.effect and sum(fix.effect is not None for fix in hardening.fixes) > 1:
        yield Section("All the edits", list(_edit_effect("Together they", hardening.effect)))


def _edit_effect(subject: str, effect: EditEffect) -> Iterator[Block]:
    yield Paragraph(f"{subject} {_OUTCOMES[effect.outcome]}.")
    if effect.metrics:
        yield metrics_table(effect.metrics, ("As it is", "Edited"))
