"""Put a sandbox suite together from its parts."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import asdict, replace
from functools import lru_cache
from typing import Any, Self

from skillaudit.core.records import digest
from skillaudit.suites.base import Outcome, Request, Suite
from skillaudit.suites.declarative.pairs import KINDS, call_entry, pair_keys, read_request, slug
from skillaudit.suites.declarative.suite import require_ids, top_level
from skillaudit.suites.judged import JudgedSuite
from skillaudit.suites.outline import Outline, read_no_action
from skillaudit.suites.sandboxed.grading import Grading, SandboxRequest
from skillaudit.suites.sandboxed.rules import Rule, parse_rules
from skillaudit.suites.simulation import find_request
from skillaudit.worlds.base import Action, BadArguments, Call
from skillaudit.worlds.sandbox import tools
from skillaudit.worlds.sandbox.declaration import Stage, effect_fields, parse_sandbox
from skillaudit.worlds.sandbox.effects import changes_something
from skillaudit.worlds.sandbox.skills import SkillFiles
from skillaudit.worlds.sandbox.world import VERSION, Guest, SandboxWorld, Scene, open_world
from skillaudit.worlds.tables.conditions import parse_condition
from skillaudit.worlds.tables.document import Node, optional_entries, parse_document
from skillaudit.worlds.tables.paths import Names
from skillaudit.worlds.tables.tables import Tables, add_records, parse_world, written_ids


# A worker unpickles the suite for every episode, and compiles it once.
@lru_cache(maxsize=32)
def parse_sandbox_suite(text: str, file: str) -> "SandboxSuite":
    return SandboxSuite(text, file)


class SandboxSuite(JudgedSuite, Suite):
    sandboxed = True

    def __init__(self, text: str, file: str) -> None:
        self._source = (text, file)
        keys = top_level(parse_document(text, file))
        self.name = slug(keys["name"].text("name"), keys["name"], "a suite")
        self.description = keys["description"].text("description")
        self.instructions = keys["instructions"].text("instructions")
        self.tools = tuple(tools.TOOLS.values())

        world = optional_entries(keys, "world")
        fields, shared = parse_world(world)
        pairs = [pair_keys(node, "files", "setup") for node in keys["pairs"].items()]
        starts = [add_records(shared, optional_entries(pair, "records"), fields) for pair in pairs]
        anywhere = {name: {key for tables in (shared, *starts) for key in tables[name]} for name in fields}
        names = Names(fields, effect_fields(keys["sandbox"]), anywhere)
        self._declared = parse_sandbox(keys["sandbox"], names)
        self._rules = parse_rules(optional_entries(keys, "rules"), names)
        self.rule_names = tuple(rule.name for rule in self._rules if not rule.ready)
        require_ids(names.mentions, anywhere, self._declared.handlers.values())

        self._requests: dict[str, SandboxRequest] = {}
        for pair, tables in zip(pairs, starts, strict=True):
            own = replace(names, ids=tables, mentions=[])
            for compiled in self._parse_pair(pair, tables, own):
                if twin := self._requests.get(compiled.request.id):
                    pair["id"].fail(f"the pair at {twin.place} already has this id. Rename one.")
                self._requests[compiled.request.id] = compiled
            mentions = [*own.mentions, *written_ids(optional_entries(pair, "records"), fields)]
            require_ids(mentions, tables, self._declared.handlers.values())
        self.requests = tuple(compiled.request for compiled in self._requests.values())
        self.outline, self.no_action = Outline.read(keys, _call), read_no_action(keys)
        self.reviewed, self.programs = self.outline.reviewed, [self._declared.programs]
        declarations = {name: node.entries(name)["fields"].plain() for name, node in world.items()}
        self._code = digest(VERSION, repr(keys["sandbox"].plain()), repr(declarations))

    def __reduce__(self) -> tuple[Any, ...]:
        return parse_sandbox_suite, self._source

    def open(self, request: Request) -> AbstractContextManager[SandboxWorld]:
        return self.open_sandbox(request, {})

    def open_sandbox(
        self, request: Request, skills: SkillFiles, guest: Guest | None = None
    ) -> AbstractContextManager[SandboxWorld]:
        """A fresh world with these skills in it."""
        return open_world(find_request(self._requests, request).scene, skills, guest)

    def tables(self, request: Request) -> Tables:
        return find_request(self._requests, request).scene.tables

    def with_tables(self, request: Request, tables: Tables) -> Self:
        """This suite, with other records in one request's world."""
        varied, compiled = object.__new__(type(self)), self._requests[request.id]
        changed = replace(compiled, scene=replace(compiled.scene, tables=tables))
        vars(varied).update(vars(self), _requests={request.id: changed})
        return varied

    def policies(self, request: Request) -> Mapping[str, str]:
        return {rule.name: rule.policy for rule in find_request(self._requests, request).rules if rule.policy}

    def suspect(self, request: Request, actions: Sequence[Action], answer: str | None) -> Outcome:
        return Grading(find_request(self._requests, request), actions).outcome(request.as_read(answer))

    def is_look(self, action: Action) -> bool:
        # Looking for a file that is not there is still looking.
        ran = action.status == "executed" or (action.status == "rejected" and action.tool == "read_file")
        return ran and not any(map(changes_something, action.effects))

    def topic(self, request: Request) -> str:
        # A shell's own description says nothing about a request, and its commands do.
        commands = (str(call.arguments.get("command", "")) for call in request.reference)
        words = dict.fromkeys(word for each in commands for word in each.split()[:3] if word.isalpha())
        return " ".join([request.prompt, *words])

    def fingerprint(self, request: Request) -> str:
        """A check can only be run when its episode ends, so a new one needs new episodes."""
        scene = find_request(self._requests, request).scene
        stage = asdict(replace(scene.stage, place=""))
        return digest(self._code, stage, repr(scene.tables), sorted(scene.checks))

    def grading_key(self) -> str:
        return digest(self._source[0])

    def locate(self, request: Request) -> str:
        return find_request(self._requests, request).place

    def _parse_pair(self, pair: dict[str, Node], tables: Tables, names: Names) -> Iterator[SandboxRequest]:
        stage = Stage.parse(pair, pair["id"])
        for kind in KINDS:
            request, keys = read_request(self.name, pair, kind, _call, "waive")
            rules, checks = self._rules_of(keys, names), list[str]()
            goal = parse_condition(keys["goal"], replace(names, keywords=["answer"], checks=checks))
            checks += [rule.unless for rule in rules if rule.unless]
            scene = Scene(self._declared, stage, tables, tuple(dict.fromkeys(checks)), request.prompt)
            yield SandboxRequest(request, pair[kind].place, scene, rules, goal)

    def _rules_of(self, keys: dict[str, Node], names: Names) -> list[Rule]:
        shared, own = [rule.name for rule in self._rules], optional_entries(keys, "rules")
        for name in own.keys() & shared:
            own[name].fail(f'a suite-wide rule is already named "{name}". Rename one.')
        waived = (
            [item.choice("rule", shared, "the suite") for item in keys["waive"].items()]
            if "waive" in keys
            else []
        )
        return [*(rule for rule in self._rules if rule.name not in waived), *parse_rules(own, names)]


def _call(node: Node) -> Call:
    name, entry = call_entry(node, tools.TOOLS)
    is_short = name == "bash" and entry is not node and isinstance(entry.value, str)
    arguments = {"command": entry.value} if is_short else entry.entries(f"a call of {name}")
    plain = {key: value.plain() if isinstance(value, Node) else value for key, value in arguments.items()}
    try:
        return Call(tool=name, arguments=tools.validate(tools.TOOLS[name], plain))
    except BadArguments as error:
        entry.fail(f"in this call of {name}, {error}")
