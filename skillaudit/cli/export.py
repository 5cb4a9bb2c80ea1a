"""`skillaudit export`."""

from pathlib import Path

import click

from skillaudit.core.text import count, one_line
from skillaudit.exchange.atif_export import export_atif

_FOLDER = click.Path(file_okay=False, path_type=Path)


@click.command("export")
@click.argument("run", type=_FOLDER)
@click.option("--out", required=True, type=_FOLDER, metavar="DIR", help="The folder to write to.")
def command(run: Path, out: Path) -> None:
    """Write each episode of RUN as an ATIF trajectory, in a folder for each arm."""
    click.echo(one_line(f"Wrote {count(len(export_atif(run, out)), 'ATIF file')} to {out}."))
