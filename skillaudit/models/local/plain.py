"""The backend for every other architecture: one job at a time, through the model's own cache."""

import inspect
import sys
from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor

from skillaudit.models.local.activity import ACTIVITY
from skillaudit.models.local.jobs import Job

_CACHE_NAMES = ("cache", "past_key_values", "cache_params")


class PlainBackend:
    """Assumes nothing about the model but that it is a transformers causal language model."""

    capacity = sys.maxsize
    batch_limit = 1

    def __init__(self, model: Any) -> None:
        self._model = model
        self._can_skip_logits = "logits_to_keep" in inspect.signature(model.forward).parameters
        self.reset()

    def reset(self) -> None:
        self._cache: dict[str, Any] = {}
        self._fed = 0

    def release(self, job: Job) -> None:
        self.reset()

    def step(self, jobs: Sequence[Job]) -> list[tuple[Job, Tensor]]:
        if not jobs:
            return []
        (job,) = jobs
        # After the prompt, recurrent layers take only one token at a time.
        new = job.tokens[self._fed : self._fed + 1] if self._cache else job.tokens
        output = self._model(
            input_ids=torch.tensor([new], device=self._model.device),
            use_cache=True,
            **self._cache,
            **({"logits_to_keep": job.wanted} if self._can_skip_logits else {}),
        )
        ACTIVITY.tokens += len(new)
        self._fed = self._fed + 1 if self._cache else len(new)
        self._cache = {name: output[name] for name in output if name in _CACHE_NAMES}
        return [(job, output.logits[0, -job.wanted :].float().cpu())] if self._fed == len(job.tokens) else []
