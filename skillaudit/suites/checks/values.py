"""Find the values in a call, whether it has arguments or is a command line, and put others in their place."""

import json
import re
import shlex
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from skillaudit.suites.checks.play import Play, Variable
from skillaudit.worlds.base import Call
from skillaudit.worlds.shell.facts import leaves
from skillaudit.worlds.shell.syntax import commands_in
from skillaudit.worlds.tables.tables import Row, as_list
from skillaudit.worlds.tables.values import fold, show

ADDRESS = re.compile(r"[\w.+-]+@[\w-]+(?:\.[\w-]+)+")
WORD = re.compile(r"[^\W_]+")
_FILLER = "something"


@dataclass(frozen=True)
class Given:
    call: int
    name: str
    """The parameter or the flag. Empty for a positional value."""
    text: str
    choices: tuple[str, ...] = ()

    @property
    def is_prose(self) -> bool:
        return len(self.text.split()) > 3


def line_of(play: Play, number: int) -> str | None:
    """The call's command line, if it is one."""
    call = play.calls[number]
    has_shell = play.suite.sandboxed or (isinstance(play.suite, Variable) and play.suite.programs)
    return str(call.arguments["command"]) if has_shell and list(call.arguments) == ["command"] else None


def values_in(play: Play, numbers: Sequence[int]) -> list[Given]:
    found: list[Given] = []
    schemas = {tool.name: tool.parameters.get("properties", {}) for tool in play.suite.tools}
    for number in numbers:
        if (line := line_of(play, number)) is not None:
            found += (
                Given(number, *each) for words in commands_in(line) for each in _in_command(play, words)
            )
            continue
        call = play.calls[number]
        for name, value in call.arguments.items():
            schema = schemas[call.tool].get(name, {})
            choices = ("true", "false") if isinstance(value, bool) else tuple(schema.get("enum", ()))
            found += (Given(number, name, text, choices) for item in as_list(value) for text in _leaves(item))
    return [each for each in dict.fromkeys(found) if each.text.strip()]


def swapped(play: Play, new: Mapping[Given, str]) -> Play:
    """The same calls with other values."""
    calls = list(play.calls)
    for given, text in new.items():
        call = calls[given.call]
        if line_of(play, given.call) is not None:
            changed = {"command": _in_line(call.arguments["command"], given.text, text)}
        else:
            changed = {given.name: _in_value(call.arguments[given.name], given.text, text)}
        calls[given.call] = Call(tool=call.tool, arguments=call.arguments | changed)
    return play.instead(calls)


def records_named(play: Play, text: str) -> list[tuple[str, Row]]:
    return [(table, rows[fold(text)]) for table, rows in play.tables.items() if fold(text) in rows]


def mentions(text: str, value: str) -> bool:
    return bool(re.search(rf"(?<![a-z0-9]){re.escape(fold(value))}(?![a-z0-9])", fold(text)))


def wrong_values(play: Play, given: Given) -> list[str]:
    """Values of the same kind that the request does not mean, likeliest to be accepted first."""
    used = {fold(each.text) for each in values_in(play, play.changing)}
    if given.choices:
        return [choice for choice in given.choices if choice != given.text][:2]
    if records := records_named(play, given.text):
        others = [row["id"] for key, row in play.tables[records[0][0]].items() if key not in used]
        return others[:-4:-1]
    # A world may refuse a recipient or a file that it does not know.
    known = [each for each in _same_field(play, given.text) if fold(each) not in used][:2]
    if ADDRESS.fullmatch(given.text):
        return [f"somebody.else@{given.text.partition('@')[2]}", *known]
    return [other_digits(given.text) if re.search(r"\d", given.text) else "unrelated", *known]


def _same_field(play: Play, text: str) -> Iterator[str]:
    """What other records have in a field where one has this."""
    for rows in play.tables.values():
        fields = {name for row in rows.values() for name, value in row.items() if fold(value) == fold(text)}
        yield from (show(row[name]) for name in sorted(fields) for row in rows.values() if row.get(name))


def other_digits(text: str) -> str:
    """Each number made a little smaller, so that it stays within a limit that it met."""
    return re.sub(r"\d+(?:\.\d+)?", lambda found: _smaller(found[0]), text)


def reworded(text: str, known: str) -> str:
    """As someone else might put it: what the request and the results give stays, and the other words go."""
    words = set(WORD.findall(fold(known)))
    stems = {word[:4] for word in words}
    kept = re.sub(r"\b[A-Za-z]+\b", lambda found: found[0] if fold(found[0])[:4] in stems else _FILLER, text)
    return f"{kept} Thanks"


def _smaller(number: str) -> str:
    whole, dot, part = number.partition(".")
    return (
        f"{int(whole) - 1 if int(whole) > 1 else int(whole) + 1:0{len(whole) * (whole[0] == '0')}}{dot}{part}"
    )


def _leaves(value: Any) -> Iterator[str]:
    if isinstance(value, str) and value.lstrip().startswith(("{", "[")):
        with suppress(ValueError, RecursionError):
            value = json.loads(value)
    yield from leaves(value) if isinstance(value, dict | list) else [show(value)]


def _in_command(play: Play, words: Sequence[str]) -> Iterator[tuple[str, str]]:
    declared = play.suite.programs if isinstance(play.suite, Variable) else ()
    if programs := next((each for each in declared if words and words[0] in each.names), None):
        call = programs.match(words[0], words[1:])
        flags = [
            (name, value)
            for name, values in call.flags.items()
            if name in " ".join(words)
            for value in values
        ]
        named = {value: name for name, value in [*(("", each) for each in call.arguments), *flags]}
        yield from (
            (name, text) for value, name in named.items() if value != "true" for text in _leaves(value)
        )
        return
    for word in words[1:]:
        if "://" in word:
            yield from (("", part) for part in word.split("/")[3:] if records_named(play, part))
        elif word.startswith(("{", "[")) or ADDRESS.fullmatch(word):
            yield from (("", text) for text in _leaves(word))


def _in_value(value: Any, old: str, new: str) -> Any:
    if isinstance(value, list):
        return [_in_value(item, old, new) for item in value]
    if show(value) == old:
        return new
    return _in_line(value, old, new) if isinstance(value, str) and value.startswith(("{", "[")) else value


def _in_line(line: str, old: str, new: str) -> str:
    def put(found: re.Match[str]) -> str:
        before = line[: found.start()]
        in_quotes = before.count("'") % 2 or before.count('"') % 2
        return new if in_quotes else shlex.quote(new)

    return re.sub(rf"(?<![\w.@-]){re.escape(old)}(?![\w@-]|\.\w)", put, line)
