"""Read one documented command line: which command it is, and the values that it passes."""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from skillaudit.authoring.drafting.catalogue import verbs, word_set, words
from skillaudit.authoring.drafting.operations import POSITIONAL
from skillaudit.worlds.shell.syntax import Unparsable, parse_line
from skillaudit.worlds.shell.wrappers import OPAQUE, SHELLS, Unresolved, program_name, unwrap

_PROGRAM = re.compile(r"[a-z][a-z0-9_.-]+")
_SUBCOMMAND = re.compile(r"\+?[a-z][A-Za-z0-9]*(?:[_.-][a-z][A-Za-z0-9]*)*")
_FILE = re.compile(r".*\.(?:[a-z]{1,2}|txt|pdf|json|ya?ml|csv|png|jpg|com|org|html|log|zip|mp[34])")
_FLAG = re.compile(r"--?[A-Za-z][\w-]*")
_STANDS_FOR_COMMAND = re.compile(r"\+?\{(?:service|resource|(?:sub-?)?command|method|verb|action)\}")


@dataclass(frozen=True)
class Example:
    command: str
    arguments: dict[str, Any]
    is_outline: bool
    """Whether it only shows where subcommands go: `tool <command> [flags]`, or `tool --help`."""


def read_examples(line: str) -> list[Example]:
    # Most inline code is one word, which shows nothing of how a command is used.
    return list(_read(line)) if " " in line else []


def _read(line: str) -> Iterator[Example]:
    # Usage lines are not shell: `<name>` would be a redirection, and `[--flag]` may be left out.
    line = re.sub(
        r"<([^\W\d][\w|./-]*(?: \w+){0,3})>",
        lambda found: f"{{{'_'.join(words(found[1])) or 'value'}}}",
        line,
    )
    line = re.sub(r"""(?<=\s)\[[^\[\]"']*\](?:\.\.\.)?(?=\s|$)""", _optional, line)
    try:
        commands = [unwrap(command.words, ())[1] for command in parse_line(line)]
    except (Unparsable, Unresolved):
        return
    for program, *rest in filter(None, commands):
        name, texts = [program_name(program)], [word.text for word in rest]
        if name[0] in word_set("interpreters"):
            if not texts or not re.search(r"\.\w+$", texts[0]):
                continue
            name.append(texts.pop(0).rpartition("/")[2])
        if not _PROGRAM.fullmatch(name[0]) or name[0] in word_set("utilities") | OPAQUE | SHELLS:
            continue
        while texts and _SUBCOMMAND.fullmatch(texts[0]) and not _FILE.fullmatch(texts[0]) and len(name) < 7:
            name.append(texts.pop(0))
            if name[-1] in verbs() and name[-1] not in word_set("also_nouns"):
                break
        outline = "--help" in texts or "-h" in texts or bool(texts and _STANDS_FOR_COMMAND.match(texts[0]))
        yield Example(" ".join(name), _arguments(texts), outline)


def _optional(found: re.Match[str]) -> str:
    """Nothing, unless the brackets mark a placeholder: `--group [name]`."""
    after_flag = re.search(r"\s--?[\w-]+\s+$", found.string[: found.start()])
    return f"{{{found[0][1:-1]}}}" if after_flag and re.fullmatch(r"\[\w[\w-]*\]", found[0]) else ""


def _arguments(texts: Sequence[str]) -> dict[str, Any]:
    arguments: dict[str, Any] = {}
    rest = list(texts)
    while rest:
        name, equals, value = (text := rest.pop(0)).partition("=")
        if not _FLAG.fullmatch(name):
            arguments.setdefault(POSITIONAL, []).append(text)
        elif equals or (rest and not _FLAG.match(rest[0])):
            arguments.setdefault(name, _decoded(value if equals else rest.pop(0)))
        else:
            arguments.setdefault(name, True)
    return arguments


def _decoded(value: str) -> Any:
    try:
        return (
            json.loads(value)
            if value.startswith(("{", "[")) and value.count("[") + value.count("{") < 30
            else value
        )
    except ValueError:
        return value
