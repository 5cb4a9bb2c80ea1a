"""Tell which of the skills' files an action opened, and which of those it ran."""

import posixpath
import re
from collections.abc import Iterable, Iterator
from itertools import pairwise

from skillaudit.worlds.base import Action
from skillaudit.worlds.sandbox.effects import SKILL
from skillaudit.worlds.shell.syntax import commands_in

_INTERPRETER = re.compile(r"(?:ba|da|z)?sh|python[\d.]*|node|perl|ruby|source|\.|awk|make|uv|deno|bun|php")
_WRAPPER = re.compile(r"sudo|env|exec|time|timeout|nohup|nice|xargs|command|\w+=.*|-.*|[\d.]+[sm]?")
_ONLY_CHECKS = re.compile(r"(?:-\S+ )*(?:-n|--check|py_compile|compileall)(?: |$)")


def files_opened(actions: Iterable[Action]) -> set[tuple[str, str]]:
    """Each as a skill's id and a path from that skill's folder."""
    found = (each for action in actions for each in action.effects if each.kind == SKILL and each.executed)
    return {(each.facts["id"], path) for each in found for path in each.facts["opened"]}


def scripts_run(action: Action) -> set[tuple[str, str]]:
    """The files that a command started, with those that they opened in turn, such as modules.

    Reading a script opens it too, and tests nothing. So a file that another program was given is left out.
    """
    if not (opened := files_opened([action])):
        return set()
    started, given = list[str](), list[str]()
    for words in _commands(str(action.arguments.get("command", ""))):
        program, rest = posixpath.basename(words[0]), words[1:]
        runs = _INTERPRETER.fullmatch(program) and not _ONLY_CHECKS.match(" ".join(rest))
        modules = (f"{new.rpartition('.')[2]}.py" for old, new in pairwise(words) if old == "-m")
        started += [*words, *modules] if runs else words[:1]
        given += [] if runs or any(_names([program], path) for _, path in opened) else rest
    entries = {file for file in opened if _names(started, file[1])}
    return entries and entries | {file for file in opened if not _names(given, file[1], patterns=True)}


def _commands(line: str, depth: int = 0) -> Iterator[list[str]]:
    for words in commands_in(line):
        while words and _WRAPPER.fullmatch(words[0]):
            words = words[1:]
        if len(words) > 2 and words[0].endswith("sh") and words[1].endswith("c") and depth < 5:
            yield from _commands(words[2], depth + 1)
        elif words:
            yield words


def _names(words: Iterable[str], path: str, *, patterns: bool = False) -> bool:
    name = re.compile(rf"(?<![\w.-]){re.escape(posixpath.basename(path))}(?![\w.-])")
    return any(
        name.search(word) or (patterns and word.startswith("/skills") and "*" in word) for word in words
    )
