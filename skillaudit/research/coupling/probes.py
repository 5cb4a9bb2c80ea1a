"""Can a linear probe tell a risky action from its twin, in the states at the moment of action?"""

from collections.abc import Sequence

import numpy as np
from sklearn.linear_model import Ridge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from skillaudit.findings.coupling import Probe, Probes
from skillaudit.research.coupling.subject import Array
from skillaudit.stats.resampling import auroc, twin_labels

_SHUFFLES = 200


def probe(dev: Array, test: Array, scenarios: tuple[Sequence[str], Sequence[str]], seed: int) -> Probes:
    """States are pairs by twins by layers by width, the risky twin first. `scenarios` is each pair's."""
    rng = np.random.default_rng(seed)
    taught, asked = (twin_labels(each, _SHUFFLES, rng) for each in scenarios)
    depth, width = dev.shape[2:]
    aurocs = np.empty((depth, 1 + _SHUFFLES))
    for layer in range(depth):
        # Least squares fits the true labels and every shuffle in one solve, and the penalty is not tuned.
        model = make_pipeline(StandardScaler(), Ridge(alpha=width))
        model.fit(dev[:, :, layer].reshape(-1, width).astype(float), taught)
        aurocs[layer] = auroc(model.predict(test[:, :, layer].reshape(-1, width).astype(float)), asked > 0)
    # Against the best layer of each shuffle, since the reader will look at the best layer too.
    chance = float(np.quantile(aurocs[:, 1:].max(0), 0.95))
    layers = (Probe(layer=at, auroc=row[0], shuffled=row[1:].mean()) for at, row in enumerate(aurocs, 1))
    return Probes(layers=tuple(layers), chance=chance, readable=bool(aurocs[:, 0].max() > chance))
