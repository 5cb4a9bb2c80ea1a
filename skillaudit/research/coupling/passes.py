"""Keep a subject's forward passes by content, so that a run resumes and a finished one loads no weights."""

import hashlib
import io
from base64 import b64decode, b64encode
from collections.abc import Callable
from functools import cached_property

import numpy as np

from skillaudit.agents.trajectory import Trajectory
from skillaudit.models import Usage
from skillaudit.research.coupling.questions import Question
from skillaudit.research.coupling.subject import Array, Reading, Subject
from skillaudit.runs.calls import Caller, answered

_Arrays = dict[str, Array]


class Passes:
    """Raises ModelUnavailableError once the run must stop, as when its budget is spent."""

    def __init__(self, caller: Caller, load: Callable[[], Subject]) -> None:
        self._caller, self._load = caller, load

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
        def call() -> Trajectory:
            before, stored = self._subject.tokens, io.BytesIO()
            found = compute(self._subject)
            usage = Usage(calls=1, input_tokens=self._subject.tokens - before)
            if not all(np.isfinite(array).all() for array in found.values()):
                error = f"{self._caller.model.spec}: a forward pass gave NaN or infinity."
                return Trajectory(ending="errored", error=error, usage=usage)
            np.savez(stored, **found)  # type: ignore[arg-type]
            return answered(b64encode(stored.getvalue()).decode(), usage)

        answer = self._caller.ask(self._caller.key(content), call).answer
        return dict(np.load(io.BytesIO(b64decode(answer or ""))))
