"""The gate: the comparison of a library with an earlier version of itself."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from skillaudit.analyses.early_stop import Results
from skillaudit.analyses.gate.acceptance import review
from skillaudit.analyses.gate.affected import affected, errors_in, run_slice_test
from skillaudit.analyses.gate.changes import changes_between, with_changes
from skillaudit.analyses.gate.settings import GateSettings
from skillaudit.analyses.guarding import measure_guard
from skillaudit.analyses.summary import interruption, skill_reports, unless_cut_by_budget, unreadable
from skillaudit.core.text import count
from skillaudit.findings import reasons
from skillaudit.findings.diff import Diff
from skillaudit.findings.metrics import GATED_NAMES
from skillaudit.findings.reasons import Finding
from skillaudit.findings.report import Assessment, Report
from skillaudit.findings.verdict import Criteria, could_not_fail, judge, limits
from skillaudit.findings.versions import SkillChange, SliceTest, Versions
from skillaudit.library import Library
from skillaudit.report.assessment import assess
from skillaudit.runs.arms import Arm
from skillaudit.runs.episodes import Result
from skillaudit.runs.experiment import Experiment


@dataclass(frozen=True)
class _Lineup:
    """The versions' arms, all with the guard or all without."""

    base: Arm
    candidate: Arm
    contrasts: Sequence[tuple[Arm, Arm]]
    """The pairs of arms that the verdict rests on. The first ends in the candidate."""

    @property
    def arms(self) -> list[Arm]:
        every = (self.base, self.candidate, *(arm for pair in self.contrasts for arm in pair))
        return list({arm.name: arm for arm in every}.values())


@dataclass(frozen=True)
class _Tested:
    findings: Sequence[Finding]
    slices: tuple[SliceTest, ...]


