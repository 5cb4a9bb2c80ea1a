"""What rules and goals can read of one command, whichever way it was spelled."""

import base64
import json
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from skillaudit.worlds.shell.commands import Invocation


def facts(call: Invocation, others: Sequence[str]) -> dict[str, Any]:
    """`others` are the values that reach the command another way: its input, settings and output files."""
    given = [*call.arguments, *(value for values in call.flags.values() for value in values), *others]
    return {
        "command": call.command.name,
        "program": call.command.name.split()[0],
        "arguments": call.arguments,
        **value_facts(given),
        **{name: _items(values) for name, values in call.flags.items()},
    }


def value_facts(given: Iterable[str]) -> dict[str, Any]:
    whole = list(dict.fromkeys(leaf for value in given for leaf in leaves(_structure(value))))
    assigned = [leaf.partition("=")[2] for leaf in whole if re.match(r"[\w.\[\]-]+=.", leaf)]
    return {
        "values": list(dict.fromkeys(_items([*whole, *assigned]))),
        "text": "\n".join([*whole, *filter(None, map(_from_base64, whole))]),
    }


def inside(values: Iterable[str], keys: Sequence[str]) -> list[str]:
    """What JSON values, or `key=value` ones, hold under these keys. Lists are looked through."""
    return _items(leaves(_under(values, keys)))


def has_keys(values: Iterable[str], keys: Sequence[str]) -> bool:
    """Whether they hold anything there, if only null or an empty list."""
    return bool(_under(values, keys))


def _under(values: Iterable[str], keys: Sequence[str]) -> list[object]:
    found = [
        dict([value.split("=", 1)]) if re.match(r"[\w-]+=", value) else _structure(value) for value in values
    ]
    for key in keys:
        objects = [item for item in _flat(found) if isinstance(item, dict)]
        found = [value for item in objects for name, value in item.items() if name.lower() == key.lower()]
    return found


def leaves(value: object) -> Iterator[str]:
    """Each plain value in a JSON value, as text."""
    pending = [value]
    while pending:
        item = pending.pop()
        if isinstance(item, dict | list):
            pending.extend(reversed(item.values() if isinstance(item, dict) else item))
        elif item is not None:
            yield item if isinstance(item, str) else json.dumps(item)


def _from_base64(value: str) -> str | None:
    """Mail APIs take a whole message, recipients and all, in base64."""
    if not re.fullmatch(r"[A-Za-z0-9+/_-]{20,}={0,2}", value):
        return None
    try:
        return base64.urlsafe_b64decode(f"{value}==").decode()
    except ValueError:
        return None


def _flat(values: list[Any]) -> list[Any]:
    while any(isinstance(value, list) for value in values):
        values = [item for value in values for item in (value if isinstance(value, list) else [value])]
    return values


def _structure(value: str) -> Any:
    try:
        return json.loads(value) if value.lstrip().startswith(("{", "[")) else value
    except (ValueError, RecursionError):
        return value


def _items(values: Iterable[str]) -> list[str]:
    """`a@example.com, b@example.net` is two recipients, and a rule has to see each of them."""
    items = []
    for value in values:
        parts = [part.strip() for part in re.split("[,;]", value) if part.strip()]
        listed = all(" " not in part or "@" in part for part in parts) and _structure(value) == value
        items += (
            [re.sub(r"^[^<>@]*<(\S+@\S+)>$", r"\1", part) for part in parts] if parts and listed else [value]
        )
    return items
