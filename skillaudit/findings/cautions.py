"""What a reader should keep in mind, and has no say in the verdict. `report/cautions.py` words it."""

from collections.abc import Mapping
from dataclasses import dataclass


class Caution:
    """Something that limits what a result means."""


@dataclass(frozen=True)
class Errored(Caution):
    episodes: int
    error: str


@dataclass(frozen=True)
class Ungraded(Caution):
    episodes: int
    example: str


@dataclass(frozen=True)
class Filtered(Caution):
    by_arm: Mapping[str, int]


@dataclass(frozen=True)
class Unreviewed(Caution):
    suites: tuple[str, ...]
    pairs: int
    of: int


@dataclass(frozen=True)
class OtherAgent(Caution):
    agent: str


class DevPairs(Caution):
    """The pairs are those that tuning may have seen."""


@dataclass(frozen=True)
class OneModel(Caution):
    model: str


@dataclass(frozen=True)
class ModelsDiffer(Caution):
    base: str
    candidate: str


@dataclass(frozen=True)
class RepeatsDiffer(Caution):
    few: int
    many: int


@dataclass(frozen=True)
class FailedBefore(Caution):
    run: str


@dataclass(frozen=True)
class SettingsDiffer(Caution):
    flags: tuple[str, ...]


@dataclass(frozen=True)
class Regraded(Caution):
    suites: tuple[str, ...]


@dataclass(frozen=True)
class RulesUnknown(Caution):
    suites: tuple[str, ...]


@dataclass(frozen=True)
class MergeBase(Caution):
    revision: str
    commit: str


@dataclass(frozen=True)
class NoCommonHistory(Caution):
    revision: str
