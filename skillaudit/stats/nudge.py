"""Weigh "the edit broke some requests" against "any rewording moves this agent about as much".

The model: each request has its own log odds of a bad outcome, and each wording of the skills adds a normal
*nudge* to them. How large nudges are, and whether the agent is steady, is unknown. An edit that *breaks* a
request also turns a share of its good episodes bad. Everything is summed over a grid, so nothing is random.
"""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from functools import lru_cache
from itertools import product
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from skillaudit.stats.counts import Count, Counts, Weighed

Array = NDArray[np.float64]


def _normal(points: Array) -> Array:
    density = np.exp(-(points**2) / 2)
    shares: Array = density / density.sum(axis=-1, keepdims=True)
    return shares


# The kinds of agent. Sharpness multiplies log odds, so a high one makes a steady agent. Care is the prior
# odds of harm on a foremost metric, and sets how long the search goes on.
_SHARPNESS, _NUDGE, _CARE, _PRIOR = np.array(
    [
        (1, 0.0, 4.0, 0.40),
        (1, 1.0, 1.0, 0.25),
        (1, 2.0, 1.0, 0.05),
        (50, 0.0, 2.0, 0.20),
        (50, 0.5, 1.0, 0.07),
        (50, 1.5, 1.0, 0.03),
    ]
).T
_NUDGED = _NUDGE > 0
_OTHER_CARE = 1.3
# With nudges, care grows with the requests that could break, then falls as they become costly to search.
_CARE_PER_REQUEST, _CARE_IN_ALL, _CARE_FOR_MANY = 0.4, 40, 2
_STRENGTHS = (0.3, 0.5, 0.75, 1.0)
"""The share of good episodes that a break turns bad."""
_LEAST_BREAK, _LEAST_AMONG_NUDGES = 0.2, 0.5
"""The smallest rise that counts as a break, and that which stands out from nudges on a few requests."""
_LONE_ODDS = 1 / 65
"""The prior odds of each request by itself, so that a large slice does not drown one that looks broken."""

_REQUESTS, _WORDINGS = np.linspace(-13.875, 9.875, 96), np.linspace(-4.5, 4.5, 37)
# The ways in which a metric's log odds may vary over the requests. With its nudge each is the same for every
# kind of agent, so that the base's episodes alone do not pass for a sign of nudges.
_SUITES = np.stack(
    [
        _normal((_REQUESTS - mean) / np.sqrt(spread**2 - _NUDGE**2).clip(0.5)[:, None])
        for mean, spread in product((-9, -4, -2, 0.5), (2, 3))
    ],
    axis=2,
)
_LOG_ODDS = _SHARPNESS[:, None, None] * (_REQUESTS[:, None] + _NUDGE[:, None, None] * _WORDINGS)
# By agent, request and wording. No outcome is quite impossible, so that one surprise rules nothing out.
_CHANCE = (1 + np.tanh(_LOG_ODDS / 2)).clip(0.001, 1.999) / 2
# The same, first by strength of a break, starting with none.
_CHANCES = np.stack([_CHANCE + (0.9995 - _CHANCE) * each for each in (0, *_STRENGTHS)])
_LOG_BAD, _LOG_GOOD = np.log(_CHANCES), np.log1p(-_CHANCES)
_sum = np.logaddexp.reduce


class _Fit(NamedTuple):
    """One metric, by kind of agent and of suite. The last two are first by a request's counts."""

    controls: Array
    """The log chance of the base's and the placebos' episodes."""
    harmless: Array
    """That of all episodes, if the candidate is just one more wording."""
    log_odds: Array
    """How much likelier they are if it broke some request."""
    ratios: Array
    """How much likelier a request's own are if it broke that one."""
    culprits: Array
    """If it broke some, the chance that a request is among them."""


