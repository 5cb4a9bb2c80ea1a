"""The difference between the files of two versions of a library."""

import os
import posixpath
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path

from skillaudit.analyses.gate.base import Base
from skillaudit.analyses.gate.inert import inert_edit
from skillaudit.core.records import digest
from skillaudit.findings.versions import InertRule
from skillaudit.library import Library
from skillaudit.library.discovery import SKILL_FILE
from skillaudit.library.kinds import is_code
from skillaudit.library.tree import File, Tree


class Trees:
    def __init__(self, base: Base, new: Library, own_folders: Iterable[Path] = ()) -> None:
        """`own_folders` are this run's cache and output, which may lie inside the library."""
        assert new.names
        self.base, self.new = base, new.names.tree
        self.old = base.library.names.tree if base.library.names else Tree(Path(os.devnull))
        places = (self.new.place(str(folder)) for folder in own_folders)
        self._own = tuple(f"{place}/" for place in places if place)

    @cached_property
    def changed(self) -> dict[str, tuple[File | None, File | None]]:
        """Both versions of every file that differs, or whose old version cannot be known."""
        paths = (path for path in {*self.old.files, *self.new.files} if not self.is_stray(path))
        pairs = {path: (self.old.files.get(path), self.new.files.get(path)) for path in paths}
        return {
            path: pair for path, pair in sorted((pairs | self.base.beyond).items()) if not self.same(*pair)
        }

    @cached_property
    def relinked(self) -> tuple[str, ...]:
        """The folders that a link leads to in only one of the versions, each ending in `/`."""
        return tuple(f"{target}/" for _, target in self.old.aliases.items() ^ self.new.aliases.items())

    def is_stray(self, path: str) -> bool:
        """Whether a file lies in the work tree and is no part of the library's version."""
        if path.startswith(self._own):
            return True
        if path in self.old.files or not self.base.checkout.ignores(path):
            return False
        # A skill that git ignores is audited all the same, and so its files are too.
        holder = self.new.holder(path)
        skill = posixpath.join(holder or "", SKILL_FILE)
        return "./" not in self.base.checkout.ignored and (
            holder is None or not self.base.checkout.ignores(skill)
        )

    def same(self, old: File | None, new: File | None) -> bool:
        if old is None or new is None or self.base.is_live(old):
            return False
        return self._same_content(old, new) and old.executable == self.executable(new)

    def inert(self, old: File | None, new: File | None) -> InertRule | None:
        """The rule that makes the difference between two versions of a file inert, wherever it lies."""
        if old is None or new is None or self.base.is_live(old):
            return None
        if old.executable != self.executable(new) and (is_code(old) or is_code(new)):
            return None
        return "mode" if self._same_content(old, new) else inert_edit(old, new)

    def executable(self, new: File) -> bool:
        return self.base.checkout.executable.get(new.path, new.executable)

    def state(self, path: str) -> str:
        """Names a file as it is now, or its removal."""
        old, new = self.changed.get(path) or (self.old.files.get(path), self.new.files.get(path))
        if new:
            return digest(new.portable_content, is_code(new) and self.executable(new))
        return digest("removed", old.portable_content if old else "")

    def _same_content(self, old: File, new: File) -> bool:
        if old.content == new.content:
            return True
        return new.path in self.base.checkout.converted and old.portable_content == new.portable_content
