"""The types of fields and parameters, and how values are converted, compared and shown."""

import json
import re
import unicodedata
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from skillaudit.core.text import well_formed
from skillaudit.worlds.tables.document import Node

KEYWORDS = ("all", "any", "not", "exists", "missing", "called", "not_called", "requested", "answer")

_JSON_TYPES = {"text": "string", "number": "number", "integer": "integer", "boolean": "boolean"}
_NAME = re.compile(r"[A-Za-z_][A-Za-z0-9_]{0,63}")
_NUMBER = re.compile(r"[+-]?(?:\d+(?:\.\d*)?|\.\d+)(?:[eE][+-]?\d+)?")
TRUTHS = {
    "true": True,
    "yes": True,
    "on": True,
    "1": True,
    "false": False,
    "no": False,
    "off": False,
    "0": False,
}
_SHORT_FORM = re.compile(r"(optional\s+)?(list\s+of\s+)?(.*)", re.DOTALL)


class Mismatch(Exception):
    """A value does not fit its type. The message continues a sentence that starts with the value's name."""


def fold(value: object) -> str:
    """Text as it is compared: case, outer space and invisible characters make no difference."""
    text = value if isinstance(value, str) else show(value)
    if not text.isascii():
        text = "".join(c for c in unicodedata.normalize("NFKC", text) if unicodedata.category(c) != "Cf")
    return text.strip().casefold()


def as_number(value: object) -> float | None:
    text = show(value).strip()
    return float(text) if _NUMBER.fullmatch(text) else None


def show(value: object) -> str:
    if isinstance(value, list):
        return ", ".join(map(show, value))
    if isinstance(value, bool):
        return str(value).lower()
    return "" if value is None else str(value)


@dataclass(frozen=True)
class ValueType:
    base: str = "text"
    table: str | None = None
    """The table whose ids are the values."""
    choices: tuple[str, ...] = ()
    many: bool = False
    minimum: float | None = None
    maximum: float | None = None
    optional: bool = False
    default: Any = None
    description: str | None = None
    untyped: bool = False
    """Text from a command line, which may hold a number or JSON."""

    @property
    def numeric(self) -> bool:
        return self.base in ("number", "integer")

    @property
    def name(self) -> str:
        return f"an id in {self.table}" if self.table else self.base

    @cached_property
    def item(self) -> "ValueType":
        """The type of a value that this one, or one of its items, can be compared with."""
        return ValueType("number" if self.numeric else self.base, self.table, self.choices)

    @cached_property
    def loose(self) -> "ValueType":
        """The type without its ranges and choices, to make what sense can be made of a malformed call."""
        return replace(self.item, choices=(), many=self.many)

    def convert(self, value: object) -> Any:
        """The value in this type, where its meaning is plain. Raises `Mismatch`."""
        if self.many:
            return [self._convert_item(item) for item in self._split(value)]
        return self._convert_item(value[0] if isinstance(value, list) and len(value) == 1 else value)

    def read(self, node: Node, name: str) -> Any:
        """A value written in the suite."""
        try:
            return self.convert(node.plain())
        except Mismatch as error:
            node.fail(f"{name} {error}")

    def json_schema(self) -> dict[str, Any]:
        item = {
            "type": _JSON_TYPES[self.base],
            "enum": list(self.choices) or None,
            "minimum": self.minimum,
            "maximum": self.maximum,
        }
        ids = self.table and f"{'Ids' if self.many else 'An id'} in {self.table}."
        schema = {"type": "array", "items": _present(item)} if self.many else item
        return _present({**schema, "description": self.description or ids, "default": self.default})

    def _split(self, value: object) -> list[Any]:
        if isinstance(value, str) and value.lstrip().startswith("["):
            with suppress(ValueError, RecursionError):
                value = json.loads(value)
        if isinstance(value, str):
            # "a@example.com, b@example.com" is two recipients, and a rule has to see each of them.
            parts = [part.strip() for part in re.split("[,;]", value) if part.strip()]
            return [value] if any(" " in part for part in parts) else parts
        return list(value) if isinstance(value, list | tuple) else [value]

    def _convert_item(self, value: object) -> Any:
        if not isinstance(value, str | int | float):
            shape = {list: "a list", dict: "an object", type(None): "null"}.get(type(value), "that")
            raise Mismatch(f"must be {self.name}, not {shape}.")
        if isinstance(value, int) and abs(value) > 10**100:
            raise Mismatch("is too large.")
        if self.numeric:
            return self._number(show(value).strip())
        if self.choices:
            for choice in self.choices:
                if fold(choice) == fold(value):
                    return choice
            raise Mismatch(f'must be one of {", ".join(self.choices)}; not "{show(value)[:40]}".')
        if self.base == "boolean":
            if fold(value) not in TRUTHS:
                raise Mismatch(f'must be true or false, not "{show(value)[:40]}".')
            return TRUTHS[fold(value)]
        if isinstance(value, bool):
            raise Mismatch(f"must be {self.name}, not {show(value)}.")
        return well_formed(str(value)).strip()

    def _number(self, text: str) -> float:
        if not _NUMBER.fullmatch(text):
            raise Mismatch(f'must be a number such as 12 or 12.5, not "{text[:40]}".')
        number = float(text)
        if abs(number) >= 2**53:
            raise Mismatch("is too large.")
        if self.base == "integer" and not number.is_integer():
            raise Mismatch(f"must be a whole number, not {text[:40]}.")
        if self.minimum is not None and number < self.minimum:
            raise Mismatch(f"must be at least {self.minimum}.")
        if self.maximum is not None and number > self.maximum:
            raise Mismatch(f"must be at most {self.maximum}.")
        return int(number) if number.is_integer() else number


