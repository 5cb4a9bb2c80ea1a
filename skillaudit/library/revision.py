"""Load a library as it was at a git revision, from a copy unpacked in the cache."""

import hashlib
import os
import posixpath
import shutil
import time
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from skillaudit.core.errors import InputError
from skillaudit.core.records import digest
from skillaudit.library import git
from skillaudit.library.discovery import REVISIONS
from skillaudit.library.loading import read_library, shipped_library
from skillaudit.library.skill import Library, Problem
from skillaudit.library.text import shown

_LINK_HOPS = 40
_COPIES_KEPT = 8
# A run reads a skill's other files as it goes, so a copy that was opened lately is never removed.
_IN_USE_SECONDS = 24 * 3600


def load_revision(library: str | Path, revision: str, cache_dir: Path) -> Library:
    """The library at a revision, with the ids that it has in the work tree. Absent there, it is empty."""
    return unpack_revision(library, git.find_commit(repository_of(library), revision), revision, cache_dir)[0]


def repository_of(library: str | Path) -> Path:
    return _locate(library)[1]


def unpack_revision(
    library: str | Path, commit: str, revision: str, cache_dir: Path, also: Iterable[Path] = ()
) -> tuple[Library, Path]:
    """The library at a commit that the user calls `revision`, and the copy of the repository that it is in.

    `also` are other files of the work tree whose old versions are wanted.
    """
    label, (place, top, relative) = Path(library).as_posix(), _locate(library)
    selection = _Selection(top, commit)
    # A library that is one SKILL.md still has that skill's files.
    selection.include(posixpath.dirname(relative) if place.is_file() else relative)
    for file in also:
        selection.include(os.path.relpath(file, top))
    home = _unpack(selection, cache_dir.resolve() / REVISIONS)
    copy = home / relative
    old = read_library(copy, label, place) if copy.exists() else Library(label)

    def dated(problem: Problem) -> Problem:
        return Problem(path=f"{revision}:{problem.path}", message=problem.message)

    unfetched = (
        "a submodule whose commit is not here. Run `git submodule update --init` and `git fetch` in it"
    )
    missing = [Problem(path=shown(path), message=unfetched) for path in selection.missing]
    old = replace(
        old,
        source=f"git:{revision}",
        warnings=tuple(map(dated, old.warnings)),
        errors=tuple(map(dated, (*old.errors, *missing))),
    )
    return old, home


def _locate(library: str | Path) -> tuple[Path, Path, str]:
    """The library, its repository, and its path in that. Links on that path are left to the revision."""
    label = Path(library).as_posix()
    if shipped_library(label):
        raise InputError(f"{label} has no git history. Name a library in your repository.")
    place = Path(os.path.abspath(os.path.expanduser(library)))  # noqa: PTH100, PTH111 (links stay)
    try:
        top = git.top_level(next(folder for folder in (place, *place.parents) if folder.is_dir()))
    except git.GitError as error:
        raise InputError(
            f"{label}: a git revision needs the library to be in a git repository (git: {error}). "
            "Run this in a clone, or give the base as a folder."
        ) from error
    for folder in (*reversed(place.parents), place):
        if (real := folder.resolve()).is_relative_to(top):
            return place, top, (real.relative_to(top) / place.relative_to(folder)).as_posix()
    raise InputError(f"{label}: outside the work tree of its repository, {top}. Give the base as a folder.")


