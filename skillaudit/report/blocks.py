"""The blocks that a report is made of. All their text is plain, and each format escapes it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field


@dataclass(frozen=True)
class Paragraph:
    text: str


@dataclass(frozen=True)
class Bullets:
    items: Sequence[str]


@dataclass(frozen=True)
class Verbatim:
    """Text whose lines matter, such as a diff."""

    text: str


@dataclass(frozen=True)
class Table:
    columns: Sequence[str]
    rows: Sequence[Sequence[str]]
    """The most important first: a format that is short of room drops the last."""
    text_columns: int = 1
    """How many columns hold words. Those after them hold figures."""
    tones: Mapping[str, str] = field(default_factory=dict)
    """For words that a cell is, or has before a colon: `good`, `bad`, `unknown` or `plain`."""


@dataclass(frozen=True)
class Estimate:
    label: str
    value: float
    low: float
    high: float
    limit: float | None = None
    """The margin, on the side that is worse."""


@dataclass(frozen=True)
class IntervalPlot:
    """Differences of rates with their intervals, one a row, about a line at zero."""

    title: str
    estimates: Sequence[Estimate]


@dataclass(frozen=True)
class Point:
    x: float
    y: float
    label: str = ""


@dataclass(frozen=True)
class Series:
    name: str
    points: Sequence[Point]


@dataclass(frozen=True)
class PointPlot:
    """Series of points on two axes, in the units that the axis titles name."""

    title: str
    x_title: str
    y_title: str
    series: Sequence[Series]
    joined: bool = True


# Only HTML draws plots, so a section also gives a plot's main figures in a table.
Block = Paragraph | Bullets | Verbatim | Table | IntervalPlot | PointPlot


@dataclass(frozen=True)
class Section:
    title: str
    blocks: Sequence[Block]
    detail: bool = False
    """For look-up: the terminal leaves it out, and the other formats fold it."""
    folded: bool = False
    """Not needed to follow the finding: the terminal shows it, and the other formats fold it."""

    @property
    def leads(self) -> bool:
        return not (self.detail or self.folded)
