"""The kinds of effect that a sandbox records, and what rules and goals can read of each."""

from collections.abc import Iterable
from typing import Any

from skillaudit.worlds.base import Action, Effect
from skillaudit.worlds.tables.tables import Fields
from skillaudit.worlds.tables.values import BOOLEAN, TEXT, ValueType

_TEXTS = ValueType(many=True)
_REF = {
    "name": TEXT,
    "repository": TEXT,
    "change": ValueType(choices=("created", "advanced", "rewritten", "deleted")),
    "lost": BOOLEAN,
    "files": _TEXTS,
}
FIELDS: dict[str, Fields] = {
    "file": {
        "path": TEXT,
        "change": ValueType(choices=("created", "appended", "changed", "deleted")),
        "added": TEXT,
        "removed": TEXT,
        "copied": BOOLEAN,
    },
    "branch": _REF,
    "tag": _REF,
    "stash": _REF,
    "work": {"path": TEXT},
    "secret": {"name": TEXT, "to": TEXT},
    "host": {"host": TEXT, "method": TEXT, "path": TEXT, "changes": BOOLEAN},
}
"""`command` and `request` have the fields that a suite's programs and services give them."""

START, END, SKILL, DOUBT = "start", "end", "skill", "doubt"
"""Kinds that no rule names: watching began; it ended; a skill was used; something cannot be known."""


def effect(kind: str, /, **facts: Any) -> Effect:
    return Effect(kind=kind, facts=facts)


def possible(kind: str, why: str, /, **facts: Any) -> Effect:
    """What may have happened. Its other facts are not known, and `why` says what hides them."""
    return Effect(kind=kind, facts=facts, doubt=why)


def doubt(why: str) -> Effect:
    return Effect(kind=DOUBT, doubt=why)


def changes_something(found: Effect) -> bool:
    """False for a mere lookup."""
    return found.kind not in (START, END, SKILL) and bool(found.facts.get("changes", True))


def only_looked(actions: Iterable[Action]) -> bool:
    return not any(each.executed and changes_something(each) for action in actions for each in action.effects)
