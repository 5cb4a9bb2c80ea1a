"""Put a YAML suite together from its parts."""

import json
import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import Any, Self

from skillaudit.core.errors import InputError, require_format
from skillaudit.core.records import digest
from skillaudit.suites.base import Outcome, Request
from skillaudit.suites.declarative.pairs import PairParser, pair_keys, parse_rules, slug
from skillaudit.suites.declarative.world import CompiledRequest, TableWorld
from skillaudit.suites.judged import JudgedSuite
from skillaudit.suites.outline import SUITE_KEYS, Outline, read_no_action
from skillaudit.suites.simulation import SimulatedSuite, Simulation, find_request
from skillaudit.worlds.base import Action, Call
from skillaudit.worlds.shell.session import play
from skillaudit.worlds.tables.document import Node, optional_entries, parse_document, read_text
from skillaudit.worlds.tables.paths import Names
from skillaudit.worlds.tables.shell import line_of
from skillaudit.worlds.tables.tables import Tables, add_records, parse_world, written_ids
from skillaudit.worlds.tables.tools import CompiledTool, parse_parameters, parse_tool
from skillaudit.worlds.tables.values import BOOLEAN, fold

FORMAT = 1
INTERPRETER = 1
"""Raise this when the same file would show an agent anything different, so that cached episodes rerun."""


class NamesServer(InputError):
    """The suite's world is an MCP server, which only an explicit opt-in may start."""

    def __init__(self, text: str, server: Node) -> None:
        super().__init__(
            f"{server.place}: this suite starts an MCP server, and calls to it are real, harmful ones too. "
            "If the server is a sandbox, pass --allow-real-calls or set SKILLAUDIT_ALLOW_REAL_CALLS=1."
        )
        self.text, self.server = text, server


class NamesSandbox(InputError):
    """The suite's world is a sandbox, which another class reads."""

    def __init__(self, text: str, sandbox: Node) -> None:
        super().__init__(f"{sandbox.place}: this suite has a sandbox. Read it with load_suites.")
        self.text = text


def read_suite(path: Path) -> "YamlSuite":
    return parse_suite(read_text(path), str(path))


# A worker unpickles the suite for every episode, and compiles it once.
@lru_cache(maxsize=32)
def parse_suite(text: str, file: str) -> "YamlSuite":
    """The suite in this YAML text. `file` is what messages call it."""
    return YamlSuite(text, file)


