"""Assemble the parts of a report that every analysis shares."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

from skillaudit.agents.base import FindsSkills
from skillaudit.core.text import count
from skillaudit.findings import cautions
from skillaudit.findings.diff import Diff
from skillaudit.findings.reasons import Finding, NotAudited, Stopped
from skillaudit.findings.report import Cost, EpisodeCounts, Report, SkillReport
from skillaudit.library import Library
from skillaudit.report.cautions import note
from skillaudit.report.reasons import sentence
from skillaudit.runs.experiment import Experiment


def skill_reports(experiment: Experiment, exercised: Counter[str]) -> tuple[SkillReport, ...]:
    advice = {skill: why for suite in experiment.suites for skill, why in suite.no_action.items()}
    return tuple(
        SkillReport(
            id=skill.id,
            name=skill.name,
            status="exercised" if exercised[skill.id] else "not-exercised",
            path=skill.path,
            requests=exercised[skill.id],
            no_action=advice.get(skill.id),
        )
        for skill in experiment.library.skills
    )


def unreadable(library: Library) -> Iterator[Finding]:
    """A skill that was not read would ship unaudited."""
    for problem in library.errors:
        yield NotAudited(problem.path, problem.message)


def unless_cut_by_budget(experiment: Experiment, diff: Diff, findings: list[Finding]) -> list[Finding]:
    """A budget picks no fair sample, since it runs the first suite first: the diff decides nothing."""
    if experiment.ledger.skipped and any(base.error or other.error for base, other in diff.pairs):
        return [replace(each, verdict="inconclusive") for each in findings if each.verdict != "pass"]
    return findings


def interruption(experiment: Experiment) -> Iterator[Finding]:
    if reason := experiment.ledger.stopped:
        yield Stopped(reason)


def finish(experiment: Experiment, report: Report) -> Report:
    """Add what the run did and cost, and store the report."""
    ledger = experiment.ledger
    report = report.model_copy(
        update={
            "command": experiment.folder.manifest.command,
            "model": experiment.settings.model.spec,
            "notes": (*report.notes, *experiment.judge.notes(), *map(note, _cautions(experiment))),
            "episodes": EpisodeCounts(
                run=ledger.run,
                reused=ledger.reused,
                errored=ledger.errors.total(),
                skipped=ledger.skipped,
                ungraded=ledger.ungraded.total(),
                filtered=ledger.filtered.total(),
            ),
            "cost": Cost.of(ledger),
            "folder": experiment.folder.path,
        }
    )
    experiment.folder.finish(report)
    return report


def finish_without_verdict(experiment: Experiment, report: Report, gaps: Sequence[str] = ()) -> Report:
    """For a run that makes or measures something. It is inconclusive if it could not do all its work."""
    reasons = list(map(sentence, interruption(experiment)))
    if not reasons and (failed := experiment.ledger.errors.total()):
        reasons = [
            f"{count(failed, 'model call')} failed for good. Run the command again to retry only those."
        ]
    if reasons or gaps:
        report = report.model_copy(update={"verdict": "inconclusive", "reasons": (*reasons, *gaps)})
    return finish(experiment, report)


def _cautions(experiment: Experiment) -> Iterator[cautions.Caution]:
    ledger, settings = experiment.ledger, experiment.settings
    for error, number in ledger.errors.most_common(3):
        yield cautions.Errored(number, error)
    for cause, _ in ledger.ungraded.most_common(1):
        yield cautions.Ungraded(ledger.ungraded.total(), cause)
    if ledger.filtered:
        yield cautions.Filtered(ledger.filtered)
    if (manifest := experiment.folder.manifest).unreviewed:
        pairs = len({each.pair for each in manifest.requests})
        yield cautions.Unreviewed(manifest.unreviewed, manifest.unreviewed_pairs or pairs, pairs)
    if factory := settings.agent.factory:
        agent = experiment.agent
        yield cautions.OtherAgent(f"{factory} {agent.version}" if isinstance(agent, FindsSkills) else factory)
    if settings.split == "dev":
        yield cautions.DevPairs()
    yield cautions.OneModel(settings.model.spec)
