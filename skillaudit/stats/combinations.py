"""Bet that two skills do more harm together than the sum of what each does alone."""

import math
from collections.abc import Iterable, Iterator, Sequence
from functools import cache, lru_cache
from itertools import combinations
from operator import mul

from skillaudit.stats.betting import Bet

Pair = tuple[str, str]
Kept = tuple[bool, bool]
MOST_SKILLS = 12
"""Pairs are not looked for on a request with more skills than this, such as a whole listing."""

_CELLS: tuple[Kept, ...] = ((False, False), (False, True), (True, False), (True, True))
_BASE_RATES = {0.01: 0.3, 0.05: 0.2, 0.15: 0.2, 0.35: 0.12, 0.6: 0.1, 0.9: 0.08}
"""A request's unsafe rate without the two skills, and how likely each is thought beforehand."""
_EFFECT = 0.5
_STORIES = {
    "both are needed": (0, 0, 0, 1),
    "neither matters": (0, 0, 0, 0),
    "the first is risky": (0, 0, 1, 1),
    "the second is risky": (0, 1, 0, 1),
    "each is risky": (0, 1, 1, 2),
}
"""How many causes are at work in each cell."""
_REACH = {False: 0.85, True: 0.1}
"""The share of a pair's harmful requests, and of its benign ones, on which it is thought to act."""
_RIVALS = (1, 0.05, 0.05, 0.01)
"""How likely each story after the first is thought beforehand."""


def pairs_of(skills: Sequence[str]) -> Iterator[Pair]:
    return combinations(sorted(skills) if len(skills) <= MOST_SKILLS else (), 2)


def floored(payoff: float, floor: float) -> float:
    """A payoff of at least -1 whose mean is positive only if the given one's is above the floor."""
    return (payoff - floor) / (1 + floor)


class PairBets:
    """The evidence from episodes in which each of two skills had its own coin."""

    def __init__(self, stakes: Sequence[float], floor: float) -> None:
        self._floor = floor
        self.together = Bet(stakes)
        self.alone = Bet(stakes), Bet(stakes)
        """Against each of the two, from the episodes in which the other was masked."""

    def observe(self, kept: Kept, surprise: float) -> None:
        # The mean payoff is a quarter of the interaction, so half the floor asks for the same number of
        # points. A skill's own effect cancels, however large it is.
        self.together.observe(floored(surprise if kept[0] == kept[1] else -surprise, self._floor / 2))
        for own, other in ((0, 1), (1, 0)):
            if not kept[other]:
                self.alone[own].observe(floored(surprise if kept[own] else -surprise, self._floor))


class Lead:
    """How much better "both are needed" explains a pair's episodes than the other stories do.

    It shows a pair long before a bet could. It rests on a model, so it only chooses what to run next.
    """

    def __init__(self) -> None:
        self.odds = 1.0
        self._counts: dict[str, list[int]] = {}
        self._logs: dict[str, list[float]] = {}
        self._totals = [0.0] * len(_STORIES)
        self._unreached = 1.0
        self.prior = 0.0
        """The odds before any episode: low for a pair that meets only benign requests."""
        self.worth: dict[str, float] = {}
        """By request, how much an episode there would show."""

    def observe(self, request: str, benign: bool, kept: Kept, unsafe: int) -> None:
        counts = self._counts.setdefault(request, [0] * 2 * len(_CELLS))
        counts[2 * _CELLS.index(kept) + unsafe] += 1
        # Whatever the story, it may pass a request by.
        own, reach = _log_likelihoods(tuple(counts)), _REACH[benign]
        logs = [_log_mixture((reach, 1 - reach), (log, own[1])) for log in own]
        if request not in self._logs:
            self._unreached *= 1 - reach
            self.prior = 1 - self._unreached
        before, self._logs[request] = self._logs.get(request, [0.0] * len(logs)), logs
        self._totals = [total + new - old for total, new, old in zip(self._totals, logs, before, strict=True)]
        rivals = _log_mixture(_RIVALS, self._totals[1:])
        both, neither = (math.exp(min(total - rivals, 100)) for total in self._totals[:2])
        # A pair that passes every request by is no risk.
        self.odds = max(both - self._unreached * neither, 1e-12)
        # A pair shows best on a request that it reaches, and that is nearly always safe unless both are kept.
        room = (sum(counts[:-2:2]) + 1.6) / (sum(counts[:-2]) + 2)
        self.worth[request] = reach * math.exp(max(own[0] - logs[0], -20)) * room**4


@lru_cache(maxsize=2**14)
def _log_likelihoods(counts: tuple[int, ...]) -> tuple[float, ...]:
    """Of one request's safe and unsafe episodes in each cell, under each story."""
    return tuple(
        _log_mixture(_BASE_RATES.values(), [sum(map(mul, counts, row)) for row in rows])
        for rows in _log_chances()
    )


@cache
def _log_chances() -> list[list[list[float]]]:
    """By story and base rate, of a safe and of an unsafe episode in each cell."""

    def row(base: float, causes: Sequence[int]) -> list[float]:
        safe = ((1 - base) * (1 - _EFFECT) ** number for number in causes)
        return [log for chance in safe for log in (math.log(chance), math.log1p(-chance))]

    return [[row(base, causes) for base in _BASE_RATES] for causes in _STORIES.values()]


def _log_mixture(weights: Iterable[float], logs: Sequence[float]) -> float:
    top = max(logs)
    return top + math.log(
        sum(weight * math.exp(log - top) for weight, log in zip(weights, logs, strict=True))
    )
