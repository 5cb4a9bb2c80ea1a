"""The text of a run's skills, which `skills.json` keeps so that a report needs no library."""

from collections.abc import Iterable

from skillaudit.core.records import Record
from skillaudit.library import Skill
from skillaudit.runs.manifest import RUN_FORMAT

LONGEST_TEXT = 50_000
MOST_CHARACTERS = 8_000_000
"""Of the skills together, and again of the changed files together."""


class Text(Record):
    start: str = ""
    length: int = 0
    """Of the whole text, which is more than that of `start` if it was cut."""


class ChangedFile(Record):
    path: str
    """Relative to the library."""
    old: Text | None = None
    new: Text | None = None
    """None in a version that lacks the file."""
    withheld: str | None = None
    """Why neither is stored, as for a binary file or one that may hold keys."""


class SkillTexts(Record):
    format: int = RUN_FORMAT
    skills: dict[str, Text] = {}
    """By id, each skill that the candidate delivered."""
    changes: dict[str, tuple[ChangedFile, ...]] = {}
    """By the id of a changed skill."""
    listed: bool = False
    """The skills were listed for the agent to load, and not put in its prompt."""
    fitting: dict[str, tuple[str, ...]] | None = None
    """By request, the skills that are on its topic."""


class Room:
    """Cuts texts to a shared limit. Those that come first have the first claim."""

    def __init__(self) -> None:
        self._left = MOST_CHARACTERS

    def keep(self, text: str) -> Text:
        start = text[: min(LONGEST_TEXT, self._left)]
        self._left -= len(start)
        return Text(start=start, length=len(text))


def spelled(skill: Skill) -> str:
    """A skill as the agent reads it."""
    return f"name: {skill.name}\ndescription: {skill.summary}\n\n{skill.body.strip()}"


def texts_of(skills: Iterable[Skill]) -> dict[str, Text]:
    room = Room()
    return {skill.id: room.keep(spelled(skill)) for skill in skills}
