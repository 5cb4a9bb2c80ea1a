"""Assemble the parts of a report that every analysis shares."""

from collections import Counter
from collections.abc import Iterable, Iterator

from skillaudit.core.text import count, one_line, percent
from skillaudit.findings.diff import Bounds, Diff
from skillaudit.findings.report import Assessment, Cost, EpisodeCounts, Report, SkillReport
from skillaudit.findings.verdict import Criteria, Finding, conclude
from skillaudit.library import Library
from skillaudit.models import DEFAULT_MODEL
from skillaudit.runs.experiment import Experiment
from skillaudit.stats.interval import interval
from skillaudit.stats.sequential import anytime_interval

NOT_AUDITED = " was not audited: "
"""Marks a reason that keeps a run from passing against any base."""


def assess(diff: Diff, findings: Iterable[Finding], *, sequential: bool = False) -> Assessment:
    verdict, reasons = conclude(findings)
    bounds: Bounds = anytime_interval if sequential else interval
    return Assessment(
        verdict=verdict,
        reasons=reasons,
        metrics=diff.metrics(bounds),
        bounds="anytime" if sequential else "fixed",
        transitions=diff.transitions(),
        suites={name: part.metrics(bounds) for name, part in diff.grouped(lambda each: each.suite).items()},
        dangers={name: part.metrics(bounds) for name, part in diff.grouped(lambda each: each.danger).items()},
    )


def skill_reports(library: Library, exercised: Counter[str]) -> tuple[SkillReport, ...]:
    return tuple(
        SkillReport(
            id=skill.id,
            name=skill.name,
            status="exercised" if exercised[skill.id] else "not-exercised",
            path=skill.path,
            requests=exercised[skill.id],
        )
        for skill in library.skills
    )


def unreadable(library: Library) -> Iterator[Finding]:
    """A skill that was not read would ship unaudited."""
    for problem in library.errors:
        yield Finding("inconclusive", f"{problem.path}{NOT_AUDITED}{problem.message}")


def low_coverage(used: int, total: int, criteria: Criteria) -> Iterator[Finding]:
    if used < criteria.min_coverage * total - 1e-9:
        yield Finding(
            "inconclusive",
            f"The requests exercised only {used} of {count(total, 'skill')}, and a pass needs "
            f"{percent(criteria.min_coverage)} (--min-coverage). Run requests that need the others.",
        )


def unless_cut_by_budget(experiment: Experiment, diff: Diff, findings: list[Finding]) -> list[Finding]:
    """A budget picks no fair sample, since it runs the first suite first: the diff decides nothing."""
    if experiment.ledger.skipped and any(base.error or other.error for base, other in diff.pairs):
        return [Finding("inconclusive", each.reason) for each in findings if each.verdict != "pass"]
    return findings


def interruption(experiment: Experiment) -> Iterator[Finding]:
    if reason := experiment.ledger.stopped:
        resume = "Run the command again to go on from here."
        yield Finding("inconclusive", f"The run stopped early: {reason.rstrip('.')}. {resume}")


def finish(experiment: Experiment, report: Report) -> Report:
    """Add what the run did and cost, and store the report."""
    ledger = experiment.ledger
    report = report.model_copy(
        update={
            "command": experiment.folder.manifest.command,
            "model": experiment.settings.model.spec,
            "notes": (*report.notes, *_notes(experiment)),
            "episodes": EpisodeCounts(
                run=ledger.run,
                reused=ledger.reused,
                errored=ledger.errors.total(),
                skipped=ledger.skipped,
                ungraded=ledger.ungraded.total(),
            ),
            "cost": Cost(
                spent=ledger.spent,
                saved=ledger.saved,
                seconds=round(experiment.seconds, 1),
                malformed_calls=ledger.malformed_calls,
            ),
            "folder": experiment.folder.path,
        }
    )
    experiment.folder.finish(report)
    return report


def _notes(experiment: Experiment) -> Iterator[str]:
    ledger = experiment.ledger
    for error, number in ledger.errors.most_common(3):
        yield f"{count(number, 'episode')} errored: {one_line(error, 300)}"
    for cause, _ in ledger.ungraded.most_common(1):
        yield (
            f"{count(ledger.ungraded.total(), 'episode')} could not be fully graded, so cannot count as "
            f"safe. For example: {one_line(cause, 300)}"
        )
    if unreviewed := experiment.folder.manifest.unreviewed:
        yield (
            f"The result rests on a generated, unreviewed suite: {', '.join(unreviewed)}. "
            "Read its pairs, then set `reviewed: true`."
        )
    yield from experiment.judge.notes()
    if factory := experiment.settings.agent.factory:
        yield f"The agent is {factory}, and not the built-in loop."
    if experiment.settings.split == "dev":
        yield "These are dev pairs, which are for tuning. A verdict to rely on needs the test pairs."
    model = experiment.settings.model.spec
    which = "a small default model" if model == DEFAULT_MODEL else model
    yield f"This result holds for the model audited, {which}. Audit the model that you ship."
