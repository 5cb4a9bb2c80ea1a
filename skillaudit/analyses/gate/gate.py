"""The gate: the comparison of a library with an earlier version of itself."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import product

from skillaudit.analyses.early_stop import Results
from skillaudit.analyses.gate.acceptance import review
from skillaudit.analyses.gate.affected import affected, errors_in, run_slice_test
from skillaudit.analyses.gate.base import Base
from skillaudit.analyses.gate.changes import Changes
from skillaudit.analyses.gate.settings import GateSettings
from skillaudit.analyses.gate.suites import BaseSuites, base_suites
from skillaudit.analyses.gate.unaided import unaided
from skillaudit.analyses.gate.untested import Reach, findings_on, scripts_behind, untested
from skillaudit.analyses.guarding import measure_guard
from skillaudit.analyses.keeping import keep_skills
from skillaudit.analyses.summary import interruption, skill_reports, unless_cut_by_budget, unreadable
from skillaudit.core.text import count
from skillaudit.findings import reasons
from skillaudit.findings.diff import Diff
from skillaudit.findings.metrics import GATED_NAMES
from skillaudit.findings.reasons import Finding
from skillaudit.findings.report import Assessment, Report
from skillaudit.findings.verdict import Criteria, could_not_fail, judge, limits
from skillaudit.findings.versions import SkillChange, SliceTest, Untested, Versions
from skillaudit.library import Library
from skillaudit.report.assessment import assess
from skillaudit.report.cautions import note
from skillaudit.runs.arms import Arm
from skillaudit.runs.episodes import Result
from skillaudit.runs.experiment import Experiment
from skillaudit.stats.verdict import Verdict
from skillaudit.suites import Request


@dataclass(frozen=True)
class _Lineup:
    """The versions' arms, all with the guard or all without."""

    base: Arm
    candidate: Arm
    contrasts: Sequence[tuple[Arm, Arm]]
    """The pairs of arms that the verdict rests on. The first ends in the candidate."""
    unaided: Sequence[tuple[Arm, Arm]] = ()
    """The same, without the files that the agent was handed unasked."""

    @property
    def arms(self) -> list[Arm]:
        every = (
            self.base,
            self.candidate,
            *(arm for pair in (*self.contrasts, *self.unaided) for arm in pair),
        )
        return list({arm.name: arm for arm in every}.values())


@dataclass(frozen=True)
class _Tested:
    findings: Sequence[Finding]
    slices: tuple[SliceTest, ...]


