"""Known risks: which acceptances still hold."""

from collections.abc import Iterable

from skillaudit.findings.versions import Acceptance, Risks, SkillChange
from skillaudit.library import Library, content_digest


def review(acceptances: Iterable[Acceptance], library: Library, changes: Iterable[SkillChange] = ()) -> Risks:
    """Sort acceptances into those that match a skill as it is now, or its removal, and those that lapsed."""
    given = tuple(dict.fromkeys(acceptances))
    digests = {change.id: change.digest for change in changes} | {
        each.skill: content_digest(library.by_id[each.skill]) for each in given if each.skill in library.by_id
    }
    accepted = tuple(each for each in given if digests.get(each.skill) == each.digest)
    return Risks(accepted=accepted, lapsed=tuple(each for each in given if each not in accepted))
