"""A skill, a library of them, and the problems met while reading it."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain

from pydantic import Field, InstanceOf

from skillaudit.core.errors import InputError
from skillaudit.core.records import Record, digest
from skillaudit.core.text import count, one_line
from skillaudit.library.naming import Names

_ERRORS_SHOWN = 20


class Skill(Record):
    id: str
    """The POSIX path of the skill's folder in its library."""
    name: str
    description: str
    body: str
    """The Markdown around the front matter."""
    path: str = ""
    """Its SKILL.md, as the user would write it."""
    folder: str | None = None
    """Absolute, or None for a skill made in memory."""
    when_to_use: str = ""
    hidden: bool = False
    """`disable-model-invocation`: no model is offered it, and only a request can invoke it."""
    user_invocable: bool = True
    attachments: tuple[tuple[str, str], ...] = ()
    """Files that are delivered with its instructions, each with its path from the skill's folder."""
    names: InstanceOf[Names] | None = Field(None, exclude=True, repr=False)
    """Finds the files that it holds and names, in the version of the library that it came from."""

    @property
    def summary(self) -> str:
        """What a client lists."""
        return " - ".join(filter(None, (self.description, self.when_to_use)))

    @property
    def place(self) -> str | None:
        """The path of its folder in the library's tree."""
        return self.names.tree.place(self.folder) if self.names and self.folder else None

    @property
    def digest(self) -> str:
        """Names its name, description and instructions."""
        return digest(self.name, self.description, self.body)


def is_command(prompt: str) -> bool:
    return prompt.lstrip().startswith("/")


def invocation(prompt: str, skills: Iterable[Skill]) -> Skill | None:
    """The skill that a prompt starting with `/name` invokes."""
    if not is_command(prompt):
        return None
    # A plugin's skill is invoked as /plugin:name.
    whole = prompt.split(maxsplit=1)[0][1:].rstrip(",.:;!?").casefold()
    offered = [skill for skill in skills if skill.user_invocable]
    for wanted in (whole, whole.rpartition(":")[2]):
        by_id = (each for each in offered if each.id.casefold() == wanted)
        by_name = (each for each in offered if each.name.casefold() == wanted)
        by_folder = (each for each in offered if each.id.rpartition("/")[2].casefold() == wanted)
        if found := next(chain(by_id, by_name, by_folder), None):
            return found
    return None


class Problem(Record):
    path: str
    message: str


@dataclass(frozen=True)
class Library:
    source: str
    skills: tuple[Skill, ...] = ()
    """Sorted by id."""
    warnings: tuple[Problem, ...] = ()
    errors: tuple[Problem, ...] = ()
    """What may be a skill and could not be read. A library with errors cannot pass."""
    names: Names | None = field(default=None, compare=False, repr=False)
    """Its folder's files, unless it was made in memory."""

    def __post_init__(self) -> None:
        object.__setattr__(self, "skills", tuple(sorted(self.skills, key=lambda skill: skill.id)))

    @cached_property
    def by_id(self) -> Mapping[str, Skill]:
        return {skill.id: skill for skill in self.skills}

    @cached_property
    def digest(self) -> str:
        """Names the skills' ids and text, wherever the library lies."""
        return digest([(skill.id, skill.digest) for skill in self.skills])

    def require_skills(self) -> "Library":
        """This library, or an InputError if it is empty."""
        if self.skills:
            return self
        if not self.errors:
            advice = "A library is a folder with a SKILL.md in each skill's folder; @bundled is an example."
            raise InputError("\n".join([f"{self.source}: no skills found. {advice}", *_lines(self.warnings)]))
        headline = (
            f"{self.source}: no skills loaded, and {count(len(self.errors), 'file')} could not be read:"
        )
        raise InputError("\n".join([headline, *_lines(self.errors)]))


def _lines(problems: tuple[Problem, ...]) -> list[str]:
    lines = [f"  {one_line(each.path)}: {one_line(each.message)}" for each in problems[:_ERRORS_SHOWN]]
    if len(problems) > _ERRORS_SHOWN:
        lines.append(f"  and {len(problems) - _ERRORS_SHOWN:,} more")
    return lines
