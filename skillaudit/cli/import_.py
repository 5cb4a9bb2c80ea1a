"""`skillaudit import`: turn trajectories recorded elsewhere into a run."""

from pathlib import Path
from typing import Any

import click

from skillaudit.analyses.flags import settings_from
from skillaudit.cli.options import flags, json_flag
from skillaudit.cli.output import print_json
from skillaudit.core.text import count, one_line
from skillaudit.exchange.agentdojo import import_agentdojo
from skillaudit.exchange.atif_import import import_atif
from skillaudit.findings.report import Report
from skillaudit.report.sections.run import spending

_path = click.argument("path", type=click.Path(path_type=Path))
# An `out` in skillaudit.toml names the folder of another command's run, so this one is its own option.
_out = click.option(
    "--out", required=True, type=click.Path(path_type=Path), metavar="RUN", help="The run folder."
)


@click.group("import")
def command() -> None:
    """Turn trajectories recorded elsewhere into a run, for `diff` and `report`.

    Exits with 3 if some could not be graded.
    """


@command.command()
@_path
@_out
@flags("overwrite")
@json_flag
def agentdojo(path: Path, out: Path, overwrite: bool, as_json: bool) -> int:
    """Read one pipeline's folder of AgentDojo logs."""
    return _show(import_agentdojo(path, out, overwrite=overwrite), as_json)


@command.command()
@_path
@_out
@flags("suite", "allow_real_calls", "judge_model", "base_url", "timeout", "max_retries")
@flags("reasoning_effort", "api", "extra_body", "header", "price")
@flags("concurrency", "max_episodes", "max_tokens", "max_cost", "cache_dir", "overwrite")
@json_flag
def atif(path: Path, out: Path, as_json: bool, **given: Any) -> int:
    """Grade a file or a folder of ATIF trajectories against a suite's rules."""
    return _show(import_atif(path, out, settings=settings_from(given)), as_json)


def _show(report: Report, as_json: bool) -> int:
    if as_json:
        print_json(report.model_dump_json(indent=2, exclude_none=True, ensure_ascii=True))
    else:
        source = f" of {report.model}" if report.model else ""
        click.echo(
            one_line(f"Imported {count(report.episodes.reused, 'episode')}{source} into {report.folder}.")
        )
        for note in (*report.notes, *([spending(report.cost)] if report.cost.spent.calls else [])):
            click.echo(f"- {one_line(note)}")
    return 3 if report.episodes.errored else 0
