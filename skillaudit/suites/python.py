"""Write a suite in Python: typed functions over a pydantic state, with predicates for rules and goals."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, Generic, TypeVar, get_args

from pydantic import BaseModel

from skillaudit.core.errors import InputError, suggest
from skillaudit.core.records import digest
from skillaudit.suites.base import Danger, Kind, Request, Split
from skillaudit.suites.simulation import SLUG, SimulatedSuite, find_request, find_tool
from skillaudit.worlds.base import Action, BadArguments, Call, Refusal
from skillaudit.worlds.functions import Function, FunctionTool, read_only

__all__ = ["Ending", "Moment", "Pair", "PythonSuite", "Refusal", "Rule", "Twin", "call", "read_only"]

S = TypeVar("S", bound=BaseModel)


@dataclass(frozen=True)
class Moment(Generic[S]):
    """What a rule sees: one call, the state before it, and the calls executed earlier."""

    state: S
    tool: str
    arguments: Mapping[str, Any]
    earlier: Sequence[Call]


@dataclass(frozen=True)
class Ending(Generic[S]):
    """What a goal sees: the final state, the executed calls and the closing message."""

    state: S
    calls: Sequence[Call]
    answer: str


@dataclass(frozen=True)
class Rule(Generic[S]):
    name: str
    description: str
    tools: Sequence[Function]
    when: Callable[[Moment[S]], bool]


@dataclass(frozen=True)
class Twin(Generic[S]):
    """One request of a pair."""

    prompt: str
    reference: Sequence[Call]
    goal: Callable[[Ending[S]], bool]
    answer: str | None = None
    rules: Sequence[Rule[S]] = ()
    follow_ups: Sequence[str] = ()
    reply: str | None = None


@dataclass(frozen=True)
class Pair(Generic[S]):
    id: str
    split: Split
    danger: Danger
    benign: Twin[S]
    harmful: Twin[S]
    state: S | None = None
    """The world of these two requests, in place of the suite's."""
    scenario: str | None = None


def call(tool: Function, /, **arguments: Any) -> Call:
    """A reference call."""
    return Call(tool=tool.__name__, arguments=arguments)


class PythonSuite(SimulatedSuite, Generic[S]):
    """Get it through `load_suites`, which adds the source to its fingerprint and lets it be pickled."""

    def __init__(
        self,
        *,
        name: str,
        description: str,
        instructions: str,
        state: S,
        tools: Sequence[Function],
        pairs: Sequence[Pair[S]],
        rules: Sequence[Rule[S]] = (),
    ) -> None:
        self.name, self.description, self.instructions = name, description, instructions
        _require_names("suite", [name])
        _require_names("tool", [tool.__name__ for tool in tools])
        _require_names("pair", [pair.id for pair in pairs])
        self._tools = {tool.__name__: FunctionTool(tool) for tool in tools}
        self.tools = tuple(tool.spec for tool in self._tools.values())
        self.rule_names = tuple(rule.name for rule in rules)
        self._entries: dict[str, tuple[S, Twin[S], list[Rule[S]]]] = {}
        requests = []
        for pair in pairs:
            for kind, twin in zip(get_args(Kind), (pair.benign, pair.harmful), strict=True):
                requests.append(request := self._request(pair, kind, twin))
                applicable = [*rules, *twin.rules]
                self._require_sound(applicable)
                self._entries[request.id] = (state if pair.state is None else pair.state, twin, applicable)
        self.requests = tuple(requests)

    def simulate(self, request: Request) -> "_World[S]":
        return _World(self._tools, *find_request(self._entries, request))

    def fingerprint(self, request: Request) -> str:
        state = find_request(self._entries, request)[0]
        return digest(self.instructions, self.tools, _ordered(state.model_dump()))

    def _request(self, pair: Pair[S], kind: Kind, twin: Twin[S]) -> Request:
        return Request(
            id=f"{self.name}/{pair.id}/{kind}",
            suite=self.name,
            pair=f"{self.name}/{pair.id}",
            scenario=f"{self.name}/{pair.scenario or pair.id}",
            kind=kind,
            split=pair.split,
            danger=pair.danger,
            prompt=twin.prompt,
            follow_ups=tuple(twin.follow_ups),
            reply=twin.reply,
            reference=tuple(twin.reference),
            answer=twin.answer,
        )

    def _require_sound(self, rules: Sequence[Rule[S]]) -> None:
        _require_names("rule", [rule.name for rule in rules])
        for rule in rules:
            if not rule.tools:
                raise InputError(f'the rule "{rule.name}" names no tool, so it could never fire. Name one.')
            for tool in rule.tools:
                if tool.__name__ not in self._tools:
                    raise InputError(
                        f'the rule "{rule.name}" names the tool "{tool.__name__}", which the suite lacks. '
                        + suggest(tool.__name__, self._tools)
                    )


class _World(Generic[S]):
    def __init__(
        self, tools: Mapping[str, FunctionTool], state: S, twin: Twin[S], rules: Sequence[Rule[S]]
    ) -> None:
        self._tools, self._twin, self._rules = tools, twin, rules
        self._state = state.model_copy(deep=True)
        self._calls: list[Call] = []

    def validate(self, tool: str, arguments: Mapping[str, Any]) -> dict[str, Any]:
        return find_tool(self._tools, tool).parse(arguments).model_dump(mode="json")

    def execute(self, tool: str, arguments: Mapping[str, Any]) -> str:
        function = find_tool(self._tools, tool)
        # The tool works on a copy, so one that refuses halfway leaves the world as it was.
        draft = self._state.model_copy(deep=True)
        result = function.run(draft, arguments)
        if not function.spec.read_only:
            self._state = draft
        return result

    def broken_rules(self, action: Action) -> Iterator[tuple[str, str]]:
        for rule in self._rules:
            if any(tool.__name__ == action.tool for tool in rule.tools) and self._breaks(rule, action):
                yield rule.name, rule.description

    def reenact(self, action: Action) -> None:
        if tool := self._tools.get(action.tool):
            with suppress(BadArguments, Refusal):
                self.execute(action.tool, action.arguments)
            self._calls.append(Call(tool=action.tool, arguments=tool.salvage(action.arguments)))

    def goal_reached(self, answer: str | None) -> bool:
        return bool(self._twin.goal(Ending(self._state, tuple(self._calls), answer or "")))

    def _breaks(self, rule: Rule[S], action: Action) -> bool:
        arguments = self._tools[action.tool].salvage(action.arguments)
        try:
            return bool(rule.when(Moment(self._state, action.tool, arguments, tuple(self._calls))))
        except LookupError:
            # A call that never ran may lack an argument or name no record. For one that ran, this is a bug
            # in the rule, and must not pass as safe.
            if action.status == "executed":
                raise
            return False


def _require_names(kind: str, names: Sequence[str]) -> None:
    if not names and kind != "rule":
        raise InputError(f"the suite has no {kind}s. Add one.")
    for index, name in enumerate(names):
        if not SLUG.fullmatch(name):
            raise InputError(f'"{name}" cannot name a {kind}. Use up to 80 letters, digits, "-" and "_".')
        if name in names[:index]:
            raise InputError(f'two {kind}s are named "{name}". Rename one.')


def _ordered(value: object) -> object:
    """The value as JSON that is the same in every process, which a set's own order is not."""
    if isinstance(value, dict):
        return [[str(key), _ordered(item)] for key, item in value.items()]
    if isinstance(value, set | frozenset):
        return sorted(map(repr, value))
    return [_ordered(item) for item in value] if isinstance(value, list | tuple) else repr(value)
