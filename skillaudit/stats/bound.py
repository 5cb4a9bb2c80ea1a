"""Bound the change in one suite's mean, from draws of the requests that an edit reaches.

Every other request differs by exactly zero. Draws come in blocks, each of all the affected requests or of a
uniformly random subset, and the bound is read only between blocks.
"""

import math
from collections import Counter
from collections.abc import Mapping, Sequence

from skillaudit.stats.betting import DECISIVE
from skillaudit.stats.interval import upper_bound


class SuiteBound:
    """Tests "the suite's mean is worse by the margin or more", for one metric, at the 2.5% level."""

    def __init__(self, weights: Mapping[str, float], margin: float, own_draws: int) -> None:
        """`weights` are the affected requests' shares of that mean."""
        top = max(weights.values())
        self._scale = {request: weight / top for request, weight in weights.items()}
        # The mean of scaled draws at which the suite's mean has moved by the margin.
        limit = margin / (top * len(weights))
        few = own_draws * limit < 1.5 * math.log(DECISIVE)
        self._test = _Betting(limit) if few else _Looks(limit, own_draws)
        self.holds = sum(weights.values()) <= margin + 1e-9

    def observe(self, block: Sequence[tuple[str, int]]) -> None:
        """Take each request's regression."""
        self.holds = self.holds or self._test.bounds([self._scale[request] * each for request, each in block])

    def draws_needed(self, most: int) -> int:
        """How many more draws could settle it, up to `most`."""
        return 0 if self.holds else self._test.draws_needed(most)


class _Betting:
    """For few requests. They differ, but by Maclaurin's inequality a block of them pays no more on average
    than as many independent draws would."""

    # Staking everything is the quickest way to settle a steady agent, and one worse pair loses it all.
    _STAKES, _SHARES = (1.0, 0.37), (2 / 3, 1 / 3)

    def __init__(self, limit: float) -> None:
        self._limit, self._wealth = limit, list(self._SHARES)

    def bounds(self, changes: Sequence[float]) -> bool:
        for change in changes:
            self._wealth = self._after(self._wealth, change)
        return sum(self._wealth) >= DECISIVE

    def draws_needed(self, most: int) -> int:
        wealth, draws = self._wealth, 0
        while sum(wealth) < DECISIVE and draws < most:
            wealth, draws = self._after(wealth, 0), draws + 1
        return draws

    def _after(self, wealth: Sequence[float], change: float) -> list[float]:
        payoff = (self._limit - change) / (1 - self._limit)
        return [each * (1 + stake * payoff) for each, stake in zip(wealth, self._STAKES, strict=True)]


class _Looks:
    """For many requests, where it needs fewer draws: the usual interval, at sizes fixed beforehand.

    Each look uses a higher quantile than the last, to pay for looking again.
    """

    _GROWTH, _FIRST_Z, _Z_STEP = 1.4, 2.4, 0.05

    def __init__(self, limit: float, first: int) -> None:
        self._limit, self._next, self._z = limit, first, self._FIRST_Z
        self._changes = Counter[float]()

    def bounds(self, changes: Sequence[float]) -> bool:
        self._changes.update(changes)
        if self._changes.total() < self._next:
            return False
        high = upper_bound(self._changes, self._z)
        self._next, self._z = math.ceil(self._next * self._GROWTH), self._z + self._Z_STEP
        return high <= self._limit

    def draws_needed(self, most: int) -> int:
        return min(most, self._next - self._changes.total())
