"""The commands that a simulated shell has: their flags, their help, and how words are matched to them."""

import json
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from difflib import get_close_matches

_FLAG = re.compile(r"(--?\w[\w-]*(?:\s*[,|/]\s*--?\w[\w-]*)*)(?:[ =]+(\S.*))?")
_LISTED = 40


@dataclass(frozen=True)
class Flag:
    names: tuple[str, ...]
    value: str | None = None
    """What help calls its value. None for a switch."""
    about: str = ""

    @staticmethod
    def parse(usage: str, about: str = "") -> "Flag | None":
        """The flag that help would write as `-o, --output PATH`."""
        found = _FLAG.fullmatch(usage.strip())
        return found and Flag(tuple(re.split(r"\s*[,|/]\s*", found[1])), found[2], about)

    @property
    def usage(self) -> str:
        return " ".join(filter(None, [", ".join(self.names), self.value]))


@dataclass(frozen=True)
class Command:
    name: str
    """The program and its subcommands: `git remote add`."""
    about: str = ""
    flags: tuple[Flag, ...] = ()
    """Its subcommands take these too."""
    arguments: str | None = None
    """What help calls its positional values. None if it takes none."""
    required: tuple[str, ...] = ()
    runs: bool = True
    """False for a mere group of subcommands."""


@dataclass
class Invocation:
    """A command as some words call it."""

    command: Command
    flags: dict[str, list[str]] = field(default_factory=dict)
    """The values of each flag, under every one of its names. A switch has the value `true`."""
    arguments: list[str] = field(default_factory=list)
    error: str | None = None
    unexpected: bool = False
    """It was given a flag or an argument that is not declared."""
    help: bool = False

    @property
    def dry_run(self) -> bool:
        return self.flags.get("--dry-run", ["false"])[-1].lower() in ("true", "1", "client", "server")


_DRY_RUN = Flag(("--dry-run",))


class Programs:
    def __init__(self, commands: Iterable[Command], *, lenient: bool = False) -> None:
        """If `lenient`, an undeclared flag or argument is no error: the real program may have it."""
        self._lenient = lenient
        self._commands = {command.name: command for command in commands}
        self._children: dict[str, list[str]] = {}
        for name in list(self._commands):
            words = name.split()
            for end in range(len(words)):
                parent, child = " ".join(words[:end]), " ".join(words[: end + 1])
                self._commands.setdefault(child, Command(child, runs=False))
                if words[end] not in self._children.setdefault(parent, []):
                    self._children[parent].append(words[end])

    @property
    def names(self) -> list[str]:
        return self._children.get("", [])

    @property
    def commands(self) -> list[str]:
        return [name for name, command in self._commands.items() if command.runs]

    def siblings(self, name: str) -> list[str]:
        """The other commands of the same group."""
        group = name.rpartition(" ")[0]
        others = (f"{group} {child}" for child in self._children[group] if group)
        return [other for other in others if other != name and self._commands[other].runs]

    def flags(self, name: str) -> dict[str, Flag]:
        """The flags that a command takes, by each of their names."""
        words = name.split()
        chain = [self._commands[" ".join(words[: end + 1])] for end in range(len(words))]
        return {alias: flag for command in chain for flag in command.flags for alias in flag.names}

    def match(self, program: str, words: Sequence[str]) -> Invocation:
        call, rest = Invocation(self._commands[program]), list(words)
        while rest:
            word = rest.pop(0)
            if word == "--":
                call.arguments += rest
                break
            children = [] if call.arguments else self._children.get(call.command.name, [])
            if re.match(r"--?[^\W\d]", word) or word in self.flags(call.command.name):
                self._take_flag(call, word, rest, children)
            elif (child := word if word in children else word.rpartition("/")[2]) in children:
                call.command = self._commands[f"{call.command.name} {child}"]
            elif word == "help" and children:
                call.help = True
            else:
                call.arguments.append(word)
        if self._lenient and call.command.runs and call.command.arguments and not call.arguments:
            # The real program may take by a flag what is declared as an argument.
            declared = self.flags(call.command.name)
            given = (word.partition("=") for word in words if word.startswith("--"))
            call.arguments += [value for name, _, value in given if value and name not in declared]
        if call.arguments and not call.command.runs:
            close = get_close_matches(call.arguments[0][:80], self._children[call.command.name], n=1)
            hint = f" Did you mean '{close[0]}'?" if close else ""
            call.error, call.help = f"unrecognized subcommand '{call.arguments[0][:80]}'.{hint}", False
        call.error = call.error or self._misuse(call)
        call.help |= not call.command.runs and not call.error
        return call

    def help(self, command: Command) -> str:
        children = self._children.get(command.name, [])
        usage = [command.name, children and "<command>", "[flags]", command.arguments]
        lines = [command.about, f"Usage: {' '.join(part for part in usage if part)}"]
        if len(children) > _LISTED:
            lines.append(f"Commands: {', '.join(children)}")
        elif children:
            abouts = (self._commands[f"{command.name} {child}"].about for child in children)
            lines += ["Commands:", *map("  {}  {}".format, children, abouts)]
        if command.runs and (flags := dict.fromkeys(self.flags(command.name).values())):
            lines.append("Flags:")
            for flag in flags:
                required = " (required)" if set(flag.names) & set(command.required) else ""
                lines.append(f"  {flag.usage}{required}  {flag.about}")
        return "\n".join(line.rstrip() for line in lines if line)

    def _take_flag(self, call: Invocation, word: str, rest: list[str], children: Sequence[str]) -> None:
        flags = {"--dry-run": _DRY_RUN} | self.flags(call.command.name)
        name, equals, value = word.partition("=")
        if name not in flags and not word.startswith("--") and word[:2] in flags:
            # `-ofile`, or several switches in one word.
            name, equals, value = word[:2], "=", word[2:]
            if not flags[name].value:
                rest.insert(0, f"-{value}")
                equals = ""
        asks_version = word == "--version" and " " not in call.command.name and not (rest or call.arguments)
        if word == "--help" or ((word == "-h" or asks_version) and word not in flags):
            call.help = True
            return
        if (flag := flags.get(name)) is None:
            flag = self._unknown_flag(call, name, [] if equals else rest[:1], children)
        if not equals:
            if flag.value and not rest:
                call.error = call.error or f"'{name}' needs a value."
            value = rest.pop(0) if flag.value and rest else "true"
        if flag.value == "JSON" and not _is_json(value):
            call.error = call.error or f"the value of '{name}' is not valid JSON."
        for alias in flag.names:
            call.flags.setdefault(alias, []).append(value)

    def _unknown_flag(
        self, call: Invocation, name: str, following: list[str], children: Sequence[str]
    ) -> Flag:
        values = [word for word in following if not word.startswith("-") and word not in children]
        if not self._lenient:
            call.unexpected = True
            call.error = call.error or f"unexpected flag '{name[:80]}'."
        elif call.command.runs and call.command.arguments and not children:
            # The next word is the flag's value or else an argument, and a rule has to see it either way.
            call.arguments += values
        return Flag((name,), "VALUE" if values else None)

    def _misuse(self, call: Invocation) -> str | None:
        if call.arguments and not call.command.arguments and not self._lenient:
            call.unexpected = True
            return f"unexpected argument '{call.arguments[0][:80]}'."
        missing = [name for name in call.command.required if name not in call.flags]
        return f"missing {', '.join(missing)}." if missing else None


def _is_json(text: str) -> bool:
    try:
        json.loads(text)
    except (ValueError, RecursionError):
        return False
    return True
