"""The delivery of agent clients: the skills lie on a disk, and the client finds and loads them itself."""

from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from skillaudit.agents.delivery import Briefing
from skillaudit.agents.mounting import mounted_files, unchanged
from skillaudit.agents.trajectory import Trajectory
from skillaudit.core.records import digest
from skillaudit.library import Skill, limits, read_skill_file
from skillaudit.library.discovery import SKILL_FILE, is_skill_file
from skillaudit.library.frontmatter import parse
from skillaudit.library.text import UnreadableError, read_text
from skillaudit.worlds.sandbox.isolator import File
from skillaudit.worlds.sandbox.skills import SkillFiles, files_digest

_READ_AT_START = ("agents/", ".")
"""Where clients keep a skill's settings, such as Codex's agents/openai.yaml."""


@dataclass(frozen=True)
class Installed(Briefing):
    delivery = "installed"

    @cached_property
    def mounted(self) -> SkillFiles:
        """Once they are read, the files go along to any worker."""
        return {
            skill.id: mounted_files(skill, skill) | {SKILL_FILE: File(_skill_file(skill).encode())}
            for skill in self.skills
        }

    @cached_property
    def mounted_key(self) -> str:
        return ""

    @property
    def text(self) -> str:
        return ""

    @cached_property
    def key(self) -> str:
        seen_at_start = [
            (
                skill.id,
                skill.summary,
                _listed_part(self.mounted[skill.id][SKILL_FILE].content.decode(), skill),
                files_digest(
                    {name: file for name, file in self.mounted[skill.id].items() if _is_setting(name)}
                ),
            )
            for skill in self.skills
        ]
        return digest("installed", seen_at_start)

    def seen(self, trajectory: Trajectory) -> tuple[str, ...]:
        return trajectory.loaded.skills if trajectory.loaded else ()

    def files_read(self, trajectory: Trajectory) -> set[tuple[str, str]]:
        return set(trajectory.loaded.files) if trajectory.loaded else set()

    def explains(self, trajectory: Trajectory) -> bool:
        return trajectory.loaded is not None and unchanged(trajectory.loaded.touched, self.mounted)


def _listed_part(text: str, skill: Skill) -> str:
    """All but the instructions, unless a client has to make a description of those."""
    return text.replace(skill.body, "").strip() if parse(text).description else text


def _is_setting(name: str) -> bool:
    return name.startswith(_READ_AT_START) and not name.startswith("../")


def _skill_file(skill: Skill) -> str:
    """The file with its whole front matter, but with the instructions that the skill has in this arm."""
    for path in Path(skill.folder).iterdir() if skill.folder else ():
        with suppress(UnreadableError):
            if is_skill_file(path.name):
                written = parse(text := read_text(path, limits.SKILL_BYTES)[0])
                listed = (
                    written.name or skill.name,
                    written.description or skill.description,
                    written.when_to_use,
                )
                if listed != (skill.name, skill.description, skill.when_to_use):
                    break
                if written.body == skill.body:
                    return text
                if written.body and written.description and written.body in text:
                    start, _, end = text.rpartition(written.body)
                    return start + skill.body + end
    return read_skill_file(skill, SKILL_FILE)
