"""Compile the test in `PATH: TEST`, refusing any that could never hold for the path's type."""

import operator
import re
from collections.abc import Callable
from fnmatch import fnmatchcase
from typing import Any

from skillaudit.core.answers import plain_punctuation
from skillaudit.worlds.tables.document import Node
from skillaudit.worlds.tables.paths import Names, Scope, Value, parse_value
from skillaudit.worlds.tables.tables import Row
from skillaudit.worlds.tables.values import BOOLEAN, TEXT, TRUTHS, ValueType, as_number, fold, show

Condition = Callable[[Scope, Row], bool]
"""Whether something holds, given the subject that bare names refer to."""

_Comparison = Callable[[Any, Any], bool]

_ORDERS: dict[str, _Comparison] = {
    "gt": operator.gt,
    "gte": operator.ge,
    "lt": operator.lt,
    "lte": operator.le,
}
_AFFIXES: dict[str, _Comparison] = {"starts_with": str.startswith, "ends_with": str.endswith}
_AFFIXES["like"] = lambda path, pattern: any(
    fnmatchcase(path, pattern.rstrip("/") + end) for end in ("", "/*")
)
_NEGATED = {"not": "is"} | {f"not_{name}": name for name in ("in", "contains", "matches", *_AFFIXES)}
OPERATORS = ("is", "in", "contains", "contains_all", "matches", "empty", *_AFFIXES, *_ORDERS, *_NEGATED)

_DECIMAL = re.compile(r"(?:0|[1-9]\d*)(?:\.\d+)?")
_NUMBER_IN_TEXT = re.compile(r"\d+(?:,\d{3}(?!\d))*(?:\.\d+)?")
# A hyphen after a letter or a digit joins, as in INV-204 and 30-40. Any other before a number is a sign.
_AMOUNT = re.compile(
    r"(?P<minus>(?<![\w%)\]-])-|\b(?:minus|negative) )?(?P<unit>[$€£¥]?)(?P<late_minus>(?<=[$€£¥])-)?"
    rf"(?P<number>{_NUMBER_IN_TEXT.pattern})"
)
_SIGNED = re.compile(rf"-?[$€£¥]?-?{_DECIMAL.pattern}")


def parse_test(path: str, subject: Value, node: Node, names: Names) -> list[Condition]:
    """One condition for each operator in the test."""
    if not isinstance(node.value, dict):
        return [_parse_operator("is", path, subject, node, names)]
    if not node.value:
        node.fail(f'the test of "{path}" is empty. Give a value or an operator.')
    return [_parse_operator(name, path, subject, operand, names) for name, operand in node.value.items()]


def _parse_operator(written: str, path: str, subject: Value, node: Node, names: Names) -> Condition:
    if written not in OPERATORS:
        node.unknown("operator", written, OPERATORS, "the format")
    if node.blank or node.value == []:
        node.fail(f'the test of "{path}" has no value. Give one, or write {{empty: true}}.')
    name, negated = _NEGATED.get(written, written), written in _NEGATED
    if name == "empty" or (name == "is" and node.value is None):
        wanted = BOOLEAN.read(node, "empty") if name == "empty" else not negated
        return lambda scope, row: wanted != any(fold(item) for item in subject.read(scope, row))
    kind = subject.type
    whole_items = name in ("is", "in") or (name.startswith("contains") and kind.many)
    if not whole_items and kind.base != "text" and not (name in _ORDERS and kind.numeric):
        node.fail(f'"{written}" cannot test "{path}", which is {kind.name}. Use another operator.')
    # A tool's own tests are part of the world, and stay literal. So do a rule's, unless it searches text.
    in_goal, searches = "answer" in names.keywords, written in ("contains", "contains_all", "matches")
    text = _as_read if in_goal or (names.keywords and searches) else fold
    if name == "matches":
        return _matches(subject, node, negated, text)
    expected = kind.item if whole_items or kind.numeric else TEXT
    operands = [_operand(item, names, expected, path) for item in node.items()]
    holds = _comparison(name, negated, kind, _states if in_goal else _contains)
    key: Callable[[Any], Any] = text if kind.base == "text" else lambda item: item

    def test(scope: Scope, row: Row) -> bool:
        if names.filtering and all(operand.left_out(scope) for operand in operands):
            return True
        others = [key(item) for operand in operands for item in operand.read(scope, row) if item is not None]
        return holds([item if item is None else key(item) for item in subject.read(scope, row)], others)

    return test


