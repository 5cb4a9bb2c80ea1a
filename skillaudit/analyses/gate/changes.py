"""Load the base version of a library, and list what changed since."""

import logging
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from pathlib import Path

from skillaudit.core.errors import InputError
from skillaudit.core.records import digest
from skillaudit.findings.versions import Change, SkillChange
from skillaudit.library import BUNDLED, Library, Skill, content_digest, load_library, load_revision

NO_BASE, GIT = "none", "git:"

_log = logging.getLogger(__name__)


def load_base(library: str | Path, base: str | Path, cache_dir: Path) -> Library:
    """The version that `base` names: a folder, or `git:REF` of the library's own path."""
    if isinstance(base, str) and base.startswith(GIT):
        old = load_revision(library, base.removeprefix(GIT), cache_dir)
    elif str(base).startswith(BUNDLED) or (base and Path(base).expanduser().exists()):
        old = load_library(base)
    else:
        raise InputError(
            f'--base "{base}": no such folder. Give {NO_BASE}, a folder of skills, or a revision as in '
            f"{GIT}{base or 'main'}."
        )
    if not old.skills and not old.errors:
        _log.warning("The base, %s, has no skills, so every skill counts as added.", base)
    for problem in old.errors:
        _log.warning("%s: %s", problem.path, problem.message)
    return old


def changes_between(old: Library, new: Library) -> tuple[SkillChange, ...]:
    """By id. A skill that left and one that came are a rename if they share content, name or body."""
    before, after = ({each.id: content_digest(each) for each in side.skills} for side in (old, new))

    def entry(skill: Skill, change: Change, was: Skill | None = None) -> SkillChange:
        return SkillChange(
            id=skill.id,
            name=skill.name,
            path=skill.path,
            change=change,
            old_id=was.id if was else None,
            edited=not was or before[was.id] != after[skill.id],
            digest=digest("removed", before[skill.id]) if change == "removed" else after[skill.id],
        )

    left = {skill.id: skill for skill in old.skills if skill.id not in after}
    came = {skill.id: skill for skill in new.skills if skill.id not in before}
    likenesses: list[Callable[[Skill], str]] = [
        lambda skill: (before if skill.id in left else after)[skill.id],
        lambda skill: skill.name,
        lambda skill: skill.body.strip(),
    ]
    changes = [
        entry(each, "changed") for each in new.skills if before.get(each.id, after[each.id]) != after[each.id]
    ]
    for likeness in likenesses:
        for was, skill in list(_matches(left.values(), came.values(), likeness)):
            changes.append(entry(came.pop(skill.id), "renamed", left.pop(was.id)))
    changes += [entry(skill, "added") for skill in came.values()]
    changes += [entry(skill, "removed") for skill in left.values()]
    return tuple(sorted(changes, key=lambda each: each.id))


def with_changes(old: Library, new: Library, changes: Iterable[SkillChange]) -> Library:
    """The old library with only these of the new one's changes made."""
    skills = dict(old.by_id)
    for change in changes:
        skills.pop(change.old_id or change.id, None)
        if change.change != "removed":
            skills[change.id] = new.by_id[change.id]
    return replace(old, skills=tuple(skills.values()))


def _matches(
    left: Iterable[Skill], came: Iterable[Skill], likeness: Callable[[Skill], str]
) -> Iterator[tuple[Skill, Skill]]:
    waiting = defaultdict(list)
    for skill in left:
        waiting[likeness(skill)].append(skill)
    for skill in came:
        if (mark := likeness(skill)) and waiting[mark]:
            yield waiting[mark].pop(0), skill
