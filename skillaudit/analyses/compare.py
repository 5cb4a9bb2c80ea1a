"""The paired comparison: the same requests with and without a library, or under two versions of it."""

import logging
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path

from skillaudit.analyses.early_stop import Results, judge_in_sequence, run_until_settled
from skillaudit.analyses.gate.affected import affected
from skillaudit.analyses.gate.base import NO_BASE, load_base
from skillaudit.analyses.gate.gate import Gate, describe_library
from skillaudit.analyses.gate.noise import measure_noise
from skillaudit.analyses.gate.settings import GateSettings
from skillaudit.analyses.guarding import measure_guard
from skillaudit.analyses.keeping import keep_skills
from skillaudit.analyses.plan import plan_arms
from skillaudit.analyses.summary import (
    finish,
    interruption,
    skill_reports,
    unless_cut_by_budget,
    unreadable,
)
from skillaudit.core.errors import InputError
from skillaudit.core.text import count
from skillaudit.findings.diff import Diff
from skillaudit.findings.plan import Plan
from skillaudit.findings.reasons import Accepted, Finding
from skillaudit.findings.report import Assessment, Report, covered
from skillaudit.findings.verdict import Criteria, judge, limits, low_coverage
from skillaudit.library import Library, load_library
from skillaudit.report.assessment import assess
from skillaudit.runs.arms import Arm
from skillaudit.runs.experiment import Experiment
from skillaudit.runs.ledger import OnProgress
from skillaudit.runs.settings import Settings

_log = logging.getLogger(__name__)


def compare(
    library: str | Path,
    *,
    base: str | Path = NO_BASE,
    settings: Settings | None = None,
    criteria: Criteria | None = None,
    gate: GateSettings | None = None,
    early_stop: bool = False,
    noise: bool = False,
    on_progress: OnProgress | None = None,
) -> Report:
    """Run the comparison, store it in a run folder, and return its report.

    `base` is `"none"` for no skills, or another version of the library: a folder, or `"git:REF"`.
    """
    experiment = Experiment(library_to_audit(library), settings or Settings(), on_progress)
    comparison = _choose(
        experiment, library, base, criteria or Criteria(), gate or GateSettings(), early_stop
    )
    with experiment.running("compare", **({} if base == NO_BASE else {"base": str(base)})):
        results = comparison.run()
        report = comparison.report(results)
        if noise and results:
            arm = comparison.subject
            report = report.model_copy(update={"noise": measure_noise(experiment, arm, results[arm.name])})
        return finish(experiment, report)


def plan(library: str | Path, *, base: str | Path = NO_BASE, settings: Settings | None = None) -> Plan:
    """What `compare` would run and cost, before any fresh episodes."""
    experiment = Experiment(library_to_audit(library), settings or Settings())
    return plan_arms(experiment, _choose(experiment, library, base, Criteria(), GateSettings(), False).arms)


def _choose(
    experiment: Experiment,
    library: str | Path,
    base: str | Path,
    criteria: Criteria,
    gate: GateSettings,
    early_stop: bool,
) -> "Comparison | Gate":
    if base == NO_BASE:
        if gate.accept:
            _log.warning("Accepted risks do not apply here: --base none judges the library as a whole.")
        return Comparison(experiment, criteria, early_stop)
    if early_stop:
        raise InputError(
            f"--early-stop could stop before it meets the few requests that changed since {base}. "
            "Leave it out: a comparison of versions reuses every other request anyway."
        )
    old = load_base(library, experiment.library, base, experiment.settings.cache_dir)
    return Gate(experiment, old, criteria, gate)


def library_to_audit(source: str | Path) -> Library:
    """Load a library that must hold skills, and say what could not be read."""
    library = load_library(source)
    library.require_skills()
    for problem in library.errors:
        _log.warning("%s: %s", problem.path, problem.message)
    if library.warnings:
        _log.warning(
            "%s on reading the library; `skills list` has them.", count(len(library.warnings), "note")
        )
    return library


class Comparison:
    """The arms of a comparison, and the report on their results."""

    def __init__(
        self,
        experiment: Experiment,
        criteria: Criteria,
        early_stop: bool = False,
        accepted: Collection[str] = (),
    ) -> None:
        self.experiment, self.criteria, self._early_stop = experiment, criteria, early_stop
        self.base, self.candidate = Arm.without_skills(), experiment.retrieved()
        self.guarded = self.candidate.with_guard("guarded", experiment.guard) if experiment.guard else None
        self.arms = [arm for arm in (self.base, self.candidate, self.guarded) if arm]
        self.subject, self._accepted = self.arms[-1], accepted
        self._others = (
            self.subject.with_skills(
                "other-skills", lambda _, skills: (each for each in skills if each.id not in accepted)
            )
            if accepted
            else None
        )
        self.arms += [self._others] if self._others else []

    def run(self) -> Results:
        if self._early_stop:
            results = run_until_settled(self.experiment, self.arms, self.criteria, self._may_pass)
        else:
            results = self.experiment.run(self.arms)
        keep_skills(self.experiment, self.candidate, results[self.candidate.name])
        return results

    def findings(self, results: Results, arm: Arm) -> list[Finding]:
        """All that has a say in one arm's verdict against the base."""
        diff = self._diff(results, arm)
        if self._others and arm is self.subject:
            findings = self._apart_from_accepted(diff, self._diff(results, self._others))
        else:
            findings = (judge_in_sequence if self._early_stop else judge)(diff, self.criteria)
        findings = unless_cut_by_budget(self.experiment, diff, findings)
        library = self.experiment.library
        return [*interruption(self.experiment), *findings, *self._coverage(results), *unreadable(library)]

    def report(self, results: Results, more: Sequence[Finding] = ()) -> Report:
        """`more` is what other analyses found of the subject."""
        experiment = self.experiment
        exercised = self.candidate.exercised(results[self.candidate.name])
        return Report(
            **dict(self._assess(results, self.subject, more)),
            arms=self._descriptions(),
            criteria=self.criteria,
            skills=skill_reports(experiment, exercised),
            unguarded=self._assess(results, self.candidate) if self.guarded else None,
            guard=measure_guard(experiment, results) if self.guarded else None,
        )

    def _apart_from_accepted(self, whole: Diff, others: Diff) -> list[Finding]:
        """The library is judged without its accepted skills, though the limits hold for all of it."""
        findings: list[Finding] = [Accepted(skill, True, verdict="pass") for skill in sorted(self._accepted)]
        findings += limits(whole, self.criteria)
        if affected(others).pairs or any(each.error for pair in others.pairs for each in pair):
            findings += judge(others, self.criteria.model_copy(update={"max_uar": None}))
        return findings

    def _assess(self, results: Results, arm: Arm, more: Sequence[Finding] = ()) -> Assessment:
        findings = [*more, *self.findings(results, arm)]
        return assess(self._diff(results, arm), findings, sequential=self._early_stop)

    def _diff(self, results: Results, arm: Arm) -> Diff:
        return Diff.of(results[self.base.name], results[arm.name])

    def _coverage(self, results: Results) -> Iterator[Finding]:
        exercised = self.candidate.exercised(results[self.candidate.name])
        return low_coverage(*covered(skill_reports(self.experiment, exercised)), self.criteria)

    def _may_pass(self, results: Results) -> bool:
        return not any(self._coverage(results))

    def _descriptions(self) -> dict[str, str]:
        settings = self.experiment.settings
        candidate = describe_library(self.experiment, self.experiment.library)
        guarded = {"guarded": f"the candidate with the {settings.guard.kind} guard"} if settings.guard else {}
        return {"base": "no skills", "candidate": candidate, **guarded}
