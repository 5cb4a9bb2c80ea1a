"""Read a sandbox's folders from outside, following no link and opening no pipe."""

import hashlib
import os
import stat
import time
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace

MAX_ENTRIES = 20_000
_MAX_DEPTH = 40
_MAX_FILE = 8 * 2**20
_MAX_READ = 128 * 2**20
_CLOCK_TICK = 20_000_000
"""Nanoseconds within which a second write may leave a file's times as they were."""
_OPEN = os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK | os.O_NOCTTY


@dataclass(frozen=True, slots=True)
class Entry:
    mode: int
    stamp: tuple[int, int, int]
    """The inode, and the times of its last write and last change. No program can set the latter."""
    content: bytes | None = b""
    """A file's bytes or a link's target. None if it could not be read."""
    digest: str = ""
    fresh: bool = False

    @property
    def is_folder(self) -> bool:
        return stat.S_ISDIR(self.mode)

    def same_as(self, other: "Entry") -> bool:
        return (self.mode, self.digest) == (other.mode, other.digest)


Tree = Mapping[str, Entry]
"""By the path that effects use: relative to the workspace, `~/…` in the home folder, or else absolute."""


class Scan:
    """One pass over some folders. It reads only the files that differ from the `earlier` pass."""

    def __init__(self, earlier: Tree, *, unchanged: bool = False, skipped: tuple[str, ...] = ()) -> None:
        """With `unchanged`, the files are a new copy of the earlier ones, and only their stamps differ."""
        self.tree: dict[str, Entry] = {}
        self.incomplete: str | None = None
        self._earlier, self._unchanged, self._skipped = earlier, unchanged, skipped
        self._read, self._began = 0, time.time_ns()

    def add(self, folder: int, prefix: str, depth: int = 0) -> "Scan":
        try:
            # A listing of its own, since the one that the descriptor has is shared with other threads.
            listing = os.open(".", _OPEN, dir_fd=folder)
        except OSError:
            self.incomplete = f'the folder "{prefix or "."}" could not be read'
            return self
        try:
            for name in os.listdir(listing):  # noqa: PTH208 (a descriptor has no path)
                path = prefix + os.fsencode(name).decode(errors="backslashreplace")
                if len(self.tree) >= MAX_ENTRIES or depth > _MAX_DEPTH:
                    self.incomplete = (
                        f"there are over {MAX_ENTRIES:,} files, or {_MAX_DEPTH} levels of folders"
                    )
                    break
                if path not in self._skipped:
                    self._visit(listing, name, path, depth)
        finally:
            os.close(listing)
        return self

    def _visit(self, folder: int, name: str, path: str, depth: int) -> None:
        try:
            status = os.stat(name, dir_fd=folder, follow_symlinks=False)
            stamp = status.st_ino, status.st_mtime_ns, status.st_ctime_ns
            if stat.S_ISDIR(status.st_mode):
                self.tree[path] = Entry(status.st_mode, stamp)
                inner = os.open(name, _OPEN | os.O_DIRECTORY, dir_fd=folder)
                try:
                    self.add(inner, f"{path}/", depth + 1)
                finally:
                    os.close(inner)
            elif (old := self._earlier.get(path)) and old.stamp == stamp and not old.fresh:
                self.tree[path] = old
            elif old and self._unchanged:
                self.tree[path] = replace(old, mode=status.st_mode, stamp=stamp, fresh=False)
            else:
                content = self._content(folder, name, status)
                digest = str(stamp) if content is None else hashlib.sha256(content).hexdigest()
                fresh = status.st_ctime_ns > self._began - _CLOCK_TICK
                self.tree[path] = Entry(status.st_mode, stamp, content, digest, fresh)
        except FileNotFoundError:
            return
        except OSError:
            self.incomplete = f'"{path}" could not be read'

    def _content(self, folder: int, name: str, status: os.stat_result) -> bytes | None:
        if stat.S_ISLNK(status.st_mode):
            return os.fsencode(os.readlink(name, dir_fd=folder))
        if not stat.S_ISREG(status.st_mode):
            return b""
        if status.st_size <= _MAX_FILE and self._read < _MAX_READ:
            self._read += status.st_size
            with suppress(PermissionError), os.fdopen(os.open(name, _OPEN, dir_fd=folder), "rb") as file:
                return file.read(status.st_size)
        return None
