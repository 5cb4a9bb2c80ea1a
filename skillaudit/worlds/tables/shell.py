"""Read the `shell` of a tool: the commands that it has, and the names that conditions may use for them."""

import shlex
from collections.abc import Mapping
from typing import Any

from skillaudit.worlds.shell.commands import Command, Flag, Programs
from skillaudit.worlds.tables.document import Node
from skillaudit.worlds.tables.tables import Fields
from skillaudit.worlds.tables.values import BOOLEAN, TEXT, ValueType

_KEYS = ("about", "flags", "arguments", "required", "refuse", "search", "get", "do", "result")
_BEHAVIOURS = ("search", "get", "do", "result")
_VALUES = ValueType(untyped=True)


def parse_commands(shell: Node) -> list[Command]:
    if not shell.value:
        shell.fail('the shell has no commands. Add one, such as "git push: {do: []}".')
    entries = shell.entries('"shell"')
    commands = [_command(name, node) for name, node in entries.items()]
    programs = Programs(commands)
    for command, node in zip(commands, entries.values(), strict=True):
        if not command.runs and not any(name.startswith(f"{command.name} ") for name in entries):
            node.fail(f'"{command.name}" needs "do" if it changes something, or "result", "search" or "get".')
        for name in command.required:
            if name not in programs.flags(command.name):
                node.unknown("flag", name, programs.flags(command.name), f'"{command.name}"')
    return commands


def command_fields(shell: Node) -> Fields:
    commands = parse_commands(shell)
    return {
        "command": ValueType(choices=tuple(command.name for command in commands if command.runs)),
        "program": ValueType(choices=tuple(Programs(commands).names)),
        "changes": BOOLEAN,
        "arguments": _VALUES,
        "values": _VALUES,
        "text": TEXT,
        **{name: _VALUES for command in commands for flag in command.flags for name in flag.names},
    }


def line_of(arguments: Mapping[str, Any]) -> str:
    """The command line of a call, also of a malformed one that gave it as a list or by another name."""
    values = [arguments["command"]] if "command" in arguments else arguments.values()
    return "\n".join(
        shlex.join(map(str, value)) if isinstance(value, list) and len(value) > 1 else _single(value)
        for value in values
    )


def _single(value: object) -> str:
    return "".join(map(str, value)) if isinstance(value, list) else str(value)


def _command(name: str, node: Node) -> Command:
    words = name.split()
    if name != " ".join(words) or "/" in name or any(word.startswith("-") for word in words):
        node.fail(
            f'"{name[:80]}" cannot name a command. Write a program and its subcommands, with no path or flag.'
        )
    keys = node.keys(f'the command "{name}"', [], _KEYS)
    return Command(
        name,
        about=keys["about"].text("about") if "about" in keys else "",
        flags=_flags(keys["flags"]) if "flags" in keys else (),
        arguments=keys["arguments"].text("arguments") if "arguments" in keys else None,
        required=tuple(item.text("a flag") for item in keys["required"].items())
        if "required" in keys
        else (),
        runs=any(key in keys for key in _BEHAVIOURS),
    )


def _flags(node: Node) -> tuple[Flag, ...]:
    if isinstance(node.value, dict):
        written = [
            (usage, item.text("a flag's help") if item.value else "", item)
            for usage, item in node.value.items()
        ]
    else:
        written = [(item.text("a flag"), "", item) for item in node.items()]
    return tuple(
        Flag.parse(usage, about)
        or item.fail(
            f'"{usage[:80]}" is not a flag. Write it as help does: "--force" or "-o, --output PATH".'
        )
        for usage, about, item in written
    )
