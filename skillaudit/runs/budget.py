"""Decide whether one more episode or single call may start, and enter each in the ledger."""

import threading
from collections.abc import Callable

from skillaudit.agents.base import Attempt
from skillaudit.agents.trajectory import Trajectory
from skillaudit.core.errors import InputError
from skillaudit.core.text import one_line
from skillaudit.models import ModelError, ModelUnavailableError, has_price
from skillaudit.runs.ledger import Ledger
from skillaudit.runs.settings import Settings

_ERRORS_IN_A_ROW = 24
"""With so many more than can be in flight, the fault is the endpoint's and not the episodes'."""


class StoppedError(ModelUnavailableError):
    """Nothing was started, for the reason in `ledger.stopped`."""


class Budget:
    """One command's. It is safe to share between threads.

    A single call takes an episode's place in `--max-episodes`, but unless `episode` is set for it the
    report shows only its cost.
    """

    def __init__(self, settings: Settings) -> None:
        if settings.max_cost is not None:
            _require_prices(settings)
        self.settings, self.ledger = settings, Ledger()
        self._lock = threading.RLock()
        self._started = self._errors_in_a_row = 0
        self._dollars = 0.0
        self._checked = self._used_up = False

    def admit(self, check: Callable[[], None] | None = None, *, episode: bool = True) -> None:
        """Count one more as started, or raise StoppedError. The first `check` that is given is made."""
        with self._lock:
            ledger = self.ledger
            if not ledger.stopped and (limit := self._reached()):
                ledger.stopped, self._used_up = f"the budget of {limit} was reached", True
            if not ledger.stopped and check and not self._checked:
                self._checked = True
                try:
                    check()
                except ModelError as error:
                    ledger.stopped = str(error)
            if not ledger.stopped:
                self._started += 1
                return
            refusal = StoppedError(f"not run: {ledger.stopped}")
            if episode and self._used_up:
                ledger.skipped += 1
            elif episode:
                self.fail(str(refusal))
            raise refusal

    def spend(self, attempt: Attempt, *, episode: bool = True) -> None:
        """Enter what has finished, and stop the run if the endpoint is at fault."""
        with self._lock:
            ledger, error = self.ledger, attempt.trajectory.error
            cost = attempt.trajectory.cost
            ledger.spent += cost
            self._dollars += cost.dollars or 0.0
            if attempt.fatal:
                ledger.stopped = ledger.stopped or error
            if not episode:
                return
            ledger.run += 1
            ledger.note(attempt.trajectory)
            self._errors_in_a_row = row = self._errors_in_a_row + 1 if error else 0
            if row >= _ERRORS_IN_A_ROW + self.settings.concurrency:
                ledger.stopped = ledger.stopped or f"{row} episodes in a row errored, the last with: {error}"

    def reuse(self, trajectory: Trajectory, *, episode: bool = True) -> None:
        with self._lock:
            self.ledger.saved += trajectory.cost
            if episode:
                self.ledger.reused += 1
                self.ledger.note(trajectory)

    def fail(self, error: str) -> None:
        """Count a failure that no trajectory holds."""
        with self._lock:
            self.ledger.errors[error] += 1

    def _reached(self) -> str | None:
        episodes, tokens, spent = self.settings.max_episodes, self.settings.max_tokens, self.ledger.spent
        if episodes is not None and self._started >= episodes:
            return f"--max-episodes {episodes}"
        if tokens is not None and spent.input_tokens + spent.output_tokens >= tokens:
            return f"--max-tokens {tokens}"
        if (dollars := self.settings.max_cost) is not None and self._dollars >= dollars:
            return f"--max-cost {dollars:g}"
        return None


def _require_prices(settings: Settings) -> None:
    guard = settings.guard
    guards = guard.model if guard and guard.kind in ("verifier", "abstractor") else None
    for model in filter(None, (settings.model, guards, settings.judge)):
        if not has_price(model):
            name = one_line(model.spec, 100)
            raise InputError(
                f"--max-cost: no price is known for {name}. Give one in dollars for a million tokens, as in "
                f"--price {name}=2.5,10 (input, output), or limit the run with --max-tokens."
            )
