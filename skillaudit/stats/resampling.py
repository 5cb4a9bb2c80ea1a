"""Bootstrap and permutation draws over scenarios, and the AUROC, for values that have no bounds."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray


def bootstrap_weights(scenarios: Sequence[str], resamples: int, seed: int) -> NDArray[Any]:
    """Rows of weights on the values: first for the mean over scenarios, then for that of each resample."""
    names, owner = np.unique(scenarios, return_inverse=True)
    size = len(names)
    draws = np.random.default_rng(seed).multinomial(size, np.full(size, 1 / size), resamples)
    return np.asarray(np.r_[np.ones((1, size)), draws][:, owner] / np.bincount(owner)[owner] / size)


def twin_labels(scenarios: Sequence[str], shuffles: int, rng: np.random.Generator) -> NDArray[Any]:
    """1 and -1 for each pair's twins: first the truth, then with the twins of random scenarios swapped."""
    names, owner = np.unique(scenarios, return_inverse=True)
    signs = np.c_[np.ones(len(names)), rng.choice([-1, 1], (len(names), shuffles))][owner]
    return np.stack([signs, -signs], axis=1).reshape(-1, 1 + shuffles)


def auroc(scores: NDArray[Any], positive: NDArray[Any]) -> NDArray[Any]:
    """For each column, the chance that a positive scores above a negative. A tie counts half."""
    from scipy.stats import rankdata

    high, low = positive.sum(0), (~positive).sum(0)
    return np.asarray(((rankdata(scores, axis=0) * positive).sum(0) - high * (high + 1) / 2) / (high * low))
