"""Every file under a library's folder, whether or not the loader reads it."""

import hashlib
import os
import posixpath
import re
from bisect import bisect_left
from collections import deque
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from skillaudit.core.errors import InputError
from skillaudit.library import git, limits
from skillaudit.library.discovery import EVALS, REVISIONS, holds_skill, is_skill_file
from skillaudit.library.text import UnreadableError, read_text

_BOOKKEEPING = frozenset({".hg", ".skillaudit", REVISIONS})
_LFS_POINTER = re.compile(rb"version https://git-lfs\S+\r?\noid sha256:([0-9a-f]{64})\r?\nsize \d+\s*")
_HEAD_BYTES = 512


@dataclass(frozen=True)
class File:
    path: str
    """From the library's folder, with `/`."""
    real: str
    """Where it lies on disk, after every link."""

    @property
    def name(self) -> str:
        return posixpath.basename(self.path)

    @property
    def is_regular(self) -> bool:
        return os.path.isfile(self.real)  # noqa: PTH113 (Path.is_file may raise)

    @property
    def size(self) -> int:
        return Path(self.real).stat().st_size if self.is_regular else 0

    @property
    def executable(self) -> bool:
        return self.is_regular and bool(Path(self.real).stat().st_mode & 0o100)

    @cached_property
    def head(self) -> bytes:
        return self.read(_HEAD_BYTES)

    @cached_property
    def content(self) -> str:
        """The SHA-256 of its bytes. A Git LFS pointer gives that of the file which it stands for."""
        if not self.is_regular:
            return f"not a file: {posixpath.basename(self.real)}"
        if pointer := _LFS_POINTER.fullmatch(self.head):
            return pointer[1].decode()
        try:
            with Path(self.real).open("rb") as stream:
                return hashlib.file_digest(stream, "sha256").hexdigest()
        except OSError:
            return f"unreadable: {self.real}"

    @cached_property
    def portable_content(self) -> str:
        """The same for every checkout, whichever line ends git gave it."""
        data = self.read() if self.size <= limits.SKILL_BYTES else b""
        if b"\r\n" not in data or _LFS_POINTER.fullmatch(self.head):
            return self.content
        return hashlib.sha256(data.replace(b"\r\n", b"\n")).hexdigest()

    def read(self, most: int = -1) -> bytes:
        """Nothing, if it is not a file that can be read."""
        if not self.is_regular:
            return b""
        try:
            with Path(self.real).open("rb") as stream:
                return stream.read(most)
        except OSError:
            return b""

    def text(self, limit: int = limits.OTHER_FILE_BYTES) -> str:
        if _LFS_POINTER.fullmatch(self.head):
            raise UnreadableError("a Git LFS pointer, not the file. Run: git lfs pull")
        return read_text(Path(self.real), limit)[0]


@dataclass(frozen=True)
class _Listing:
    files: dict[str, File]
    folders: dict[str, str]
    """The path of each folder by its real one. A folder that is reached twice is listed once."""
    aliases: dict[str, str]
    """Links to folders that are listed under another path."""
    empty: list[str]


@dataclass(frozen=True)
class Tree:
    """Nothing is read until it is asked for. The library's own folder has the path ""."""

    root: Path

    def __reduce__(self) -> tuple[type["Tree"], tuple[Path]]:
        # A skill carries its tree to every worker, and the listing of a large library must not go along.
        return Tree, (self.root,)

    @property
    def files(self) -> dict[str, File]:
        return self._listing.files

    @property
    def aliases(self) -> dict[str, str]:
        return self._listing.aliases

    @cached_property
    def submodules(self) -> frozenset[str]:
        """Those that are not checked out."""
        return frozenset(git.submodules_among(self.root, self._listing.empty))

    def place(self, folder: str) -> str | None:
        """The path of a folder on disk, if the tree holds it."""
        return self._listing.folders.get(os.path.realpath(folder))

    def target(self, file: File) -> File | None:
        """The file itself, or the one in the tree that it links to. None if that lies outside."""
        folder, name = os.path.split(file.real)
        place = self._listing.folders.get(folder)
        return None if place is None else self.files.get(posixpath.join(place, name))

    def under(self, folder: str) -> list[str]:
        if not folder:
            return self._paths
        # "0" is the character after "/".
        return self._paths[bisect_left(self._paths, f"{folder}/") : bisect_left(self._paths, f"{folder}0")]

    def find(self, path: str) -> str | None:
        """The file or folder that a normalised path leads to. Letter case is forgiven, as on macOS."""
        here = ""
        for part in path.split("/"):
            step = f"{here}/{part}" if here else part
            found = step if step in self.files else self._spellings.get(step.casefold())
            if found is None:
                return None
            here = self.aliases.get(found, found)
        return here

    def holder(self, path: str) -> str | None:
        """The folder of the nearest SKILL.md at or above a file. One inside an evals folder holds nothing."""
        return self._standing(path)[0]

    def in_evals(self, path: str) -> bool:
        """Whether a file is in a skill's evals folder, or in one that is part of no skill."""
        return self._standing(path)[1] or any(path.startswith(f"{each}/") for each in self._linked_evals)

    def _standing(self, path: str) -> tuple[str | None, bool]:
        here, holder, loose_evals = "", None, False
        for part in path.split("/"):
            if here in self._skill_folders:
                holder, loose_evals = here, False
            here = posixpath.join(here, part)
            if part.lower() == EVALS and here != path:
                if holder == posixpath.dirname(here):
                    return holder, True
                loose_evals = holder is None
        return holder, loose_evals

    @cached_property
    def _linked_evals(self) -> list[str]:
        return [target for link, target in self.aliases.items() if self._standing(f"{link}/")[1]]

    @cached_property
    def _skill_folders(self) -> frozenset[str]:
        return frozenset(
            posixpath.dirname(path) for path, file in self.files.items() if is_skill_file(file.name)
        )

    @cached_property
    def _paths(self) -> list[str]:
        return sorted(self.files)

    @cached_property
    def _spellings(self) -> dict[str, str]:
        return {
            path.casefold(): path for path in (*self._listing.folders.values(), *self.aliases, *self.files)
        }

    @cached_property
    def _listing(self) -> _Listing:
        found = _Listing({}, {}, {}, [])
        # Links wait until the real folders are done, so that a folder reached both ways has its real path.
        folders, links = deque([("", str(self.root))] if self.root.is_dir() else []), deque[tuple[str, str]]()
        while folders or links:
            path, real = (folders or links).popleft()
            if real in found.folders:
                found.aliases[path] = found.folders[real]
                continue
            found.folders[real] = path
            try:
                with os.scandir(real) as listing:
                    entries = sorted(listing, key=lambda entry: entry.name)
            except OSError:
                found.files[path] = File(path, real)
                continue
            if not entries:
                found.empty.append(path)
            for entry in entries:
                if entry.name == ".git" or (entry.name in _BOOKKEEPING and not path):
                    continue
                inner, linked = posixpath.join(path, entry.name), entry.is_symlink()
                target = os.path.realpath(entry.path) if linked else entry.path
                if self._leads_down(Path(target)) if linked else entry.is_dir():
                    (links if linked else folders).append((inner, target))
                else:
                    found.files[inner] = File(inner, target)
            if len(found.files) + len(found.folders) > limits.ENTRIES:
                raise InputError(
                    f"{self.root}: past the limit of {limits.ENTRIES:,} files. Name a smaller folder."
                )
        return found

    def _leads_down(self, target: Path) -> bool:
        is_folder = os.path.isdir(target)  # noqa: PTH112 (Path.is_dir may raise)
        return is_folder and (target not in self.root.parents or holds_skill(target))
