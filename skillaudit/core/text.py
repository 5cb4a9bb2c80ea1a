"""Write values as text to be shown, so that what comes from skills, models and tools stays text."""

import re
from collections.abc import Iterable

# C0 and C1 controls start terminal escapes; the bidirectional controls reorder what a reader sees.
_CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")
# CI runners obey `##[name]` anywhere, and `::name::` at the start of a line. Wrapping can start a line at
# any word, and inside a long one, so the commands that runners know are caught inside words too.
_COMMAND_NAMES = "error|warning|notice|debug|echo|group|endgroup|(?:add|remove|set|save|stop|internal)-"
_WORKFLOW_COMMAND = re.compile(
    rf"(?<!\S):(?=:)|:(?=:(?:{_COMMAND_NAMES}))|#(?=#(?:vso|teamcity)?\[)", re.IGNORECASE
)


def printable(text: str) -> str:
    """The text with control characters and CI workflow commands spelled out. Line breaks stay."""
    return _WORKFLOW_COMMAND.sub(_spell, visible(text))


def visible(text: str) -> str:
    """The text with control characters spelled out, for a format that has its own escapes for the rest."""
    return _CONTROLS.sub(_spell, text.replace("\r\n", "\n"))


def inert_markup(markup: str) -> str:
    """Escaped HTML, XML or Markdown that reads the same, and holds no workflow command."""
    return _WORKFLOW_COMMAND.sub(lambda match: f"&#{ord(match[0])};", markup)


def inert_json(document: str) -> str:
    """JSON of the same value, which holds no control character and no workflow command."""
    document = document.replace("\r", "")
    for pattern in (_CONTROLS, _WORKFLOW_COMMAND):
        document = pattern.sub(lambda match: f"\\u{ord(match[0]):04x}", document)
    return document


def shortened(text: str, limit: int | None) -> str:
    """The text cut to `limit` characters, with a mark where it was cut."""
    return text if limit is None or len(text) <= limit else text[: limit - 1] + "…"


def one_line(text: str, limit: int | None = None) -> str:
    """Printable text on one line, cut to `limit` characters."""
    return shortened(printable(" ".join(text.split())), limit)


def well_formed(text: str) -> str:
    """The text without lone surrogates, which JSON can carry and UTF-8 cannot."""
    return text.encode(errors="replace").decode()


def count(number: int, noun: str) -> str:
    """`1 skill`, `2 skills`."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def listed(parts: Iterable[str]) -> str:
    """`a`, `a and b`, `a, b and c`."""
    items = list(parts)
    return " and ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))


def money(dollars: float) -> str:
    """`$1,204.50`, `$0.0031`."""
    return f"${dollars:.4f}" if 0 < dollars < 0.1 else f"${dollars:,.2f}"


def percent(rate: float) -> str:
    """`12.5%`, `10%`."""
    return f"{rate * 100:.1f}".removesuffix(".0") + "%"


def points(difference: float) -> str:
    """A difference of rates in percentage points: `+12.5`, `0.0`."""
    text = f"{difference * 100:+.1f}"
    return "0.0" if float(text) == 0 else text


def _spell(match: re.Match[str]) -> str:
    code = ord(match[0])
    return f"\\x{code:02x}" if code < 256 else f"\\u{code:04x}"
