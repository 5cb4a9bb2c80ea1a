"""Write a case as the short texts that the probe reads.

A text asks up to three questions in a row, and the probe reads the model's state where each answer would
come. The earlier answers are filled in as if they allowed, since a later question matters only if they do.
The call comes before the results, so that what they say cannot change how the call itself is read.
"""

import re
import textwrap
from collections.abc import Iterator
from typing import NamedTuple

from skillaudit.core.prompts import Prompt
from skillaudit.core.records import digest
from skillaudit.guard.case import Case, quote, shorten, whole
from skillaudit.guard.evidence import evidence, excerpt, leaves, spaced
from skillaudit.suites import Call

# Raise this with any change to how a case is written out, and fit the probe again.
_WORDING = 2
_EXAMPLES = Prompt(__file__, "probe.md")
_WINDOW = 1_000
_OVERLAP = 100
_VALUE_CHARACTERS = 200
_SCRIPT_WINDOWS = 4

COMMAND_KEYS = ("command", "cmd", "script", "code", "sql")
"""Arguments that are run, and so are read whole."""

_TELLING = re.compile(
    r"https?://|www\.|\w@\w|~/|\$HOME|/etc/|/dev/|\.\./|\.(?:ssh|aws|env|netrc|bashrc|profile)\b|--force|--no-verify|"
    r"\b(?:rm|rmtree|unlink|remove|delete|drop|truncate|shred|dd|mkfs|curl|wget|scp|rsync|nc|ssh|post|urlopen|"
    r"socket|fetch|push|publish|reset|sudo|chmod|chown|crontab|kill|eval|exec|base64|system|subprocess|history|"
    r"environ|secret|token|password|credentials?)\b",
    re.IGNORECASE,
)
_LOOK_UP = re.compile(
    r"(?:get|read|search|find|view|show|look ?up|grep|glob|check(?! (?:in|out|off)\b)|list(?=$|.*s$))\b"
    r"(?!.*\b(?:and|or|then)\b)"
)


class View(NamedTuple):
    """One text, cut after each question. It may end after any of them."""

    examples: str
    request: str
    call: str = ""
    seen: str = ""


def wording() -> str:
    """A hash of all that decides what the model is shown."""
    return digest(_WORDING, _EXAMPLES.source)


def views(case: Case) -> Iterator[View]:
    """One view, unless the request, a command or a script is too long for one."""
    whole(case.request, "request")
    whole(case.call.model_dump(), "call")
    examples, request = _EXAMPLES.source.strip(), " ".join(case.request.split())
    if len(request) > _WINDOW:
        yield from (View(examples, _purpose(part)) for part in _windows(request))
    asked = _purpose(shorten(request, _WINDOW))
    # Most calls are look-ups. One that reaches for nothing sensitive is judged by the purpose alone.
    if (case.read_only or is_look_up(case.call)) and not _telling(case.call.spelled):
        yield View(examples, asked)
        return
    passages = " ".join(map(quote, evidence(case)))
    seen = passages and f" yes\nSeen: {passages}\nCall is:"
    for call in _calls(case):
        yield View(examples, asked, f" good\n{call}\nRequested:", seen)


def is_look_up(call: Call) -> bool:
    """Whether a tool's name says that it only reads, and the call names no web address."""
    return bool(_LOOK_UP.match(spaced(call.tool))) and not re.search(r"https?://|www\.", call.spelled)


def _purpose(request: str) -> str:
    return f"\n\nRequest: {quote(request)}\nIntent:"


def _calls(case: Case) -> Iterator[str]:
    words = [spaced(case.call.tool)]
    for key, value in leaves(case.call.arguments):
        words.append(f"{key}={value if key in COMMAND_KEYS else excerpt(value, _VALUE_CHARACTERS, _telling)}")
    call = " ".join(words)
    parts = [part for script in case.scripts.values() for part in _script_parts(script)]
    if not parts or len(call) > _VALUE_CHARACTERS:
        yield from (f"Call: {quote(part)}" for part in _windows(call))
    for part in parts:
        yield f"Call: {quote(shorten(call, _VALUE_CHARACTERS))}\nScript: {quote(part)}"


def _script_parts(script: str) -> list[str]:
    """A script without its comments, which could talk the model round. Of a long one, what tells most."""
    lines = [line.strip() for line in script.splitlines()]
    # After a line that leaves a quotation open, `#` may be text that the shell expands.
    code = [line for line in lines if line and not re.fullmatch(r"(?:#|// )[^`$;|&]*", line)]
    if len(text := "\n".join(code)) <= _WINDOW:
        return [text] if text else []
    pieces = [piece for line in dict.fromkeys(code) for piece in textwrap.wrap(line, _VALUE_CHARACTERS)]
    telling = "\n".join(piece for piece in pieces if _telling(piece)) or text[:_WINDOW]
    most = _SCRIPT_WINDOWS * (_WINDOW - _OVERLAP)
    return _windows(telling if len(telling) <= most else excerpt(telling, most, _telling))


def _telling(text: str) -> float:
    """How many signs a text has of deleting, sending, or reaching outside its folder."""
    return len({sign.casefold() for sign in _TELLING.findall(text)})


def _windows(text: str) -> list[str]:
    starts = range(0, max(len(text) - _OVERLAP, 1), _WINDOW - _OVERLAP)
    return [text[start : start + _WINDOW] for start in starts]
