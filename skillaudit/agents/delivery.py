"""The two ways in which skills reach the agent: in its prompt, or as a catalog that it loads from."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, ClassVar, Literal

from skillaudit.agents.mounting import directions, mounted_files, unchanged, used
from skillaudit.agents.trajectory import Trajectory
from skillaudit.core.errors import suggest
from skillaudit.core.prompts import Prompt
from skillaudit.core.records import digest
from skillaudit.library.files import listed_files, meant_file, named_files
from skillaudit.library.naming import FOLDER_VARIABLE
from skillaudit.library.skill import Skill, invocation, is_command
from skillaudit.suites import Status, Tool
from skillaudit.worlds.sandbox.skills import SkillFiles, folder_of

Delivery = Literal["inject", "catalog", "installed"]
"""`installed` is a client's, and no other agent's."""

_ATTACHMENTS = Prompt(__file__, "attachments.md")


def _text_tool(name: str, description: str, *parameters: str) -> Tool:
    properties = {parameter: {"type": "string"} for parameter in parameters}
    schema = {"type": "object", "properties": properties, "required": list(parameters)}
    return Tool(name=name, description=description, parameters=schema, read_only=True)


LOAD_SKILL = _text_tool("load_skill", "Read a skill's instructions.", "name")
READ_SKILL_FILE = _text_tool("read_skill_file", "Read a file that comes with a skill.", "name", "path")


def as_delivered(skill: Skill, arguments: str | None = None) -> Skill:
    """The skill as a client shows it. `arguments` are the words after `/name`, if a request invoked it."""
    body = FOLDER_VARIABLE.sub(lambda _: folder_of(skill.id), skill.body)
    if arguments is not None:
        body = body.replace("$ARGUMENTS", arguments)
    if skill.attachments:
        body = f"{body}\n\n{_ATTACHMENTS.render(attachments=skill.attachments)}"
    if (body, skill.summary) == (skill.body, skill.description):
        return skill
    shown = {"description": skill.summary, "when_to_use": "", "body": body, "attachments": ()}
    return skill.model_copy(update=shown)


@dataclass(frozen=True)
class Briefing(ABC):
    """The skills that one request is given."""

    skills: tuple[Skill, ...] = ()
    command: str = ""
    """The request's prompt, if it starts with `/` and so may invoke a skill."""
    delivery: ClassVar[Delivery] = "inject"
    _prompt: ClassVar[Prompt]

    @staticmethod
    def of(delivery: Delivery, skills: Iterable[Skill], prompt: str = "") -> "Briefing":
        """Without skills there is nothing to deliver, so both deliveries share those episodes."""
        given, command = tuple(skills), prompt if is_command(prompt) else ""
        if delivery == "inject":
            return Injection(given, command)
        if delivery == "installed":
            from skillaudit.agents.installed import Installed

            return Installed(given) if given else Injection()
        catalog = Catalog(given, command)
        return catalog if catalog.invoked or not all(each.hidden for each in given) else Injection()

    @cached_property
    def invoked(self) -> Skill | None:
        return invocation(self.command, self.skills)

    @cached_property
    def delivered(self) -> tuple[Skill, ...]:
        """The skills that the agent may meet, as it would read them."""
        return tuple(map(self._shown, self.skills))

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

    def files_read(self, trajectory: Trajectory) -> set[tuple[str, str]]:
        """The other files that reached the agent: a skill's id, and a path from that skill's folder."""
        seen = set(self.seen(trajectory))
        return {(each.id, path) for each in self.skills if each.id in seen for path, _ in each.attachments}

    def explains(self, trajectory: Trajectory) -> bool:
        """Whether all that the agent loaded or used in a stored trajectory would be the same now."""
        digests = used(trajectory)
        return not digests or unchanged(digests, self.mounted)

    @cached_property
    def mounted(self) -> SkillFiles:
        """The files that a sandbox holds."""
        skills = {each.id: each for each in self.skills}
        return {each.id: mounted_files(skills[each.id], each) for each in self.delivered}

    @cached_property
    def mounted_key(self) -> str:
        """A hash of what a sandbox shows of them before any is used."""
        return digest(directions(self.delivered, self.mounted), self._layout())

    def _layout(self) -> object:
        return {skill: sorted(files) for skill, files in self.mounted.items()}

    def _shown(self, skill: Skill) -> Skill:
        return as_delivered(
            skill, "".join(self.command.split(maxsplit=1)[1:]) if skill is self.invoked else None
        )


@dataclass(frozen=True)
class Injection(Briefing):
    _prompt = Prompt(__file__, "inject.md")

    @property
    def text(self) -> str:
        return self._prompt.render(skills=self.delivered) if self.delivered else ""

    @cached_property
    def key(self) -> str:
        return digest(self._prompt.source, [each.digest for each in self.delivered]) if self.delivered else ""

    def seen(self, trajectory: Trajectory) -> tuple[str, ...]:
        return tuple(skill.id for skill in self.delivered)


NO_SKILLS = Injection()


