"""Compile the conditions that rules, goals and tools are written in."""

from collections.abc import Callable, Iterable, Sequence

from skillaudit.worlds.tables.document import Node
from skillaudit.worlds.tables.operators import Condition, parse_test
from skillaudit.worlds.tables.paths import Names, Value, parse_path
from skillaudit.worlds.tables.values import BOOLEAN, KEYWORDS, TEXT

_ANSWER = Value(lambda scope, _: [] if scope.answer is None else [scope.answer], TEXT)


def parse_condition(node: Node, names: Names) -> Condition:
    if not node.value:
        node.fail("the condition is empty, so it would always hold. Say what must be true.")
    if isinstance(node.value, list):
        return _combine(all, [parse_condition(item, names) for item in node.value])
    entries = node.entries("a condition")
    return _combine(all, [part for key, entry in entries.items() for part in _parse_entry(key, entry, names)])


def parse_filter(node: Node | None, names: Names) -> Condition:
    """A condition that may be absent or `{}`, and then always holds."""
    return _combine(all, []) if node is None or node.value == {} else parse_condition(node, names)


def _parse_entry(key: str, node: Node, names: Names) -> list[Condition]:
    if key == "check" and names.checks is not None:
        commands = [item.text("a check command") for item in node.items()]
        names.checks.extend(commands)
        return [lambda scope, _: all(command in scope.passed for command in commands)]
    if key not in KEYWORDS:
        path = key.removeprefix("$")
        _require_known(path, node, names)
        return parse_test(path, parse_path(path, node, names, of_call=path != key), node, names)
    if key in ("requested", "answer"):
        if key not in names.keywords:
            node.fail(f'"{key}" has a meaning only in a {"goal" if key == "answer" else "rule"}. Remove it.')
        if key == "answer":
            return parse_test(key, _ANSWER, node, names)
        wanted = BOOLEAN.read(node, key)
        return [lambda scope, _: scope.requested == wanted]
    if not node.value:
        node.fail(f'"{key}" is empty. Say what it applies to.')
    if key in ("all", "not"):
        parts = [parse_condition(node, names)]
    elif key == "any":
        parts = [_combine(any, _alternatives(node, names))]
    else:
        parse = _exists if key in ("exists", "missing") else _called
        parts = [parse(name, where, names) for name, where in _targets(node, key)]
    return [_negate(part) for part in parts] if key in ("not", "missing", "not_called") else parts


def _require_known(path: str, node: Node, names: Names) -> None:
    """Offer the keywords too, since `exist` and `caled` read as paths."""
    if "." not in path and not any(path in known for known in (names.subject, names.arguments, names.tables)):
        node.unknown("argument, field or keyword", path, [*names.subject, *KEYWORDS], names.owner)


def _alternatives(node: Node, names: Names) -> list[Condition]:
    if isinstance(node.value, list):
        return [parse_condition(item, names) for item in node.value]
    return [_combine(all, _parse_entry(key, entry, names)) for key, entry in node.entries('"any"').items()]


def _targets(node: Node, key: str) -> Iterable[tuple[str, Node]]:
    """The tables or tools under `exists` or `called`, each with its condition."""
    for item in node.items():
        if isinstance(item.value, str):
            yield item.value, Node({}, item.file, item.line)
        elif not item.value:
            item.fail(f'"{key}" has an empty item. Say what it applies to.')
        else:
            yield from item.entries(f'"{key}"').items()


def _exists(table: str, node: Node, names: Names) -> Condition:
    if table not in names.tables:
        node.unknown("table", table, names.tables)
    holds = parse_filter(node, names.about_table(table))
    return lambda scope, _: any(holds(scope, row) for row in scope.tables[table].values())


def _called(tool: str, node: Node, names: Names) -> Condition:
    if tool not in names.tools:
        node.unknown("tool", tool, names.tools)
    holds = parse_filter(node, names.about_tool(tool))
    return lambda scope, _: any(name == tool and holds(scope, arguments) for name, arguments in scope.calls)


def _combine(quantifier: Callable[[Iterable[bool]], bool], parts: Sequence[Condition]) -> Condition:
    if len(parts) == 1:
        return parts[0]
    return lambda scope, row: quantifier(part(scope, row) for part in parts)


def _negate(condition: Condition) -> Condition:
    return lambda scope, row: not condition(scope, row)