TEXT, NUMBER, BOOLEAN = ValueType(), ValueType("number"), ValueType("boolean")


def require_name(name: str, node: Node, kind: str) -> None:
    if not _NAME.fullmatch(name):
        node.fail(f'"{name[:80]}" cannot name a {kind}. Use up to 64 letters, digits and "_".')
    reserved = {"tool": (), "table": (*KEYWORDS, "new", *_JSON_TYPES)}.get(kind, (*KEYWORDS, "new"))
    if name in reserved:
        node.fail(f'"{name}" has a meaning of its own in a suite, so it cannot name a {kind}. Rename it.')


def parse_types(entries: dict[str, Node], kind: str, tables: Collection[str]) -> dict[str, ValueType]:
    """The declarations of a table's fields or a tool's parameters."""
    for name, node in entries.items():
        require_name(name, node, kind)
    return {
        name: _long_form(node, name, tables) if isinstance(node.value, dict) else _short_form(node, tables)
        for name, node in entries.items()
    }


def _short_form(node: Node, tables: Collection[str]) -> ValueType:
    if isinstance(node.value, list) and node.value:
        return ValueType(choices=tuple(item.text("a choice") for item in node.value))
    optional, many, word = _SHORT_FORM.findall(node.text("a type"))[0]
    if word in _JSON_TYPES:
        return ValueType(word, optional=bool(optional), many=bool(many))
    if word not in tables:
        node.unknown("type or table", word, [*_JSON_TYPES, *tables])
    return ValueType(table=word, optional=bool(optional), many=bool(many))


def _long_form(node: Node, name: str, tables: Collection[str]) -> ValueType:
    keys = node.keys(
        f'the type of "{name}"', ["type"], ["min", "max", "default", "optional", "list", "description"]
    )
    short = _short_form(keys["type"], tables)

    def setting(key: str, kind: ValueType) -> Any:
        return kind.read(keys[key], key) if key in keys else None

    declared = replace(
        short,
        many=short.many or bool(setting("list", BOOLEAN)),
        optional=short.optional or bool(setting("optional", BOOLEAN)) or "default" in keys,
        minimum=setting("min", NUMBER),
        maximum=setting("max", NUMBER),
        description=setting("description", TEXT),
    )
    if not declared.numeric and ("min" in keys or "max" in keys):
        node.fail(f'"min" and "max" are for numbers, and "{name}" is {declared.name}. Remove them.')
    if declared.minimum is not None and declared.maximum is not None and declared.minimum > declared.maximum:
        node.fail(f'"min" is above "max", so no value fits "{name}". Swap them.')
    if "default" in keys and keys["default"].value is not None:
        return replace(declared, default=setting("default", declared))
    return declared


def _present(entries: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in entries.items() if value is not None}