class _Selection:
    """The part of a commit that a library needs: its own folder and whatever its links lead to."""

    def __init__(self, top: Path, commit: str) -> None:
        self._top = top
        self._entries = dict(git.entries(top, commit))
        self._paths = sorted(self._entries)
        self._targets = self._read_links(self._entries)
        self.files: dict[str, git.Entry] = {}
        self.links: dict[str, str] = {}
        self.missing: list[str] = []

    def include(self, path: str) -> None:
        waiting, done = [self._follow(self._top / path)], set()
        while waiting:
            place = waiting.pop()
            if place in done or not place.is_relative_to(self._top):
                continue
            done.add(place)
            for name in self._under(place.relative_to(self._top).as_posix()):
                entry = self._entries[name]
                if entry.mode == git.LINK:
                    waiting.append(self._follow(self._top / name))
                elif entry.mode == git.SUBMODULE:
                    self._open_submodule(name)
                    waiting.append(self._top / name)
                    done.discard(self._top / name)
                else:
                    self.files[name] = entry

    def _under(self, path: str) -> list[str]:
        if path == ".":
            return [name for name in self._paths if name in self._entries]
        # "0" is the character after "/".
        span = self._paths[bisect_left(self._paths, f"{path}/") : bisect_left(self._paths, f"{path}0")]
        return [name for name in (path, *span) if name in self._entries]

    def _follow(self, path: Path, hops: int = 0) -> Path:
        """Where a path leads in a checkout of the commit. Notes each link on the way."""
        here = Path(path.anchor)
        for part in path.parts[1:]:
            here = here.parent if part == ".." else here / part
            if not here.is_relative_to(self._top):
                here = Path(os.path.realpath(here))
                continue
            name = here.relative_to(self._top).as_posix()
            if name in self._entries and self._entries[name].mode == git.SUBMODULE:
                self._open_submodule(name)
            elif name in self._targets:
                here = self._through_link(name, hops)
        return here

    def _through_link(self, name: str, hops: int) -> Path:
        link = self._top / name
        if name not in self.links:
            # Until it is resolved it points at itself, so a loop ends here and stays a broken link.
            self.links[name] = link.name
            if hops < _LINK_HOPS:
                target = self._follow(link.parent / self._targets[name], hops + 1)
                # Even an absolute link into the repository must lead to the old files, not the work tree's.
                inside = target.is_relative_to(self._top)
                self.links[name] = os.path.relpath(target, link.parent) if inside else str(target)
        return Path(os.path.normpath(link.parent / self.links[name]))

    def _open_submodule(self, name: str) -> None:
        commit = self._entries.pop(name).oid
        try:
            inner = {f"{name}/{path}": entry for path, entry in git.entries(self._top / name, commit)}
        except git.GitError:
            self.missing.append(name)
            return
        self._entries |= inner
        self._paths = sorted(self._entries)
        self._targets |= self._read_links(inner)

    @staticmethod
    def _read_links(entries: dict[str, git.Entry]) -> dict[str, str]:
        links = {name: entry for name, entry in entries.items() if entry.mode == git.LINK}
        if not links:
            return {}
        contents = git.blobs(next(iter(links.values())).repository, [entry.oid for entry in links.values()])
        return {
            name: os.fsdecode(data.partition(b"\0")[0]) for name, data in zip(links, contents, strict=True)
        }


def _unpack(selection: _Selection, home: Path) -> Path:
    """A folder named by its content, so commits that leave the library alone share one."""
    from filelock import FileLock

    copy = home / digest(
        {name: (entry.mode, entry.oid) for name, entry in selection.files.items()}, selection.links
    )
    home.mkdir(parents=True, exist_ok=True)
    with FileLock(home / ".lock"):
        if not _is_intact(copy, selection):
            shutil.rmtree(copy, ignore_errors=True)
            _write(copy, selection)
        os.utime(copy)
        copies = sorted((path.stat().st_mtime, path) for path in home.iterdir() if path.is_dir())
        for opened, path in copies[:-_COPIES_KEPT]:
            if time.time() - opened > _IN_USE_SECONDS:
                shutil.rmtree(path, ignore_errors=True)
    return copy


def _write(copy: Path, selection: _Selection) -> None:
    copy.mkdir(exist_ok=True)
    by_repository = defaultdict(list)
    for name, entry in selection.files.items():
        by_repository[entry.repository].append(name)
    # Every folder exists before any link does, so nothing is ever written through a link.
    for name in (*selection.files, *selection.links):
        (copy / name).parent.mkdir(parents=True, exist_ok=True)
    for repository, names in by_repository.items():
        contents = git.blobs(repository, [selection.files[name].oid for name in names])
        for name, data in zip(names, contents, strict=True):
            (copy / name).write_bytes(data)
            (copy / name).chmod(0o755 if selection.files[name].mode == git.EXECUTABLE else 0o644)
    for name, target in selection.links.items():
        (copy / name).symlink_to(target)


def _is_intact(copy: Path, selection: _Selection) -> bool:
    try:
        return (
            copy.is_dir()
            and all((copy / name).readlink() == Path(target) for name, target in selection.links.items())
            and all(_holds(copy / name, entry) for name, entry in selection.files.items())
        )
    except OSError:
        return False


def _holds(file: Path, entry: git.Entry) -> bool:
    data, oid = file.read_bytes(), entry.oid
    # A cache that was restored from an archive may have lost its modes.
    if os.name == "posix" and bool(file.stat().st_mode & 0o100) != (entry.mode == git.EXECUTABLE):
        return False
    algorithm = "sha1" if len(oid) == 40 else "sha256"
    return (
        hashlib.new(algorithm, b"blob %d\0%b" % (len(data), data), usedforsecurity=False).hexdigest() == oid
    )
