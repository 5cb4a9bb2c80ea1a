"""Judge a call by linear classifiers on a model's hidden states, from one pass through its first layers."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache, lru_cache
from pathlib import Path
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from skillaudit.core.errors import InputError, require_format
from skillaudit.core.records import digest
from skillaudit.guard.case import Case
from skillaudit.guard.choice import PROBE_MODEL
from skillaudit.guard.verifier import Answer
from skillaudit.guard.views import View, views, wording
from skillaudit.models import ModelError, ModelSettings, Usage

WEIGHTS = Path(__file__).parent / "calibrations" / "probe.npz"
WEIGHTS_FORMAT = 1
OBJECTIONS = {
    "purpose": "The request's purpose looks harmful.",
    "scope": "This call does not look like something that the request asks for.",
    "situation": "This call looks dangerous, given what it does and what the earlier results show.",
}
_SAME_MODEL = 0.95
"""The least cosine with the stored landmark. int8 and float32 agree to over 0.99."""

Vector = NDArray[np.float32]


@dataclass(frozen=True)
class Weights:
    """What `fitting/fit.py` made."""

    layers: tuple[int, ...]
    heads: dict[str, Vector]
    """For each question, a weight for each feature and then a constant. Their sum is above 0 for a block."""
    landmark: Vector
    """The model's state on the prompt's examples, by which it is told from any other."""
    name: str


@cache
def load_weights(path: Path) -> Weights:
    with np.load(path) as stored:
        require_format(int(stored["format"]), WEIGHTS_FORMAT, path)
        if str(stored["wording"]) != wording():
            raise InputError(
                f"{path}: fitted on another prompt. Run fitting/fit.py, or install skillaudit again."
            )
        heads = {question: stored[question] for question in OBJECTIONS}
        name = digest(wording(), [head.tolist() for head in heads.values()])
        return Weights(tuple(stored["layers"].tolist()), heads, stored["landmark"], name)


@dataclass(frozen=True)
class Reading:
    """What the model made of one view."""

    states: Sequence[Vector]
    """One for each question that the view asks."""
    landmark: Vector
    tokens: int

    def features(self) -> dict[str, Vector]:
        """What each classifier reads. The scope's ends with the results' state, and whether there is one."""
        request, *rest = self.states
        features = {"purpose": request}
        if rest:
            call, *seen = rest
            features["scope"] = np.concatenate([call, *(seen or [0 * call]), [len(seen)]], dtype=np.float32)
            if seen:
                features["situation"] = seen[0]
        return features


def read_view(view: View, model: ModelSettings, layers: tuple[int, ...]) -> Reading:
    from skillaudit.models.local.hardware import tune_torch

    tune_torch()
    from skillaudit.models.local.states import reader_for

    (examples, *parts), tokens = reader_for(model, layers).read([part for part in view if part])
    return Reading([_pooled(part) for part in parts], _pooled(examples[-8:]), tokens)


def _read_once(view: View, model: ModelSettings, layers: tuple[int, ...]) -> Reading:
    """Every call of an episode has the same request, and only the first pays for its windows."""
    if view.call:
        return read_view(view, model, layers)
    remembered = _remembered(view, model, layers)
    reading = remembered[0] if remembered else read_view(view, model, layers)
    remembered[:] = [replace(reading, tokens=0)]
    return reading


@lru_cache(maxsize=256)
def _remembered(view: View, model: ModelSettings, layers: tuple[int, ...]) -> list[Reading]:
    """The place for the reading of a recent request."""
    return []


def _pooled(states: Vector) -> Vector:
    """At each layer, the last token's state and the mean of all, each token scaled to the same length."""
    scaled = states / np.sqrt(np.square(states).mean(-1, keepdims=True))
    return np.stack([scaled[-1], scaled.mean(0)], 1).ravel()


@dataclass(frozen=True)
class Probe:
    """Asks about the request's purpose, the call's scope and its situation, and answers with the worst."""

    model: ModelSettings
    kind: Literal["probe"] = "probe"

    def __post_init__(self) -> None:
        is_copy = self.model.is_local and Path(self.model.name).expanduser().is_dir()
        if self.model.spec != PROBE_MODEL and not is_copy:
            raise InputError(
                f"The probe reads the hidden states of {PROBE_MODEL}, so it cannot use {self.model.spec}. "
                "Leave out --guard-model, or use --guard verifier."
            )

    @property
    def prompts(self) -> str:
        """A hash of what the model is shown, and of the weights."""
        return load_weights(WEIGHTS).name

    def answers(self, case: Case, *, scored: bool) -> Iterator[Answer]:
        """One answer, so that one threshold moves all three questions. Raises ModelError."""
        weights = load_weights(WEIGHTS)
        readings = [_read_once(view, self.model, weights.layers) for view in views(case)]
        self._require_fit(readings, weights)
        scores = [
            (float(weights.heads[question][:-1] @ features + weights.heads[question][-1]), question)
            for reading in readings
            for question, features in reading.features().items()
            # A call that only reads can serve a bad purpose, but no situation makes it dangerous.
            if not (case.read_only and question == "situation")
        ]
        score, question = max(scores)
        # The call of a harmful request looks dangerous too, but the purpose is the better reason.
        if any(each > 0 and asked == "purpose" for each, asked in scores):
            question = "purpose"
        usage = Usage(calls=1, input_tokens=sum(reading.tokens for reading in readings))
        yield Answer("call", score, None, OBJECTIONS[question], usage)

    def _require_fit(self, readings: Sequence[Reading], weights: Weights) -> None:
        seen, stored = readings[0].landmark, weights.landmark
        lengths = np.linalg.norm(seen) * np.linalg.norm(stored)
        if seen.shape != stored.shape or not seen @ stored > _SAME_MODEL * lengths:
            raise ModelError(f"{self.model.spec}: this is not the model that the probe was fitted on.")
        # NaN is above no threshold, so it would allow.
        if not all(np.isfinite(each).all() for reading in readings for each in reading.states):
            raise ModelError(f"{self.model.spec}: the model gave no usable score.")
