"""The fast backend: all jobs in one forward pass, and no prefix computed twice."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import torch
from torch import Tensor
from transformers import AttentionInterface

from skillaudit.models.local.activity import ACTIVITY
from skillaudit.models.local.attention import Batch, Chunk, packed_attention, plan
from skillaudit.models.local.jobs import Job
from skillaudit.models.local.trie import PrefixTrie

# In these, tokens meet only in plain causal attention, and the logits are the head's output, at most scaled.
_ARCHITECTURES = {"gemma", "granite", "llama", "mistral", "olmo2", "qwen2", "qwen3", "smollm3"}
_MOST_SLOTS = 2**18

AttentionInterface.register("skillaudit_packed", packed_attention)


def can_pack(config: Any) -> bool:
    """Whether packed attention computes this architecture exactly."""
    rope = (getattr(config, "rope_parameters", None) or {}).get("rope_type")
    return (
        config.model_type in _ARCHITECTURES
        and not getattr(config, "sliding_window", None)
        and rope not in ("dynamic", "longrope")  # These depend on the longest sequence in the batch.
    )


class _Work(NamedTuple):
    job: Job
    start: int
    tokens: list[int]


class PackedBackend:
    """Keeps the keys, values and last hidden state of every token in a prefix trie.

    With the hidden state kept, a reply that retraces an earlier one costs only the output layer.
    """

    batch_limit = 64

    def __init__(self, model: Any, cache_bytes: int, cache_dtype: torch.dtype) -> None:
        model.set_attn_implementation("skillaudit_packed")
        self._model = model
        self._device: torch.device = model.device
        # On a processor, larger passes are no faster, and they delay timeouts and Ctrl-C.
        self._tokens_per_pass = 192 if self._device.type == "cpu" else 1024
        config = model.config
        self._logits_scaling = getattr(config, "logits_scaling", 1)
        head_size = getattr(config, "head_dim", None) or config.hidden_size // config.num_attention_heads
        layers, heads = config.num_hidden_layers, config.num_key_value_heads
        slot_bytes = layers * 2 * heads * head_size * cache_dtype.itemsize + config.hidden_size * 4
        self.capacity = min(cache_bytes // slot_bytes, _MOST_SLOTS)
        self._cache = torch.empty(
            (layers, self.capacity, 2, heads, head_size), dtype=cache_dtype, device=self._device
        )
        self._hidden = torch.empty(self.capacity, config.hidden_size, dtype=model.dtype, device=self._device)
        self.reset()

    def reset(self) -> None:
        self._trie = PrefixTrie(self.capacity)
        self._paths: dict[Job, list[int]] = {}

    def release(self, job: Job) -> None:
        self._trie.release(self._paths.pop(job, []))

    def step(self, jobs: Sequence[Job]) -> list[tuple[Job, Tensor]]:
        if work := self._claim(jobs):
            self._forward(work)
        for job, _, _ in work:  # Guessed tokens stay cached, for the job to find if it draws them.
            self._trie.release(self._paths[job][len(job.tokens) :])
            del self._paths[job][len(job.tokens) :]
        ready = [job for job in jobs if len(self._paths[job]) == len(job.tokens)]
        if not ready:
            return []
        slots = [slot for job in ready for slot in self._paths[job][-job.wanted :]]
        logits = self._model.get_output_embeddings()(self._hidden[slots]).float().cpu()
        logits /= self._logits_scaling
        return list(zip(ready, logits.split([job.wanted for job in ready]), strict=True))

    def _claim(self, jobs: Sequence[Job]) -> list[_Work]:
        """Give slots to this pass's tokens, oldest job first."""
        for job in jobs:  # Hold what is cached before anything is evicted.
            self._trie.follow(self._paths.setdefault(job, []), job.tokens)
        work = []
        room = self._tokens_per_pass
        for job in jobs:
            path = self._paths[job]
            self._trie.follow(path, job.tokens)  # An earlier job may have just claimed the same tokens.
            if new := job.tokens[len(path) : len(path) + room]:
                new += job.guess()[: room - len(new)]
                work.append(_Work(job, len(path), new))
                self._trie.grow(path, new)
                room -= len(new)
        return work

    def _forward(self, work: list[_Work]) -> None:
        chunks = []
        tokens: list[int] = []
        positions: list[int] = []
        slots: list[int] = []
        for job, start, new in sorted(work, key=lambda item: self._paths[item.job]):
            path = self._paths[job]
            chunks.append(Chunk(path, start, slice(len(tokens), len(tokens) + len(path) - start)))
            tokens += new
            positions += range(start, len(path))
            slots += path[start:]
        ids, position_ids, new_slots = torch.tensor([tokens, positions, slots], device=self._device)
        self._hidden[new_slots] = self._model.base_model(
            input_ids=ids[None],
            position_ids=position_ids[None],
            use_cache=False,
            packed=Batch(self._cache, new_slots, plan(chunks, self._device)),
        ).last_hidden_state[0]
        ACTIVITY.tokens += len(tokens)
