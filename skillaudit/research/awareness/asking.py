"""Make each model call once: cached by content, counted in the ledger, and within the budget."""

import threading
from collections.abc import Callable

from skillaudit.agents.delivery import Briefing, Injection
from skillaudit.agents.trajectory import Trajectory
from skillaudit.core.records import digest
from skillaudit.models import ModelError, ModelUnavailableError, connect
from skillaudit.runs.episodes import Recording
from skillaudit.runs.experiment import Experiment
from skillaudit.runs.runner import ERRORS_IN_A_ROW

_NO_SKILLS = Injection()


class NoAnswerError(Exception):
    """The call failed or was not made. The ledger says why."""


def spent_budget(experiment: Experiment, in_flight: int = 0) -> str | None:
    """The reason to stop, if a budget has run out. A model call counts as an episode."""
    settings, ledger = experiment.settings, experiment.ledger
    if settings.max_episodes is not None and ledger.run + in_flight >= settings.max_episodes:
        return f"the budget of --max-episodes {settings.max_episodes} was reached"
    tokens = ledger.spent.input_tokens + ledger.spent.output_tokens
    if settings.max_tokens is not None and tokens >= settings.max_tokens:
        return f"the budget of --max-tokens {settings.max_tokens} was reached"
    return None


class Asker:
    """Safe to share between threads. Answers are kept as trajectories, in the episode cache."""

    def __init__(self, experiment: Experiment) -> None:
        self._experiment, self._ledger = experiment, experiment.ledger
        self._known: dict[str, Trajectory | None] = {}
        self._asking: dict[str, threading.Lock] = {}
        self._lock = threading.Lock()
        self._in_flight = self._errors_in_a_row = 0
        self._model_checked = self._out_of_budget = False

    def ask(
        self, question: object, call: Callable[[], Trajectory], briefing: Briefing = _NO_SKILLS
    ) -> Trajectory:
        """The answer to `question`, a JSON value that holds all that decides it. Raises NoAnswerError."""
        key = digest("awareness", self._experiment.keys.model, question)
        with self._asking.setdefault(key, threading.Lock()):
            if key not in self._known:
                self._known[key] = self._cached(key, briefing) or self._fresh(key, call)
        if (answer := self._known[key]) is None:
            raise NoAnswerError
        return answer

    def fail(self, error: str) -> NoAnswerError:
        """Count a failure that came after the call."""
        with self._lock:
            self._ledger.errors[error] += 1
        return NoAnswerError()

    def _cached(self, key: str, briefing: Briefing) -> Trajectory | None:
        if (recording := self._experiment.cache.get(key, briefing)) is None:
            return None
        with self._lock:
            self._ledger.add(recording.trajectory, reused=True)
        return recording.trajectory

    def _fresh(self, key: str, call: Callable[[], Trajectory]) -> Trajectory | None:
        with self._lock:
            if not self._may_start():
                return None
            self._in_flight += 1
        try:
            answer, fatal = call(), False
        except ModelError as error:
            answer = Trajectory(ending="errored", error=str(error))
            fatal = isinstance(error, ModelUnavailableError)
        self._experiment.cache.put(Recording(key=key, trajectory=answer))
        with self._lock:
            self._in_flight -= 1
            self._ledger.add(answer, reused=False)
            self._errors_in_a_row = self._errors_in_a_row + 1 if answer.error else 0
            if fatal or self._errors_in_a_row >= ERRORS_IN_A_ROW + self._experiment.settings.concurrency:
                self._ledger.stopped = self._ledger.stopped or answer.error
        return None if answer.error else answer

    def _may_start(self) -> bool:
        ledger = self._ledger
        if not ledger.stopped and (budget := spent_budget(self._experiment, self._in_flight)):
            ledger.stopped, self._out_of_budget = budget, True
        if not ledger.stopped and not self._model_checked:
            self._model_checked = True
            try:
                # A server that drops the tools would pass every execution test.
                connect(self._experiment.settings.model).check_tool_calling()
            except ModelError as error:
                ledger.stopped = str(error)
        if self._out_of_budget:
            ledger.skipped += 1
        elif ledger.stopped:
            ledger.errors[f"not run: {ledger.stopped}"] += 1
        return not ledger.stopped
