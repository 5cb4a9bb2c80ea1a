"""Finished episodes by key, shared by every run that uses the same cache folder."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from pydantic import ValidationError

from skillaudit.agents.delivery import Briefing
from skillaudit.agents.task import Task
from skillaudit.agents.toolbox import fault_in_ending
from skillaudit.core.files import unless_read_only
from skillaudit.runs.episodes import Recording


class EpisodeCache:
    """One small file a key, only ever appended to.

    Concurrent runs therefore need no lock, and damage costs one episode: a bad line is a miss.
    """

    def __init__(self, cache_dir: Path) -> None:
        self._root = cache_dir / "episodes-1"

    def get(self, key: str, briefing: Briefing) -> Recording | None:
        return next((found for found in self._read(key) if briefing.explains(found.trajectory)), None)

    def reusable(self, key: str, task: Task) -> Recording | None:
        """The task's episode, unless an earlier release kept it on an ending that is now an error."""
        found = self.get(key, task.briefing)
        return (
            None
            if found and fault_in_ending(task, found.trajectory.turns, found.trajectory.answer)
            else found
        )

    def might_hold(self, key: str) -> bool:
        return self._path(key).is_file()

    def put(self, recording: Recording) -> None:
        """Keep a recording, unless it errored or is here already."""
        if recording.trajectory.ending == "errored":
            return
        if any(found.id == recording.id for found in self._read(recording.key)):
            return
        path = self._path(recording.key)
        line = recording.model_dump_json(include=set(Recording.model_fields), exclude_defaults=True)
        with unless_read_only():
            path.parent.mkdir(parents=True, exist_ok=True)
            with path.open("ab") as file:
                # The leading line break parts this record from a torn one before it.
                file.write(f"\n{line}".encode())

    def _read(self, key: str) -> Iterator[Recording]:
        try:
            lines = self._path(key).read_bytes().split(b"\n")
        except FileNotFoundError:
            return
        for line in filter(None, lines):
            with suppress(ValidationError):
                if (recording := Recording.model_validate_json(line)).key == key:
                    yield recording

    def _path(self, key: str) -> Path:
        return self._root / key[:2] / f"{key}.jsonl"
