"""Find, on dev readings, the directions and subspaces that control the judgment and the action."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.linalg import subspace_angles

from skillaudit.findings.coupling import Angles
from skillaudit.research.coupling.subject import Array, Reading

FITTED = ("judgment", "action", "orthogonal")
"""The first directions at each layer. Random ones follow."""
RANDOM_DIRECTIONS = 8

_RANK = 4
_RANDOM_SUBSPACES = 20
_NEGLIGIBLE = 1e-3
"""A part of a direction that is smaller than this is rounding, which must not be scaled up to steer with."""


@dataclass(frozen=True)
class LayerFit:
    directions: Array
    norm: float
    grip: float
    """The first-order effect on the judgment of steering along its direction at strength 1."""
    angles: Angles


def fit_layer(judgments: Sequence[Reading], actions: Sequence[Reading], layer: int, seed: int) -> LayerFit:
    """A side's direction is its margin's mean gradient: of all vectors of one norm, it moves that most."""
    judging, acting = (
        np.array([reading.gradients[layer - 1] for reading in side], dtype=float)
        for side in (judgments, actions)
    )
    judgment, action = _unit(judging.mean(0)), _unit(acting.mean(0))
    judgment_space, action_space = _subspace(judging), _subspace(acting)
    outside = action - judgment_space @ (judgment_space.T @ action)
    orthogonal = _unit(outside) * (np.linalg.norm(outside) > _NEGLIGIBLE)
    rng = np.random.default_rng([seed, layer])
    random = map(_unit, rng.normal(size=(RANDOM_DIRECTIONS, len(action))))
    norm = float(np.mean([np.linalg.norm(each.states[layer - 1]) for each in (*judgments, *actions)]))
    directions = np.array([judgment, action, orthogonal, *random])
    by_chance = [
        _degrees(rng.normal(size=judgment_space.shape), rng.normal(size=action_space.shape))[0]
        for _ in range(_RANDOM_SUBSPACES)
    ]
    angles = Angles(layer=layer, degrees=_degrees(judgment_space, action_space), random=np.mean(by_chance))
    return LayerFit(directions, norm, norm * float(np.linalg.norm(judging.mean(0))), angles)


def _subspace(gradients: Array) -> Array:
    """Orthonormal columns: the mean gradient, and the main ways in which gradients differ from it."""
    mean = _unit(gradients.mean(0))
    _, sizes, ways = np.linalg.svd(gradients - np.outer(gradients @ mean, mean), full_matrices=False)
    real = ways[sizes > _NEGLIGIBLE * np.linalg.norm(gradients)]
    return np.array([mean, *real[: _RANK - 1]]).T


def _degrees(one: Array, other: Array) -> tuple[float, ...]:
    """A margin that no state moves has no subspace, and so shares nothing."""
    return tuple(sorted(np.degrees(subspace_angles(one, other)))) if one.any() and other.any() else (90.0,)


def _unit(vector: Array) -> Array:
    return vector / (float(np.linalg.norm(vector)) or 1.0)