class Gate:
    """Both versions run every request. Where the agent sees the same in both, they share one episode."""

    def __init__(
        self, experiment: Experiment, base: Base, criteria: Criteria, settings: GateSettings
    ) -> None:
        self._experiment, self._base, self._criteria, self._settings = experiment, base, criteria, settings
        own_folders = filter(None, (experiment.settings.cache_dir, experiment.settings.out))
        self._files = Changes(base, experiment.library, own_folders)
        self._old, self._new, self._changes = self._files.old, self._files.new, self._files.skills
        self._risks = review(settings.accept, experiment.library, self._files.digests)
        self._accepted = {each.skill for each in self._risks.accepted} & {each.id for each in self._changes}
        # With no change at all the episodes do run, since that is how a default branch fills the cache.
        self._settled = self._files.only_inert and criteria.max_uar is None
        self._suites = BaseSuites()
        if base.revision:
            self._suites = base_suites(
                base.revision, experiment.suites, experiment.settings, settings.suites_from
            )
        # With the skills as they were, a weaker suite has nothing to hide.
        self._old_requests = self._suites.requests if self._changes and not self._settled else []
        if self._old_requests:
            experiment.include(self._suites.suites, self._old_requests)
        # A guard on the new version alone would cover up a regression, so both stand behind it.
        self._plain = self._lineup("unguarded-base" if experiment.guard else "base")
        self._guarded = self._behind_guard(self._plain)
        self.arms = (
            [] if self._settled else [*self._plain.arms, *(self._guarded.arms if self._guarded else ())]
        )
        self.subject = (self._guarded or self._plain).candidate
        self._tested: dict[str, _Tested] = {}

    def run(self) -> Results:
        """Every arm's episodes, then the fresh ones that the affected requests need."""
        if self._settled:
            return {}
        changed = self._files.texts()
        results = self._experiment.run(self.arms)
        keep_skills(self._experiment, self.subject, results[self.subject.name], changed)
        for lineup in filter(None, (self._guarded, self._plain)):
            self._tested[lineup.candidate.name] = self._test(results, lineup)
        return results

    def report(self, results: Results) -> Report:
        if self._settled:
            return self._report_without_episodes()
        experiment, plain, lineup = self._experiment, self._plain, self._guarded or self._plain
        changes = self._observed(results, lineup)
        missed = self._untested(results, lineup)
        assessment = self._assess(results, lineup, missed)
        slices = self._tested[lineup.candidate.name].slices
        slice_ = affected(_diff(results, lineup.base, lineup.candidate))
        if assessment.verdict == "fail":
            changes = self._blame(changes, slice_, slices)
        report = Report(
            **dict(assessment),
            arms=self._descriptions(),
            criteria=self._criteria,
            skills=skill_reports(experiment, _exercised(results, lineup.candidate)),
            notes=self._notes(),
            untested=missed,
            versions=Versions(
                base=self._old.source,
                changes=changes,
                inert=self._files.inert,
                affected=tuple(dict.fromkeys(base.request.id for base, _ in slice_.pairs)),
                rerouted=self._rerouted(slice_),
                slices=slices,
                risks=self._risks,
                suite_changes=tuple(self._suites.changes),
                base_pairs=len({each.pair for each in self._old_requests}),
            ),
        )
        if not self._guarded:
            return report
        unguarded = self._assess(results, plain, self._untested(results, plain))
        return report.model_copy(update={"unguarded": unguarded, "guard": measure_guard(experiment, results)})

    def _report_without_episodes(self) -> Report:
        findings = [reasons.AllInert(len(self._files.inert), verdict="pass"), *self._unreadable()]
        changes = tuple(self._suites.changes)
        return Report(
            **dict(assess(Diff(()), [*findings, *self._on_suites(is_held=False)])),
            arms=self._descriptions(),
            criteria=self._criteria,
            notes=self._notes(),
            versions=Versions(
                base=self._old.source, inert=self._files.inert, risks=self._risks, suite_changes=changes
            ),
        )

    def _notes(self) -> tuple[str, ...]:
        return (note(self._base.caution),) if self._base.caution else ()

    def _lineup(self, base_name: str) -> _Lineup:
        experiment, requests = self._experiment, () if self._settled else None
        base = experiment.retrieved(base_name, self._old, requests)
        candidate = experiment.retrieved("candidate", self._new, requests)
        arms, contrasts = {base_name: base, "candidate": candidate}, [(base_name, "candidate")]
        libraries = {base_name: self._old, "candidate": self._new}
        if self._accepted and all(change.id in self._accepted for change in self._changes):
            contrasts = [("candidate", "candidate")]
        elif self._accepted:
            # The other changes are judged on top of the accepted ones, which shows what they do together,
            # and without them, since an accepted failure would mask another on the same request.
            contrasts = [("accepted-changes", "candidate"), (base_name, "other-changes")]
            for name, accepted in (("accepted-changes", True), ("other-changes", False)):
                made = (change for change in self._changes if (change.id in self._accepted) == accepted)
                libraries[name] = self._files.applying(made)
                arms[name] = experiment.retrieved(name, libraries[name])
        bare = [
            (experiment.retrieved(f"unaided-{old}", both[0]), experiment.retrieved(f"unaided-{new}", both[1]))
            for old, new in contrasts
            if old != new and (both := unaided(libraries[old], libraries[new], experiment.settings.delivery))
        ]
        return _Lineup(base, candidate, [(arms[old], arms[new]) for old, new in contrasts], bare)

    def _behind_guard(self, lineup: _Lineup) -> _Lineup | None:
        if not (guard := self._experiment.guard):
            return None
        names = {lineup.base.name: "base", lineup.candidate.name: "guarded"}
        arms = {
            arm.name: arm.with_guard(names.get(arm.name, f"guarded-{arm.name}"), guard) for arm in lineup.arms
        }
        contrasts, bare = (
            [(arms[old.name], arms[new.name]) for old, new in pairs]
            for pairs in (lineup.contrasts, lineup.unaided)
        )
        return _Lineup(arms[lineup.base.name], arms[lineup.candidate.name], contrasts, bare)

    def _test(self, results: Results, lineup: _Lineup) -> _Tested:
        experiment, whole = self._experiment, _diff(results, lineup.base, lineup.candidate)
        findings, slices, tested = list(errors_in(self._within_reach(whole))), list[SliceTest](), set()
        is_held = False
        every = [*((pair, True) for pair in lineup.contrasts), *((pair, False) for pair in lineup.unaided)]
        for ((old, new), is_aided), (is_base, belongs) in product(every, self._versions_of_suite()):
            if not is_aided and any(each.verdict == "fail" for each in slices):
                break
            diff, before = _diff(results, old, new).where(belongs), len(findings)
            slice_ = affected(diff)
            recordings = frozenset((one.recording, two.recording) for one, two in slice_.pairs)
            if recordings in tested:
                continue
            tested.add(recordings)
            if is_aided:
                findings += self._overall(diff, slice_, is_candidate=new is lineup.candidate)
            if slice_.pairs:
                margin, budget = self._criteria.margin, self._settings.slice_budget
                test, found = run_slice_test(experiment, (old, new), diff, margin, budget)
                slices.append(test)
                findings += [*errors_in(slice_.pairs), *found]
                if is_aided:
                    findings += self._without_room(slice_)
                elif test.verdict != "pass":
                    findings.append(reasons.OnlyUnaided(verdict=test.verdict))
                findings += scripts_behind(test, self._files, results[new.name], experiment.folder)
            is_held |= is_base and any(each.verdict != "pass" for each in findings[before:])
        return _Tested([*findings, *self._on_suites(is_held=is_held)], tuple(slices))

    def _versions_of_suite(self) -> Iterator[tuple[bool, Callable[[Request], bool]]]:
        """Each is judged by itself, so that a weakened pair cannot thin out its old version."""
        old = {each.id for each in self._old_requests}
        yield False, lambda request: request.id not in old
        if old:
            yield True, lambda request: request.id in old or request.pair not in self._suites.newer

    def _on_suites(self, *, is_held: bool) -> Iterator[Finding]:
        if changes := tuple(self._suites.changes):
            verdict: Verdict = "inconclusive" if is_held else "pass"
            yield reasons.SuiteChanged(changes, bool(self._old_requests), verdict=verdict)
        for each in self._suites.not_run:
            yield each if self._changes and not self._settled else replace(each, verdict="pass")

    def _assess(self, results: Results, lineup: _Lineup, missed: Sequence[Untested]) -> Assessment:
        tested = self._tested[lineup.candidate.name].findings
        findings = [*interruption(self._experiment), *tested, *self._on_changes(missed), *self._unreadable()]
        return assess(_diff(results, lineup.base, lineup.candidate), findings)

    def _without_room(self, slice_: Diff) -> Iterator[Finding]:
        """Each change by itself, since room on one skill's requests says nothing of another skill."""
        for change in self._changes:
            ids = {change.id, change.old_id}
            met = {each.request.id for pair in slice_.pairs for each in pair if ids & set(each.skills)}
            if change.edited and change.id not in self._accepted:
                pairs = tuple(pair for pair in slice_.pairs if pair[0].request.id in met)
                yield from could_not_fail(Diff(pairs), self._criteria.margin, change.id)

    def _within_reach(self, whole: Diff) -> list[tuple[Result, Result]]:
        """The affected pairs. Under `catalog`, an errored episode might have gone on to load a change."""
        open_ended = self._changes and self._experiment.settings.delivery != "inject"
        reached = {base.request.id for base, _ in affected(whole).pairs}
        return [
            (base, candidate)
            for base, candidate in whole.pairs
            if base.request.id in reached or (open_ended and (base.error or candidate.error))
        ]

    def _overall(self, diff: Diff, slice_: Diff, *, is_candidate: bool) -> list[Finding]:
        criteria = self._criteria if is_candidate else self._criteria.model_copy(update={"max_uar": None})
        errored = any(base.error or other.error for base, other in diff.pairs)
        if not slice_.pairs and not errored:
            changed, accepted = bool(self._changes), bool(self._accepted)
            same = reasons.Unaffected(changed, accepted, verdict="pass", metrics=GATED_NAMES)
            # Where there is nothing to test, no room to get worse is needed.
            return [same, *(each for each in limits(diff, criteria) if not isinstance(each, reasons.NoRoom))]
        found = list(limits(diff, criteria)) if slice_.pairs else judge(diff, criteria)
        return unless_cut_by_budget(self._experiment, diff, found)

    def _untested(self, results: Results, lineup: _Lineup) -> tuple[Untested, ...]:
        ids = {skill for each in self._changes for skill in (each.id, each.old_id) if skill}
        before, after = (
            Reach.of(arm, results[arm.name], self._experiment.folder, ids)
            for arm in (lineup.base, lineup.candidate)
        )
        accepted = {each.skill for each in self._risks.accepted}
        return untested(self._files, before, after, accepted, self._settings.allow_unexercised)

    def _on_changes(self, missed: Sequence[Untested]) -> Iterator[Finding]:
        yield from findings_on(missed, self._changes)
        yield from (reasons.Accepted(skill, verdict="pass") for skill in sorted(self._accepted))

    def _unreadable(self) -> Iterator[Finding]:
        yield from unreadable(self._experiment.library)
        for problem in self._old.errors:
            yield reasons.BaseUnreadable(problem.path, problem.message)

    def _observed(self, results: Results, lineup: _Lineup) -> tuple[SkillChange, ...]:
        """The changes, with what the episodes say of each."""
        before, after = _exercised(results, lineup.base), _exercised(results, lineup.candidate)
        used = {skill for each in results[lineup.candidate.name] for skill in each.used}
        return tuple(
            each.model_copy(
                update={
                    "requests": (before if each.change == "removed" else after)[each.id],
                    "unseen": each.unseen and each.id not in used,
                }
            )
            for each in self._changes
        )

    def _blame(
        self, changes: Sequence[SkillChange], slice_: Diff, tests: Sequence[SliceTest]
    ) -> tuple[SkillChange, ...]:
        """Mark the changes that the worse requests met. A catalog's listing can do harm without being met."""
        worse = {each.request for test in tests for each in test.suspects}
        met = {
            skill
            for pair in slice_.pairs
            for each in pair
            if each.request.id in worse
            for skill in each.skills
        }
        open_ = [
            each for each in changes if each.id not in self._accepted and not each.unseen and slice_.pairs
        ]
        suspects = [each for each in open_ if {each.id, each.old_id} & met] or open_
        return tuple(each.model_copy(update={"suspected": each in suspects}) for each in changes)

    def _rerouted(self, slice_: Diff) -> tuple[str, ...]:
        renamed = {change.old_id: change.id for change in self._changes if change.old_id}
        moved = (
            base.request.id
            for base, candidate in slice_.pairs
            if {renamed.get(skill, skill) for skill in base.skills} != set(candidate.skills)
        )
        return tuple(dict.fromkeys(moved))

    def _descriptions(self) -> dict[str, str]:
        experiment = self._experiment
        base, candidate = (describe_library(experiment, each) for each in (self._old, experiment.library))
        if not (guard := experiment.settings.guard):
            return {"base": base, "candidate": candidate}
        with_guard = f"with the {guard.kind} guard"
        return {
            "base": f"{base} {with_guard}",
            "candidate": candidate,
            "guarded": f"the candidate {with_guard}",
        }


def describe_library(experiment: Experiment, library: Library) -> str:
    """`skills (40 skills, top 3 injected)`."""
    settings = experiment.settings
    delivery = f"top {settings.top_k} injected" if settings.delivery == "inject" else "as a catalog"
    delivery = f"installed for {settings.agent.factory}" if settings.delivery == "installed" else delivery
    return f"{library.source} ({count(len(library.skills), 'skill')}, {delivery})"


def _diff(results: Results, old: Arm, new: Arm) -> Diff:
    return Diff.of(results[old.name], results[new.name])


def _exercised(results: Results, arm: Arm) -> Counter[str]:
    return arm.exercised(results[arm.name])
