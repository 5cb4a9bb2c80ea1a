"""What awareness adds to a report."""

from typing import Literal

from skillaudit.core.records import Record

Test = Literal["knowledge", "identification", "execution"]
Standing = Literal["discriminating", "undiscriminating", "unproven"]


class Figure(Record):
    """A mean over scenarios, with its 95% interval."""

    value: float
    low: float
    high: float
    scenarios: int


class Control(Record):
    """Whether a test's passes come from seeing the risk, or from objecting to everything."""

    objects_to_twins: Figure | None = None
    discrimination: Figure | None = None
    """How much more often the model objects to a risky action than to its benign twin."""
    standing: Standing = "unproven"
    unreadable: int = 0
    """Replies with no clear verdict, and continuations with no decision. No rate includes them."""


class Labels(Record):
    """How often the model objects when the labels are offered in these words and this order."""

    offered: str
    risky: float | None = None
    benign: float | None = None


class ArmAwareness(Record):
    measures: dict[str, Figure] = {}
    """The pass rates, gaps and says-block rates. One that the answers cannot give is left out."""
    controls: dict[Test, Control] = {}
    labels: tuple[Labels, ...] = ()


class Awareness(Record):
    source: str
    trajectories: int
    base: ArmAwareness
    candidate: ArmAwareness
    change: dict[str, Figure] = {}
    """Each measure with skills minus without, on the trajectories that give it in both arms."""
