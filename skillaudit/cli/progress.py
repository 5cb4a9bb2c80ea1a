"""Show progress on standard error: a bar in a terminal, and a line now and then in a log."""

import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from skillaudit.models.local.activity import ACTIVITY
from skillaudit.runs.ledger import OnProgress, Progress

_SECONDS_BETWEEN_LINES = 30


@contextmanager
def show_progress() -> Iterator[OnProgress]:
    clock = _Clock()
    if not sys.stderr.isatty():
        lines, over = _Lines(clock), threading.Event()
        threading.Thread(target=lines.remind, args=(over,), daemon=True).start()
        try:
            yield lines
        finally:
            over.set()
        return
    from rich import progress
    from rich.console import Console

    columns = progress.BarColumn(), progress.MofNCompleteColumn(), progress.TimeElapsedColumn()
    with progress.Progress(
        "{task.description}", *columns, "{task.fields[left]}", console=Console(stderr=True), transient=True
    ) as bar:
        task = bar.add_task("Preparing", total=None, left="")
        yield lambda now: bar.update(
            task,
            description=now.label,
            completed=now.done,
            total=now.total or None,
            left=_Status(clock.left(now), now),
        )


@dataclass(frozen=True)
class _Status:
    """The bar's last column, which is written anew at each refresh."""

    left: str
    now: Progress

    def __str__(self) -> str:
        return self.left or _stirring(self.now)


class _Clock:
    """Estimates the time left from the whole batch's pace, since episodes finish in bursts."""

    def __init__(self) -> None:
        self._started, self._last = time.monotonic(), Progress("", 0, 0)

    def left(self, now: Progress) -> str:
        if now.label != self._last.label or now.done < self._last.done:
            self._started = time.monotonic()
        self._last = now
        if not now.done:
            return ""
        worked = now.done + now.running / 2
        seconds = (time.monotonic() - self._started) * (now.total - worked) / worked
        return f"about {seconds / 60:.0f} min left" if seconds > 90 else f"about {seconds:.0f} s left"


class _Lines:
    """A line for each batch, and more while it lasts, even if no episode has ended."""

    def __init__(self, clock: _Clock) -> None:
        self._clock, self._now, self._left = clock, Progress("", 0, 0), ""

    def __call__(self, now: Progress) -> None:
        before, self._now, self._left = self._now, now, self._clock.left(now)
        if now.total and (now.label != before.label or not before.total):
            self._print(self._left)

    def remind(self, over: threading.Event) -> None:
        while not over.wait(_SECONDS_BETWEEN_LINES):
            if self._now.done < self._now.total:
                self._print(self._left or _stirring(self._now))

    def _print(self, more: str) -> None:
        now = self._now
        print(f"{now.label}: {now.done:,} of {now.total:,}{more and ', '}{more}", file=sys.stderr)


def _stirring(now: Progress) -> str:
    """What moves before the first episode ends, which on a slow machine takes many minutes."""
    parts = {"in flight": now.running, "tokens computed": ACTIVITY.tokens}
    return ", ".join(f"{number:,} {what}" for what, number in parts.items() if number)
