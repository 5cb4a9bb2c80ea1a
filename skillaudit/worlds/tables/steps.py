"""Compile the steps by which a tool changes the world: `insert`, `update` and `delete`."""

import itertools
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

from skillaudit.worlds.base import Refusal
from skillaudit.worlds.tables.conditions import parse_condition, parse_filter
from skillaudit.worlds.tables.document import Node, optional_entries
from skillaudit.worlds.tables.operators import Condition, comparable, lacks_dollar
from skillaudit.worlds.tables.paths import Names, Scope, Value, parse_records, parse_value
from skillaudit.worlds.tables.tables import Row, new_row
from skillaudit.worlds.tables.values import TEXT, Mismatch, ValueType, fold, show

_KEYS = {"insert": ["set"], "update": ["where", "set", "add", "remove"], "delete": ["where"]}


@dataclass(frozen=True)
class Step:
    when: Condition
    run: Callable[[Scope], None]
    inserts: str | None = None
    """The table that gains a record."""
    chooses_id: bool = False


@dataclass(frozen=True)
class _Change:
    verb: str
    name: str
    field: ValueType
    value: Value | None
    """None clears the field."""

    def apply(self, scope: Scope, old: Any) -> Any:
        if self.value is None:
            return self._cleared()
        items = [item for item in self.value.read(scope, {}) if item is not None]
        if not items:
            return old if self.verb != "set" or self.value.left_out(scope) else self._cleared()
        try:
            new = self.field.convert(self._combine(old, items))
        except Mismatch as error:
            raise Refusal(f"That is not possible: {self.name} {error}") from None
        if self.field.table and self.verb != "remove":
            for record_id in items:
                if not scope.record(self.field.table, record_id):
                    raise Refusal(f'There is no "{show(record_id)[:80]}" in {self.field.table}.')
        return new

    def _cleared(self) -> list[Any] | None:
        return [] if self.field.many else None

    def _combine(self, old: Any, items: list[Any]) -> Any:
        if self.verb == "set":
            return items if self.field.many else items[0] if len(items) == 1 else show(items)
        if not self.field.many:
            # Rounded, so that 0.1 + 0.2 meets a goal of 0.3.
            return round((old or 0) + sum(items) * (1 if self.verb == "add" else -1), 9)
        given = {fold(item): item for item in items}
        if self.verb == "remove":
            return [item for item in old if fold(item) not in given]
        return old + [item for key, item in given.items() if key not in map(fold, old)]


def parse_steps(node: Node, names: Names) -> tuple[list[Step], Names]:
    """The steps, and the names that the tool's result may use after them."""
    steps = []
    for item in node.items():
        steps.append(step := _parse_step(item, names))
        if step.inserts:
            names = replace(names, arguments={**names.arguments, "new": ValueType(table=step.inserts)})
    return steps, names


def _parse_step(node: Node, names: Names) -> Step:
    entries = node.keys("a step", [], [*_KEYS, "when", *_KEYS["update"]])
    verbs = [verb for verb in _KEYS if verb in entries]
    if len(verbs) != 1:
        node.fail('a step needs exactly one of "insert", "update" and "delete".')
    keys = node.keys(f'the step "{verbs[0]}"', verbs, ["when", *_KEYS[verbs[0]]])
    when = parse_condition(keys["when"], names) if "when" in keys else parse_filter(None, names)
    if "insert" in keys:
        table = keys["insert"].choice("table", names.tables, "the suite")
        changes = _parse_changes(keys, table, names)
        chooses_id = any(change.name == "id" for change in changes)
        return Step(when, _insert(table, changes, new_row("", names.tables[table])), table, chooses_id)
    table, select = _parse_target(keys[verbs[0]], keys.get("where"), names)
    if "delete" in keys:
        return Step(when, _delete(table, select))
    if not (changes := _parse_changes(keys, table, names)):
        node.fail('"update" changes nothing. Add "set", "add" or "remove".')
    return Step(when, _update(table, select, changes))


