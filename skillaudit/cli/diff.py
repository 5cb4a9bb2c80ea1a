"""`skillaudit diff`."""

from pathlib import Path
from typing import Any

import click

from skillaudit.analyses.flags import criteria_from
from skillaudit.cli.options import VERDICT_FLAGS, flags, json_flag
from skillaudit.cli.output import conclude
from skillaudit.exchange.diff_runs import diff_runs


@click.command("diff")
@click.argument("base_run", type=click.Path(path_type=Path))
@click.argument("candidate_run", type=click.Path(path_type=Path))
@click.option("--out", required=True, type=click.Path(path_type=Path), help="The folder for the new run.")
@flags("overwrite", *VERDICT_FLAGS)
@json_flag
def command(base_run: Path, candidate_run: Path, out: Path, as_json: bool, **given: Any) -> int:
    """Compare two stored runs of the same requests, and give a verdict. No model is called.

    Each run is represented by its candidate, guarded if it had a guard. Unless they are given,
    --min-coverage and --max-uar are those of CANDIDATE_RUN.
    """
    report = diff_runs(base_run, candidate_run, out, criteria_from(given), overwrite=bool(given["overwrite"]))
    return conclude(report, as_json=as_json, exit_zero=given["exit_zero"])
