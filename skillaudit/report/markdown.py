"""The report as Markdown that fits a pull-request comment."""

import re
import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from html import escape

from skillaudit.core.text import inert_markup, printable, shortened, visible
from skillaudit.findings.report import Report
from skillaudit.report.blocks import Block, Bullets, Paragraph, Section, Table, Verbatim
from skillaudit.report.involved import example_sections, involved_sections
from skillaudit.report.pairs import Pairs
from skillaudit.report.sections import sections
from skillaudit.report.story import story
from skillaudit.report.story.steps import next_steps
from skillaudit.runs.folder import StoredRun

_MOST_BYTES = 60_000
"""GitHub takes 65,536 characters in a comment. This leaves room for a line or two of the user's own."""
_LONGEST_CELL, _LONGEST_LEAD = 300, 1500
_SIGNS = {"pass": "✅", "fail": "❌", "inconclusive": "⚠️"}
_ELSEWHERE = "in the HTML and JSON reports"

_MARKUP = re.compile(r"[\\`*\[\]|~$#]|(?<![^\W_])_|_(?![^\W_])")
_OPENS_A_BLOCK = re.compile(r"^(\d*)([-+=/.):])")
# A host links these after it has read the Markdown, so no escape stops them. A zero-width space does.
_LINKED_BY_THE_HOST = re.compile(
    r"@(?=\S)|[#!](?=\d)|\bGH-(?=\d)|:(?=//)|www(?=\.)|(?<![\w:]):(?=[\w+-]{1,40}:)", re.IGNORECASE
)


@dataclass(frozen=True)
class _Room:
    rows: int
    characters: int


_ROOMS = _Room(100, 4000), _Room(40, 1000), _Room(15, 400), _Room(5, 200)


def to_markdown(report: Report, run: StoredRun | None = None) -> str:
    rest = sorted(sections(report), key=lambda section: (not section.leads, section.detail))
    shown = [*(_way_on(report, run) if run else ()), *rest]
    for room in _ROOMS:
        parts = [_verdict(report, room), *filter(None, (_section(section, room) for section in shown))]
        if _fits(parts):
            return "\n\n".join(parts) + "\n"
    while not _fits(parts):
        parts.pop()
    return "\n\n".join([*parts, f"_The rest is {_ELSEWHERE}._"]) + "\n"


def to_document(title: str, shown: Sequence[Section]) -> str:
    """Sections with nothing left out, for a file."""
    whole, shown = _Room(sys.maxsize, sys.maxsize), [replace(each, folded=False) for each in shown]
    return (
        "\n\n".join([f"# {inline(title)}", *filter(None, (_section(each, whole) for each in shown))]) + "\n"
    )


def inline(text: str, limit: int | None = None) -> str:
    """Markdown for one line of text, which links to nothing and notifies nobody."""
    line = _LINKED_BY_THE_HOST.sub("\\g<0>\u200b", _plain(text, limit))
    return inert_markup(escape(_MARKUP.sub(r"\\\g<0>", line), quote=False))


def _plain(text: str, limit: int | None) -> str:
    return shortened(visible(" ".join(text.split())), limit)


def _fits(parts: Sequence[str]) -> bool:
    return sum(len(part.encode()) + 2 for part in parts) <= _MOST_BYTES


def _way_on(report: Report, run: StoredRun) -> Iterator[Section]:
    pairs = Pairs.of(run.manifest, run.results())
    blocks: list[Block] = []
    for step in next_steps(report, run.manifest, pairs, public=True):
        blocks += [Paragraph(step.advice), *([Verbatim(step.command)] if step.command else [])]
    yield Section("What to do next", blocks)
    yield from involved_sections(report, pairs)
    if report.verdict != "pass" and pairs.worse():
        yield from example_sections(report, run, pairs)


def _verdict(report: Report, room: _Room) -> str:
    verdict = f"{_SIGNS[report.verdict]} {report.verdict.upper()}" if report.verdict else "no verdict"
    told = story(report)
    lead = f"**{inline(told.headline)}** {inline(told.lead, _LONGEST_LEAD)}".strip()
    sure = [f"**How sure:** {inline(told.certainty)}"] if told.certainty else []
    return "\n\n".join([f"## skillaudit: {verdict}", lead, *sure, *_block(Bullets(report.reasons), room)])


def _section(section: Section, room: _Room) -> str:
    body = "\n\n".join(part for block in section.blocks for part in _block(block, room))
    if not body:
        return ""
    if section.leads:
        return f"### {inline(section.title, _LONGEST_CELL)}\n\n{body}"
    # Inside a tag, Markdown's escapes would show.
    title = inert_markup(
        escape(_LINKED_BY_THE_HOST.sub("\\g<0>\u200b", _plain(section.title, _LONGEST_CELL)))
    )
    return f"<details>\n<summary>{title}</summary>\n\n{body}\n\n</details>"


def _block(block: Block, room: _Room) -> Iterator[str]:
    match block:
        case Paragraph(text):
            yield _paragraph(text, room)
        case Bullets(items) if items:
            yield "\n".join(f"- {_paragraph(item, room)}" for item in items[: room.rows])
            yield from _remainder(items, room)
        case Verbatim(text):
            text = shortened(printable(text), room.characters).rstrip("\n")
            fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
            yield f"{fence}text\n{text}\n{fence}"
        case Table(columns, rows, text_columns) if rows:
            rule = [":--" if index < text_columns else "--:" for index in range(len(columns))]
            head, *body = (
                [inline(cell, min(room.characters, _LONGEST_CELL)) for cell in row]
                for row in (columns, *rows[: room.rows])
            )
            yield "\n".join(f"| {' | '.join(cells)} |" for cells in (head, rule, *body))
            yield from _remainder(rows, room)


def _paragraph(text: str, room: _Room) -> str:
    return _OPENS_A_BLOCK.sub(r"\1\\\2", inline(text, room.characters))


def _remainder(entries: Sequence[object], room: _Room) -> Iterator[str]:
    if len(entries) > room.rows:
        yield f"_… and {len(entries) - room.rows:,} more {_ELSEWHERE}._"
