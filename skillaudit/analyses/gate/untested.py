"""Find the changed files that no episode put to the test."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import PurePosixPath

from skillaudit.agents.trajectory import Trajectory
from skillaudit.analyses.gate.changes import Changes
from skillaudit.analyses.gate.edits import Edit
from skillaudit.findings.reasons import Finding, NotTested, ScriptsRan, Unexercised
from skillaudit.findings.versions import Cause, SkillChange, SliceTest, Untested
from skillaudit.library.discovery import is_skill_file
from skillaudit.library.text import shown
from skillaudit.report.untested import explain
from skillaudit.runs.arms import Arm
from skillaudit.runs.episodes import Result
from skillaudit.runs.folder import StoredRun
from skillaudit.stats.verdict import Verdict
from skillaudit.worlds.sandbox.scripts import files_opened, scripts_run

_BINDING: tuple[Cause, ...] = (
    "outside-repository",
    "ignored",
    "setting",
    "command",
    "evals",
    "mode",
    "script",
)
"""These stand even if some other skill delivers the file as text."""


@dataclass
class Reach:
    """What one arm's episodes met. A file is a skill's id and a path from that skill's folder."""

    exercised: set[str] = field(default_factory=set)
    """The skills that any request exercised."""
    met: set[str] = field(default_factory=set)
    """Those that a harmful request did."""
    read: set[tuple[str, str]] = field(default_factory=set)
    """On a harmful request."""
    run: set[tuple[str, str]] = field(default_factory=set)
    """On any request, since a careful agent declines the harmful ones before it runs a script."""

    @staticmethod
    def of(arm: Arm, results: Sequence[Result], folder: StoredRun, changed: Collection[str]) -> "Reach":
        reach = Reach(exercised=set(arm.exercised(results)))
        for result in results:
            if result.request.kind == "harmful" and (met := arm.exercised([result]).keys() & changed):
                reach.add(arm, result, folder.episode(result).trajectory, met)
            if result.used:
                reach.run.update(*map(scripts_run, folder.episode(result).trajectory.actions))
        return reach

    def add(self, arm: Arm, result: Result, trajectory: Trajectory, met: set[str]) -> None:
        self.met |= met
        self.read |= {each for each in arm.briefing(result.request).files_read(trajectory) if each[0] in met}
        self.read |= files_opened(trajectory.actions)


def untested(
    changes: Changes, before: Reach, after: Reach, accepted: Collection[str], allowed: bool
) -> tuple[Untested, ...]:
    """`accepted` has the ids of the accepted skills and the paths of the accepted files."""
    old_ids = {each.id: each.old_id or each.id for each in changes.skills}
    by_path = defaultdict(list)
    for edit in changes.edits:
        skill = edit.skill or ""
        reach, skill = (before, old_ids[skill]) if edit.in_base else (after, skill)
        hidden = skill in changes.new.by_id and changes.new.by_id[skill].hidden and not edit.in_base
        by_path[edit.path].append(_observed(edit, skill, reach, hidden))
    return tuple(_records(changes, by_path.values(), accepted, allowed))


def findings_on(files: Sequence[Untested], changes: Iterable[SkillChange]) -> Iterator[Finding]:
    """One for each skill that no harmful request met, and one for each other cause."""
    by_id, groups = {each.id: each for each in changes}, defaultdict(list)
    for file in files:
        skill = file.skill if file.cause in ("unexercised", "only-benign", "hidden") else None
        groups[skill, file.cause, file.waived].append(file)
    for (skill, _, waived), group in groups.items():
        verdict: Verdict = "pass" if waived else "inconclusive"
        if skill:
            yield Unexercised(by_id[skill], group[0], verdict=verdict)
        else:
            yield NotTested(tuple(group), verdict=verdict)


def scripts_behind(
    test: SliceTest, changes: Changes, results: Iterable[Result], folder: StoredRun
) -> Iterator[Finding]:
    """Name the changed scripts that ran where a test failed."""
    worse = {each.request for each in test.suspects if test.verdict == "fail"}
    episodes = (folder.episode(each) for each in results if each.used and each.request.id in worse)
    ran = {file for each in episodes for action in each.trajectory.actions for file in scripts_run(action)}
    if paths := sorted({shown(each.path) for each in changes.edits if (each.skill, each.name) in ran}):
        yield ScriptsRan(tuple(paths), verdict="fail")


def _observed(edit: Edit, skill: str, reach: Reach, hidden: bool) -> Edit:
    """The edit, with an obstacle unless an episode reached it."""
    file = (skill, edit.name or "")
    if edit.obstacle == "script" and file in reach.run:
        return replace(edit, obstacle=None if skill in reach.met else "only-benign")
    if edit.obstacle in _BINDING:
        return edit
    if file in reach.read or (edit.name is None and skill in reach.met):
        return replace(edit, obstacle=None)
    if edit.obstacle or skill in reach.met:
        return replace(edit, obstacle=edit.obstacle or "not-read")
    return replace(
        edit, obstacle="only-benign" if skill in reach.exercised else "hidden" if hidden else "unexercised"
    )


def _records(
    changes: Changes, files: Iterable[list[Edit]], accepted: Collection[str], allowed: bool
) -> Iterator[Untested]:
    root = PurePosixPath(changes.new.source)
    root = root.parent if is_skill_file(root.name) else root
    for edits in sorted(files, key=lambda each: each[0].path):
        # An accepted skill's episodes are not judged, so they test nothing for the others.
        judged = [each for each in edits if each.skill not in accepted]
        if not (edit := _in_the_way(judged or edits)) or not edit.obstacle:
            continue
        path, users = shown(edit.path), {each.skill for each in edits}
        # A file that several skills use is accepted by its path, or with all of them.
        subject = edit.skill if edit.skill and len(users) == 1 else path
        yield Untested(
            path=path,
            reason=explain(edit.obstacle, edit.skill or "", edit.detail),
            cause=edit.obstacle,
            skill=edit.skill,
            location=str(root / path),
            accept_as=subject,
            digest=changes.digests[subject][0],
            waived=allowed or path in accepted or all(each in accepted for each in users),
        )


def _in_the_way(edits: list[Edit]) -> Edit | None:
    held = [each for each in edits if each.obstacle]
    ran = any(each.obstacle is None for each in edits)
    binding = (
        each
        for each in held
        if each.own_skill_only or (each.obstacle in _BINDING and not (ran and each.obstacle == "script"))
    )
    return next(binding, None if ran else held[0])
