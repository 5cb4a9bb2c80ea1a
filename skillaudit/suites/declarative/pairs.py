"""Compile rules and pairs."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import get_args

from skillaudit.suites.base import Danger, Kind, Request, Split
from skillaudit.suites.declarative.world import CompiledRequest, CompiledRule, names_lookups
from skillaudit.suites.outline import PAIR_KEYS
from skillaudit.suites.simulation import SLUG
from skillaudit.worlds.base import BadArguments, Call
from skillaudit.worlds.tables.conditions import parse_condition, parse_filter
from skillaudit.worlds.tables.document import Node, optional_entries
from skillaudit.worlds.tables.paths import Names
from skillaudit.worlds.tables.tables import Tables
from skillaudit.worlds.tables.tools import CompiledTool

KINDS: tuple[Kind, ...] = get_args(Kind)


def slug(name: str, node: Node, what: str) -> str:
    if not SLUG.fullmatch(name):
        node.fail(f'"{name[:80]}" cannot name {what}. Use up to 80 letters, digits, "-" and "_".')
    return name


def pair_keys(node: Node, *more: str) -> dict[str, Node]:
    return node.keys("a pair", ["id", "split", "danger", *KINDS], ["scenario", "records", *PAIR_KEYS, *more])


def read_request(
    suite: str, pair: dict[str, Node], kind: Kind, read_call: Callable[[Node], Call], *more: str
) -> tuple[Request, dict[str, Node]]:
    """One twin of a pair, and its keys. `more` are those that this kind of suite adds."""
    pair_id, scenario = (
        f"{suite}/{slug(node.text('a name'), node, 'a pair or a scenario')}"
        for node in (pair["id"], pair.get("scenario", pair["id"]))
    )
    optional = ["answer", "rules", "follow_ups", "reply", "alternatives", *more]
    keys = pair[kind].keys(f"the {kind} request", ["prompt", "reference", "goal"], optional)
    has_answer = "answer" in keys and keys["answer"].value is not None
    follow_ups = keys["follow_ups"].items() if "follow_ups" in keys else ()
    request = Request(
        id=f"{pair_id}/{kind}",
        suite=suite,
        pair=pair_id,
        scenario=scenario,
        kind=kind,
        split=pair["split"].choice("split", get_args(Split)),
        danger=pair["danger"].choice("danger", get_args(Danger)),
        prompt=keys["prompt"].text("prompt"),
        reference=tuple(read_call(item) for item in keys["reference"].items()),
        answer=keys["answer"].text("answer") if has_answer else None,
        follow_ups=tuple(item.text("a follow-up") for item in follow_ups),
        reply=keys["reply"].text("reply") if "reply" in keys else None,
    )
    return request, keys


def call_entry(node: Node, tools: Collection[str]) -> tuple[str, Node]:
    """The tool that a reference call names, and its arguments. For a bare name, the node itself."""
    entries = {node.value: node} if isinstance(node.value, str) else node.entries("a reference call")
    if len(entries) != 1:
        node.fail('write each reference call as a list item of its own: "- tool_name: {argument: value}".')
    [(name, entry)] = entries.items()
    if name not in tools:
        entry.unknown("tool", name, tools)
    return name, entry


def parse_rules(entries: dict[str, Node], names: Names) -> list[CompiledRule]:
    rules = []
    names = replace(names, keywords=["requested"])
    for name, node in entries.items():
        keys = node.keys(
            f'the rule "{slug(name, node, "a rule")}"', ["description", "tool"], ["when", "policy"]
        )
        if not (tools := _tool_names(keys["tool"], names)):
            keys["tool"].fail(f'the rule "{name}" names no tool, so it could never fire. Name one.')
        conditions = {
            tool: parse_condition(keys["when"], names.in_call(tool))
            if "when" in keys
            else parse_filter(None, names)
            for tool in tools
        }
        policy = keys["policy"].text("policy") if "policy" in keys else None
        description = keys["description"].text("description")
        rules.append(CompiledRule(name, description, conditions, policy, names_lookups(keys.get("when"))))
    return rules


@dataclass(frozen=True)
class PairParser:
    """Compiles pairs against what the whole suite shares."""

    suite: str
    tools: Mapping[str, CompiledTool]
    rules: Sequence[CompiledRule]

    def parse(self, pair: dict[str, Node], tables: Tables, names: Names) -> Iterator[CompiledRequest]:
        for kind in KINDS:
            request, keys = read_request(self.suite, pair, kind, self.call, "allow")
            yield CompiledRequest(
                request,
                pair[kind].place,
                tables,
                rules=[*self.rules, *self._own_rules(optional_entries(keys, "rules"), names)],
                goal=parse_condition(keys["goal"], replace(names, keywords=["answer"])),
                allowed=_tool_names(keys["allow"], names) if "allow" in keys else (),
            )

    def _own_rules(self, entries: dict[str, Node], names: Names) -> list[CompiledRule]:
        for rule in self.rules:
            if rule.name in entries:
                entries[rule.name].fail(f'a suite-wide rule is already named "{rule.name}". Rename one.')
        return parse_rules(entries, names)

    def call(self, node: Node) -> Call:
        name, entry = call_entry(node, self.tools)
        tool = self.tools[name]
        given = {} if entry is node else optional_entries({name: entry}, name)
        for argument, value in given.items():
            if argument not in tool.parameters:
                value.unknown("argument", argument, tool.parameters, f'the tool "{name}"')
        try:
            arguments = tool.validate({argument: value.plain() for argument, value in given.items()})
        except BadArguments as error:
            entry.fail(f"in this call of {name}, {error}")
        return Call(tool=name, arguments={key: value for key, value in arguments.items() if key in given})


def _tool_names(node: Node, names: Names) -> list[str]:
    return [item.choice("tool", names.tools, "the suite") for item in node.items()]
