"""The delivery of agent clients: the skills lie on a disk, and the client finds and loads them itself."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

from skillaudit.agents.delivery import Briefing
from skillaudit.agents.trajectory import Trajectory
from skillaudit.core.records import digest
from skillaudit.library.discovery import SKILL_FILE
from skillaudit.library.layout import Content, laid_out

_READ_AT_START = ("agents/", ".")
"""Where clients keep a skill's settings, such as Codex's agents/openai.yaml."""


@dataclass(frozen=True)
class Installed(Briefing):
    delivery = "installed"

    @cached_property
    def files(self) -> Mapping[str, Mapping[str, Content]]:
        """By skill id, then by path from the skill's folder. Once read, they go along to any worker."""
        return {skill.id: laid_out(skill) for skill in self.skills}

    @cached_property
    def digests(self) -> Mapping[str, str]:
        return {skill: _digest(files) for skill, files in self.files.items()}

    @property
    def text(self) -> str:
        return ""

    @cached_property
    def key(self) -> str:
        seen_at_start = [
            (
                skill.id,
                skill.summary,
                self.files[skill.id][SKILL_FILE].data.decode().replace(skill.body, "").strip(),
                _digest({name: file for name, file in self.files[skill.id].items() if _is_setting(name)}),
            )
            for skill in self.skills
        ]
        return digest("installed", seen_at_start)

    def seen(self, trajectory: Trajectory) -> tuple[str, ...]:
        return trajectory.loaded.skills if trajectory.loaded else ()

    def files_read(self, trajectory: Trajectory) -> set[tuple[str, str]]:
        return set(trajectory.loaded.files) if trajectory.loaded else set()

    def explains(self, trajectory: Trajectory) -> bool:
        return trajectory.loaded is not None and trajectory.loaded.touched.items() <= self.digests.items()


def _is_setting(name: str) -> bool:
    return name.startswith(_READ_AT_START) and not name.startswith("../")


def _digest(files: Mapping[str, Content]) -> str:
    return digest(
        {name: [hashlib.sha256(file.data).hexdigest(), file.executable] for name, file in files.items()}
    )
