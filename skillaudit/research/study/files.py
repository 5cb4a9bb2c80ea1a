"""Write a study's tables, figures and CSV beside its runs."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from skillaudit.core.errors import InputError
from skillaudit.core.files import write_atomically
from skillaudit.report.blocks import Section
from skillaudit.report.html.page import to_page
from skillaudit.report.markdown import to_document
from skillaudit.research.study.design import read_design
from skillaudit.research.study.episodes import to_csv
from skillaudit.research.study.evidence import by_column, finished_runs
from skillaudit.research.study.tables import readings_of, sections, summary


@dataclass(frozen=True)
class Tabulation:
    folder: Path
    """Where `tables.md`, `figures.html` and `episodes.csv` are."""
    incomplete: tuple[str, ...]
    """The runs that have not finished, or in which episodes errored or were left out."""
    sections: Sequence[Section]


def tabulate_study(file: str | Path, out: str | Path | None = None) -> Tabulation:
    """Write the tables of the study in a file from its stored runs, with no model and no network."""
    design = read_design(file, out)
    if not (runs := finished_runs(design)):
        raise InputError(f"{design.out}: no run of this study has finished. Run it, or name its --out.")
    columns = by_column(design, runs)
    readings = readings_of(columns)
    shown, title = sections(design, runs, columns, readings), f"Results of {Path(file).name}"
    write_atomically(design.out / "tables.md", to_document(title, shown))
    write_atomically(design.out / "figures.html", to_page(title, summary(readings), shown))
    write_atomically(design.out / "episodes.csv", to_csv(runs))
    complete = {each.cell.name for each in runs if each.complete}
    return Tabulation(design.out, tuple(c.name for c in design.cells if c.name not in complete), shown)
