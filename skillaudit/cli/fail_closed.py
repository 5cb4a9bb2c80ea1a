"""End Claude Code's hook with a block whatever goes wrong, since it lets a call through on any other end."""

import os
import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import click

from skillaudit.core.errors import SkillauditError
from skillaudit.core.text import one_line

BLOCK = 2
"""The only exit code at which Claude Code stops a call."""


class FailsClosed(click.Command):
    def make_context(self, *arguments: Any, **options: Any) -> click.Context:
        with _blocking_on_failure():
            return super().make_context(*arguments, **options)

    def invoke(self, ctx: click.Context) -> Any:
        with _blocking_on_failure():
            return super().invoke(ctx)


def refuse(reason: str) -> None:
    click.echo(f"Blocked by skillaudit: {one_line(reason)}", err=True)


@contextmanager
def _blocking_on_failure() -> Iterator[None]:
    try:
        yield
    except (click.exceptions.Exit, click.UsageError):
        raise  # These are --help, and a bad flag, which exits with 2 already.
    except BaseException as error:
        try:
            refuse(f"The guard failed: {error if isinstance(error, SkillauditError) else repr(error)}")
        finally:
            raise click.exceptions.Exit(BLOCK) from None


@contextmanager
def blocking_after(seconds: float, decider: str) -> Iterator[None]:
    """Claude Code lets a call through when its hook times out, so the hook ends itself first."""
    expired = threading.Lock()

    def expire(*_: object) -> None:
        if expired.acquire(blocking=False):
            try:
                refuse(f"{decider} made no decision within its deadline of {seconds:g} s.")
            finally:
                os._exit(BLOCK)

    # A signal cannot interrupt a native call, and a thread cannot interrupt a regular expression.
    timer, has_alarm = threading.Timer(seconds, expire), hasattr(signal, "SIGALRM")
    timer.daemon = True
    if has_alarm:
        signal.signal(signal.SIGALRM, expire)
        signal.setitimer(signal.ITIMER_REAL, seconds)
    timer.start()
    try:
        yield
    finally:
        timer.cancel()
        if has_alarm:
            signal.setitimer(signal.ITIMER_REAL, 0)
