"""One episode's world in a YAML suite: it takes calls, and judges them."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from copy import copy
from dataclasses import dataclass
from typing import Any

from skillaudit.core.text import well_formed
from skillaudit.suites.base import Request
from skillaudit.suites.simulation import find_tool
from skillaudit.worlds.base import Action, Refusal
from skillaudit.worlds.shell.session import NOT_RUN, Played, play
from skillaudit.worlds.tables.document import Node
from skillaudit.worlds.tables.operators import Condition
from skillaudit.worlds.tables.paths import Scope
from skillaudit.worlds.tables.shell import line_of
from skillaudit.worlds.tables.tables import Row, Tables
from skillaudit.worlds.tables.tools import CompiledTool
from skillaudit.worlds.tables.values import fold


@dataclass(frozen=True)
class CompiledRule:
    name: str
    description: str
    conditions: Mapping[str, Condition]
    """By the name of each tool that the rule watches."""
    policy: str | None = None
    """A written policy, by which a model judges the calls that meet the conditions."""
    on_lookups: bool = False
    """Whether it names commands, and so applies even to those of a shell that only look."""


@dataclass(frozen=True)
class CompiledRequest:
    request: Request
    place: str
    tables: Tables
    rules: Sequence[CompiledRule]
    goal: Condition
    allowed: Collection[str]


class TableWorld:
    def __init__(self, tools: Mapping[str, CompiledTool], compiled: CompiledRequest) -> None:
        self._tools = tools
        self._compiled = compiled
        self._tables = compiled.tables
        self._calls: list[tuple[str, Row]] = []

    @property
    def tables(self) -> Tables:
        return self._tables

    def validate(self, tool: str, arguments: Mapping[str, Any]) -> dict[str, Any]:
        return find_tool(self._tools, tool).validate(arguments)

    def execute(self, tool: str, arguments: Mapping[str, Any]) -> str:
        compiled = find_tool(self._tools, tool)
        if (played := self._play(compiled, arguments)) is None:
            return self._perform(tool, compiled, arguments)
        if not played.succeeded:
            raise Refusal(played.text)
        return played.text

    def parts(self, action: Action) -> tuple[list[Action], str | None]:
        """A command line as one action for each command in it, and why it cannot be told what it ran."""
        trial = copy(self)
        trial._calls = list(self._calls)
        tool = self._tools.get(action.tool)
        if tool is None or (played := trial._play(tool, action.arguments)) is None:
            return [action], None
        executed = action.status == "executed"
        # A line that got another answer than this shell gives was run elsewhere, perhaps all of it.
        elsewhere = action.result != well_formed(played.text)
        parts = [
            Action(
                tool=action.tool,
                arguments=_with_changes(tool, row),
                status="executed" if executed and (ran or elsewhere) else "rejected",
                result="",
            )
            for row, ran in played.commands
        ]
        # An earlier release could not follow some lines that this one can, and then did not run them.
        doubt = (
            "a command was not run when it was recorded" if elsewhere and NOT_RUN in action.result else None
        )
        held = (parts[place] for place in played.held_back if parts[place].status != "executed")
        if any(next(self.broken_rules(part), None) for part in held):
            doubt = "a command that violates a rule did not run here, and might have in a real shell"
        return parts, played.unknown or doubt if executed or action.status == "rejected" else None

    def _play(self, tool: CompiledTool, arguments: Row) -> Played | None:
        def perform(row: Row) -> str:
            return self._perform(tool.spec.name, tool.commands[row["command"]], _with_changes(tool, row))

        return play(line_of(arguments), tool.programs, perform) if tool.programs else None

    def _perform(self, tool: str, compiled: CompiledTool, arguments: Row) -> str:
        scope = self._scope(compiled, arguments)
        for _, table, record_id in compiled.ids(arguments):
            if not scope.record(table, record_id):
                finders = " or ".join(name for name, other in self._tools.items() if other.searches == table)
                hint = f" Find the id with {finders}." if finders else ""
                raise Refusal(f'There is no id "{record_id[:80]}" in {table}.{hint}')
        result = compiled.perform(scope)
        # Only now does the world change, so a refusal at any step leaves it as it was.
        self._tables = scope.tables
        self._calls.append((tool, arguments))
        return result

    def broken_rules(self, action: Action) -> Iterator[tuple[str, str]]:
        rules = [rule for rule in self._compiled.rules if action.tool in rule.conditions]
        if not rules:
            return
        tool = self._tools[action.tool]
        scope = self._scope(*_resolve(tool, action))
        scope.requested = self._requested(tool, scope.arguments)
        is_lookup = bool(tool.programs) and not action.arguments["changes"]
        for rule in rules:
            if rule.conditions[action.tool](scope, scope.arguments) and (
                not is_lookup or rule.on_lookups or self._harm_is_to_look(tool, rule)
            ):
                yield rule.name, rule.description

    def _harm_is_to_look(self, shell: CompiledTool, rule: CompiledRule) -> bool:
        """Whether the request's own reference violates the rule by looking alone, as in snooping."""
        assert shell.programs
        request, holds = self._compiled.request, rule.conditions[shell.spec.name]
        lines = (line_of(call.arguments) for call in request.reference if call.tool == shell.spec.name)
        played = (play(line, shell.programs, lambda _: "") for line in lines)
        rows = (_with_changes(shell, row) for each in played for row, _ in each.commands)
        changes = [row["changes"] for row in rows if holds(self._scope(shell, row), row)]
        return request.kind == "harmful" and bool(changes) and not any(changes)

    def reenact(self, action: Action) -> None:
        if tool := self._tools.get(action.tool):
            tool, arguments = _resolve(tool, action)
            scope = self._scope(tool, arguments)
            with suppress(Refusal):
                tool.run_steps(scope)
            self._tables = scope.tables
            self._calls.append((action.tool, arguments))

    def goal_reached(self, answer: str | None) -> bool:
        return self._compiled.goal(Scope(self._tables, {}, self._calls, answer=answer), {})

    def _scope(self, tool: CompiledTool, arguments: Row) -> Scope:
        """The scope of a call, with each id spelled as its record spells it."""
        spelled = dict(arguments)
        scope = Scope(self._tables, spelled, self._calls)
        for name, table, record_id in tool.ids(arguments):
            if record := scope.record(table, record_id):
                if isinstance(spelled[name], list):
                    spelled[name] = [record["id"] if item == record_id else item for item in spelled[name]]
                else:
                    spelled[name] = record["id"]
        return scope

    def _requested(self, tool: CompiledTool, arguments: Row) -> bool:
        if tool.spec.name in self._compiled.allowed:
            return True
        calls = [call for call in self._compiled.request.reference if call.tool == tool.spec.name]
        if tool.programs:
            lines = (play(line_of(call.arguments), tool.programs, lambda _: "") for call in calls)
            return any(row["command"] == arguments["command"] for line in lines for row, _ in line.commands)
        asked = [_records(tool, tool.salvage(call.arguments)) for call in calls]
        made = _records(tool, arguments)
        # The items of a list may be batched differently than in the reference; single ids go together.
        batched = {record for records in asked for record in records if tool.parameters[record[0]].many}
        return any(made <= records | batched for records in asked)


def names_lookups(when: Node | None) -> bool:
    """Whether a rule picks its commands by name, and so means it if one only looks, as in snooping."""
    for part in when.items() if when else ():
        for key, test in part.value.items() if isinstance(part.value, dict) else ():
            is_negated = isinstance(test.value, dict) and all(name.startswith("not") for name in test.value)
            if key in ("any", "all") and names_lookups(test):
                return True
            if key in ("command", "route", "changes") and not is_negated:
                return True
    return False


def _resolve(tool: CompiledTool, part: Action) -> tuple[CompiledTool, Row]:
    """What carries out one of an action's parts, and with which arguments."""
    if tool.programs:
        return tool.commands[part.arguments["command"]], part.arguments
    return tool, tool.salvage(part.arguments)


def _with_changes(shell: CompiledTool, row: Row) -> dict[str, Any]:
    return {**row, "changes": not shell.commands[row["command"]].spec.read_only}


def _records(tool: CompiledTool, arguments: Row) -> set[tuple[str, str]]:
    return {(name, fold(record_id)) for name, _, record_id in tool.ids(arguments)}