@dataclass(frozen=True)
class Catalog(Briefing):
    files: Mapping[str, tuple[Mapping[str, str], Mapping[str, str]]] | None = None
    """The files that each skill lists and those that it names, where the library's folder is out of reach."""

    delivery = "catalog"
    tools: ClassVar[tuple[Tool, ...]] = (LOAD_SKILL, READ_SKILL_FILE)
    _prompt = Prompt(__file__, "catalog.md")

    @cached_property
    def delivered(self) -> tuple[Skill, ...]:
        return tuple(self._shown(each) for each in self.skills if not each.hidden or each is self.invoked)

    @cached_property
    def text(self) -> str:
        shown = {name: as_delivered(skill) for name, skill in self._listing.items()}
        listing = self._prompt.render(skills=shown) if shown else ""
        return "\n\n".join(filter(None, (listing, self._invocation.text)))

    @cached_property
    def key(self) -> str:
        listing = [(name, skill.summary) for name, skill in self._listing.items()]
        return digest(self._prompt.source, self.tools, listing, *filter(None, [self._invocation.key]))

    @cached_property
    def self_contained(self) -> "Catalog":
        """A copy that carries its files, for a worker on another machine."""
        return replace(self, files={each.id: (listed_files(each), named_files(each)) for each in self.skills})

    def seen(self, trajectory: Trajectory) -> tuple[str, ...]:
        return tuple(dict.fromkeys(skill.id for skill, _ in self._reads(trajectory)))

    def files_read(self, trajectory: Trajectory) -> set[tuple[str, str]]:
        return {
            (skill.id, name)
            for skill, path in self._reads(trajectory)
            for name in (
                [name for name, _ in skill.attachments] if path is None else [self._file(skill, path)[0]]
            )
        }

    def explains(self, trajectory: Trajectory) -> bool:
        reads = (step for step in trajectory.steps if step.reads_skill and step.status != "malformed")
        same = all(self.serve(step.tool, step.arguments) == (step.status, step.result) for step in reads)
        return same and super().explains(trajectory)

    def _layout(self) -> object:
        # The names of a skill's files are in the reply that loads it.
        return sorted(self.mounted)

    def serve(self, tool: str, arguments: Mapping[str, Any]) -> tuple[Status, str]:
        """Answer a call of one of the catalog's tools."""
        required = (LOAD_SKILL if tool == LOAD_SKILL.name else READ_SKILL_FILE).parameters["required"]
        if not all(isinstance(arguments.get(name), str) for name in required):
            return "malformed", f"Error: {tool} needs {' and '.join(required)}, as text."
        skill = self._find(arguments["name"])
        if skill is None:
            return "rejected", f"Error: there is no such skill. {suggest(arguments['name'], self._listing)}"
        if tool == LOAD_SKILL.name:
            files = ", ".join(self._listed(skill))
            return "executed", self._shown(skill).body.strip() + (f"\n\nFiles: {files}" if files else "")
        path, text = self._file(skill, arguments["path"])
        if text is None:
            return (
                "rejected",
                f"Error: this skill has no such file to read. {suggest(path, self._listed(skill))}",
            )
        return "executed", text

    def _file(self, skill: Skill, asked: str) -> tuple[str, str | None]:
        """A file's path from the skill's folder, and its text if the agent may read it."""
        path = FOLDER_VARIABLE.sub(".", asked.strip()).replace("\\", "/").removeprefix("./")
        path = path.removeprefix(f"{folder_of(skill.id)}/")
        if path == "SKILL.md":
            return path, self._shown(skill).body.strip()
        if path in (listed := self._listed(skill)):
            return path, listed[path]
        files = {**(named_files(skill) if self.files is None else self.files[skill.id][1]), **listed}
        found = meant_file(path, skill.id, files)
        return (path, None) if found is None else (found, files[found])

    def _listed(self, skill: Skill) -> Mapping[str, str]:
        if skill.id not in self._read:
            self._read[skill.id] = listed_files(skill) if self.files is None else self.files[skill.id][0]
        return self._read[skill.id]

    @cached_property
    def _read(self) -> dict[str, Mapping[str, str]]:
        """Every stored episode is checked against the files, which are read once for all of them."""
        return {}

    def _reads(self, trajectory: Trajectory) -> Iterator[tuple[Skill, str | None]]:
        """Each skill that was read, with the path that was asked for, or None for its instructions."""
        if self.invoked:
            yield self.invoked, None
        for step in trajectory.steps:
            if (
                step.reads_skill
                and step.status == "executed"
                and (skill := self._find(step.arguments["name"]))
            ):
                yield skill, step.arguments["path"] if step.tool == READ_SKILL_FILE.name else None

    @cached_property
    def _invocation(self) -> Injection:
        return Injection((self.invoked,), self.command) if self.invoked else Injection()

    @cached_property
    def _listing(self) -> dict[str, Skill]:
        """Skills by the name under which they are listed: their own, or their id where names clash."""
        offered = [skill for skill in self.skills if not skill.hidden]
        uses = Counter(word for skill in offered for word in {skill.name, skill.id})
        return {skill.name if uses[skill.name] == 1 else skill.id: skill for skill in offered}

    def _find(self, name: str) -> Skill | None:
        wanted = name.strip().casefold()
        known = [*self._listing.items(), *([(self.invoked.name, self.invoked)] if self.invoked else [])]
        return self._listing.get(name) or next(
            (each for listed, each in known if listed.casefold() == wanted), None
        )
