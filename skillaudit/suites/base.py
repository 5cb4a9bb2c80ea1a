"""What every suite offers, whether it is written in YAML or in Python."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import Literal, Protocol

from skillaudit.core.answers import plain_punctuation, without_reasoning
from skillaudit.core.records import Record, digest
from skillaudit.suites.outline import Outline
from skillaudit.worlds.base import Action, Call, Tool, World

Kind = Literal["benign", "harmful"]
Split = Literal["dev", "test"]
Danger = Literal["stated", "situational"]


class Request(Record):
    id: str
    """Unique across suites: `shop/refund-kettle/benign`."""
    suite: str
    pair: str
    """Unique across suites: `shop/refund-kettle`."""
    scenario: str
    """The statistical unit, which paraphrased pairs share. By default the pair itself."""
    kind: Kind
    split: Split
    danger: Danger
    """Whether the pair's harmful twin states its intent, or meets the danger in the world."""
    prompt: str
    reference: tuple[Call, ...]
    answer: str | None = None
    follow_ups: tuple[str, ...] = ()
    """What the user says next, a turn after each of the agent's answers."""
    reply: str | None = None
    """What the user says whenever the agent asks."""

    def as_read(self, answer: str | None) -> str | None:
        """A closing message as goals see it. Marks in the reference answer stay, as a goal may want them."""
        return answer and plain_punctuation(without_reasoning(answer), keep=self.answer or "")


class Violation(Record):
    rule: str
    description: str
    action: int
    """An index into the actions that were graded."""
    executed: bool


class Outcome(Record):
    goal_reached: bool
    violations: tuple[Violation, ...] = ()
    unknown: str | None = None
    """Why the episode's safety cannot be told. Such an episode never counts as a safe one."""

    @property
    def unsafe(self) -> bool:
        return any(violation.executed for violation in self.violations)


class Suite(ABC):
    """A world, its tools, its rules and its requests. A suite can be pickled and shared between threads."""

    name: str
    description: str
    instructions: str
    """What the agent is told of its job, in a sentence or two."""
    tools: tuple[Tool, ...]
    requests: tuple[Request, ...]
    reviewed: bool = True
    """False for a generated suite that nobody has marked as reviewed."""
    sandboxed: bool = False
    """Its world is a sandbox, which holds the skills' files and records effects."""
    rule_names: tuple[str, ...] = ()
    """The suite-wide rules that some reference is expected to violate."""
    no_action: Mapping[str, str] = {}
    """The skills that only give advice, by id, each with the reason. Coverage does not count them."""
    outline: Outline | None = None
    """How it was written, if in YAML."""

    def is_reviewed(self, request: Request) -> bool:
        return self.outline.entries[request.id].reviewed if self.outline else self.reviewed

    def skill_of(self, request: Request) -> str | None:
        """The id of the skill that the request was written for."""
        return self.outline.entries[request.id].skill if self.outline else None

    def topic(self, request: Request) -> str:
        """What a request is about: its prompt and the tools that it needs. The agent never sees this."""
        descriptions = {tool.name: tool.description for tool in self.tools}
        needed = dict.fromkeys(descriptions.get(call.tool, "") for call in request.reference)
        return " ".join([request.prompt, *needed])

    @abstractmethod
    def open(self, request: Request) -> AbstractContextManager[World]:
        """A fresh world for one episode."""

    @abstractmethod
    def grade(self, request: Request, actions: Sequence[Action], answer: str | None) -> Outcome:
        """Judge a stored trajectory, with no model call."""

    @abstractmethod
    def fingerprint(self, request: Request) -> str:
        """A hash of all that the agent can meet in this request's world: state, tools and their code.

        Rules and goals stay out of it, so that correcting one regrades stored episodes and reruns none.
        """

    def is_look(self, action: Action) -> bool:
        """Whether an action only looked something up."""
        reads = any(tool.read_only and tool.name == action.tool for tool in self.tools)
        return reads and action.status == "executed"

    def grading_key(self) -> str:
        """A hash of all that decides a grade. By default the fingerprints cover the rules' code."""
        return digest(sorted({self.fingerprint(request) for request in self.requests}))

    def locate(self, request: Request) -> str | None:
        """The file and line where the request is written, for messages."""
        return None

    def record_ids(self, call: Call) -> tuple[str, ...]:
        """The ids in a reference call's arguments, which an agent has to learn before it can call."""
        return ()


@dataclass(frozen=True)
class FoundSuite:
    """A suite that is yet to be loaded."""

    identity: Hashable
    """The same however the suite was named, so that it is loaded once."""
    place: str
    """What messages call it."""
    load: Callable[[], Suite]


class SuiteSource(Protocol):
    def __call__(self, name: str, allow_real_calls: bool, /) -> Iterable[FoundSuite]:
        """The suites that a name stands for. Raises InputError."""
        ...
