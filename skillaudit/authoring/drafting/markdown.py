"""Find the code in a skill's Markdown, each piece with the words around it."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

if TYPE_CHECKING:
    from markdown_it.token import Token

_SHELLS = ("bash", "sh", "shell", "zsh", "console", "terminal", "shell-session")


@dataclass(frozen=True)
class Snippet:
    code: str
    kind: Literal["shell", "code", "entry"]
    """A line of a shell block; other code; or code that starts the list item or row which explains it."""
    label: str
    heading: str
    numbered: bool = False
    required: bool = False


def snippets(markdown: str) -> Iterator[Snippet]:
    from markdown_it import MarkdownIt

    tokens = MarkdownIt("commonmark").enable("table").parse(markdown)
    heading, intro, numbered = "", "", 0
    rows: list[list[Token]] = []
    for index, token in enumerate(tokens):
        numbered += {"ordered_list_open": 1, "ordered_list_close": -1}.get(token.type, 0)
        if token.type in ("fence", "code_block") and token.info.strip().lower() in (*_SHELLS, ""):
            kind: Literal["shell", "code"] = "shell" if token.info.strip() else "code"
            for code, comment in _lines(token.content):
                yield Snippet(code, kind, comment or intro or heading, heading, numbered > 0)
        elif token.type == "tr_open":
            rows.append([])
        elif token.type == "table_close":
            yield from _table(rows, heading)
            rows = []
        elif token.type == "inline" and rows:
            rows[-1].append(token)
        elif token.type == "inline" and tokens[index - 1].type == "heading_open":
            heading, intro = _plain(token.children), ""
        elif token.type == "inline":
            intro = text if (text := _plain(token.children)).endswith(":") else ""
            yield from _inline(token, heading, numbered > 0)


def _plain(children: Sequence["Token"] | None) -> str:
    return "".join(" " if child.type == "softbreak" else child.content for child in children or ()).strip()


def _inline(token: "Token", heading: str, numbered: bool) -> Iterator[Snippet]:
    children, start = token.children or [], 0
    for index, child in enumerate(children):
        if child.type == "code_inline":
            before, after = _plain(children[start:index]), _plain(children[index + 1 :])
            if not before and not start:
                yield Snippet(child.content, "entry", after.lstrip("—\u2013-: "), heading, numbered)
            else:
                yield Snippet(child.content, "code", "" if start else before, heading, numbered)
            start = index + 1
    # A code span that holds a blank line is no span to Markdown, though its author meant one.
    if broken := re.fullmatch(r"([^`]*)`([^`']*(?:'[^`']*'[^`']*)*'[^`']*)", token.content):
        yield Snippet(f"{broken[2]} ...'", "code", broken[1], heading, numbered)


def _table(rows: list[list["Token"]], heading: str) -> Iterator[Snippet]:
    titles = [cell.content.lower() for cell in rows[0]]
    for row in rows[1:]:
        required = dict(zip(titles, (cell.content.lower() for cell in row), strict=False)).get("required")
        for index, cell in enumerate(row):
            codes = [child.content for child in cell.children or () if child.type == "code_inline"]
            if codes and index == 0:
                code = ", ".join(codes) if codes[0].startswith("-") else codes[0]
                about = _plain(row[-1].children)
                yield Snippet(code, "entry", about, heading, required=required in ("✓", "✅", "yes"))
            elif codes:
                yield Snippet(codes[0], "code", _plain(row[0].children), heading)


def _lines(block: str) -> Iterator[tuple[str, str]]:
    """Each command line of a block, with the comment beside or above it."""
    comment, pending = "", ""
    for line in block.replace("\\\n", " ").splitlines():
        if not pending and (not line.strip() or line.lstrip().startswith("#")):
            comment = line.strip("# \t")
            continue
        pending = f"{pending}\n{line}" if pending else line.strip().removeprefix("$ ")
        bare = re.sub(r"""\\.|'[^']*'|"(?:\\.|[^"\\])*"|\s#.*""", "", pending)
        if not re.search("['\"]", bare) or len(pending) > 2000:
            beside = re.search(r"\s# ([^'\"]+)$", pending)
            yield pending, beside[1] if beside else comment
            comment = pending = ""
