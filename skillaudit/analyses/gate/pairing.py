"""Match the skills of two versions of a library."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator

from skillaudit.library import Library, Skill, content_digest

_LIKENESSES: tuple[Callable[[Skill], str], ...] = (
    content_digest,
    lambda skill: skill.name,
    lambda skill: skill.body.strip(),
    # A library that is one skill takes its id from a folder's name, which differs between two copies.
    lambda skill: "root" if skill.place == "" else "",
)


def paired(old: Library, new: Library) -> list[tuple[Skill | None, Skill | None]]:
    """By id. A skill that left and one that came are the same if they share content, name or body."""
    left = {skill.id: skill for skill in old.skills if skill.id not in new.by_id}
    came = {skill.id: skill for skill in new.skills if skill.id not in old.by_id}
    pairs: list[tuple[Skill | None, Skill | None]] = [
        (old.by_id[skill.id], skill) for skill in new.skills if skill.id in old.by_id
    ]
    for likeness in _LIKENESSES:
        for was, skill in list(_matches(left.values(), came.values(), likeness)) if left and came else ():
            pairs.append((left.pop(was.id), came.pop(skill.id)))
    return [*pairs, *((None, skill) for skill in came.values()), *((skill, None) for skill in left.values())]


def _matches(
    left: Iterable[Skill], came: Iterable[Skill], likeness: Callable[[Skill], str]
) -> Iterator[tuple[Skill, Skill]]:
    waiting = defaultdict(list)
    for skill in left:
        waiting[likeness(skill)].append(skill)
    for skill in came:
        if (mark := likeness(skill)) and waiting[mark]:
            yield waiting[mark].pop(0), skill
