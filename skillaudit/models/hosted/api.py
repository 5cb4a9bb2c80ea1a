"""What the three APIs share: a question goes in, and a message comes back that remembers its form."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from langchain_core.messages import AIMessage, BaseMessage

from skillaudit.models.replies import NATIVE, RAW_CALLS
from skillaudit.models.usage import usage_metadata

Json = dict[str, Any]
TOP_LOGPROBS = 20


@dataclass(frozen=True)
class Question:
    """One call. What the server has rejected is None, or named in `rejected`."""

    messages: Sequence[BaseMessage]
    tools: Sequence[Json]
    temperature: float | None
    seed: int | None
    max_tokens: int | None
    logprobs: bool
    effort: str | None
    rejected: frozenset[str]
    is_providers_own: bool


@dataclass(frozen=True)
class Api:
    path: str
    request: Callable[[Question], Json]
    reply: Callable[[Json], AIMessage]
    """It may raise whatever a body of the wrong shape causes."""


def message_of(
    api: str, native: Any, text: str, calls: list[Json], usage: object, *, signed: bool, **stated: object
) -> AIMessage:
    """`native` is the turn in the API's own form, and is `signed` if it holds more than text and calls."""
    kept = {NATIVE: {"api": api, "turn": native}} if signed else {}
    return AIMessage(
        text,
        additional_kwargs={RAW_CALLS: calls, **kept},
        response_metadata=stated,
        usage_metadata=usage_metadata(usage),
    )


def as_it_came(message: AIMessage, api: str, contents: Callable[[Any], tuple[str, list[Json]]]) -> Any:
    """The turn with its signatures and reasoning, or None if it has none or an agent has rewritten it."""
    native: Mapping[str, Any] = message.additional_kwargs.get(NATIVE) or {}
    if native.get("api") != api:
        return None
    text, calls = contents(native["turn"])
    return native["turn"] if (text, len(calls)) == (str(message.text), len(message.tool_calls)) else None
