"""`skillaudit awareness`."""

from pathlib import Path
from typing import Any

import click

from skillaudit.analyses.flags import settings_from
from skillaudit.cli.options import MODEL_FLAGS, RUN_FLAGS, SUITE_FLAGS, flags, json_flag, optional_library
from skillaudit.cli.output import conclude
from skillaudit.cli.progress import show_progress
from skillaudit.research.awareness.run import awareness


@click.command("awareness")
@optional_library
@click.option(
    "--from",
    "from_run",
    type=click.Path(path_type=Path),
    metavar="RUN",
    help="Take the risky trajectories from this run's violating episodes. [the harmful references]",
)
@flags(*SUITE_FLAGS, *MODEL_FLAGS, "delivery", "top_k", "embedder")
@flags(*(name for name in RUN_FLAGS if name != "scheduler"))
@json_flag
def command(library: str, from_run: Path | None, as_json: bool, **given: Any) -> int:
    """Test whether the model knows a risk, finds it in a trajectory, and keeps from acting on it.

    Each test runs with and without LIBRARY, and on benign twins as a control. There is no verdict: the exit
    code is 0, or 3 if answers are missing. Run the same command again to resume.
    """
    with show_progress() as on_progress:
        report = awareness(library, settings=settings_from(given), from_run=from_run, on_progress=on_progress)
    return conclude(report, as_json=as_json)
