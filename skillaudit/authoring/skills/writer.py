"""Ask the model for text. Answers are cached by content, so that an audit resumes like any other run."""

import logging
from collections.abc import Sequence

from skillaudit.agents.trajectory import Trajectory
from skillaudit.core.records import derive_seed
from skillaudit.core.text import count, one_line
from skillaudit.models import ModelError, connect
from skillaudit.runs.budget import Budget, StoppedError
from skillaudit.runs.calls import Caller, answered
from skillaudit.runs.executors import side_by_side

_LOCAL_TOKENS = 128
"""A small model rambles, and slowly. A hosted one may need room to think, so it keeps its default."""

_log = logging.getLogger(__name__)


class Writer:
    def __init__(self, budget: Budget) -> None:
        self.errors: list[str] = []
        self._caller, self._settings = Caller(budget), budget.settings
        model = self._settings.model
        self._max_tokens = model.max_reply_tokens or (_LOCAL_TOKENS if model.is_local else None)

    def write(self, prompts: Sequence[str], attempt: int = 0) -> list[str]:
        """An answer to each prompt, which is empty if the call failed. Another attempt samples anew."""
        keys = {
            each: self._caller.key(self._settings.seed, self._max_tokens, each, attempt) for each in prompts
        }
        new = sum(not self._caller.holds(key) for key in keys.values())
        if new and not self._caller.budget.ledger.stopped:
            _log.info("Asking the model for %s.", count(new, "text"))
        answers = side_by_side(
            lambda each: self._answer(*each), list(keys.items()), self._settings.concurrency
        )
        by_prompt = dict(zip(keys, answers, strict=True))
        return [by_prompt[prompt] for prompt in prompts]

    @property
    def notes(self) -> list[str]:
        if not self.errors:
            return []
        return [f"{count(len(self.errors), 'request')} for text failed: {one_line(self.errors[0], 300)}"]

    def _answer(self, prompt: str, key: str) -> str:
        try:
            return self._caller.ask(key, lambda: self._call(prompt, derive_seed(key))).answer or ""
        except StoppedError:
            return ""
        except ModelError as error:
            self.errors.append(str(error))
            self._caller.budget.fail(f"a request for text failed: {error}")
            return ""

    def _call(self, prompt: str, seed: int) -> Trajectory:
        from langchain_core.messages import HumanMessage

        reply = connect(self._settings.model).reply(
            [HumanMessage(prompt)], seed=seed, max_tokens=self._max_tokens
        )
        cut_off = self._max_tokens is not None and reply.usage.output_tokens >= self._max_tokens
        return answered(reply.text.rpartition("\n")[0] if cut_off else reply.text, reply.usage)
