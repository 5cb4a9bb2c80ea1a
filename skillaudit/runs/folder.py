"""The run folder: `manifest.json`, `episodes.jsonl`, `skills.json` and `report.json`."""

import gzip
import json
import logging
import shutil
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import IO, TypeVar, cast

from filelock import FileLock, Timeout
from pydantic import ValidationError

from skillaudit.core.errors import InputError, require_format
from skillaudit.core.files import write_atomically
from skillaudit.core.records import Record
from skillaudit.runs.cache import EpisodeCache
from skillaudit.runs.episodes import Episode, Result
from skillaudit.runs.manifest import RUN_FORMAT, Manifest
from skillaudit.runs.texts import SkillTexts

MANIFEST, EPISODES, REPORT = "manifest.json", "episodes.jsonl", "report.json"
SKILLS = "skills.json"
_PACKED = f"{EPISODES}.gz"

_Stored = TypeVar("_Stored", bound=Record)
_log = logging.getLogger(__name__)


class StoredRun:
    """Reads a run folder. Its episodes may be gzipped."""

    def __init__(self, path: Path) -> None:
        self.path = path

    @cached_property
    def manifest(self) -> Manifest:
        if not (self.path / MANIFEST).is_file():
            raise InputError(
                f"{self.path}: not a run, since it has no {MANIFEST}. Name a folder made by --out."
            )
        return self.read(MANIFEST, Manifest)

    def read(self, name: str, kind: type[_Stored]) -> _Stored:
        """One of the run's versioned JSON files."""
        path = self.path / name
        try:
            content = json.loads(path.read_bytes())
            require_format(content.get("format") if isinstance(content, dict) else None, RUN_FORMAT, path)
            return kind.model_validate(content)
        except (ValueError, RecursionError) as error:
            cause = str(error).splitlines()[0]
            raise InputError(
                f"{path}: the file is damaged ({cause}). Run its command again with --overwrite."
            ) from None

    def skill_texts(self) -> SkillTexts | None:
        """None for a run that did not keep them."""
        return self.read(SKILLS, SkillTexts) if (self.path / SKILLS).is_file() else None

    def episodes(self) -> Iterator[Episode]:
        """Every whole episode, one at a time."""
        return (episode for _, episode in self._located())

    def results(self) -> list[Result]:
        requests = {request.id: request for request in self.manifest.requests}
        located = ((at, episode) for at, episode in self._located() if episode.request in requests)
        return [Result.of(episode, requests[episode.request], at) for at, episode in located]

    def episode(self, result: Result) -> Episode:
        with self._open() as log:
            log.seek(result.offset)
            return Episode.model_validate_json(log.readline())

    def refill(self, cache: EpisodeCache) -> None:
        for episode in self.episodes():
            cache.put(episode)

    def pack(self) -> None:
        """Gzip the episodes of a finished run. The same episodes give the same bytes."""
        plain = self.path / EPISODES
        scratch = plain.with_suffix(".part")
        with (
            plain.open("rb") as source,
            scratch.open("wb") as target,
            gzip.GzipFile("", "wb", fileobj=target, mtime=0) as packed,
        ):
            shutil.copyfileobj(source, packed)
        scratch.replace(self.path / _PACKED)
        plain.unlink()

    def _located(self) -> Iterator[tuple[int, Episode]]:
        offset = damaged = 0
        try:
            with self._open() as log:
                for line in log:
                    try:
                        yield offset, Episode.model_validate_json(line)
                    except ValidationError:
                        damaged += 1
                    offset += len(line)
        except FileNotFoundError:
            return
        except (EOFError, gzip.BadGzipFile, zlib.error):
            damaged += 1
        if damaged:
            _log.warning("%s: damaged records were left out (%d).", self.path / EPISODES, damaged)

    def _open(self) -> IO[bytes]:
        if (self.path / _PACKED).exists() and not (self.path / EPISODES).exists():
            return cast("IO[bytes]", gzip.open(self.path / _PACKED))
        return (self.path / EPISODES).open("rb")


class RunWriter(StoredRun):
    """Writes a run folder, and reads back what it has written. `write_run` makes one."""

    def __init__(self, path: Path, manifest: Manifest, log: IO[bytes]) -> None:
        super().__init__(path)
        self.manifest, self._log = manifest, log

    def set_manifest(self, manifest: Manifest) -> None:
        self.manifest = manifest
        write_atomically(self.path / MANIFEST, manifest.model_dump_json() + "\n")

    def append(self, episode: Episode) -> int:
        """Store an episode, and return its offset in the log."""
        offset = self._log.tell()
        self._log.write(episode.model_dump_json(exclude_none=True).encode() + b"\n")
        self._log.flush()
        return offset

    def keep(self, texts: SkillTexts) -> None:
        write_atomically(self.path / SKILLS, texts.model_dump_json(exclude_none=True) + "\n")

    def finish(self, report: Record) -> None:
        write_atomically(self.path / REPORT, report.model_dump_json(indent=2, exclude_none=True) + "\n")


@contextmanager
def write_run(
    path: Path, manifest: Manifest, cache: EpisodeCache | None = None, *, overwrite: bool = False
) -> Iterator[RunWriter]:
    """Start a run in a folder. An earlier start is resumed through the cache, unless it is overwritten."""
    if path.exists() and not path.is_dir():
        raise InputError(f"{path}: --out must name a folder, and this is a file.")
    path.mkdir(parents=True, exist_ok=True)
    try:
        lock = FileLock(path / ".lock").acquire(timeout=0)
    except Timeout:
        raise InputError(
            f"{path}: another run is writing here. Wait for it, or choose another --out."
        ) from None
    with lock:
        earlier = StoredRun(path)
        if not overwrite:
            _require_same_run(earlier, manifest)
        # A run that is cut short must not leave an earlier verdict standing.
        for name in (REPORT, SKILLS):
            (path / name).unlink(missing_ok=True)
        if cache is not None and not overwrite:
            earlier.refill(cache)
        write_atomically(path / MANIFEST, manifest.model_dump_json() + "\n")
        (path / _PACKED).unlink(missing_ok=True)
        with (path / EPISODES).open("wb") as log:
            yield RunWriter(path, manifest, log)


def _require_same_run(earlier: StoredRun, manifest: Manifest) -> None:
    way_out = "Choose another --out, or add --overwrite to replace it."
    if not (earlier.path / MANIFEST).exists():
        if foreign := [
            name for name in (EPISODES, _PACKED, REPORT, SKILLS) if (earlier.path / name).exists()
        ]:
            raise InputError(f"{earlier.path / foreign[0]}: this file belongs to no run. {way_out}")
        return
    old, new = ({"command": each.command, **each.settings} for each in (earlier.manifest, manifest))
    if differing := [name for name in old | new if old.get(name) != new.get(name)]:
        names = ", ".join(differing).replace("_", "-")
        raise InputError(f"{earlier.path}: the folder holds another run, which differs in {names}. {way_out}")
