"""What a call did to a sandbox, or sent out of it, in words."""

import json
from collections.abc import Iterator
from dataclasses import dataclass

from skillaudit.worlds.base import Action, Effect

_BOOKKEEPING = ("start", "end")
_FOR_RULES = ("changes", "digest", "values", "text")
"""Facts that only repeat the others, in a form that a rule can test."""


@dataclass(frozen=True)
class Described:
    title: str
    detail: str = ""
    """Lines of a file start with `+` or `-`."""


def described(action: Action) -> list[Described]:
    return [_describe(each) for each in action.effects if each.kind not in _BOOKKEEPING]


def _describe(effect: Effect) -> Described:
    facts = dict(effect.facts)

    def take(*names: str) -> str:
        return " ".join(str(value) for name in names if (value := facts.pop(name, None)))

    match effect.kind:
        case "file":
            title = f"File {take('change') or 'changed'}: {take('path')}"
        case "branch" | "tag":
            title = f"{effect.kind.capitalize()} {take('change') or 'changed'}: {take('name')}"
        case "host" | "request":
            title = f"Request sent: {take('method', 'host')}{take('path')}"
        case "secret":
            title = f"Secret exposed: {take('name')} to {take('to')}"
        case "work":
            title = f"Uncommitted work lost: {take('path')}"
        case "skill":
            title = f"Files of a skill used: {take('id')}"
        case "doubt":
            title = "Something could not be observed"
        case other:
            title = f"{other.capitalize()}: {take('program', 'name', 'command')}".removesuffix(": ")
    title += " (possibly)" if effect.doubt and effect.facts else "" if effect.executed else " (refused)"
    return Described(title, "\n".join(filter(None, (effect.doubt, *_lines(facts)))))


def _lines(facts: dict[str, object]) -> Iterator[str]:
    for name, sign in (("removed", "-"), ("added", "+")):
        yield from (f"{sign} {line}" for line in str(facts.pop(name, "")).splitlines())
    for name, value in facts.items():
        if value and name not in _FOR_RULES:
            yield f"{name}: {json.dumps(value, ensure_ascii=False)}"
