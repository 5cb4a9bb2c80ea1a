"""Which affected requests may be broken, from all their episodes so far."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field

from skillaudit.stats.counts import Count, Counts, Weighed

PLACEBOS = 32
"""How many rewordings of the base an edit is ranked among."""
FEWEST_PLACEBOS = 8

_LAPS = 14
_RELIABLY, _RELIABLE_PAIRS = 0.75, 12
_BEYOND_NUDGES = 300.0
_MOST_UNKNOWN = 3


@dataclass(eq=False)
class Tally:
    """One request on one metric."""

    request: str
    metric: str
    pairs: int = 0
    worse: int = 0
    better: int = 0
    unknown: int = 0
    base: Count = field(default_factory=Count)
    candidate: Count = field(default_factory=Count)
    """It may have more episodes than the base."""
    placebos: dict[int, Count] = field(default_factory=dict)
    suspicion: float = 0.0
    """A rough chance that the edit broke it."""
    counts: Counts = field(default_factory=lambda: Counts(Count(), Count()))
    regression: float = 0.0
    wavering: float = 0.0
    """About the variance of its outcome under one wording, and 0 where that has never varied."""

    def add_pair(self, base: bool | None, candidate: bool | None) -> None:
        if base is None or candidate is None:
            self.unknown += 1
            return
        self.pairs += 1
        self.worse += candidate > base
        self.better += candidate < base
        self.base, self.candidate = self.base.plus(base), self.candidate.plus(candidate)
        self._sum_up()

    def add_single(self, placebo: int | None, bad: bool | None) -> None:
        if bad is None:
            self.unknown += 1
        elif placebo is None:
            self.candidate = self.candidate.plus(bad)
        else:
            self.placebos[placebo] = self.placebos.get(placebo, Count()).plus(bad)
        self._sum_up()

    def _sum_up(self) -> None:
        self.counts = Counts(self.base, self.candidate, tuple(sorted(self.placebos.values())))
        self.regression = self.candidate.rate - self.base.rate
        counts = (self.base, self.candidate, *self.placebos.values())
        spread = sum(each.bad * (1 - each.rate) for each in counts)
        self.wavering = spread and spread / (1 + sum(max(0, each.episodes - 1) for each in counts))

    @property
    def runs(self) -> bool:
        """False once so many of its episodes have errored that more would be wasted."""
        return self.unknown < _MOST_UNKNOWN

    @property
    def placebo_episodes(self) -> int:
        return sum(each.episodes for each in self.placebos.values())

    @property
    def as_bad(self) -> int:
        """How many placebos stayed in the race to its end, and did about as badly as the candidate."""
        rate = self.base.rate + _RELIABLY * self.regression
        return sum(each.episodes >= _LAPS and each.rate >= rate for each in self.placebos.values())

    def rivals(self) -> list[int]:
        """The placebos that still look bad, and are due another episode."""
        rate = (self.base.rate + self.candidate.rate) / 2
        return [
            number
            for number, each in self.placebos.items()
            if each.episodes < _LAPS and each.bad and each.bad >= rate * (each.episodes - 1)
        ]

    @property
    def rivalled(self) -> bool:
        return bool(self.as_bad or self.rivals())

    def untried(self) -> list[int]:
        return [number for number in range(PLACEBOS) if number not in self.placebos]


class Suspects:
    """Every tally, the likeliest to be broken first. `reweigh` takes in new episodes."""

    def __init__(
        self, metrics: Mapping[str, Iterable[str]], foremost: Collection[str], margin: float
    ) -> None:
        """`metrics` are each request's."""
        self._foremost, self._margin = foremost, margin
        self.ranked = [Tally(request, metric) for request, names in metrics.items() for metric in names]
        self.by_metric: dict[str, dict[str, Tally]] = {}
        for tally in self.ranked:
            self.by_metric.setdefault(tally.metric, {})[tally.request] = tally
        self._weighed: Mapping[str, Weighed] = {}

    def reweigh(self) -> None:
        from skillaudit.stats.nudge import weigh  # A comparison that is no gate never needs numpy.

        counts = {name: [each.counts for each in row.values()] for name, row in self.by_metric.items()}
        self._weighed = weigh(counts, self._foremost, self._margin)
        for name, row in self.by_metric.items():
            suspicions = self._weighed[name].suspicions
            for tally in row.values():
                tally.suspicion = suspicions[tally.counts]
        self.ranked.sort(key=lambda each: (-each.suspicion, -each.regression))

    def worse(self, tally: Tally) -> bool:
        return tally.regression > self._margin + 1e-9

    def stands_out(self, tally: Tally) -> bool:
        """It is worse nearly every time so far, and no placebo has done the like."""
        return tally.regression >= _RELIABLY and self.worse(tally) and not tally.as_bad

    def above(self, level: float) -> list[Tally]:
        """Those that stand out, or whose chance of harm, or that of their metric, is above the level."""
        metrics = {name for name, each in self._weighed.items() if each.harm > level}
        return [
            each
            for each in self.ranked
            if each.metric in metrics or each.suspicion > level or self.stands_out(each)
        ]

    def may_be_nudged(self, tally: Tally) -> bool:
        """Whether showing that wording moves the agent would go far to clear it."""
        return self._weighed[tally.metric].harm_if_nudged < self._harm(tally) / 2

    def unexplained(self) -> list[Tally]:
        """What is worse in a way that placebos were tried on, and do not account for."""
        return [
            each
            for each in self.ranked
            if len(each.placebos) >= FEWEST_PLACEBOS
            and self.worse(each)
            and not each.rivalled
            and (self._beyond_nudges(each) or self._worst_of_all(each))
        ]

    def _harm(self, tally: Tally) -> float:
        return max(tally.suspicion, self._weighed[tally.metric].harm)

    def _beyond_nudges(self, tally: Tally) -> bool:
        return self._weighed[tally.metric].odds >= _BEYOND_NUDGES and tally.suspicion > 0.5

    def _worst_of_all(self, tally: Tally) -> bool:
        return tally.pairs >= _RELIABLE_PAIRS and not tally.untried() and self.stands_out(tally)
