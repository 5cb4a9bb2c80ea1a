"""Make the model calls that are not episodes, under the same cache, budget and ledger."""

import threading
from collections.abc import Callable
from functools import cached_property

from skillaudit.agents.base import Attempt
from skillaudit.agents.delivery import NO_SKILLS, Briefing
from skillaudit.agents.trajectory import Trajectory
from skillaudit.core.records import digest
from skillaudit.models import ModelError, ModelSettings, ModelUnavailableError, Usage, identity
from skillaudit.runs.budget import Budget
from skillaudit.runs.cache import EpisodeCache
from skillaudit.runs.episodes import Recording


def answered(text: str, usage: Usage) -> Trajectory:
    """An answer as the cache holds it."""
    return Trajectory(ending="answered", answer=text, usage=usage)


class Caller:
    """Asks one model each question once, however many threads want the answer.

    Where the calls are all that a command does, `as_episodes` has its report count them as episodes.
    """

    def __init__(
        self,
        budget: Budget,
        model: ModelSettings | None = None,
        *,
        as_episodes: bool = False,
        check: Callable[[], None] | None = None,
    ) -> None:
        self.budget, self.model = budget, model or budget.settings.model
        self._cache = EpisodeCache(budget.settings.cache_dir)
        self._as_episodes, self._check = as_episodes, check
        self._asking: dict[str, threading.Lock] = {}
        self._counted: set[str] = set()
        self._uncached: dict[str, Trajectory] = {}
        """Failures, and the answers that a read-only cache did not take."""
        self._unavailable: str | None = None

    def key(self, *question: object) -> str:
        """`question` is JSON values that, with the model, hold all that decides the answer."""
        return digest(self._identity, *question)

    def holds(self, key: str) -> bool:
        return self._cache.get(key, NO_SKILLS) is not None

    def ask(
        self,
        key: str,
        call: Callable[[], Trajectory],
        briefing: Briefing = NO_SKILLS,
        *,
        admitted: bool = False,
    ) -> Trajectory:
        """The stored answer, or else what `call` gives. Raises ModelError, and StoppedError past the budget.

        An `admitted` call finishes an episode that the budget has let start.
        """
        with self._asking.setdefault(key, threading.Lock()):
            answer = (
                self._uncached.get(key) or self._cached(key, briefing) or self._fresh(key, call, admitted)
            )
            self._counted.add(key)
        if answer.error is not None:
            raise ModelError(answer.error)
        return answer

    def _cached(self, key: str, briefing: Briefing) -> Trajectory | None:
        recording = self._cache.get(key, briefing)
        if recording and key not in self._counted:
            self.budget.reuse(recording.trajectory, episode=self._as_episodes)
        return recording.trajectory if recording else None

    def _fresh(self, key: str, call: Callable[[], Trajectory], admitted: bool) -> Trajectory:
        if not admitted:
            self.budget.admit(self._check, episode=self._as_episodes)
        if self._unavailable:
            raise ModelUnavailableError(self._unavailable)
        try:
            attempt = Attempt(call())
        except ModelError as error:
            failed = Trajectory(ending="errored", error=str(error), usage=error.usage)
            attempt = Attempt(failed, fatal=isinstance(error, ModelUnavailableError))
        answer = attempt.trajectory
        self.budget.spend(attempt, episode=self._as_episodes)
        if attempt.fatal:
            self._unavailable = answer.error
            raise ModelUnavailableError(answer.error)
        self._cache.put(Recording(key=key, trajectory=answer))
        if answer.error is not None or not self._cache.might_hold(key):
            self._uncached[key] = answer
        return answer

    @cached_property
    def _identity(self) -> dict[str, object]:
        return dict(identity(self.model))
