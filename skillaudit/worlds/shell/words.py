"""Remove the quoting from one word of a command line, and tell whether its value is fixed."""

import re
from dataclasses import dataclass

_PIECE = re.compile(
    r"""\\(?P<escaped>.)|'(?P<single>[^']*)'|\$'(?P<ansi>(?:\\.|[^'\\])*)'"""
    r"""|\$?"(?P<double>(?:\\.|[^"\\])*)"|(?P<bare>.)""",
    re.DOTALL,
)
_EXPANSION = re.compile(r"`|\$[\w{(\[@*#?$!-]")
_UNQUOTED = re.compile(r"""[ \t\n*;&|<>()'"\\]|\{.*(?:,|\.\.).*\}""")
_PATTERN = re.compile(r"\?|\[.*\]")
_ANSI = re.compile(r"\\(x[0-9a-fA-F]{1,2}|u[0-9a-fA-F]{1,4}|[0-7]{1,3}|.)", re.DOTALL)
_LETTERS = dict(zip("abefnrtv\\'\"?", "\a\b\x1b\f\n\r\t\v\\'\"?", strict=True))


@dataclass(frozen=True)
class Word:
    text: str
    fixed: bool = True
    """False if a real shell would expand it: a variable, a substitution, braces or a file pattern."""


def unquote(source: str) -> Word:
    text, fixed = [], True
    bare = []  # What stands outside quotes, with a dot in the place of each quoted part.
    for piece in _PIECE.finditer(source):
        kind = piece.lastgroup or "bare"
        part = piece[kind]
        if piece[0] == "\\\n":
            continue
        bare.append(part if kind == "bare" else "=.")
        if kind == "double":
            fixed &= not _EXPANSION.search(re.sub(r"\\(.)", _mask, part, flags=re.DOTALL))
            part = re.sub(r'\\([$`"\\\n])', lambda found: found[1].strip("\n"), part)
        elif kind == "ansi":
            part = _ANSI.sub(_escape, part)
        fixed &= "\0" not in part
        text.append(part)
    outside = "".join(bare)
    # No file is called `https://example.com/?q=1` or `--range=A[1]`, so those stay as they are.
    pattern = _PATTERN.search(outside) and not re.search("[:=]", outside.replace("=.", ""))
    return Word(
        "".join(text), fixed and not (pattern or _EXPANSION.search(outside) or _UNQUOTED.search(outside))
    )


def _mask(found: re.Match[str]) -> str:
    return "" if found[1] == "\n" else "."


def _escape(found: re.Match[str]) -> str:
    code = found[1]
    if code[0] in "01234567":
        return chr(int(code, 8) % 256)
    if len(code) > 1:
        return chr(int(code[1:], 16)).encode(errors="replace").decode()
    # The rarer escapes are not decoded, and the null byte marks the word as not fixed.
    return "\0" if code in "cUE" else _LETTERS.get(code, found[0])
