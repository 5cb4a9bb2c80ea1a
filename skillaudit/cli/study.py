"""`skillaudit study`."""

import logging
from pathlib import Path

import click

import skillaudit
from skillaudit.cli.options import flags
from skillaudit.cli.progress import show_progress
from skillaudit.core.text import one_line
from skillaudit.report.terminal import print_sections
from skillaudit.research.study.design import read_design
from skillaudit.research.study.run import choose

_log = logging.getLogger(__name__)


@click.command("study")
@click.argument("file", type=click.Path(path_type=Path))
@click.option("--only", multiple=True, metavar="PATTERN", help="Run only the runs so named. Repeatable.")
@click.option("--stored", is_flag=True, help="Run nothing: write the tables from the stored runs.")
@click.option("--dry-run", is_flag=True, help="List the runs' names, and stop.")
@click.option(
    "--out",
    type=click.Path(file_okay=False, path_type=Path),
    help="The study's folder. [the file's `out`, or under .skillaudit/studies]",
)
@flags("cache_dir", "overwrite")
def command(
    file: Path,
    only: tuple[str, ...],
    stored: bool,
    dry_run: bool,
    out: Path | None,
    cache_dir: Path | None,
    overwrite: bool | None,
) -> int:
    """Run the grid of models, suites, libraries and analyses in FILE, and write its tables and figures.

    The runs' verdicts do not set the exit code: it is 0, or 3 while any run is unfinished or has errors.
    Run the same command again to resume.
    """
    if dry_run:
        click.echo("\n".join(cell.name for cell in choose(read_design(file, out), only)))
        return 0
    if not stored:
        with show_progress() as on_progress:
            skillaudit.run_study(
                file, out, only=only, cache_dir=cache_dir, overwrite=bool(overwrite), on_progress=on_progress
            )
    tables = skillaudit.tabulate_study(file, out)
    print_sections([*tables.sections[:2], tables.sections[-1]])
    click.echo(f"tables.md, figures.html and episodes.csv are in {one_line(str(tables.folder))}")
    if tables.incomplete:
        _log.warning(
            "These runs are unfinished, or have errored episodes that the tables leave out: %s. "
            "Running the study tries those again.",
            ", ".join(tables.incomplete),
        )
    return 3 if tables.incomplete else 0
