"""A bounded table of bytes by key, shared between processes, in which damage is only a miss."""

import os
import sqlite3
import zlib
from collections.abc import Callable, Iterable, Mapping
from contextlib import closing
from pathlib import Path
from typing import TypeVar

from skillaudit.core.errors import IncompleteError

T = TypeVar("T")


def retrieval_folder(cache_dir: Path) -> Path:
    """The number is the format version: a release that changes the format uses another folder."""
    return cache_dir / "retrieval-1"


def is_writable(path: Path) -> bool:
    """Whether the path can be made or changed, and its lock beside it."""
    folder = next(each for each in path.absolute().parents if each.exists())
    return all(
        os.access(each, os.W_OK) for each in (folder, path, path.with_suffix(".lock")) if each.exists()
    )


class Cache:
    def __init__(self, file: Path, capacity: int) -> None:
        self._file, self._capacity = file, capacity

    def get(self, keys: Iterable[str]) -> dict[str, bytes]:
        wanted = set(keys)

        def read(database: sqlite3.Connection) -> dict[str, bytes]:
            found = {}
            for key in wanted:
                row = database.execute("SELECT value, checksum FROM entries WHERE key = ?", (key,)).fetchone()
                if row and isinstance(row[0], bytes) and row[1] == _checksum(key, row[0]):
                    found[key] = row[0]
            return found

        if is_writable(self._file):
            return self._transact(read)
        try:
            with closing(sqlite3.connect(f"{self._file.resolve().as_uri()}?mode=ro", uri=True)) as database:
                return read(database)
        except sqlite3.DatabaseError:
            return {}

    def put(self, values: Mapping[str, bytes]) -> None:
        """Past the capacity, the oldest entries go."""

        def write(database: sqlite3.Connection) -> None:
            rows = ((key, value, _checksum(key, value)) for key, value in values.items())
            database.executemany("INSERT OR REPLACE INTO entries VALUES (?, ?, ?)", rows)
            newest = "SELECT max(rowid) FROM entries"
            database.execute(f"DELETE FROM entries WHERE rowid <= ({newest}) - ?", (self._capacity,))

        if is_writable(self._file):
            self._transact(write)

    def _transact(self, work: Callable[[sqlite3.Connection], T]) -> T:
        from filelock import FileLock

        self._file.parent.mkdir(parents=True, exist_ok=True)
        # SQLite has locks of its own, but they cannot cover replacing a damaged file.
        with FileLock(self._file.with_suffix(".lock")):
            try:
                return self._attempt(work)
            except sqlite3.DatabaseError as error:
                if getattr(error, "sqlite_errorcode", None) == sqlite3.SQLITE_FULL:
                    raise IncompleteError(f"{self._file}: the disk is full. Free some space.") from error
            for suffix in ("", "-journal"):
                Path(f"{self._file}{suffix}").unlink(missing_ok=True)
            try:
                return self._attempt(work)
            except sqlite3.DatabaseError as error:
                advice = "Check the disk, or choose another --cache-dir."
                raise IncompleteError(f"{self._file}: {error}. {advice}") from error

    def _attempt(self, work: Callable[[sqlite3.Connection], T]) -> T:
        with closing(sqlite3.connect(self._file)) as database, database:
            database.execute("CREATE TABLE IF NOT EXISTS entries (key TEXT PRIMARY KEY, value, checksum)")
            return work(database)


def _checksum(key: str, value: bytes) -> int:
    return zlib.crc32(value, zlib.crc32(key.encode()))
