"""Store the skills that an analysis makes in its run folder, and never in or over the user's own."""

import hashlib
import shutil
from collections.abc import Mapping
from pathlib import Path

from skillaudit.authoring.skills.patch import edited_file, library_folder
from skillaudit.core.errors import InputError
from skillaudit.core.files import write_atomically
from skillaudit.core.records import digest
from skillaudit.library import Library, Skill, skill_files, write_skill
from skillaudit.library.discovery import NOT_SEARCHED

_STAMP = ".written-by-skillaudit"


class SkillFolder:
    """A folder in the run. Making one fails if filling it would change or lose something of the user's."""

    def __init__(self, path: Path, library: Library, overwrite: bool) -> None:
        self.path, self._library = path, library
        here, root = self.path.resolve(), library_folder(self._library)
        inside = root and here.is_relative_to(root) and NOT_SEARCHED.isdisjoint(here.relative_to(root).parts)
        if inside or (root and root.is_relative_to(here)):
            raise InputError(
                f"{self.path}: skills stored here would change the library {self._library.source}. "
                "Choose an --out that is outside it."
            )
        if self.path.is_symlink() or self.path.is_file():
            raise InputError(
                f"{self.path}: this is in the way of a folder. Move it, or choose another --out."
            )
        if not overwrite and not self._is_as_written():
            raise InputError(
                f"{self.path}: it holds files that skillaudit did not write, or that were edited since. "
                "Choose another --out, or add --overwrite to replace them."
            )

    def store(self, libraries: Mapping[str, Library], files: Mapping[str, bytes] | None = None) -> None:
        """Replace the folder's content with these libraries and files, by their paths in it."""
        if self.path.exists():
            shutil.rmtree(self.path)
        try:
            for folder, library in libraries.items():
                for skill in library.skills:
                    self._write(skill, self.path / folder)
            for name, text in (files or {}).items():
                write_atomically(self.path / name, text)
        finally:
            write_atomically(self.path / _STAMP, self._digest())

    def _write(self, skill: Skill, root: Path) -> None:
        file = write_skill(skill, root)
        if (original := self._library.by_id.get(skill.id)) and (text := edited_file(original, skill)):
            write_atomically(file, text)
        for name in skill_files(skill):
            source, copy = Path(skill.folder or "", name), file.parent / name
            if source.is_file():
                copy.parent.mkdir(parents=True, exist_ok=True)
                copy.write_bytes(source.read_bytes())
                copy.chmod(source.stat().st_mode & 0o777 | 0o600)

    def _is_as_written(self) -> bool:
        stamp = self.path / _STAMP
        return not self._files() or (stamp.is_file() and stamp.read_bytes() == self._digest().encode())

    def _digest(self) -> str:
        files = {file.relative_to(self.path).as_posix(): file for file in self._files()}
        return digest({name: hashlib.sha256(file.read_bytes()).hexdigest() for name, file in files.items()})

    def _files(self) -> list[Path]:
        return [file for file in self.path.rglob("*") if file.is_file() and file.name != _STAMP]