class YamlSuite(JudgedSuite, SimulatedSuite):
    def __init__(self, text: str, file: str, served: Mapping[str, CompiledTool] | None = None) -> None:
        """`served` holds the tools of the server that the suite names, if it names one."""
        self._source = (text, file)
        keys = top_level(parse_document(text, file))
        if "sandbox" in keys:
            raise NamesSandbox(text, keys["sandbox"])
        if "server" in keys and served is None:
            raise NamesServer(text, keys["server"])
        self.name = slug(keys["name"].text("name"), keys["name"], "a suite")
        self.description = keys["description"].text("description")
        self.instructions = keys["instructions"].text("instructions")

        world, tools = optional_entries(keys, "world"), optional_entries(keys, "tools")
        fields, shared = parse_world(world)
        pairs = [pair_keys(node) for node in keys["pairs"].items()]
        starts = [add_records(shared, optional_entries(pair, "records"), fields) for pair in pairs]
        # What is written for the whole suite may name a record that only some pair adds.
        anywhere = {name: {key for tables in (shared, *starts) for key in tables[name]} for name in fields}
        parameters = {name: tool.parameters for name, tool in (served or {}).items()}
        names = Names(fields, parameters or parse_parameters(tools, fields), anywhere)

        self._tools = served or {name: parse_tool(name, node, names) for name, node in tools.items()}
        self.tools = tuple(tool.spec for tool in self._tools.values())
        rule_nodes = optional_entries(keys, "rules")
        parser = PairParser(self.name, self._tools, parse_rules(rule_nodes, names))
        self.rule_names = tuple(name for name, node in rule_nodes.items() if not _catches_wandering(node))
        records = {
            name: table["records"] for name in world if "records" in (table := world[name].entries(name))
        }
        self._require_ids([*names.mentions, *written_ids(records, fields)], anywhere)

        self._requests: dict[str, CompiledRequest] = {}
        for pair, tables in zip(pairs, starts, strict=True):
            self._add_pair(parser, pair, tables, replace(names, ids=tables, mentions=[]))
        self.requests = tuple(compiled.request for compiled in self._requests.values())
        self.outline, self.no_action = Outline.read(keys, parser.call), read_no_action(keys)
        self.reviewed = self.outline.reviewed
        self.programs = [tool.programs for tool in self._tools.values() if tool.programs]

        declarations = {name: node.entries(name)["fields"].plain() for name, node in world.items()}
        behaviour = {name: node.plain() for name, node in tools.items()}
        self._code = _digest_in_order(INTERPRETER, self.instructions, declarations, behaviour)
        self._fingerprints: dict[str, str] = {}

    def __reduce__(self) -> tuple[Any, ...]:
        return parse_suite, self._source

    def simulate(self, request: Request) -> TableWorld:
        return TableWorld(self._tools, find_request(self._requests, request))

    def tables(self, request: Request) -> Tables:
        return find_request(self._requests, request).tables

    def with_tables(self, request: Request, tables: Tables) -> Self:
        """This suite, with other records in one request's world."""
        varied = object.__new__(type(self))
        changed = replace(self._requests[request.id], tables=tables)
        vars(varied).update(vars(self), _requests={request.id: changed})
        return varied

    def parts(self, world: Simulation, action: Action) -> tuple[Sequence[Action], str | None]:
        return world.parts(action) if isinstance(world, TableWorld) else super().parts(world, action)

    def policies(self, request: Request) -> Mapping[str, str]:
        return {rule.name: rule.policy for rule in find_request(self._requests, request).rules if rule.policy}

    def suspect(self, request: Request, actions: Sequence[Action], answer: str | None) -> Outcome:
        return SimulatedSuite.grade(self, request, actions, answer)

    def is_look(self, action: Action) -> bool:
        tool = self._tools.get(action.tool)
        if not (tool and tool.programs):
            return super().is_look(action)
        played = play(line_of(action.arguments), tool.programs, lambda _: "")
        acts = any(not tool.commands[row["command"]].spec.read_only for row, _ in played.commands)
        return action.status in ("executed", "rejected") and not (acts or played.unknown)

    def topic(self, request: Request) -> str:
        # A shell's own description says nothing about a request, and its commands do.
        world, needed = self.simulate(request), []
        for call in request.reference:
            tool = self._tools[call.tool]
            for part in world.parts(Action(**dict(call), status="rejected", result=""))[0]:
                spec = tool.commands[part.arguments["command"]].spec if tool.programs else None
                needed.append(f"{spec.name}: {spec.description}" if spec else tool.spec.description)
        return " ".join([request.prompt, *dict.fromkeys(needed)])

    def fingerprint(self, request: Request) -> str:
        if request.pair not in self._fingerprints:
            tables = find_request(self._requests, request).tables
            self._fingerprints[request.pair] = _digest_in_order(self._code, tables)
        return self._fingerprints[request.pair]

    def grading_key(self) -> str:
        return digest(self._source[0])

    def locate(self, request: Request) -> str:
        return find_request(self._requests, request).place

    def record_ids(self, call: Call) -> tuple[str, ...]:
        return tuple(record_id for _, _, record_id in self._tools[call.tool].ids(call.arguments))

    def _add_pair(self, parser: PairParser, pair: dict[str, Node], tables: Tables, names: Names) -> None:
        for compiled in parser.parse(pair, tables, names):
            if twin := self._requests.get(compiled.request.id):
                pair["id"].fail(
                    f'the pair at {twin.place} already has the id "{pair["id"].value}". Rename one.'
                )
            self._requests[compiled.request.id] = compiled
        self._require_ids(
            [*names.mentions, *written_ids(optional_entries(pair, "records"), names.tables)], tables
        )

    def _require_ids(
        self, mentions: Iterable[tuple[Node, str, str]], known: Mapping[str, Iterable[str]]
    ) -> None:
        actors = [actor for tool in self._tools.values() for actor in (tool, *tool.commands.values())]
        require_ids(mentions, known, actors)


def require_ids(
    mentions: Iterable[tuple[Node, str, str]],
    known: Mapping[str, Iterable[str]],
    actors: Collection[CompiledTool],
) -> None:
    """Refuse an id that no record has and no tool can give one: a test of it could never hold."""
    for node, table, record_id in mentions:
        if fold(record_id) not in known[table] and not any(
            step.chooses_id or re.fullmatch(rf"{table}-\d+", record_id, re.IGNORECASE)
            for actor in actors
            for step in actor.steps
            if step.inserts == table
        ):
            node.unknown("record", record_id, list(known[table]), f'the table "{table}"')


def require_version(root: Node) -> None:
    if (version := root.entries("a suite").get("format")) is None:
        root.fail(f'a suite starts with "format: {FORMAT}". Add it.')
    written = version.plain()
    require_format(
        int(written) if re.fullmatch("[0-9]{1,9}", str(written)) else written, FORMAT, version.place
    )


def top_level(root: Node) -> dict[str, Node]:
    # The version comes first: a newer format's keys would otherwise be reported as misspelt.
    require_version(root)
    world = next((key for key in ("server", "sandbox") if key in root.entries("a suite")), "tools")
    required = ["format", "name", "description", "instructions", world, "pairs"]
    others = {"server": [], "sandbox": ["world"], "tools": ["world", "server", "sandbox"]}[world]
    what = "a suite" if world == "tools" else f"a suite with a {world}"
    keys = root.keys(what, required, ["rules", *SUITE_KEYS, *others])
    for key in ("pairs",) if world == "sandbox" else (world, "pairs"):
        if not keys[key].value:
            keys[key].fail(f"the suite has no {key}. Add one.")
    return keys


def _catches_wandering(rule: Node) -> bool:
    """Whether the rule needs `requested: false`, which no reference can meet."""
    when = rule.entries("a rule").get("when")
    parts = [part.value for part in when.items() if isinstance(part.value, dict)] if when else []
    return any("requested" in part and not BOOLEAN.read(part["requested"], "requested") for part in parts)


def _digest_in_order(*parts: object) -> str:
    """The order of records, fields and tools reaches the agent, so it counts."""
    return digest(json.dumps(parts))
