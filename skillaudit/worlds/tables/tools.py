"""Compile a tool: the arguments that it takes, when it refuses, and what it does."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from skillaudit.worlds.base import BadArguments, Refusal, Tool
from skillaudit.worlds.shell.commands import Programs
from skillaudit.worlds.tables.conditions import parse_condition
from skillaudit.worlds.tables.document import Node, optional_entries
from skillaudit.worlds.tables.operators import Condition
from skillaudit.worlds.tables.paths import Names, Scope, parse_template
from skillaudit.worlds.tables.reading import Effect, parse_get, parse_search
from skillaudit.worlds.tables.shell import command_fields, parse_commands
from skillaudit.worlds.tables.steps import Step, parse_steps
from skillaudit.worlds.tables.tables import Fields, Row, as_list
from skillaudit.worlds.tables.values import Mismatch, ValueType, parse_types, require_name

_KEYS = ("parameters", "refuse", "search", "get", "do", "result", "shell")
_LINE = {"command": ValueType(description="The command line.")}


@dataclass(frozen=True)
class CompiledTool:
    spec: Tool
    parameters: Fields
    refusals: Sequence[tuple[Condition, Callable[[Scope], str]]]
    steps: Sequence[Step]
    result: Effect
    searches: str | None
    """The table in which this tool finds ids."""
    programs: Programs | None = None
    """What a shell tool has installed."""
    commands: Mapping[str, "CompiledTool"] = field(default_factory=dict)
    """A shell tool's commands, each a tool whose arguments are the facts of one invocation."""

    def validate(self, arguments: Mapping[str, Any]) -> dict[str, Any]:
        takes = f"{self.spec.name} takes: {', '.join(self.parameters) or 'no arguments'}."
        for name in arguments:
            if name not in self.parameters:
                raise BadArguments(f'There is no argument "{name[:80]}". {takes}')
        valid = {}
        for name, parameter in self.parameters.items():
            if not _left_out(arguments.get(name), parameter):
                try:
                    valid[name] = parameter.convert(arguments[name])
                except Mismatch as error:
                    raise BadArguments(f"{name} {error}") from None
            elif not parameter.optional:
                raise BadArguments(f"{name} is missing. {takes}")
            elif parameter.default is not None:
                valid[name] = parameter.convert(parameter.default)
        return valid

    def salvage(self, arguments: Mapping[str, Any]) -> dict[str, Any]:
        """What `validate` gives for a valid call, and for any other the arguments that make sense."""
        salvaged = {}
        for name, parameter in self.parameters.items():
            value = parameter.default if _left_out(arguments.get(name), parameter) else arguments[name]
            # The declared type comes last, and wins if the value fits it.
            for kind in (parameter.loose, parameter):
                with suppress(Mismatch):
                    salvaged[name] = kind.convert(value)
        return salvaged

    def perform(self, scope: Scope) -> str:
        """Carry a call out, leaving the new tables in the scope. Raises `Refusal`."""
        for applies, say in self.refusals:
            if applies(scope, scope.arguments):
                raise Refusal(say(scope))
        self.run_steps(scope)
        return self.result(scope)

    def run_steps(self, scope: Scope) -> None:
        for step in self.steps:
            if step.when(scope, scope.arguments):
                step.run(scope)

    def ids(self, arguments: Row) -> list[tuple[str, str, str]]:
        """The parameter, table and id of each record that the arguments name."""
        return [
            (name, parameter.table, record_id)
            for name, parameter in self.parameters.items()
            if parameter.table and name in arguments
            for record_id in as_list(arguments[name])
        ]


def parse_parameters(tools: dict[str, Node], tables: Mapping[str, Fields]) -> dict[str, Fields]:
    """Every tool's parameters, which come first because one tool's conditions may name another."""
    parameters: dict[str, Fields] = {}
    for name, node in tools.items():
        require_name(name, node, "tool")
        keys = node.keys(f'the tool "{name}"', ["description"], _KEYS)
        if "shell" in keys:
            node.keys(f'the shell tool "{name}"', ["description", "shell"])
            parameters[name] = command_fields(keys["shell"])
        else:
            parameters[name] = parse_types(optional_entries(keys, "parameters"), "parameter", tables)
    return parameters


def parse_tool(name: str, node: Node, names: Names) -> CompiledTool:
    keys, names = node.entries("a tool"), names.in_call(name)
    description = keys["description"].text("description")
    if "shell" not in keys:
        return compile_tool(name, description, node, names.tools[name], names)
    declared, nodes = parse_commands(keys["shell"]), keys["shell"].entries("shell")
    commands = {
        command.name: compile_tool(command.name, command.about, nodes[command.name], {}, names)
        for command in declared
        if command.runs
    }
    read_only = all(command.spec.read_only for command in commands.values())
    spec = Tool(name=name, description=description, parameters=_schema(_LINE), read_only=read_only)
    return CompiledTool(spec, _LINE, [], [], lambda _: "", None, Programs(declared), commands)


def _schema(parameters: Fields) -> dict[str, Any]:
    return {
        "type": "object",
        "properties": {key: parameter.json_schema() for key, parameter in parameters.items()},
        "required": [key for key, parameter in parameters.items() if not parameter.optional],
        "additionalProperties": False,
    }


def compile_tool(name: str, description: str, node: Node, parameters: Fields, names: Names) -> CompiledTool:
    keys = node.entries("a tool")
    refusals = []
    for item in keys["refuse"].items() if "refuse" in keys else ():
        refusal = item.keys("a refusal", ["when", "say"])
        refusals.append((parse_condition(refusal["when"], names), parse_template(refusal["say"], names)))
    steps, result = _parse_behaviour(name, node, names)
    spec = Tool(
        name=name, description=description, parameters=_schema(parameters), read_only="do" not in keys
    )
    searches = keys["search"].entries("search")["table"].text("table") if "search" in keys else None
    return CompiledTool(spec, parameters, refusals, steps, result, searches)


def _parse_behaviour(name: str, node: Node, names: Names) -> tuple[list[Step], Effect]:
    keys = node.entries("a tool")
    given = [key for key in ("search", "get", "do", "result") if key in keys]
    if len(given) != 1 and given != ["do", "result"]:
        node.fail(
            f'the tool "{name}" needs one of "search", "get", "do" (with a "result" or not) or "result".'
        )
    if "search" in keys:
        return [], parse_search(keys["search"], names)
    if "get" in keys:
        return [], parse_get(keys["get"], names)
    steps, names = parse_steps(keys["do"], names) if "do" in keys else ([], names)
    return steps, parse_template(keys["result"], names) if "result" in keys else lambda _: "Done."


def _left_out(value: object, parameter: ValueType) -> bool:
    # Models fill an optional argument that they do not need with null or "".
    return value is None or (parameter.optional and isinstance(value, str) and not value.strip())
