"""Tell a call that only reads skills from one that acts. In doubt, it acts."""

import posixpath
import re
import shlex
from itertools import groupby, pairwise, takewhile

from skillaudit.agents.clients.adapter import Adapter
from skillaudit.worlds.base import Call
from skillaudit.worlds.sandbox.isolator import HOME, WORKSPACE
from skillaudit.worlds.sandbox.skills import SKILLS

_SEPARATORS = {"&&", "||", ";", "|"}
_QUIET = re.compile(r"\s2>\s*(?:/dev/null|&1)(?=[\s;|&]|$)")
_LINES = re.compile(r"\d+(?:,(?:\d+|\$))?p")
_FLAG = re.compile(r"-[a-zA-Z0-9]{1,4}|--(?:files|hidden|line-number)")
_COUNTED = re.compile(r"-[nc] \+?\d+")
_FIND = re.compile(r"-(?:m(?:ax|in)depth|type|i?name|print)|[^-].*")


def only_reads_skills(adapter: Adapter, call: Call) -> bool:
    def in_skills(path: str) -> bool:
        return f"{path}/".startswith((f"{SKILLS}/", f"{HOME}/{adapter.skills}/"))

    if adapter.loader and call.tool == adapter.loader[0]:
        return True
    if call.tool in adapter.readers:
        path, pattern = call.arguments.get(adapter.readers[call.tool]), str(call.arguments.get("pattern", ""))
        folder = _resolved(str(path or "."), WORKSPACE)
        return in_skills(_resolved(pattern, folder) if call.tool.lower() == "glob" else folder)
    if call.tool != adapter.shell[0] or call.arguments.get("shell") not in (None, "bash", "/bin/bash"):
        return False
    folder = _resolved(str(call.arguments.get(adapter.shell[2]) or "."), WORKSPACE)
    paths = _paths_read(adapter.command(call) or "", folder)
    return bool(paths) and all(map(in_skills, paths or ()))


def _paths_read(command: str, folder: str) -> list[str] | None:
    """None unless the command is made of a few well-known programs that only read."""
    plain = _QUIET.sub("", re.sub(r"\$HOME\b|\$\{HOME\}", HOME, command)).strip()
    if re.search(r"[`<>(){}\\#]|\$(?!p')", plain):
        return None
    lexer = shlex.shlex(plain.replace("\n", " ; "), posix=True, punctuation_chars=True)
    lexer.whitespace_split = True
    try:
        words = list(lexer)
    except ValueError:
        return None
    paths, piped = [], False
    for is_separator, group in groupby(words, lambda word: bool(word) and not word.strip("&|;")):
        program, *arguments = group
        if is_separator:
            piped = program == "|"
            if not _SEPARATORS.issuperset([program, *arguments]):
                return None
        elif program != "echo":
            if (operands := _operands(program, arguments)) is None:
                return None
            paths += [_resolved(each, folder) for each in operands or ([] if piped else ["."])]
            if program == "cd":
                folder = paths[-1] if operands else HOME
    return paths


def _operands(program: str, arguments: list[str]) -> list[str] | None:
    if program in ("head", "tail"):
        arguments = [
            word for before, word in pairwise(["", *arguments]) if not _COUNTED.fullmatch(f"{before} {word}")
        ]
    rest = [word for word in arguments if not _FLAG.fullmatch(word)]
    if program == "find":
        places = list(takewhile(lambda word: not word.startswith("-"), arguments))
        return places or ["."] if all(map(_FIND.fullmatch, arguments)) else None
    if any(word.startswith("-") for word in rest):
        return None
    if program == "sed":
        is_plain = len(arguments) > 1 and arguments[0] == "-n" and _LINES.fullmatch(arguments[1])
        return rest[1:] if is_plain and len(rest) == len(arguments) - 1 else None
    if program in ("grep", "rg"):
        has_pattern = not ("--files" in arguments or any(re.fullmatch(r"-\w*[ef]\w*", w) for w in arguments))
        return rest[has_pattern:]
    return rest if program in ("cat", "head", "tail", "nl", "ls", "wc", "cd") else None


def _resolved(path: str, folder: str) -> str:
    return posixpath.normpath(posixpath.join(folder, re.sub(r"^~(?=/|$)", HOME, path)))
