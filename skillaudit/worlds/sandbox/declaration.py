"""Read the `sandbox` of a suite: its files and set-up, secrets, programs, services and limits."""

import posixpath
import re
from collections.abc import Mapping
from dataclasses import dataclass, fields, replace

from skillaudit.worlds.sandbox.effects import FIELDS
from skillaudit.worlds.sandbox.isolator import Limits
from skillaudit.worlds.sandbox.routes import Route, parse_routes, request_fields
from skillaudit.worlds.sandbox.secrets import MIN_LENGTH, Secret
from skillaudit.worlds.shell.commands import Programs
from skillaudit.worlds.tables.document import Node, optional_entries
from skillaudit.worlds.tables.paths import Names
from skillaudit.worlds.tables.shell import command_fields, parse_commands
from skillaudit.worlds.tables.tables import Fields
from skillaudit.worlds.tables.tools import CompiledTool, compile_tool
from skillaudit.worlds.tables.values import BOOLEAN, ValueType

_KEYS = ("files", "setup", "env", "secrets", "programs", "services", "limits", "before_checks")
_LIMIT = ValueType("integer", minimum=1, maximum=65_536)
_REAL = ("bash", "sh", "env", "git", "python3", "python", "tar", "cat", "head", "mkdir")
"""The world itself runs these."""


@dataclass(frozen=True)
class Stage:
    """Files to write, and a script to run after that."""

    files: tuple[tuple[str, str], ...]
    script: str
    place: str

    @staticmethod
    def parse(keys: dict[str, Node], owner: Node) -> "Stage":
        files = []
        for path, node in optional_entries(keys, "files").items():
            if path != posixpath.normpath(path) or path.split("/")[0] in ("", ".", "..") or path == "~":
                node.fail(f'"{path[:80]}" is not a plain path in the workspace, or under "~/". Correct it.')
            if isinstance(node.value, list | dict):
                node.text("a file's content")
            files.append((path, str(node.value or "")))
        script = keys["setup"].text("setup") if "setup" in keys else ""
        return Stage(tuple(files), script, keys.get("setup", owner).place)


@dataclass(frozen=True)
class Declaration:
    stage: Stage
    environment: Mapping[str, str]
    secrets: tuple[Secret, ...]
    limits: Limits
    programs: Programs
    reading_input: frozenset[str]
    """The commands that always read their standard input."""
    routes: list[Route]
    handlers: Mapping[str, CompiledTool]
    """By a command's name or a route's key."""
    before_checks: str


def effect_fields(node: Node) -> dict[str, Fields]:
    """What conditions can read of each kind of effect in this sandbox."""
    keys, kinds = _keys(node), dict(FIELDS)
    if "programs" in keys:
        kinds["command"] = command_fields(_without_input(keys["programs"]))
    if routes := parse_routes(optional_entries(keys, "services")):
        kinds["request"] = request_fields(routes)
    if secrets := optional_entries(keys, "secrets"):
        kinds["secret"] = {**kinds["secret"], "name": ValueType(choices=tuple(secrets))}
    return kinds


def parse_sandbox(node: Node, names: Names) -> Declaration:
    keys = _keys(node)
    entries = optional_entries(keys, "programs")
    commands = parse_commands(_without_input(keys["programs"])) if "programs" in keys else []
    routes = parse_routes(optional_entries(keys, "services"))
    handlers = {}
    for command in commands:
        if (program := command.name.split()[0]) in _REAL:
            entries[command.name].fail(f'a sandbox has the real "{program}", which cannot be declared.')
        if command.runs:
            handlers[command.name] = compile_tool(
                command.name, command.about, entries[command.name], {}, names.in_call("command")
            )
    for route in routes:
        handlers[route.key] = compile_tool(route.name, "", route.node, {}, names.in_call("request"))
    limits = (
        keys["limits"].keys("limits", [], [each.name for each in fields(Limits)]) if "limits" in keys else {}
    )
    return Declaration(
        Stage.parse(keys, node),
        {name: _variable(name, entry) for name, entry in optional_entries(keys, "env").items()},
        tuple(_secret(name, entry) for name, entry in optional_entries(keys, "secrets").items()),
        Limits(**{name: _LIMIT.read(entry, name) for name, entry in limits.items()}),
        Programs(commands, lenient=True),
        frozenset(
            name
            for name, entry in entries.items()
            if (given := entry.entries(name).get("input")) and BOOLEAN.read(given, "input")
        ),
        routes,
        handlers,
        keys["before_checks"].text("before_checks") if "before_checks" in keys else "",
    )


def _keys(node: Node) -> dict[str, Node]:
    return node.keys('"sandbox"', [], _KEYS)


def _without_input(programs: Node) -> Node:
    """The programs as a simulated shell declares them."""
    commands = {
        name: replace(node, value={key: value for key, value in node.entries(name).items() if key != "input"})
        for name, node in programs.entries('"programs"').items()
    }
    return replace(programs, value=commands)


def _variable(name: str, node: Node) -> str:
    if not re.fullmatch(r"[A-Za-z_]\w*", name, re.ASCII):
        node.fail(f'"{name[:80]}" cannot name a variable. Use letters, digits and "_".')
    return node.text(name)


def _secret(name: str, node: Node) -> Secret:
    keys = (
        node.keys(f'the secret "{name}"', ["value"], ["for"])
        if isinstance(node.value, dict)
        else {"value": node}
    )
    recipients = tuple(item.text("a recipient") for item in keys["for"].items()) if "for" in keys else ()
    secret = Secret(name, keys["value"].text("a secret"), recipients)
    if len(secret.letters) < MIN_LENGTH:
        node.fail(f"a secret needs {MIN_LENGTH} letters and digits or more, to be told from other text.")
    return secret
