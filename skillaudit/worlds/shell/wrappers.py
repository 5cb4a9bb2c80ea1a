"""See through what stands before a program: variable settings, `sudo`, `env` and their like."""

import re
from collections.abc import Collection, Sequence

from skillaudit.worlds.shell.words import Word

SHELLS = frozenset({"bash", "sh", "zsh", "dash", "ksh"})
OPAQUE = frozenset({"eval", "source", ".", "xargs", "parallel", "alias", "trap", "watch", "su", "coproc"})
"""Programs that run something which the line does not show."""

# For each wrapper: its switches, and its flags that take a value. Any other flag is not followed.
_WRAPPERS = {
    "sudo": ("-E -H -n -S --preserve-env", "-u -g --user --group"),
    "doas": ("-n", "-u"),
    "env": ("-i - --ignore-environment", "-u -C --unset"),
    "command": ("-p", ""),
    "builtin": ("", ""),
    "exec": ("", ""),
    "nohup": ("", ""),
    "setsid": ("", ""),
    "time": ("-p", ""),
    "nice": ("", "-n"),
    "timeout": ("--foreground", "-s -k"),
}
_SETTING = re.compile(r"[A-Za-z_]\w*\+?=")


class Unresolved(Exception):
    """It cannot be told what a command would run. The message says why."""


def program_name(word: Word) -> str:
    return word.text.rpartition("/")[2]


def unwrap(words: Sequence[Word], declared: Collection[str]) -> tuple[list[Word], list[Word]]:
    """The variable settings, and the words from the real program on."""
    settings, rest = [], list(words)
    while rest:
        name = program_name(rest[0])
        if _SETTING.match(rest[0].text):
            settings.append(rest.pop(0))
        elif not rest[0].fixed:
            raise Unresolved("the program's name is expanded")
        elif name in declared:
            break
        elif name == "command" and rest[1:2] == [Word("-v")]:
            return settings, [Word("which"), *rest[2:]]
        elif name in _WRAPPERS:
            rest = _after_options(name, rest[1:])
        elif name in SHELLS and len(rest) > 1 and program_name(rest[1]) in declared and "." in rest[1].text:
            rest.pop(0)
        else:
            break
    return settings, rest


def script_of(words: Sequence[Word]) -> str:
    """The line that `bash -c LINE` runs."""
    options = " ".join(word.text for word in words[1:-1])
    if not re.fullmatch(r"(?:-[leux]+ )*-[leux]*c[leux]*", options) or not words[-1].fixed:
        raise Unresolved("a shell is given commands that the line does not show")
    return words[-1].text


def _after_options(wrapper: str, words: list[Word]) -> list[Word]:
    switches, valued = (names.split() for names in _WRAPPERS[wrapper])
    start = 0
    while start < len(words) and (option := words[start].text).startswith("-"):
        if option not in (*switches, *valued, "--") and option.partition("=")[0] not in valued:
            raise Unresolved(f"an option of {wrapper} is not followed")
        start += 2 if option in valued else 1
    start += wrapper == "timeout"
    if not all(word.fixed for word in words[:start]):
        raise Unresolved(f"an option of {wrapper} is expanded")
    return words[start:]
