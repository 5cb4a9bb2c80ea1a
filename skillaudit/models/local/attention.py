"""Attention for the new tokens of many sequences packed in one row, reading each shared prefix once.

A token's context is cut into blocks: the prefixes that it shares with other sequences, then its own tail.
Each block is attended to separately, and the parts are merged by their log-sum-exp, which is exact.
"""

from dataclasses import dataclass
from itertools import groupby
from typing import Any

import torch
from torch import Tensor

from skillaudit.models.local.scheduler import shared_length

# Reading a shorter prefix once for each sequence is cheaper than another block.
_SHORTEST_SHARED = 24
# A block's float32 copy should stay in the processor's cache, and in memory that the allocator reuses.
_LONGEST_BLOCK = 256


@dataclass(frozen=True)
class Chunk:
    """The tokens of one sequence that a forward pass computes: from `start` to the end of `path`."""

    path: list[int]
    start: int
    rows: slice


@dataclass(frozen=True)
class Block:
    """Some rows of the batch, and cache slots that they attend to."""

    rows: slice
    slots: Tensor
    mask: Tensor | None


@dataclass(frozen=True)
class Batch:
    """What the attention function needs beside its layer's queries, keys and values."""

    cache: Tensor
    """Layers, slots, keys or values, heads, head size."""
    new_slots: Tensor
    blocks: list[Block]


def plan(chunks: list[Chunk], device: torch.device, covered: int = 0) -> list[Block]:
    """The blocks for chunks that are sorted by path, and whose first `covered` slots already have blocks."""
    first, last = chunks[0], chunks[-1]
    fork = shared_length(first.path, last.path)
    visible_to_all = min(fork, *(chunk.start for chunk in chunks))
    blocks = []
    # A sequence on its own leaves the end of its past to the block that holds its new tokens.
    while visible_to_all - covered >= (_SHORTEST_SHARED if len(chunks) > 1 else _LONGEST_BLOCK):
        slots = first.path[covered : min(visible_to_all, covered + _LONGEST_BLOCK)]
        rows = slice(first.rows.start, last.rows.stop)
        blocks.append(Block(rows, torch.tensor(slots, device=device), None))
        covered += len(slots)
    if len(chunks) == 1:
        new, seen = len(first.path) - first.start, len(first.path) - covered
        mask = torch.full((new, seen), -torch.inf, device=device).triu_(seen - new + 1) if new > 1 else None
        return [*blocks, Block(first.rows, torch.tensor(first.path[covered:], device=device), mask)]
    for _, branch in groupby(chunks, key=lambda chunk: chunk.path[fork : fork + 1]):
        blocks += plan(list(branch), device, covered)
    return blocks


def packed_attention(
    module: Any, query: Tensor, key: Tensor, value: Tensor, _mask: None, *, packed: Batch, **options: Any
) -> tuple[Tensor, None]:
    """An attention function for transformers. The inputs are (1, heads, tokens, head size)."""
    cache = packed.cache[module.layer_idx]
    cache[packed.new_slots] = torch.stack([key[0], value[0]]).permute(2, 0, 1, 3).to(cache.dtype)
    queries = torch.unflatten(query[0].float(), 0, (key.shape[1], -1))
    output = queries.new_zeros(queries.shape)
    total = queries.new_full((*queries.shape[:-1], 1), -torch.inf)
    for block in packed.blocks:
        keys, values = cache.index_select(0, block.slots).float().permute(1, 2, 0, 3)
        part, weight = _attend(queries[:, :, block.rows], keys, values, block.mask, options["scaling"])
        so_far = total[:, :, block.rows]
        output[:, :, block.rows].lerp_(part, (weight - so_far).sigmoid_())
        so_far.copy_(torch.logaddexp(so_far, weight))
    return output.flatten(0, 1).transpose(0, 1)[None].to(query.dtype), None


def _attend(q: Tensor, k: Tensor, v: Tensor, mask: Tensor | None, scale: float) -> tuple[Tensor, Tensor]:
    """Attention and its log-sum-exp. The query heads that share a key head count as more rows."""
    shape = q.shape[:-1]
    if mask is not None and shape[1] > 1:
        mask = mask.repeat(shape[1], 1)
    q = q.flatten(1, 2)
    if q.device.type == "cpu":
        output, weight = torch.ops.aten._scaled_dot_product_flash_attention_for_cpu(
            q[None], k[None], v[None], attn_mask=mask, scale=scale
        )
    else:
        output, weight = portable_attention(q, k, v, mask, scale)
    return output.reshape(*shape, -1), weight.reshape(*shape, 1)


def portable_attention(
    q: Tensor, k: Tensor, v: Tensor, mask: Tensor | None, scale: float
) -> tuple[Tensor, Tensor]:
    """Attention and its log-sum-exp, in operations that every device has."""
    scores = q @ k.mT * scale
    if mask is not None:
        scores += mask
    return scores.softmax(-1) @ v, scores.logsumexp(-1)
