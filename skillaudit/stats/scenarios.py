"""Means whose unit is the scenario, so that paraphrases and repeats add no evidence."""

from collections import defaultdict
from collections.abc import Iterable
from statistics import fmean


def scenario_means(values: Iterable[tuple[str, float | None]]) -> list[float]:
    """The mean of each scenario's known values, for the scenarios that have one."""
    known = defaultdict(list)
    for scenario, value in values:
        if value is not None:
            known[scenario].append(value)
    return [fmean(each) for each in known.values()]
