"""What the relay needs to know of a protocol."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, ClassVar

from skillaudit.models import ProposedCall

Json = dict[str, Any]


@dataclass
class StreamedCall:
    """A tool call, with the objects in the stream that hold its id and its name."""

    id: str | None
    name: str | None
    arguments: object = ""
    namespace: str = ""
    ids: list[tuple[Json, str]] = field(default_factory=list)
    names: list[Json] = field(default_factory=list)

    def rewrite(self, id_: str, name: str | None) -> bool:
        """Change the stream in place. Whether that changed anything."""
        for holder, key in self.ids:
            holder[key] = id_
        for holder in self.names:
            holder["name"] = name
        return (id_, name) != (self.id, self.name)


@dataclass
class Streamed:
    """A model's reply, put together from its events."""

    text: str = ""
    reasoning: str = ""
    calls: list[StreamedCall] = field(default_factory=list)
    finish: str | None = None
    """In the provider's words. None if the stream broke off."""
    usage: Json = field(default_factory=dict)
    """As the provider states it."""


class Protocol(ABC):
    """A request is its JSON body. A reply is a list of events, or a list of its one body."""

    name: ClassVar[str]
    provider: ClassVar[str]
    """Whose own endpoint speaks it."""
    options: ClassVar[dict[str, str]]
    """Where a request holds each of the model's settings, as a dotted path."""

    @abstractmethod
    def route(self, path: str, request: Json, model: str) -> str | None:
        """Where a request goes, below the base URL. None unless it is a call of this very model."""

    def configure(self, request: Json, option: str, value: object) -> None:
        *holders, key = self.options[option].split(".")
        for holder in holders:
            request[holder] = request = request.get(holder) or {}
        request[key] = value

    def base(self, url: str) -> str:
        return url

    def authorization(self, key: str) -> dict[str, str]:
        return {"authorization": f"Bearer {key}"}

    @abstractmethod
    def tools(self, request: Json) -> Iterator[Json]:
        """Each offered tool's `name` and `parameters`. One that the provider runs itself has no name."""

    @abstractmethod
    def results(self, request: Json) -> Iterator[tuple[str, str]]:
        """The id of each call that the conversation answers, and the answer."""

    @abstractmethod
    def restore(self, request: Json, call: ProposedCall, result: str) -> None:
        """Put back a call that the client was never given, with this result."""

    @abstractmethod
    def read(self, events: list[Json]) -> Streamed: ...


def qualified(namespace: str, name: str) -> str:
    """A tool's name among all that a client offers. `functions` is the namespace of those that have none."""
    return name if namespace in ("", "functions") else f"{namespace}__{name}"


def strings(value: object) -> Iterator[str]:
    """All the text in a JSON value."""
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from strings(item)
