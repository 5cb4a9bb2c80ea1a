"""Keep a subject's forward passes by content, so that a run resumes and a finished one loads no weights."""

import hashlib
import io
from collections.abc import Callable
from functools import cached_property
from zipfile import BadZipFile

import numpy as np

from skillaudit.core.files import write_atomically
from skillaudit.core.records import digest
from skillaudit.models import ModelError, ModelUnavailableError, Usage
from skillaudit.research.awareness.asking import spent_budget
from skillaudit.research.coupling.questions import Question
from skillaudit.research.coupling.subject import Array, Reading, Subject
from skillaudit.runs.experiment import Experiment

_Arrays = dict[str, Array]


class Passes:
    """Raises ModelUnavailableError once the run must stop, as when its budget is spent."""

    def __init__(self, experiment: Experiment, load: Callable[[], Subject]) -> None:
        self._experiment, self._load = experiment, load

    def read(self, question: Question) -> Reading:
        def compute(subject: Subject) -> _Arrays:
            return {name: np.asarray(value) for name, value in vars(subject.read(question)).items()}

        found = self._get(question.key, compute)
        return Reading(float(found["margin"]), found["states"], found["gradients"])

    def steer(self, question: Question, layers: Array, vectors: Array) -> Array:
        pushes = hashlib.sha256(layers.tobytes() + vectors.tobytes()).hexdigest()
        found = self._get((question.key, pushes), lambda it: {"margins": it.steer(question, layers, vectors)})
        return found["margins"]

    @cached_property
    def _subject(self) -> Subject:
        return self._load()

    def _get(self, content: object, compute: Callable[[Subject], _Arrays]) -> _Arrays:
        experiment, ledger = self._experiment, self._experiment.ledger
        key = digest(experiment.keys.model, content)
        path = experiment.settings.cache_dir / "passes-1" / key[:2] / f"{key}.npz"
        try:
            found = dict(np.load(io.BytesIO(path.read_bytes())))
        except (FileNotFoundError, ValueError, EOFError, BadZipFile):
            pass
        else:
            ledger.reused += 1
            return found
        if budget := spent_budget(experiment):
            raise ModelUnavailableError(budget)
        before = self._subject.tokens
        found = compute(self._subject)
        ledger.run += 1
        ledger.spent += Usage(calls=1, input_tokens=self._subject.tokens - before)
        if not all(np.isfinite(array).all() for array in found.values()):
            raise ModelError(f"{experiment.settings.model.spec}: a forward pass gave NaN or infinity.")
        stored = io.BytesIO()
        np.savez(stored, **found)  # type: ignore[arg-type]
        write_atomically(path, stored.getvalue())
        return found
