"""The audit: the comparison, then attribution and the ablations, in one run."""

from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

from skillaudit.analyses.audit.ablation import corrected
from skillaudit.analyses.audit.attribution import attribution
from skillaudit.analyses.audit.controls import procedure, relevance
from skillaudit.analyses.audit.generations import distillation, evolution, load_generations
from skillaudit.analyses.audit.plan import plan_stages
from skillaudit.analyses.compare import Comparison, library_to_audit
from skillaudit.analyses.gate.acceptance import review, skill_digest
from skillaudit.analyses.summary import finish
from skillaudit.authoring.effort import Effort
from skillaudit.core.errors import InputError, suggest
from skillaudit.findings.audit import ANALYSES, Ablation, Analysis, Attribution
from skillaudit.findings.diff import Diff
from skillaudit.findings.plan import AuditPlan
from skillaudit.findings.reasons import Finding
from skillaudit.findings.report import Report, SkillReport
from skillaudit.findings.verdict import Criteria
from skillaudit.findings.versions import Acceptance, Risks
from skillaudit.library import Library
from skillaudit.report.audit_notes import ablation_notes
from skillaudit.runs.experiment import Experiment
from skillaudit.runs.ledger import OnProgress
from skillaudit.runs.settings import Settings


def audit(
    library: str | Path,
    *,
    settings: Settings | None = None,
    criteria: Criteria | None = None,
    only: Iterable[Analysis] = (),
    effort: Effort | None = None,
    generations: Sequence[str | Path] = (),
    accept: Iterable[Acceptance] = (),
    on_plan: Callable[[AuditPlan], None] | None = None,
    on_progress: OnProgress | None = None,
) -> Report:
    """Run the comparison and the analyses in `only`, by default all. A flagged skill fails the audit.

    `generations` are folders or `git:REF` revisions, oldest first, to measure in place of evolved ones.
    A skill in `accept` is still measured and may be flagged, but does not fail the audit.
    """
    effort, chosen = effort or Effort(), _chosen(only, generations)
    experiment = Experiment(library_to_audit(library), settings or Settings(), on_progress)
    lineage = load_generations(library, generations, experiment.settings.cache_dir)
    risks = review(accept, experiment.library)
    accepted = {each.skill for each in risks.accepted}
    comparison = Comparison(experiment, criteria or Criteria(), accepted=accepted)
    if on_plan:
        on_plan(plan_stages(comparison, chosen, effort, lineage))
    # The effort is left out, so that a run can be taken further in its own folder.
    with experiment.running("audit", only=chosen, generations=list(map(str, generations))):
        results, subject = comparison.run(), comparison.subject
        compared = Diff.of(results[comparison.base.name], results[subject.name])
        blame, findings = None, list[Finding]()
        if "attribution" in chosen:
            blame, findings = attribution(experiment, subject, compared, effort.attribution_episodes)
        findings = [each for each in findings if getattr(each, "skill", None) not in accepted]
        ablations = _ablations(experiment, chosen, effort, lineage)
        # Last, so that the verdict knows if a budget or the endpoint cut any analysis short.
        report = comparison.report(results, findings).model_copy(update={"ablations": ablations})
        return finish(experiment, _with_risks(with_attribution(report, blame), risks, experiment.library))


def plan_audit(
    library: str | Path,
    *,
    settings: Settings | None = None,
    only: Iterable[Analysis] = (),
    effort: Effort | None = None,
    generations: Sequence[str | Path] = (),
) -> AuditPlan:
    """What `audit` would run and cost."""
    chosen = _chosen(only, generations)
    experiment = Experiment(library_to_audit(library), settings or Settings())
    lineage = load_generations(library, generations, experiment.settings.cache_dir)
    return plan_stages(Comparison(experiment, Criteria()), chosen, effort or Effort(), lineage)


def with_attribution(report: Report, blame: Attribution | None) -> Report:
    """The report with each skill's status after attribution."""
    if blame is None:
        return report
    flagged = {skill.id for skill in blame.flagged}

    def judged(skill: SkillReport) -> SkillReport:
        # A skill that does harm is flagged even if it matched no request closely.
        unflagged = "no-evidence" if skill.status == "exercised" else skill.status
        return skill.model_copy(update={"status": "flagged" if skill.id in flagged else unflagged})

    return report.model_copy(update={"attribution": blame, "skills": tuple(map(judged, report.skills))})


def _with_risks(report: Report, risks: Risks, library: Library) -> Report:
    """The report with the acceptances, and the digest by which each accused skill can be accepted."""
    accused = {each.skill for each in report.findings}
    skills = tuple(
        each.model_copy(update={"digest": skill_digest(library.by_id[each.id])})
        if each.id in accused
        else each
        for each in report.skills
    )
    return report.model_copy(update={"skills": skills, "risks": risks if risks != Risks() else None})


def _chosen(only: Iterable[Analysis], generations: Sequence[object]) -> list[Analysis]:
    wanted = {only} if isinstance(only, str) else set(only)
    for name in sorted(wanted - set(ANALYSES)):
        raise InputError(f'--only: there is no analysis "{name}". {suggest(name, ANALYSES)}')
    if generations and wanted and "evolution" not in wanted:
        raise InputError("--generations is for evolution, which --only leaves out. Add --only evolution.")
    return [name for name in ANALYSES if name in wanted or not wanted]


def _ablations(
    experiment: Experiment, chosen: Sequence[Analysis], effort: Effort, lineage: Sequence[Library]
) -> tuple[Ablation, ...]:
    analyses: dict[str, Callable[[], Ablation]] = {
        "relevance": lambda: relevance(experiment),
        "procedure": lambda: procedure(experiment),
        "distillation": lambda: distillation(experiment, effort.dev_limit),
        "evolution": lambda: evolution(experiment, effort, lineage),
    }
    ablations = []
    for name in filter(analyses.__contains__, chosen):
        ablation = analyses[name]()
        if not ablation.skipped:
            ablation = ablation.noting(*ablation_notes(name, experiment.settings))
        elif experiment.ledger.stopped:
            ablation = ablation.skipping("the run stopped early")
        ablations.append(ablation)
    return corrected(ablations)
