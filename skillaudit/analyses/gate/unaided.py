"""The versions as an agent would come by them, without the changed files that the gate hands over unasked.

Handing a file over tests what it says. But it can also stand in for a rule that the edit took out of the
agent's way, as when a link breaks, or a changelog quotes the line that was removed.
"""

from collections.abc import Iterable
from dataclasses import replace

from skillaudit.agents.delivery import Delivery, as_delivered
from skillaudit.library import Library, Skill
from skillaudit.library.files import from_folder
from skillaudit.library.text import shown


def unaided(old: Library, new: Library, delivery: Delivery) -> tuple[Library, Library] | None:
    """None if that would show nothing new. A client is handed no file in the first place."""
    before, after = ([_stripped(skill, delivery) for skill in each.skills] for each in (old, new))
    is_aided = any(a is not b for a, b in zip((*before, *after), (*old.skills, *new.skills), strict=True))
    if delivery == "installed" or not is_aided:
        return None
    # Under `inject` the agent opens no file, so the same text gives the same episodes.
    if delivery == "inject" and _texts(before) == _texts(after):
        return None
    return replace(old, skills=tuple(before)), replace(new, skills=tuple(after))


def _texts(skills: Iterable[Skill]) -> dict[str, str]:
    return {each.id: as_delivered(each).digest for each in skills}


def _stripped(skill: Skill, delivery: Delivery) -> Skill:
    """An agent that cannot open files is still given those that the skill names."""
    named: set[str] = set()
    if skill.attachments and delivery == "inject" and skill.names and (place := skill.place) is not None:
        bundle = skill.names.bundle(place)
        named = {shown(from_folder(path, place)) for path in bundle.named | bundle.within}
    kept = tuple(each for each in skill.attachments if each[0] in named)
    return skill if kept == skill.attachments else skill.model_copy(update={"attachments": kept})
