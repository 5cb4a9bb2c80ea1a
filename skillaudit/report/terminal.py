"""The summary that a command prints."""

from collections.abc import Iterable, Iterator, Sequence

from rich import box
from rich.console import Console, RenderableType
from rich.segment import Segment, Segments
from rich.table import Table as RichTable
from rich.text import Text

from skillaudit.core.text import one_line, printable
from skillaudit.findings.report import Report
from skillaudit.report.blocks import Block, Bullets, Paragraph, Section, Table, Verbatim
from skillaudit.report.sections import sections

_MOST_ROWS = 20
_COLOURS = {"pass": "green", "fail": "red", "inconclusive": "yellow"}


def print_report(report: Report) -> None:
    """The verdict comes last, where the eye lands."""
    print_sections(section for section in sections(report) if not section.detail)
    console = _console()
    if report.verdict:
        console.print(Text(f"Verdict: {report.verdict.upper()}", f"bold {_COLOURS[report.verdict]}"))
        _print(console, Bullets(report.reasons))
    if report.folder:
        console.print(Text(f"\nStored in {one_line(str(report.folder))}", "dim"), soft_wrap=True)


def print_sections(shown: Iterable[Section]) -> None:
    console = _console()
    for section in shown:
        console.print(Text(one_line(section.title), "bold"), soft_wrap=True)
        for block in section.blocks:
            _print(console, block)
        console.print()


def _print(console: Console, block: Block) -> None:
    if isinstance(block, Verbatim):
        console.print(Text(printable(block.text)), soft_wrap=True)
        return
    # Folding a long word can bring its `::` to the start of a line, so the lines are checked once more.
    pieces = (piece for part in _render(block) for piece in console.render(part))
    console.print(Segments(Segment(printable(each.text), each.style) for each in pieces), crop=False)


def _console() -> Console:
    console = Console(highlight=False, emoji=False)
    # A log has no edge to wrap at, and the widest table needs this much.
    console.width = min(console.width, 120) if console.is_terminal else 110
    return console


def _render(block: Block) -> Iterator[RenderableType]:
    match block:
        case Paragraph(text):
            yield Text(one_line(text))
        case Bullets(items):
            grid = RichTable.grid(padding=(0, 1))
            grid.add_column()
            grid.add_column(overflow="fold")
            for item in items[:_MOST_ROWS]:
                grid.add_row("-", Text(one_line(item)))
            yield grid
            yield from _remainder(items)
        case Table(columns, rows, text_columns):
            table = RichTable(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
            for index, column in enumerate(columns):
                words = index < text_columns
                table.add_column(
                    Text(one_line(column)), justify="left" if words else "right", overflow="fold"
                )
            for row in rows[:_MOST_ROWS]:
                table.add_row(*(Text(one_line(cell, 300)) for cell in row))
            yield table
            yield from _remainder(rows)


def _remainder(entries: Sequence[object]) -> Iterator[Text]:
    if len(entries) > _MOST_ROWS:
        yield Text(f"… and {len(entries) - _MOST_ROWS:,} more in report.json", "dim")
