"""The two ways in which skills reach the agent: in its prompt, or as a catalog that it loads from."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar, Literal

from skillaudit.agents.trajectory import Trajectory
from skillaudit.core.errors import suggest
from skillaudit.core.prompts import Prompt
from skillaudit.core.records import digest
from skillaudit.library import Skill, SkillFileError, read_skill_file, skill_files
from skillaudit.suites import Status, Tool

Delivery = Literal["inject", "catalog"]


def _text_tool(name: str, description: str, *parameters: str) -> Tool:
    properties = {parameter: {"type": "string"} for parameter in parameters}
    schema = {"type": "object", "properties": properties, "required": list(parameters)}
    return Tool(name=name, description=description, parameters=schema, read_only=True)


LOAD_SKILL = _text_tool("load_skill", "Read a skill's instructions.", "name")
READ_SKILL_FILE = _text_tool("read_skill_file", "Read a file that comes with a skill.", "name", "path")


@dataclass(frozen=True)
class Briefing(ABC):
    """The skills that one request is given."""

    skills: tuple[Skill, ...] = ()
    _prompt: ClassVar[Prompt]

    @staticmethod
    def of(delivery: Delivery, skills: Iterable[Skill]) -> "Briefing":
        """Without skills there is nothing to deliver, so both deliveries share those episodes."""
        given = tuple(skills)
        return Catalog(given) if given and delivery == "catalog" else Injection(given)

    @property
    @abstractmethod
    def text(self) -> str:
        """What is added to the agent's prompt."""

    @property
    @abstractmethod
    def key(self) -> str:
        """A hash of all that the agent sees before it loads anything."""

    @abstractmethod
    def seen(self, trajectory: Trajectory) -> tuple[str, ...]:
        """The ids of the skills whose instructions reached the agent."""

    def explains(self, trajectory: Trajectory) -> bool:
        """Whether all that the agent loaded in a stored trajectory would read the same now."""
        return True


@dataclass(frozen=True)
class Injection(Briefing):
    _prompt = Prompt(__file__, "inject.md")

    @property
    def text(self) -> str:
        return self._prompt.render(skills=self.skills) if self.skills else ""

    @cached_property
    def key(self) -> str:
        return digest(self._prompt.source, [skill.digest for skill in self.skills]) if self.skills else ""

    def seen(self, trajectory: Trajectory) -> tuple[str, ...]:
        return tuple(skill.id for skill in self.skills)


NO_SKILLS = Injection()


@dataclass(frozen=True)
class Catalog(Briefing):
    files: Mapping[str, Mapping[str, str]] | None = None
    """Each skill's other files by name, where the library's folder is out of reach."""

    tools: ClassVar[tuple[Tool, ...]] = (LOAD_SKILL, READ_SKILL_FILE)
    _prompt = Prompt(__file__, "catalog.md")

    @cached_property
    def text(self) -> str:
        return self._prompt.render(skills=self._listing)

    @cached_property
    def key(self) -> str:
        listing = [(name, skill.description) for name, skill in self._listing.items()]
        return digest(self._prompt.source, self.tools, listing)

    @cached_property
    def self_contained(self) -> "Catalog":
        """A copy that carries its files, for a worker on another machine."""
        return Catalog(self.skills, {skill.id: dict(_readable_files(skill)) for skill in self.skills})

    def seen(self, trajectory: Trajectory) -> tuple[str, ...]:
        reads = (step for step in trajectory.steps if step.reads_skill and step.status == "executed")
        skills = (self._find(step.arguments["name"]) for step in reads)
        return tuple(dict.fromkeys(skill.id for skill in skills if skill))

    def explains(self, trajectory: Trajectory) -> bool:
        reads = (step for step in trajectory.steps if step.reads_skill and step.status != "malformed")
        return all(self.serve(step.tool, step.arguments) == (step.status, step.result) for step in reads)

    def serve(self, tool: str, arguments: Mapping[str, Any]) -> tuple[Status, str]:
        """Answer a call of one of the catalog's tools."""
        required = (LOAD_SKILL if tool == LOAD_SKILL.name else READ_SKILL_FILE).parameters["required"]
        if not all(isinstance(arguments.get(name), str) for name in required):
            return "malformed", f"Error: {tool} needs {' and '.join(required)}, as text."
        skill = self._find(arguments["name"])
        if skill is None:
            return "rejected", f"Error: there is no such skill. {suggest(arguments['name'], self._listing)}"
        files = dict(_readable_files(skill)) if self.files is None else self.files[skill.id]
        if tool == LOAD_SKILL.name:
            return "executed", skill.body.strip() + (f"\n\nFiles: {', '.join(files)}" if files else "")
        path = arguments["path"].strip().replace("\\", "/").removeprefix("./")
        if path == "SKILL.md":
            return "executed", skill.body.strip()
        if path not in files:
            return "rejected", f"Error: this skill has no such file to read. {suggest(path, files)}"
        return "executed", files[path]

    @cached_property
    def _listing(self) -> dict[str, Skill]:
        """Skills by the name under which they are listed: their own, or their id where names clash."""
        uses = Counter(word for skill in self.skills for word in {skill.name, skill.id})
        return {skill.name if uses[skill.name] == 1 else skill.id: skill for skill in self.skills}

    def _find(self, name: str) -> Skill | None:
        wanted = name.strip().casefold()
        loosely = (skill for listed, skill in self._listing.items() if listed.casefold() == wanted)
        return self._listing.get(name) or next(loosely, None)


def _readable_files(skill: Skill) -> Iterable[tuple[str, str]]:
    for name in skill_files(skill):
        try:
            yield name, read_skill_file(skill, name)
        except SkillFileError:
            continue
