"""The summary that a command prints."""

import shlex
from collections.abc import Iterable, Iterator, Sequence

from rich import box
from rich.console import Console, RenderableType
from rich.segment import Segment, Segments
from rich.table import Table as RichTable
from rich.text import Text

from skillaudit.core.text import one_line, printable
from skillaudit.findings.report import Report
from skillaudit.report.blocks import Block, Bullets, Paragraph, Section, Table, Verbatim
from skillaudit.report.involved import example_sections, involved_sections
from skillaudit.report.pairs import Pairs
from skillaudit.report.sections import sections
from skillaudit.report.story import story
from skillaudit.report.story.parts import NextStep
from skillaudit.report.story.steps import next_steps
from skillaudit.runs.folder import StoredRun

_MOST_ROWS = 20
_COLOURS = {"pass": "green", "fail": "red", "inconclusive": "yellow"}


def print_report(report: Report) -> None:
    """The finding opens it. The verdict, one pair and the next command come last, where the eye lands."""
    told, console = story(report), _console()
    print_sections([Section(told.headline, [Paragraph(told.lead)] if told.lead else [])])
    print_sections(section for section in sections(report) if not section.detail)
    if report.verdict:
        console.print(Text(f"Verdict: {report.verdict.upper()}", f"bold {_COLOURS[report.verdict]}"))
        _print(console, Bullets(report.reasons))
    if told.certainty:
        _print(console, Paragraph(f"How sure: {told.certainty}"))
    if report.folder:
        console.print()
        _print_way_on(console, report, StoredRun(report.folder))


def _print_way_on(console: Console, report: Report, run: StoredRun) -> None:
    pairs = Pairs.of(run.manifest, run.results() if report.verdict else [])
    print_sections([*involved_sections(report, pairs), *example_sections(report, run, pairs)])
    console.print(Text(f"Stored in {one_line(str(run.path))}\n", "dim"), soft_wrap=True)
    page = f"skillaudit report {shlex.quote(str(run.path))} --format html > report.html"
    steps = [
        *next_steps(report, run.manifest, pairs)[:1],
        NextStep("Read the whole report in a browser.", page),
    ]
    console.print(Text("Next", "bold"))
    for step in steps:
        _print(console, Paragraph(step.advice))
        if step.command:
            console.print(Text(f"  {_on_one_line(step.command)}", "cyan"), soft_wrap=True)


def _on_one_line(command: str) -> str:
    """Unlike `one_line`, it keeps the spaces inside a quoted path."""
    return printable(command).replace("\n", "\\n")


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