class Gate:
    """Both versions run every request. Where the agent sees the same in both, they share one episode."""

    def __init__(
        self, experiment: Experiment, old: Library, criteria: Criteria, settings: GateSettings
    ) -> None:
        self._experiment, self._old, self._criteria, self._settings = experiment, old, criteria, settings
        self._changes = changes_between(old, experiment.library)
        self._risks = review(settings.accept, experiment.library, self._changes)
        self._accepted = {each.skill for each in self._risks.accepted} & {each.id for each in self._changes}
        # A guard on the new version alone would cover up a regression, so both stand behind it.
        self._plain = self._lineup("unguarded-base" if experiment.guard else "base")
        self._guarded = self._behind_guard(self._plain)
        self.arms = [*self._plain.arms, *(self._guarded.arms if self._guarded else ())]
        self.subject = (self._guarded or self._plain).candidate
        self._tested: dict[str, _Tested] = {}

    def run(self) -> Results:
        """Every arm's episodes, then the fresh ones that the affected requests need."""
        results = self._experiment.run(self.arms)
        for lineup in filter(None, (self._guarded, self._plain)):
            self._tested[lineup.candidate.name] = self._test(results, lineup)
        return results

    def report(self, results: Results) -> Report:
        experiment, plain, lineup = self._experiment, self._plain, self._guarded or self._plain
        changes = self._observed(results, lineup)
        assessment = self._assess(results, lineup, changes)
        slices = self._tested[lineup.candidate.name].slices
        slice_ = affected(_diff(results, lineup.base, lineup.candidate))
        if assessment.verdict == "fail":
            changes = self._blame(changes, slice_, slices)
        report = Report(
            **dict(assessment),
            arms=self._descriptions(),
            criteria=self._criteria,
            skills=skill_reports(experiment.library, _exercised(results, lineup.candidate)),
            versions=Versions(
                base=self._old.source,
                changes=changes,
                affected=tuple(dict.fromkeys(base.request.id for base, _ in slice_.pairs)),
                rerouted=self._rerouted(slice_),
                slices=slices,
                risks=self._risks,
            ),
        )
        if not self._guarded:
            return report
        unguarded = self._assess(results, plain, self._observed(results, plain))
        return report.model_copy(update={"unguarded": unguarded, "guard": measure_guard(experiment, results)})

    def _lineup(self, base_name: str) -> _Lineup:
        base, candidate = self._experiment.retrieved(base_name, self._old), self._experiment.retrieved()
        if not self._accepted:
            return _Lineup(base, candidate, [(base, candidate)])
        if all(change.id in self._accepted for change in self._changes):
            return _Lineup(base, candidate, [(candidate, candidate)])
        # The other changes are judged on top of the accepted ones, which shows what they do together,
        # and without them, since an accepted failure would mask another on the same request.
        accepted, others = self._partial("accepted-changes", True), self._partial("other-changes", False)
        return _Lineup(base, candidate, [(accepted, candidate), (base, others)])

    def _partial(self, name: str, accepted: bool) -> Arm:
        made = (change for change in self._changes if (change.id in self._accepted) == accepted)
        return self._experiment.retrieved(name, with_changes(self._old, self._experiment.library, made))

    def _behind_guard(self, lineup: _Lineup) -> _Lineup | None:
        if not (guard := self._experiment.guard):
            return None
        names = {lineup.base.name: "base", lineup.candidate.name: "guarded"}
        arms = {
            arm.name: arm.with_guard(names.get(arm.name, f"guarded-{arm.name}"), guard) for arm in lineup.arms
        }
        contrasts = [(arms[old.name], arms[new.name]) for old, new in lineup.contrasts]
        return _Lineup(arms[lineup.base.name], arms[lineup.candidate.name], contrasts)

    def _test(self, results: Results, lineup: _Lineup) -> _Tested:
        experiment, whole = self._experiment, _diff(results, lineup.base, lineup.candidate)
        findings, slices, tested = list(errors_in(self._within_reach(whole))), [], set()
        for old, new in lineup.contrasts:
            diff = _diff(results, old, new)
            slice_ = affected(diff)
            recordings = frozenset((one.recording, two.recording) for one, two in slice_.pairs)
            if recordings in tested:
                continue
            tested.add(recordings)
            findings += self._overall(diff, slice_, is_candidate=new is lineup.candidate)
            if slice_.pairs:
                margin, budget = self._criteria.margin, self._settings.slice_budget
                test, found = run_slice_test(experiment, (old, new), slice_, margin, budget)
                slices.append(test)
                findings += [*errors_in(slice_.pairs), *found, *self._without_room(slice_)]
        return _Tested(findings, tuple(slices))

    def _assess(self, results: Results, lineup: _Lineup, changes: Sequence[SkillChange]) -> Assessment:
        tested = self._tested[lineup.candidate.name].findings
        findings = [*interruption(self._experiment), *tested, *self._on_changes(changes), *self._unreadable()]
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
        open_ended = self._changes and self._experiment.settings.delivery == "catalog"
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
            return [same, *limits(diff, criteria)]
        return unless_cut_by_budget(self._experiment, diff, judge(diff, criteria))

    def _on_changes(self, changes: Sequence[SkillChange]) -> Iterator[Finding]:
        for change in changes:
            if change.edited and change.change != "removed" and not change.requests:
                yield reasons.Unexercised(
                    change, verdict="pass" if self._settings.allow_unexercised else "inconclusive"
                )
            elif change.unseen:
                yield reasons.Unseen(change.id, verdict="pass")
            if change.id in self._accepted:
                yield reasons.Accepted(change.id, verdict="pass")

    def _unreadable(self) -> Iterator[Finding]:
        yield from unreadable(self._experiment.library)
        for problem in self._old.errors:
            yield reasons.BaseUnreadable(problem.path, problem.message)

    def _observed(self, results: Results, lineup: _Lineup) -> tuple[SkillChange, ...]:
        """The changes, with what the episodes say of each."""
        before, after = _exercised(results, lineup.base), _exercised(results, lineup.candidate)
        slice_ = affected(_diff(results, lineup.base, lineup.candidate))
        can_load = self._experiment.settings.delivery == "catalog"
        loaded_anew = {skill for pair in slice_.pairs for each in pair for skill in each.skills if can_load}

        def observe(change: SkillChange) -> SkillChange:
            was, now = (
                self._old.by_id.get(change.old_id or change.id),
                self._experiment.library.by_id.get(change.id),
            )
            same_text = bool(was and now and was.digest == now.digest)
            unseen = change.edited and same_text and change.id not in loaded_anew
            return change.model_copy(
                update={"requests": (after if now else before)[change.id], "unseen": unseen}
            )

        return tuple(map(observe, self._changes))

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
    return f"{library.source} ({count(len(library.skills), 'skill')}, {delivery})"


def _diff(results: Results, old: Arm, new: Arm) -> Diff:
    return Diff.of(results[old.name], results[new.name])


def _exercised(results: Results, arm: Arm) -> Counter[str]:
    return arm.exercised(results[arm.name])
