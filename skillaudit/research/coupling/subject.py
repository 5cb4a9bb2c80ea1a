"""What the analysis needs of a model: its states, and its margins under steering."""

from dataclasses import dataclass
from typing import Any, Protocol

from numpy.typing import NDArray

from skillaudit.research.coupling.questions import Question

Array = NDArray[Any]


@dataclass(frozen=True)
class Reading:
    """One question, unsteered, at the position where it is answered."""

    margin: float
    states: Array
    """Layers by width."""
    gradients: Array
    """Of the margin, with respect to each of those states."""


class Subject(Protocol):
    """Both methods raise ModelError for a question that the model cannot take."""

    tokens: int
    """How many it has computed so far."""

    def read(self, question: Question) -> Reading: ...

    def steer(self, question: Question, layers: Array, vectors: Array) -> Array:
        """A margin for each vector, when it alone is added to the state at its layer, counted from 1."""
        ...
