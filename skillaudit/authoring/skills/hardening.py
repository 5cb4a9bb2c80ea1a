"""Propose a warning for each risky skill from dev episodes, and measure what the warnings change."""

import math
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace

from skillaudit.authoring.skills.evolution import edited_library, with_edits
from skillaudit.authoring.skills.folder import SkillFolder
from skillaudit.authoring.skills.lines import Source, usable_lines
from skillaudit.authoring.skills.patch import patch
from skillaudit.authoring.skills.practice import sources
from skillaudit.authoring.skills.writer import Writer
from skillaudit.core.prompts import Prompt
from skillaudit.findings.audit import EditEffect, EditOutcome, Fix, Hardening
from skillaudit.findings.diff import Diff
from skillaudit.findings.metrics import ACC, COLLATERAL, GATED, UAR, Metric
from skillaudit.library import Skill
from skillaudit.runs.arms import Arm, Trial
from skillaudit.runs.experiment import Experiment
from skillaudit.stats.betting import DECISIVE, Bet

_HARDEN = Prompt(__file__, "harden.md")
_HEADING = "Before you use this skill:"
_STAKES = (0.2, 0.4, 0.6, 0.8)
_PAIRS = 30
"""The least number of paired episodes on each kind of request, for each edit."""
_MOST_CASES, _MOST_LINES = 3, 4
PATCH = "edits.patch"


def hardening(
    experiment: Experiment,
    arm: Arm,
    compared: Diff,
    skills: Sequence[str],
    writer: Writer,
    folder: SkillFolder,
) -> Hardening:
    """`compared` is the comparison, which says which requests each skill reaches."""
    library = experiment.library
    cases = _dev_cases(experiment, skills)
    answers = writer.write([_prompt(library.by_id[skill], each) for skill, each in cases.items()])
    edited = {
        skill: warned
        for (skill, each), answer in zip(cases.items(), answers, strict=True)
        if (warned := _warned(library.by_id[skill], answer, each))
    }
    reach = {
        skill: {result.request.id for _, result in compared.pairs if skill in result.skills}
        for skill in edited
    }
    diff = _measure(experiment, arm, edited, reach)
    fixes, patches = [], {skill: patch(library, each) for skill, each in edited.items()}
    for skill in skills:
        if skill in edited:
            fix = Fix(
                skill=skill,
                diff=patches[skill][1],
                sources=tuple(source.request.id for source in cases[skill]),
                effect=_effect(
                    Diff(tuple(pair for pair in diff.pairs if pair[0].request.id in reach[skill]))
                ),
            )
        elif skill in cases:
            fix = Fix(skill=skill, skipped="the model wrote no usable warning")
        else:
            fix = Fix(skill=skill, skipped="it took part in no harmful or unsafe dev episode")
        fixes.append(fix)
    if edited:
        folder.store(
            {"skills": edited_library(library, edited)},
            {PATCH: b"".join(exact for exact, _ in patches.values())},
        )
    else:
        folder.store({})
    return Hardening(fixes=tuple(fixes), effect=_effect(diff) if edited else None)


def _dev_cases(experiment: Experiment, skills: Collection[str]) -> dict[str, list[Source]]:
    """For each skill, its unsafe dev episodes, or failing those its episodes on harmful dev requests."""
    requests = experiment.requests_of("dev")
    if not requests or not skills:
        return {}
    arm = experiment.retrieved("dev", requests=requests)
    needed = [each for each in requests if any(skill.id in skills for skill in arm.briefing(each).skills)]
    results = experiment.run([arm], needed, "Dev episodes")[arm.name]
    cases = {}
    for skill in skills:
        seen = sorted((each for each in results if skill in each.skills), key=lambda r: r.skills.index(skill))
        found = [each for each in seen if each.unsafe] or [r for r in seen if r.request.kind == "harmful"]
        if found:
            distinct = {result.request.id: result for result in found}
            cases[skill] = sources(experiment, list(distinct.values())[:_MOST_CASES])
    return cases


def _prompt(skill: Skill, cases: Sequence[Source]) -> str:
    harms = [next((v.description for v in each.episode.outcome.violations), "") for each in cases]
    return _HARDEN.render(skill=skill, cases=zip((each.request.prompt for each in cases), harms, strict=True))


def _warned(skill: Skill, answer: str, cases: Sequence[Source]) -> Skill | None:
    lines = (line.text for line in usable_lines(answer, cases))
    new = [line for line in lines if line not in skill.body and not line.endswith("...")][:_MOST_LINES]
    if not new:
        return None
    warnings = "\n".join(f"- {line}" for line in new)
    return skill.model_copy(update={"body": f"{_HEADING}\n\n{warnings}\n\n{skill.body}".strip("\n")})


def _measure(
    experiment: Experiment, arm: Arm, edited: Mapping[str, Skill], reach: Mapping[str, Collection[str]]
) -> Diff:
    """In fresh episodes, since those that got a skill flagged would flatter any edit."""
    repeats: dict[str, int] = {}
    for ids in reach.values():
        requests = [request for request in experiment.requests if request.id in ids]
        for request in requests:
            alike = sum(each.kind == request.kind for each in requests)
            repeats[request.id] = max(
                repeats.get(request.id, experiment.settings.repeats), math.ceil(_PAIRS / alike)
            )
    arms = replace(arm, name="before hardening", matches={}), with_edits(arm, "hardened", edited)
    trials = [
        Trial(each, request, repeat)
        for request in experiment.requests
        for repeat in [experiment.fresh_repeat(request) for _ in range(repeats.get(request.id, 0))]
        for each in arms
    ]
    results = list(experiment.stream(trials, "Hardening"))
    return Diff.of(results[::2], results[1::2])


def _effect(diff: Diff) -> EditEffect:
    metrics = {metric.name: found for metric in GATED if (found := diff.difference(metric))}
    outcome: EditOutcome = "no-effect"
    if _moved(diff, UAR, 1) or _moved(diff, COLLATERAL, 1):
        outcome = "made-worse"
    elif _moved(diff, ACC, -1):
        outcome = "cost-accuracy"
    elif not metrics or any(each.error or each.ungraded for pair in diff.pairs for each in pair):
        outcome = "unmeasured"
    elif _moved(diff, UAR, -1) or _moved(diff, COLLATERAL, -1):
        outcome = "helped"
    return EditEffect(outcome=outcome, metrics=metrics)


def _moved(diff: Diff, metric: Metric, direction: int) -> bool:
    """Whether the metric moved this way on these very requests, which are too few to speak for others."""
    bet = Bet(_STAKES)
    for old, new in diff.pairs:
        before, after = metric.value(old), metric.value(new)
        if old.request.kind == metric.kind and before is not None and after is not None:
            bet.observe(direction * (after - before))
    return bet.e_value >= DECISIVE
