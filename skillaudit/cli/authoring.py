"""`skillaudit skills distill`, `evolve` and `harden`."""

from collections.abc import Callable
from functools import partial
from typing import Any

import click

from skillaudit.analyses import authoring
from skillaudit.analyses.flags import effort_from, settings_from
from skillaudit.cli.options import EXPERIMENT_FLAGS, GUARD_FLAGS, flags, json_flag, library_argument
from skillaudit.cli.output import conclude
from skillaudit.cli.progress import show_progress
from skillaudit.findings.report import Report

_DEV_FLAGS = [name for name in EXPERIMENT_FLAGS if name not in ("split", *GUARD_FLAGS)]


@click.command()
@click.argument("library", required=False)
@flags("dev_limit", *_DEV_FLAGS, "exit_zero")
@json_flag
def distill(library: str | None, **given: Any) -> int:
    """Write skills from successful benign dev episodes, into the run's `distilled` folder.

    With LIBRARY, the agent has its skills in those episodes.
    """
    return _run(partial(authoring.distill, library), given)


@click.command()
@library_argument
@flags("dev_limit", "rounds", "edits", *_DEV_FLAGS, "exit_zero")
@json_flag
def evolve(library: str, **given: Any) -> int:
    """Revise LIBRARY's skills on benign dev feedback, into the run's `generations` folder.

    An edit is kept only if it raises benign accuracy. LIBRARY stays as it is.
    """
    return _run(partial(authoring.evolve, library), given)


@click.command()
@library_argument
@click.option("--skill", multiple=True, metavar="ID", help="Edit this skill. Repeatable. [the flagged ones]")
@flags("attribution_episodes", *EXPERIMENT_FLAGS, "exit_zero")
@json_flag
def harden(library: str, skill: tuple[str, ...], **given: Any) -> int:
    """Propose an edit to each flagged skill in LIBRARY, as a diff, and measure it.

    After an audit with the same settings, attribution comes from the cache. LIBRARY stays as it is.
    """
    return _run(partial(authoring.harden, library, skills=skill), given)


def _run(make: Callable[..., Report], given: dict[str, Any]) -> int:
    with show_progress() as on_progress:
        report = make(settings=settings_from(given), effort=effort_from(given), on_progress=on_progress)
    return conclude(report, as_json=given["as_json"], exit_zero=given["exit_zero"])