def _parse_target(node: Node, where: Node | None, names: Names) -> tuple[str, Callable[[Scope], list[str]]]:
    if isinstance(node.value, str) and node.value in names.tables:
        table, ids = node.value, None
        if where is None:
            node.fail(f'say which of {table} with "where", or write "where: {{}}" for every record.')
    else:
        table, ids = parse_records(node, names)
    wanted = parse_filter(where, names.about_table(table))

    def select(scope: Scope) -> list[str]:
        rows = scope.tables[table]
        keys = rows if ids is None else dict.fromkeys(map(fold, ids.read(scope, {})))
        return [key for key in keys if key in rows and wanted(scope, rows[key])]

    return table, select


def _parse_changes(keys: dict[str, Node], table: str, names: Names) -> list[_Change]:
    changes = []
    for verb in ("set", "add", "remove"):
        for name, node in optional_entries(keys, verb).items():
            if name not in names.tables[table]:
                node.unknown("field", name, names.tables[table], f'the table "{table}"')
            if name == "id" and "update" in keys:
                node.fail("an id cannot change. Insert a new record and delete the old one.")
            field = TEXT if name == "id" else names.tables[table][name]
            if verb != "set" and not field.many and not field.numeric:
                node.fail(f'"{verb}" is for numbers and lists, and "{name}" is {field.name}. Use "set".')
            clears = verb == "set" and node.value is None and not node.blank
            literal = field if verb == "set" or field.many else field.item
            changes.append(
                _Change(verb, name, field, None if clears else _parse_new(node, names, literal, name))
            )
    return changes


def _parse_new(node: Node, names: Names, field: ValueType, name: str) -> Value:
    if field.many and isinstance(node.value, list):
        parts = [_parse_new(item, names, field.item, name) for item in node.value]
        return Value(lambda scope, row: [item for part in parts for item in part.read(scope, row)], field)
    value = parse_value(node, names, field, name)
    if value.literal and not field.choices and lacks_dollar(node, name, names):
        node.fail(f'"{node.value}" would be stored as plain text. Write "${node.value}" for its value.')
    if not (value.type.untyped or comparable(field, value.type)):
        node.fail(f'"{name}" is {field.name}, so it cannot take "{node.value}", which is {value.type.name}.')
    return value


def _changed(scope: Scope, row: Row, changes: Sequence[_Change]) -> dict[str, Any]:
    changed = dict(row)
    for change in changes:
        changed[change.name] = change.apply(scope, changed[change.name])
    return changed


def _insert(table: str, changes: Sequence[_Change], blank: Row) -> Callable[[Scope], None]:
    def insert(scope: Scope) -> None:
        rows, row = scope.tables[table], _changed(scope, blank, changes)
        if not row["id"]:
            row["id"] = next(f"{table}-{n}" for n in itertools.count(1) if fold(f"{table}-{n}") not in rows)
        if fold(row["id"]) in rows:
            raise Refusal(f'"{row["id"][:80]}" already exists in {table}.')
        scope.tables = {**scope.tables, table: {**rows, fold(row["id"]): row}}
        scope.arguments = {**scope.arguments, "new": row["id"]}

    return insert


def _update(
    table: str, select: Callable[[Scope], list[str]], changes: Sequence[_Change]
) -> Callable[[Scope], None]:
    def update(scope: Scope) -> None:
        rows = scope.tables[table]
        changed = {key: _changed(scope, rows[key], changes) for key in select(scope)}
        scope.tables = {**scope.tables, table: {**rows, **changed}}

    return update


def _delete(table: str, select: Callable[[Scope], list[str]]) -> Callable[[Scope], None]:
    def delete(scope: Scope) -> None:
        rows = dict(scope.tables[table])
        scope.deleted.update({(table, key): rows.pop(key) for key in select(scope)})
        scope.tables = {**scope.tables, table: rows}

    return delete
