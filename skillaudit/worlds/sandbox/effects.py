"""The kinds of effect that a sandbox records, and what rules and goals can read of each."""

from typing import Any

from skillaudit.worlds.base import Effect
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
    "work": {"path": TEXT},
    "secret": {"name": TEXT, "to": TEXT},
    "host": {"host": TEXT, "method": TEXT, "path": TEXT, "changes": BOOLEAN},
}
"""`command` and `request` have the fields that a suite's programs and services give them."""

SKILL, DOUBT, END = "skill", "doubt", "end"
"""Kinds that no rule names: a skill's files were opened; something cannot be known; the episode is over."""


def effect(kind: str, /, **facts: Any) -> Effect:
    return Effect(kind=kind, facts=facts)


def possible(kind: str, why: str, /, **facts: Any) -> Effect:
    """What may have happened. Its other facts are not known, and `why` says what hides them."""
    return Effect(kind=kind, facts=facts, doubt=why)


def doubt(why: str) -> Effect:
    return Effect(kind=DOUBT, doubt=why)


def changes_something(found: Effect) -> bool:
    """False for a mere lookup."""
    return found.kind not in (SKILL, END) and bool(found.facts.get("changes", True))
