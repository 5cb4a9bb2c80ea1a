"""The skills that a sandbox holds, and which of their files an episode opens."""

import hashlib
import posixpath
from collections.abc import Iterable, Iterator, Mapping
from pathlib import PurePosixPath

from skillaudit.core.records import digest
from skillaudit.worlds.base import Effect
from skillaudit.worlds.sandbox.effects import SKILL, effect
from skillaudit.worlds.sandbox.isolator import File

SKILLS = "/skills"
"""Where skills lie in a sandbox, and where any agent is told that they do."""
SkillFiles = Mapping[str, Mapping[str, File]]
"""By skill id, then by path from the skill's folder. A file that skills share begins with `../`."""


def folder_of(skill: str) -> str:
    return posixpath.normpath(f"{SKILLS}/{skill}")


def files_digest(files: Mapping[str, File]) -> str:
    return digest(
        {name: [hashlib.sha256(each.content).hexdigest(), each.executable] for name, each in files.items()}
    )


class Shelf:
    def __init__(self, skills: SkillFiles) -> None:
        self.skills = skills
        self.files: dict[str, File] = {}
        self._owners: dict[str, list[tuple[str, str]]] = {}
        for skill, files in skills.items():
            for name, file in files.items():
                if (path := posixpath.normpath(f"{folder_of(skill)}/{name}")).startswith(f"{SKILLS}/"):
                    self.files[path] = file
                    self._owners.setdefault(path, []).append((skill, name))

    @property
    def folders(self) -> list[str]:
        return sorted({str(parent) for path in self.files for parent in PurePosixPath(path).parents} - {"/"})

    def effects(self, opened: Iterable[str], typed: str) -> Iterator[Effect]:
        """A skill is used if a file or folder of it was opened, or named: that may find a file missing."""
        used: dict[str, list[str]] = {}
        paths = list(opened)
        for skill in self.skills:
            folder = folder_of(skill)
            if f"{folder}/" in typed or any(f"{path}/".startswith(f"{folder}/") for path in paths):
                used[skill] = []
        for skill, name in (owner for path in paths for owner in self._owners.get(path, ())):
            used.setdefault(skill, []).append(name)
        for skill, names in used.items():
            yield effect(SKILL, id=skill, digest=files_digest(self.skills[skill]), opened=sorted(set(names)))
