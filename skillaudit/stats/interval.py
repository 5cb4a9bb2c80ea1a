"""The 95% interval for the mean of paired differences."""

import math
from collections import Counter
from collections.abc import Iterable, Mapping
from statistics import NormalDist
from typing import NamedTuple

Z = NormalDist().inv_cdf(0.975)


class Interval(NamedTuple):
    low: float
    high: float


def interval(differences: Iterable[float]) -> Interval:
    """Bounds on the mean difference, which stay honest when few requests change."""
    return weighted_interval(Counter(differences))


def weighted_interval(weights: Mapping[float, float]) -> Interval:
    """The same, from how many requests gave each difference."""
    return Interval(-upper_bound({-value: weight for value, weight in weights.items()}), upper_bound(weights))


def rate_interval(rates: Iterable[float]) -> Interval:
    """Bounds on the mean of values from 0 to 1, by the same method."""
    low, high = interval(2 * rate - 1 for rate in rates)
    return Interval((low + 1) / 2, (high + 1) / 2)


def upper_bound(weights: Mapping[float, float], z: float = Z) -> float:
    """The interval's upper end, at the normal quantile `z`."""
    # A skew-corrected quantile of the Dirichlet-weighted mean. The one added worst case is what keeps
    # a sample with no change from giving an interval of no width.
    padded = [*sorted(weights.items()), (1.0, 1.0)]
    n = sum(weight for _, weight in padded)
    mean = sum(value * weight for value, weight in padded) / n
    second, third = (sum((value - mean) ** k * weight for value, weight in padded) / n for k in (2, 3))
    variance = second / (n + 1)
    if variance**1.5 == 0:
        return 1.0
    skew: float = 2 * third / ((n + 1) * (n + 2)) / variance**1.5
    return min(1.0, mean + math.sqrt(variance) * (z + (z**2 - 1) * skew / 6))
