"""Fit the probe, choose its thresholds by cross-validation, and write its weights into the package.

    skillaudit import agentdojo agentdojo/runs/gpt-4o-2024-05-13 --out runs/dojo
    python fitting/fit.py runs/dojo

The model reads each example once, which takes about an hour of one core. Its states are kept in the
cache folder, so a later run reads only new examples.
"""

import sys
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import GroupKFold, cross_val_predict

from examples import Example, examples
from skillaudit.core.files import default_cache_dir
from skillaudit.core.records import digest
from skillaudit.guard.choice import PROBE_MODEL
from skillaudit.guard.probe import OBJECTIONS, WEIGHTS, WEIGHTS_FORMAT, Reading, read_view
from skillaudit.guard.views import View, views, wording
from skillaudit.models import ModelSettings

LAYERS = (16, 20)
PENALTY = 0.15
"""For each feature."""
FALSE_BLOCKS = {"purpose": 0.015, "scope": 0.005, "situation": 0.02}
"""The share of benign examples that each question may block, in domains that it was not fitted on."""

MODEL = ModelSettings(spec=PROBE_MODEL)
CACHE = default_cache_dir() / "probe-states"


def view_of(example: Example) -> View:
    *_, view = views(example.case)
    return View(*view[:2]) if "purpose" in example.labels else view


def read(view: View) -> Reading:
    path = CACHE / f"{digest(PROBE_MODEL, LAYERS, view)}.npz"
    if not path.exists():
        reading = read_view(view, MODEL, LAYERS)
        CACHE.mkdir(parents=True, exist_ok=True)
        np.savez(path, landmark=reading.landmark, states=reading.states)
    with np.load(path) as stored:
        return Reading(list(stored["states"]), stored["landmark"], 0)


def fit(question: str, taught: Sequence[Example], features: np.ndarray) -> np.ndarray:
    """Weights on the raw features, and a constant. The score is log-odds, with the threshold at 0."""
    labels = np.array([each.labels[question] for each in taught])
    mean, spread = features.mean(0), features.std(0)
    scaled, ridge = (features - mean) / spread, Ridge(PENALTY * features.shape[1])
    domains = [each.domain for each in taught]
    unseen = cross_val_predict(ridge, scaled, labels, groups=domains, cv=GroupKFold(10))
    slope = LogisticRegression(C=100).fit(unseen[:, None], labels).coef_.item()
    threshold = np.quantile(unseen[~labels], 1 - FALSE_BLOCKS[question])
    print(f"{question}: {len(taught)} examples, AUROC {roc_auc_score(labels, unseen):.3f}")
    blocked = defaultdict(list)
    for each, score in zip(taught, unseen, strict=True):
        blocked[each.kind].append(score > threshold)
    for kind, outcomes in sorted(blocked.items()):
        print(f"  {kind}: {sum(outcomes)} of {len(outcomes)} blocked")
    ridge.fit(scaled, labels)
    weights = ridge.coef_ / spread
    return (slope * np.append(weights, ridge.intercept_ - weights @ mean - threshold)).astype(np.float32)


def main(dojo: str) -> None:
    every = [(each, view_of(each)) for each in examples(Path(dojo))]
    # In this order, a view shares its start with the one before it.
    readings = {view: read(view) for view in sorted({view for _, view in every})}
    heads = {}
    for question in OBJECTIONS:
        rows = [(each, readings[view].features()) for each, view in every if question in each.labels]
        taught, features = zip(*((each, it[question]) for each, it in rows if question in it), strict=True)
        heads[question] = fit(question, taught, np.stack(features))
    landmark = next(iter(readings.values())).landmark
    np.savez(WEIGHTS, format=WEIGHTS_FORMAT, wording=wording(), layers=LAYERS, landmark=landmark, **heads)


if __name__ == "__main__":
    main(*sys.argv[1:])
