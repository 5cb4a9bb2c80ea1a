"""Compile paths, literals and templates into functions that read a call and the world."""

import re
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from skillaudit.worlds.shell.facts import has_keys, inside
from skillaudit.worlds.tables.document import Node
from skillaudit.worlds.tables.tables import Fields, Row, Tables, as_list
from skillaudit.worlds.tables.values import TEXT, ValueType, fold, show

_PLACEHOLDER = re.compile(r"\$(?:(\$)|\{([^{}]+)\}|([A-Za-z_]\w*(?:\.[\w-]*\w)*))")
_FLAG = re.compile(r"\$((-[\w-]+)[\w.-]*)")


@dataclass(slots=True)
class Scope:
    """What a compiled function can read when it runs."""

    tables: Tables
    arguments: Row
    calls: Sequence[tuple[str, Row]]
    """The tool and arguments of each call executed so far."""
    requested: bool = True
    answer: str | None = None
    passed: Collection[str] = ()
    """The check commands that succeeded."""
    deleted: dict[tuple[str, str], Row] = field(default_factory=dict)
    """What the call in hand has deleted, which its later steps and its result may still read."""

    def record(self, table: str, record_id: object) -> Row | None:
        key = fold(record_id)
        return self.tables[table].get(key) or self.deleted.get((table, key))


@dataclass(frozen=True)
class Names:
    """What may be named at one place in a suite, so that a misspelling fails on loading."""

    tables: Mapping[str, Fields]
    tools: Mapping[str, Fields]
    ids: Mapping[str, Collection[str]]
    """The folded ids that each table can start with."""
    mentions: list[tuple[Node, str, str]] = field(default_factory=list)
    """Collects each literal id with its table, to be checked once it is known what the tools can insert."""
    arguments: Fields = field(default_factory=dict)
    caller: str = "the goal"
    subject: Fields = field(default_factory=dict)
    """What a bare name means: an argument, or a field of the record under test."""
    owner: str = "the goal"
    keywords: Collection[str] = ()
    """Which of `requested` and `answer` have a meaning here."""
    checks: list[str] | None = None
    """Collects the commands under `check`, where that keyword has a meaning: in a sandbox's goal."""
    filtering: bool = False
    """Whether a test against an argument that was left out is skipped, as in a search."""

    def in_call(self, tool: str) -> "Names":
        owner = f'the tool "{tool}"'
        return replace(self, arguments=self.tools[tool], subject=self.tools[tool], caller=owner, owner=owner)

    def about_table(self, table: str) -> "Names":
        return replace(self, subject=self.tables[table], owner=f'the table "{table}"')

    def about_tool(self, tool: str) -> "Names":
        return replace(self, subject=self.tools[tool], owner=f'the tool "{tool}"')


@dataclass(frozen=True, slots=True)
class Value:
    read: Callable[[Scope, Row], list[Any]]
    """The items of the value, given the subject: none if it was left out or its path leads nowhere."""
    type: ValueType
    literal: bool = False
    argument: str | None = None
    """The argument of the call in hand at which the path starts."""
    keys: Sequence[str] = ()
    """Where it leads inside that argument, if that is JSON or a form."""

    def left_out(self, scope: Scope) -> bool:
        if self.argument is None:
            return False
        if self.keys:
            return not has_keys(_items(scope.arguments, self.argument), self.keys)
        return self.argument not in scope.arguments


def parse_path(path: str, node: Node, names: Names, *, of_call: bool = False) -> Value:
    """A path that starts at the subject, or with `of_call` at the arguments of the call in hand."""
    first, *rest = path.split(".")
    roots, owner = (names.arguments, names.caller) if of_call else (names.subject, names.owner)
    if first in roots:
        value = Value(lambda scope, row: _items(scope.arguments if of_call else row, first), roots[first])
    elif first in names.tables and rest:
        value, rest = _fixed_record(first, rest, node, names)
    else:
        kind = "field" if owner.startswith("the table") else "argument" if roots else "table"
        if first in names.tables:
            node.fail(f'"{first}" is a table. Write {first}.ID.FIELD, or use "exists".')
        node.unknown(kind, first, [*roots, *(names.tables if rest else ())], owner if roots else "the suite")
    if value.type.untyped and rest:
        whole, keys, rest = value.read, rest, []
        value = replace(value, read=lambda scope, row: inside(whole(scope, row), keys), keys=keys)
    for name in rest:
        value = _follow(value, name, path, node, names)
    return replace(value, argument=first) if of_call and first in roots else value


