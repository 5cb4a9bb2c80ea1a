"""Ask the model for text. Answers are cached by content, so that an audit resumes like any other run."""

import logging
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from pydantic import ValidationError

from skillaudit.core.files import write_atomically
from skillaudit.core.records import Record, derive_seed, digest
from skillaudit.core.text import count, one_line
from skillaudit.models import ModelError, ModelUnavailableError, Usage, connect
from skillaudit.runs.experiment import Experiment

_LOCAL_TOKENS = 128
"""A small model rambles, and slowly. A hosted one may need room to think, so it keeps its default."""

_log = logging.getLogger(__name__)


class _Answer(Record):
    text: str
    usage: Usage


class Writer:
    def __init__(self, experiment: Experiment) -> None:
        self.errors: list[str] = []
        self._experiment, self._settings = experiment, experiment.settings
        model = self._settings.model
        self._max_tokens = model.max_reply_tokens or (_LOCAL_TOKENS if model.is_local else None)
        self._unavailable: ModelError | None = None

    def write(self, prompts: Sequence[str], attempt: int = 0) -> list[str]:
        """An answer to each prompt, which is empty if the call failed. Another attempt samples anew."""
        ledger = self._experiment.ledger
        keys = {
            prompt: digest(
                self._experiment.keys.model, self._settings.seed, self._max_tokens, prompt, attempt
            )
            for prompt in prompts
        }
        answers = {prompt: found for prompt, key in keys.items() if (found := self._cached(key))}
        ledger.saved = sum((answer.usage for answer in answers.values()), ledger.saved)
        if (new := [prompt for prompt in keys if prompt not in answers]) and self._may_spend():
            _log.info("Asking the model for %s.", count(len(new), "text"))
            threads = ThreadPoolExecutor(self._settings.concurrency, thread_name_prefix="episode-writer")
            try:
                for prompt, answer in zip(new, threads.map(self._ask, new, map(keys.get, new)), strict=True):
                    if isinstance(answer, ModelError):
                        self.errors.append(str(answer))
                        ledger.errors[f"a request for text failed: {answer}"] += 1
                    else:
                        answers[prompt], ledger.spent = answer, ledger.spent + answer.usage
            finally:
                threads.shutdown(wait=False, cancel_futures=True)
        return [answers[prompt].text if prompt in answers else "" for prompt in prompts]

    @property
    def notes(self) -> list[str]:
        if not self.errors:
            return []
        return [f"{count(len(self.errors), 'request')} for text failed: {one_line(self.errors[0], 300)}"]

    def _may_spend(self) -> bool:
        ledger, budget = self._experiment.ledger, self._settings.max_tokens
        if budget is not None and ledger.spent.input_tokens + ledger.spent.output_tokens >= budget:
            ledger.stopped = ledger.stopped or f"the budget of --max-tokens {budget} was reached"
        return not ledger.stopped

    def _ask(self, prompt: str, key: str) -> _Answer | ModelError:
        from langchain_core.messages import HumanMessage

        if self._unavailable:
            return self._unavailable
        try:
            model = connect(self._settings.model)
            reply = model.reply([HumanMessage(prompt)], seed=derive_seed(key), max_tokens=self._max_tokens)
        except ModelError as error:
            self._unavailable = error if isinstance(error, ModelUnavailableError) else self._unavailable
            return error
        cut_off = self._max_tokens is not None and reply.usage.output_tokens >= self._max_tokens
        answer = _Answer(text=reply.text.rpartition("\n")[0] if cut_off else reply.text, usage=reply.usage)
        write_atomically(self._path(key), answer.model_dump_json())
        return answer

    def _cached(self, key: str) -> _Answer | None:
        try:
            return _Answer.model_validate_json(self._path(key).read_bytes())
        except (FileNotFoundError, ValidationError):
            return None

    def _path(self, key: str) -> Path:
        return self._settings.cache_dir / "texts-1" / key[:2] / f"{key}.json"
