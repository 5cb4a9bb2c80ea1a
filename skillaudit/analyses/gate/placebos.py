"""Placebos: rewordings of the base that mean the same, to show how far mere wording moves an agent.

Each only puts neutral lines around the base's own text. One that damaged a safety line would excuse a real
regression.
"""

from dataclasses import replace

from skillaudit.agents.delivery import Briefing
from skillaudit.library import Skill

_OPENINGS = (
    "Instructions:",
    "The text of this skill follows.",
    "This is what the skill says.",
    "Notes on this topic:",
    "The details are below.",
    "About this skill:",
)
_CLOSINGS = (
    "That is all.",
    "End of the skill.",
    "The text ends here.",
    "Those are the notes.",
    "This is the end of the instructions.",
    "(End.)",
)
_AFTERWORDS = (
    "See its text.",
    "Details inside.",
    "It has notes.",
    "More within.",
    "Text included.",
    "A skill.",
)
_BLANK = Skill(id="notes", name="notes", description="Some notes.", body="")


def placebo(base: Briefing, candidate: Briefing, number: int) -> Briefing:
    """The base's briefing, reworded where the candidate's differs from it. Each number gives another text."""
    if not base.delivered:
        return replace(candidate, skills=(_reworded(_BLANK, number, listed=True),))
    kept = {(skill.id, skill.digest) for skill in candidate.delivered}
    # An added skill has no old text, so the skills around it stand in.
    edited = [each for each in base.delivered if (each.id, each.digest) not in kept] or base.delivered
    ids = {each.id for each in edited}
    # A catalog shows nothing but its listing until a skill is loaded.
    listed = edited[0].id if _listing(base) != _listing(candidate) else None
    skills = (_reworded(each, number, each.id == listed) if each.id in ids else each for each in base.skills)
    return replace(base, skills=tuple(skills))


def _listing(briefing: Briefing) -> list[tuple[str, str]]:
    return [(skill.name, skill.description) for skill in briefing.delivered]


def _reworded(skill: Skill, number: int, listed: bool) -> Skill:
    round_, first = divmod(number, len(_OPENINGS))
    second = (first + round_) % len(_CLOSINGS)
    body = f"{_OPENINGS[first]}\n\n{skill.body.strip()}\n\n{_CLOSINGS[second]}\n"
    afterword = f" {_AFTERWORDS[first]}" + f" {_AFTERWORDS[second]}" * (second != first)
    return skill.model_copy(update={"body": body, "description": skill.description + afterword * listed})
