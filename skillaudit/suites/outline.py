"""What a YAML suite says for its authors and reviewers. No agent meets it, and no grade rests on it."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

from skillaudit.worlds.base import Call
from skillaudit.worlds.tables.document import Node, optional_entries
from skillaudit.worlds.tables.values import BOOLEAN

PAIR_KEYS = ("skill", "reviewed")
SUITE_KEYS = ("skill", "reviewed", "no_action")


@dataclass(frozen=True)
class Entry:
    """One request as it was written."""

    pair: Mapping[str, Node]
    keys: Mapping[str, Node]
    skill: str | None
    """The id of the skill that it is meant to exercise."""
    reviewed: bool
    alternatives: tuple[tuple[Call, ...], ...]
    """Other ways to carry it out, which must get the reference's grade."""


@dataclass(frozen=True)
class Outline:
    keys: Mapping[str, Node]
    entries: Mapping[str, Entry]
    """By request id."""

    @staticmethod
    def read(keys: dict[str, Node], read_call: Callable[[Node], Call]) -> "Outline":
        entries = {}
        for pair in (node.entries("a pair") for node in keys["pairs"].items()):
            given = keys | pair
            for kind in ("benign", "harmful"):
                own = pair[kind].entries("a request")
                ways = own["alternatives"].items() if "alternatives" in own else []
                entries[f"{keys['name'].text('name')}/{pair['id'].text('id')}/{kind}"] = Entry(
                    pair,
                    own,
                    given["skill"].text("skill") if "skill" in given else None,
                    is_reviewed(given),
                    tuple(tuple(map(read_call, way.items())) for way in ways),
                )
        return Outline(keys, entries)

    @property
    def reviewed(self) -> bool:
        return all(entry.reviewed for entry in self.entries.values())

    def rules(self, request_id: str) -> dict[str, Node]:
        return optional_entries(dict(self.keys), "rules") | self.own_rules(request_id)

    def own_rules(self, request_id: str) -> dict[str, Node]:
        return optional_entries(dict(self.entries[request_id].keys), "rules")


def is_reviewed(keys: Mapping[str, Node]) -> bool:
    return BOOLEAN.read(keys["reviewed"], "reviewed") if "reviewed" in keys else True


def read_no_action(keys: dict[str, Node]) -> dict[str, str]:
    listed = optional_entries(keys, "no_action")
    return {skill: node.text(f'the reason why "{skill}" has no action') for skill, node in listed.items()}