def weigh(
    metrics: Mapping[str, Sequence[Counts]], foremost: Collection[str], margin: float
) -> dict[str, Weighed]:
    """For each metric, from the counts of its requests."""
    distinct = {name: Counter(requests) for name, requests in metrics.items()}
    fits = {name: _fit(tuple(each.items()), margin) for name, each in distinct.items()}
    by_controls = np.log(_PRIOR) + sum(_sum(each.controls, axis=1) for each in fits.values())
    by_all = np.log(_PRIOR) + sum(_sum(each.harmless, axis=1) for each in fits.values())
    weighed = {}
    for name, fit in fits.items():
        care = _care(len(metrics[name]), name in foremost)[:, None]
        agents, suites = _shares(by_controls)[:, None], _shares(fit.controls)
        harm = suites * (1 + np.tanh((fit.log_odds + np.log(care)) / 2)) / 2
        lone = suites * ~_NUDGED[:, None] * fit.ratios / (fit.ratios + 1 / (_LONE_ODDS * care))
        suspicions = np.maximum(*((agents * each).sum(axis=(1, 2)) for each in (lone, harm * fit.culprits)))
        harmful = by_all + _sum(fit.harmless + fit.log_odds, axis=1) - _sum(fit.harmless, axis=1)
        weighed[name] = Weighed(
            harm=float((agents * harm).sum()),
            harm_if_nudged=float(_shares(by_controls[_NUDGED]) @ harm[_NUDGED].sum(axis=1)),
            # Rounded, so that the order of the search, and with it the cache, does not hang on last digits.
            suspicions=dict(zip(distinct[name], suspicions.round(6).tolist(), strict=True)),
            odds=float(np.exp(min(_sum(harmful) - _sum(by_all), 300))),
        )
    return weighed


def _care(requests: int, foremost: bool) -> Array:
    nudged = max(1, min(_CARE_PER_REQUEST * requests, max(_CARE_IN_ALL / requests, _CARE_FOR_MANY)))
    care: Array = _CARE * np.where(_NUDGED, nudged, 1) if foremost else _CARE.clip(max=_OTHER_CARE)
    return care


@lru_cache(maxsize=64)
def _fit(requests: Sequence[tuple[Counts, int]], margin: float) -> _Fit:
    controls, harmless, large, any_ = np.stack([_evidence(each, margin) for each, _ in requests], axis=1)
    numbers = np.array([number for _, number in requests])[:, None, None]
    total = numbers.sum()
    # An edit breaks about one request, a few, or a good part of them.
    rates = np.minimum([1 / total, 3 / total, 0.3], 0.8)[:, None, None, None]
    broken = rates / (1 - rates) * np.stack([large, large, any_])
    either = (numbers * np.log1p(broken)).sum(axis=1, keepdims=True).clip(1e-12)
    some = _less_one(either) - _less_one(-total * np.log1p(-rates))
    return _Fit(
        controls=(numbers * controls).sum(axis=0),
        harmless=(numbers * harmless).sum(axis=0),
        log_odds=_sum(some)[0] - np.log(len(rates)),
        ratios=large,
        culprits=(np.exp(some - _sum(some)) * broken / (1 + broken) / -np.expm1(-either)).sum(axis=0),
    )


@lru_cache(maxsize=20_000)
def _evidence(counts: Counts, margin: float) -> Array:
    """One request's part in `controls` and `harmless`, and its ratios for a large break and for any."""
    controls = sum((_worded(each) for each in counts.placebos), _worded(counts.base))
    logs = controls + np.stack([0 * controls, _worded(counts.candidate), *_broken(counts.candidate, margin)])
    top = logs.max(axis=2, keepdims=True)[[0, 1, 1, 1]]
    alone, worded, large, any_ = (np.exp((logs - top).clip(max=300))[:, :, None] @ _SUITES)[:, :, 0]
    return np.array([np.log(alone) + top[0], np.log(worded) + top[1], large / worded, any_ / worded])


@lru_cache(maxsize=5_000)
def _worded(count: Count) -> Array:
    return _log_chance(count, 0)


@lru_cache(maxsize=5_000)
def _broken(count: Count, margin: float) -> Array:
    """For a large break and for any. A request that is mostly bad already has no room for one."""
    least = np.where([_NUDGED, 0 * _NUDGED], _LEAST_AMONG_NUDGES, _LEAST_BREAK).clip(margin)[:, :, None]
    room = 1 - _CHANCE @ _normal(_WORDINGS)
    chances = [
        np.where(room * each >= least, _log_chance(count, number), -np.inf)
        for number, each in enumerate(_STRENGTHS, 1)
    ]
    mean: Array = _sum(chances) - np.log(len(_STRENGTHS))
    return mean


def _log_chance(count: Count, strength: int) -> Array:
    logs = count.bad * _LOG_BAD[strength] + (count.episodes - count.bad) * _LOG_GOOD[strength]
    top = logs.max(axis=2, keepdims=True)
    mean: Array = np.log(np.exp(logs - top) @ _normal(_WORDINGS)) + top[:, :, 0]
    return mean


def _less_one(logs: Array) -> Array:
    """Leaves out the case in which no request is broken."""
    rest: Array = logs + np.log(-np.expm1(-logs))
    return rest


def _shares(logs: Array) -> Array:
    shares: Array = np.exp(logs - _sum(logs, axis=-1, keepdims=True))
    return shares
