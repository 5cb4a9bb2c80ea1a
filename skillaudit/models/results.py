"""What a model call gives back."""

from dataclasses import dataclass
from operator import not_
from typing import TYPE_CHECKING, Any

from pydantic import Field

from skillaudit.core.records import Record

if TYPE_CHECKING:
    from langchain_core.messages import AIMessage


class Usage(Record):
    """The cost of some model calls."""

    calls: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    cached_tokens: int = Field(0, exclude_if=not_)
    """Those of the input that the provider read from its prompt cache."""
    cache_write_tokens: int = Field(0, exclude_if=not_)
    """Those of the input that it wrote there."""
    dollars: float | None = Field(None, exclude_if=lambda dollars: dollars is None)
    """At the prices of the day of the calls. None unless the price of each is known."""

    @property
    def tokens(self) -> int:
        return self.input_tokens + self.output_tokens

    def __add__(self, other: "Usage") -> "Usage":
        paid = [each.dollars for each in (self, other) if each.calls or each.input_tokens]
        return Usage(
            calls=self.calls + other.calls,
            input_tokens=self.input_tokens + other.input_tokens,
            output_tokens=self.output_tokens + other.output_tokens,
            cached_tokens=self.cached_tokens + other.cached_tokens,
            cache_write_tokens=self.cache_write_tokens + other.cache_write_tokens,
            dollars=None if not paid or None in paid else sum(filter(None, paid), 0.0),
        )


class ProposedCall(Record):
    """A tool call that a model asked for."""

    id: str
    tool: str
    arguments: dict[str, Any]
    problem: str | None = None
    """Why the call is malformed, in words for the model. Its arguments are then empty."""


@dataclass(frozen=True)
class Reply:
    """One turn of a model."""

    text: str
    calls: tuple[ProposedCall, ...]
    usage: Usage
    message: "AIMessage"
    """The turn as it can be sent back. It holds every call, so each needs a result, malformed ones too."""
    filtered: bool = False
    """The provider's filter stopped the turn."""


class LabelScores(Record):
    """How likely a model is to answer with each of a few labels."""

    logprobs: dict[str, float] | None
    """Not normalised over the labels. None if the provider gives none, or the reply starts with no label."""
    text: str
    usage: Usage