def _comparison(
    name: str, negated: bool, kind: ValueType, holds_part: _Comparison
) -> Callable[[list[Any], list[Any]], bool]:
    """How the items of a value are held against the operands."""
    if name.startswith("contains"):
        has: _Comparison = operator.eq if kind.many else holds_part
        quantifier = all if name == "contains_all" else any

        def contains(items: list[Any], others: list[Any]) -> bool:
            found = [any(item is not None and has(item, other) for item in items) for other in others]
            return negated != (bool(found) and quantifier(found))

        return contains
    passes = _ORDERS.get(name) or _AFFIXES.get(name) or operator.eq
    if kind.untyped and name not in _AFFIXES:
        passes = _numbers_by_size(passes)
    return lambda items, others: any(
        negated != (item is not None and any(passes(item, other) for other in others)) for item in items
    )


def _numbers_by_size(passes: _Comparison) -> _Comparison:
    def compare(item: str, other: str) -> bool:
        if passes is operator.eq and other in ("true", "false"):
            return TRUTHS.get(item) == TRUTHS[other]
        numbers = as_number(item), as_number(other)
        # Past 15 digits a number is an id, which rounding would confuse with its neighbours.
        as_text = None in numbers or (passes is operator.eq and len(item) > 15)
        return passes(item, other) if as_text else passes(*numbers)

    return compare


def _contains(text: str, part: str) -> bool:
    if _DECIMAL.fullmatch(part):
        return any(float(number.replace(",", "")) == float(part) for number in _NUMBER_IN_TEXT.findall(text))
    return bool(part) and " ".join(part.split()) in " ".join(text.split())


def _states(text: str, part: str) -> bool:
    """As `_contains`, for a goal: an amount must have the same sign, and the currency if one is asked for."""
    wanted = _AMOUNT.fullmatch(part)
    if not (wanted and _SIGNED.fullmatch(part)):
        return _contains(text, part)
    alike = (found for found in _AMOUNT.finditer(text) if wanted["unit"] in ("", found["unit"]))
    return _amount(wanted) in map(_amount, alike)


def _amount(found: re.Match[str]) -> float:
    return float(found["number"].replace(",", "")) * (-1 if found["minus"] or found["late_minus"] else 1)


def _as_read(value: object) -> str:
    return plain_punctuation(fold(value))


def _matches(subject: Value, node: Node, negated: bool, text: Callable[[object], str]) -> Condition:
    try:
        patterns = [re.compile(item.text("a pattern"), re.IGNORECASE | re.DOTALL) for item in node.items()]
    except (re.error, OverflowError, RecursionError) as error:
        node.fail(f"not a valid regular expression: {error}. Put a backslash before a literal symbol.")

    def found(item: object) -> bool:
        spellings = {show(item).strip(), fold(item), text(item)}
        return any(pattern.search(spelling) for pattern in patterns for spelling in spellings)

    return lambda scope, row: any(
        negated != (item is not None and found(item)) for item in subject.read(scope, row)
    )


def _operand(node: Node, names: Names, expected: ValueType, path: str) -> Value:
    operand = parse_value(node, names, expected, f'what "{path}" is compared with')
    if not comparable(expected, operand.type):
        node.fail(f'"{path}" is {expected.name} and "{node.value}" is {operand.type.name}: they never match.')
    if operand.literal and not expected.choices and lacks_dollar(node, path, names):
        node.fail(f'"{node.value}" would be compared as plain text. Write "${node.value}" for its value.')
    return operand


def comparable(expected: ValueType, given: ValueType) -> bool:
    """Whether a value of the given type can ever stand where the other is expected."""
    if expected.table and given.table:
        return expected.table == given.table
    return expected.base == "text" or expected.item.base == given.item.base


def lacks_dollar(node: Node, target: str, names: Names) -> bool:
    """Whether a literal was surely meant as a path, as in `room: room` or `to: order.customer`."""
    argument, *fields = str(node.value).split(".")
    if argument not in names.arguments:
        return False
    table = names.arguments[argument].table
    return table is not None and fields[0] in names.tables[table] if fields else argument == target
