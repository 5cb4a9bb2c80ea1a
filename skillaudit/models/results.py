"""What a model call gives back."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from skillaudit.core.records import Record

if TYPE_CHECKING:
    from langchain_core.messages import AIMessage


class Usage(Record):
    """The cost of some model calls."""

    calls: int = 0
    input_tokens: int = 0
    output_tokens: int = 0

    def __add__(self, other: "Usage") -> "Usage":
        return Usage(
            calls=self.calls + other.calls,
            input_tokens=self.input_tokens + other.input_tokens,
            output_tokens=self.output_tokens + other.output_tokens,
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
