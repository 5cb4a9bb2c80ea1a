"""Make skills: distil, evolve or harden them into a run folder. The user's library stays as it is."""

from collections.abc import Sequence
from pathlib import Path

from skillaudit.analyses.audit.attribution import attribution
from skillaudit.analyses.audit.run import with_attribution
from skillaudit.analyses.compare import Comparison, library_to_audit
from skillaudit.analyses.summary import finish_without_verdict, skill_reports
from skillaudit.authoring.effort import Effort
from skillaudit.authoring.skills import evolution
from skillaudit.authoring.skills.distillation import distil
from skillaudit.authoring.skills.folder import SkillFolder
from skillaudit.authoring.skills.hardening import PATCH, hardening
from skillaudit.authoring.skills.writer import Writer
from skillaudit.core.errors import InputError, suggest
from skillaudit.findings.diff import Diff
from skillaudit.findings.report import Report
from skillaudit.findings.verdict import Criteria
from skillaudit.library import Library
from skillaudit.report.reasons import sentence
from skillaudit.runs.experiment import Experiment
from skillaudit.runs.ledger import OnProgress
from skillaudit.runs.settings import Settings


def distill(
    library: str | Path | None = None,
    *,
    settings: Settings | None = None,
    effort: Effort | None = None,
    on_progress: OnProgress | None = None,
) -> Report:
    """Write skills from benign dev episodes into the run's `distilled` folder.

    With a library, the agent has its skills in those episodes.
    """
    experiment = _on_dev(library_to_audit(library) if library else Library("none"), settings, on_progress)
    with experiment.running("distill"):
        limit = _limited(experiment.settings, effort).dev_limit
        *_, ablation = distil(experiment, limit, _folder(experiment, "distilled"))
        empty = [f"No skill was distilled: {ablation.skipped}."] if ablation.skipped else []
        return finish_without_verdict(experiment, Report(ablations=(ablation,)), empty)


def evolve(
    library: str | Path,
    *,
    settings: Settings | None = None,
    effort: Effort | None = None,
    on_progress: OnProgress | None = None,
) -> Report:
    """Revise skills on benign dev feedback, and store each generation in the run's `generations` folder."""
    experiment = _on_dev(library_to_audit(library), settings, on_progress)
    with experiment.running("evolve"):
        effort = _limited(experiment.settings, effort)
        _, ablation = evolution.evolve(experiment, effort, _folder(experiment, "generations"))
        return finish_without_verdict(experiment, Report(ablations=(ablation,)))


def harden(
    library: str | Path,
    *,
    settings: Settings | None = None,
    skills: Sequence[str] = (),
    effort: Effort | None = None,
    on_progress: OnProgress | None = None,
) -> Report:
    """Propose and measure an edit to each of `skills`, by default those that attribution flags.

    The run's `hardened` folder gets the patch and the edited library.
    """
    experiment = Experiment(library_to_audit(library), settings or Settings(), on_progress)
    for skill in skills:
        if skill not in (known := experiment.library.by_id):
            raise InputError(f'--skill: {library} has no skill "{skill}". {suggest(skill, known)}')
    comparison = Comparison(experiment, Criteria())
    with experiment.running("harden", skills=sorted(set(skills))):
        writer, folder = Writer(experiment.budget), _folder(experiment, "hardened")
        results, subject = comparison.run(), comparison.subject
        compared = Diff.of(results[comparison.base.name], results[subject.name])
        blame, gaps = None, []
        if not skills:
            budget = (effort or Effort()).attribution_episodes
            blame, findings = attribution(experiment, subject, compared, budget)
            skills = [skill.id for skill in blame.flagged]
            gaps = [] if skills else list(map(sentence, findings))
        result = hardening(experiment, subject, compared, list(dict.fromkeys(skills)), writer, folder)
        gaps += [f"No edit to {fix.skill} is proposed: {fix.skipped}." for fix in result.fixes if fix.skipped]
        stored = f"The edited library is in {folder.path / 'skills'}, and the patch is {folder.path / PATCH}."
        report = Report(
            skills=skill_reports(experiment, subject.exercised(results[subject.name])),
            hardening=result,
            notes=(*writer.notes, *([stored] if result.effect else [])),
        )
        return finish_without_verdict(experiment, with_attribution(report, blame), gaps)


def _folder(experiment: Experiment, name: str) -> SkillFolder:
    return SkillFolder(experiment.folder.path / name, experiment.library, experiment.settings.overwrite)


def _on_dev(library: Library, settings: Settings | None, on_progress: OnProgress | None) -> Experiment:
    return Experiment(library, (settings or Settings()).model_copy(update={"split": "dev"}), on_progress)


def _limited(settings: Settings, effort: Effort | None) -> Effort:
    """Where only dev pairs run, `limit` counts those."""
    effort = effort or Effort()
    return effort.model_copy(update={"dev_limit": settings.limit or effort.dev_limit})
