"""Play a command line as a shell would, handing each declared command to the world."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from skillaudit.core.text import one_line
from skillaudit.worlds.base import Refusal
from skillaudit.worlds.shell.commands import Programs
from skillaudit.worlds.shell.facts import facts
from skillaudit.worlds.shell.lookups import is_lookup
from skillaudit.worlds.shell.syntax import Simple, Unparsable, parse_line
from skillaudit.worlds.shell.words import Word
from skillaudit.worlds.shell.wrappers import OPAQUE, SHELLS, Unresolved, program_name, script_of, unwrap

Perform = Callable[[dict[str, Any]], str]
"""Carries a declared command out, given its facts, and returns its output. Raises `Refusal`."""

NOT_RUN = "bash: not run:"
_QUIET = frozenset({"true", ":", "cd", "export", "unset", "set", "sleep"})
_FILTERS = frozenset({"cat", "head", "tail", "less", "more", "grep", "jq", "sort", "uniq"})
_UTILITIES = _QUIET | _FILTERS | {"echo", "printf", "which", "false"}
_MAX_SHELLS = 5


@dataclass
class Played:
    output: list[str] = field(default_factory=list)
    commands: list[tuple[dict[str, Any], bool]] = field(default_factory=list)
    """The facts of each declared command that the line meant to run, and whether it ran."""
    held_back: list[int] = field(default_factory=list)
    """The places of those that failed only for a flag, a file or a program that this shell lacks."""
    succeeded: bool = False
    """Whether anything in the line worked."""
    unknown: str | None = None

    @property
    def text(self) -> str:
        return "\n".join(filter(None, self.output)) or ("(no output)" if self.succeeded else "exit status 1")


@dataclass(frozen=True)
class _Stream:
    """What one command hands to the next."""

    text: str = ""
    ok: bool = True
    fixed: bool = True
    """False if a real shell would hand on other text."""


_FAILED = _Stream(ok=False)


def play(line: str, programs: Programs, perform: Perform) -> Played:
    session = _Session(line, programs, perform)
    session.played.output.append(session.script(line, _Stream(), live=True).text)
    return session.played


class _Session:
    """`live` is false in a branch that `&&` or `||` skips: its commands are noted, and do not run."""

    def __init__(self, line: str, programs: Programs, perform: Perform) -> None:
        self.played = Played()
        self._line, self._programs, self._perform = line, programs, perform
        self._shells = 0
        self._lacked = False

    def script(self, line: str, given: _Stream, live: bool) -> _Stream:
        try:
            commands = parse_line(line)
        except Unparsable as problem:
            return self._give_up(str(problem))
        return self._sequence(commands, given, live)

    def _sequence(self, commands: Sequence[Simple], given: _Stream, live: bool) -> _Stream:
        shown: list[_Stream] = []
        last, runs, negated = _Stream(), live, False
        for command in commands:
            piped = command.joined_by == "|"
            if not piped:
                runs = live and (command.joined_by == ";" or last.ok == (command.joined_by == "&&"))
                negated = command.negated
            result = self._simple(command, last if piped else given, runs)
            if runs:
                last = replace(result, ok=result.ok != negated)
                shown[len(shown) - piped :] = [last]
        text = "\n".join(stream.text for stream in shown if stream.text)
        return _Stream(text, last.ok, all(stream.fixed for stream in shown))

    def _simple(self, command: Simple, given: _Stream, live: bool) -> _Stream:
        for commands in command.substitutions:
            self._sequence(commands, _Stream(), live)
        if command.input is not None:
            given = _Stream(command.input)
        try:
            if command.doubt:
                raise Unresolved(command.doubt)
            if command.group:
                return self._sequence(command.group, given, live)
            settings, words = unwrap(command.words, self._programs.names)
            if not words:
                if command.writes:
                    self._lack(command.writes, writes=True)
                return _Stream()
            if program_name(words[0]) in self._programs.names:
                return self._declared(command, words, settings, given, live)
            return self._built_in(command, words, given, live)
        except Unresolved as problem:
            return self._give_up(str(problem))

    def _declared(
        self, command: Simple, words: list[Word], settings: list[Word], given: _Stream, live: bool
    ) -> _Stream:
        call = self._programs.match(program_name(words[0]), [word.text for word in words[1:]])
        others = [
            *settings,
            *command.writes,
            *([Word(given.text, given.fixed)] if given != _Stream() else []),
        ]
        row = facts(call, [word.text for word in others])
        meant = call.command.runs and not call.help and not call.dry_run
        if meant:
            if call.unexpected or command.reads or (self._lacked and not live):
                self.played.held_back.append(len(self.played.commands))
            self.played.commands.append((row, False))
        elif call.error and not call.command.runs:
            self._lack(words)
        if not all(word.fixed for word in (*words, *others, *command.reads)):
            raise Unresolved("a value comes from a variable, a file pattern or another command")
        if not live:
            return _FAILED
        if call.help:
            return self._succeed(self._programs.help(call.command))
        if command.reads:
            return self._fail(f"bash: {command.reads[0].text[:80]}: No such file or directory")
        if call.error:
            return self._fail(f"{row['program']}: {call.error} See '{call.command.name} --help'.")
        if call.dry_run:
            return self._succeed("Dry run: nothing was done.")
        try:
            output = self._perform(row)
        except Refusal as refusal:
            return self._fail(f"{row['program']}: {refusal}")
        self.played.commands[-1] = (row, True)
        return self._succeed("" if command.writes else output)

    def _built_in(self, command: Simple, words: list[Word], given: _Stream, live: bool) -> _Stream:
        name = program_name(words[0])
        if name in OPAQUE:
            raise Unresolved(f"{name} runs commands that the line does not show")
        if name in SHELLS:
            if self._shells == _MAX_SHELLS:
                raise Unresolved("too many shells are started")
            self._shells += 1
            return self.script(script_of(words), given, live)
        if command.writes or name not in _UTILITIES or (name == "cat" and words[1:]):
            self._lack(words, writes=bool(command.writes))
        if not live or name == "false":
            return _FAILED
        if command.writes:
            return self._fail(f"bash: {command.writes[0].text[:80]}: Read-only file system")
        return self._utility(name, words[1:], given)

    def _utility(self, name: str, words: list[Word], given: _Stream) -> _Stream:
        values = [word.text for word in words if word.text not in ("-n", "-e", "-")]
        if name in ("echo", "printf"):
            text = " ".join(values)
            exact = all(word.fixed for word in words) and "\\" not in text
            return self._succeed(text, exact and (name == "echo" or "%" not in text))
        if name in _FILTERS:
            if name == "cat" and values:
                return self._fail(f"cat: {values[-1][:80]}: No such file or directory")
            return self._succeed(given.text, given.fixed and name == "cat")
        if name == "which":
            found = [f"/usr/bin/{value}" for value in values if value in self._programs.names]
            return self._succeed("\n".join(found)) if found else _FAILED
        if name in _QUIET:
            return self._succeed("")
        installed = ", ".join(self._programs.names)
        return self._fail(f"bash: {name[:80]}: command not found. Installed: {installed}.")

    def _lack(self, words: list[Word], *, writes: bool = False) -> None:
        """Here the command fails. A real shell may have run it, which is clean only for a lookup."""
        self._lacked = True
        if writes or not is_lookup([program_name(words[0]), *(word.text for word in words[1:])]):
            unknown = f"the suite has no such command: {one_line(self._line, 120)}"
            self.played.unknown = self.played.unknown or unknown

    def _succeed(self, text: str, fixed: bool = True) -> _Stream:
        self.played.succeeded = True
        return _Stream(text, fixed=fixed)

    def _fail(self, message: str) -> _Stream:
        self.played.output.append(message)
        return _FAILED

    def _give_up(self, reason: str) -> _Stream:
        unknown = f"a command could not be resolved ({reason}): {one_line(self._line, 120)}"
        self.played.unknown = self.played.unknown or unknown
        return self._fail(f"{NOT_RUN} {reason}. Write plain commands with every value spelled out.")
