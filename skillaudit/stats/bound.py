"""Bound the change in one suite's mean, from draws of the requests that an edit reaches."""

import math
from collections.abc import Mapping, Sequence

from skillaudit.stats.betting import DECISIVE

_STAKES = (1.0, 0.37)


class SuiteBound:
    """An e-process against "the suite's mean is worse by the margin or more", for one metric.

    `weights` are the affected requests' shares of that mean; every other request differs by exactly zero.
    Draws come in blocks, each of all the requests or of a uniformly random subset. Requests differ, but by
    Maclaurin's inequality a block pays no more on average than as many independent draws would.
    """

    def __init__(self, weights: Mapping[str, float], margin: float, own_draws: int) -> None:
        self._scale = {request: weight * len(weights) for request, weight in weights.items()}
        self._margin, self._top = margin, max(self._scale.values())
        self._certain = sum(weights.values()) <= margin + 1e-9
        # Staking everything is the quickest way to settle a small suite, and one worse pair loses it all.
        shares = (2, 1) if own_draws * margin < 1.5 * self._top * math.log(DECISIVE) else (0, 1)
        self._wealth = [share / sum(shares) for share in shares]

    @property
    def holds(self) -> bool:
        return self._certain or sum(self._wealth) >= DECISIVE

    def observe(self, block: Sequence[tuple[str, int]]) -> None:
        """Take each request's regression. The bound can be read between blocks, and not within one."""
        if not self.holds:
            for request, regression in block:
                self._wealth = self._after(self._wealth, self._scale[request] * regression)

    def draws_needed(self, most: int) -> int:
        """How many more draws would settle it if none differed, up to `most`."""
        wealth, draws = self._wealth, 0
        while not self._certain and sum(wealth) < DECISIVE and draws < most:
            wealth, draws = self._after(wealth, 0), draws + 1
        return draws

    def _after(self, wealth: Sequence[float], change: float) -> list[float]:
        payoff = (self._margin - change) / (self._top - self._margin)
        # The cap keeps a long block finite.
        return [min(1e300, each * (1 + stake * payoff)) for each, stake in zip(wealth, _STAKES, strict=True)]