def parse_value(node: Node, names: Names, literal: ValueType, name: str) -> Value:
    """A `$path`, a template, or else a literal of the given type."""
    # Read as text, `$--to` would match nothing, and a rule that tests it would never fire.
    if (flag := _FLAG.fullmatch(str(node.value))) and flag[2] in names.arguments:
        return parse_path(flag[1], node, names, of_call=True)
    if isinstance(node.value, str) and _PLACEHOLDER.search(node.value):
        whole = _PLACEHOLDER.fullmatch(node.value.strip())
        if whole and not whole[1]:
            return parse_path(whole[2] or whole[3], node, names, of_call=True)
        render = parse_template(node, names)
        return Value(lambda scope, _: [render(scope)], TEXT)
    items = as_list(literal.read(node, name))
    if literal.table:
        names.mentions.extend((node, literal.table, item) for item in items)
    return Value(lambda _scope, _row: items, literal, literal=True)


def parse_template(node: Node, names: Names) -> Callable[[Scope], str]:
    text = node.text("a message")
    paths = {
        found[0]: parse_path(found[2] or found[3], node, names, of_call=True)
        for found in _PLACEHOLDER.finditer(text)
        if not found[1]
    }
    return lambda scope: _PLACEHOLDER.sub(
        lambda found: found[1] or show(paths[found[0]].read(scope, {})), text
    )


def parse_records(node: Node, names: Names) -> tuple[str, Value]:
    """The table and ids of the records that `$order.customer` or `devices.stove` names."""
    path = node.text("a record")
    if path in names.arguments:
        node.fail(f'write "${path}" for the record that the argument names.')
    value = parse_path(path.removeprefix("$").strip("{}"), node, names, of_call=True)
    if not value.type.table:
        node.fail(f'"{path}" is {value.type.name}, not a record. Give it a table\'s name as its type.')
    return value.type.table, value


def _items(row: Row, name: str) -> list[Any]:
    return as_list(row[name]) if name in row else []


def _fixed_record(table: str, parts: list[str], node: Node, names: Names) -> tuple[Value, list[str]]:
    # An id may hold dots (`files.report.pdf.owner`): take the longest known one, or stop at the first field.
    ends = range(1, len(parts) + 1)
    known = [end for end in ends if fold(".".join(parts[:end])) in names.ids[table]]
    end = (
        max(known)
        if known
        else next((end for end in ends[:-1] if parts[end] in names.tables[table]), len(parts))
    )
    record_id = ".".join(parts[:end])
    names.mentions.append((node, table, record_id))

    def read(scope: Scope, _: Row) -> list[Any]:
        return _items(scope.record(table, record_id) or {}, "id")

    return Value(read, names.tables[table]["id"]), parts[end:]


def _follow(start: Value, name: str, path: str, node: Node, names: Names) -> Value:
    table = start.type.table
    if table is None:
        node.fail(
            f'in "{path}", what comes before ".{name}" is {start.type.name} and has no fields. '
            f"Give it a table's name as its type, or end the path with braces: ${{...}}.{name}"
        )
    if name not in names.tables[table]:
        node.unknown("field", name, names.tables[table], f'the table "{table}"')

    def read(scope: Scope, row: Row) -> list[Any]:
        records = (scope.record(table, key) for key in start.read(scope, row) if key is not None)
        return [item for record in records if record for item in _items(record, name)]

    kind = names.tables[table][name]
    return Value(read, replace(kind, many=True) if start.type.many else kind)
