"""Read and steer any torch network through forward hooks on its blocks."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import partial
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from skillaudit.research.coupling.questions import Question
from skillaudit.research.coupling.subject import Array, Reading

_MOST_COPIES = 256

Forward = Callable[[int], Tensor]
"""Computes this many independent copies of a question's last position, and gives each one's margin."""


class HookedNetwork(ABC):
    blocks: Sequence[nn.Module]
    tokens = 0

    @abstractmethod
    def prepare(self, question: Question) -> Forward:
        """Compute all that comes before the last position. No hook sees this."""

    def read(self, question: Question) -> Reading:
        forward = self.prepare(question)
        states: list[Tensor] = []
        handles: list[Tensor] = []

        def watch(layer: int, hidden: Tensor) -> Tensor:
            states.append(hidden.detach())
            # The weights are frozen, so it takes an added zero to have something to differentiate by.
            handles.append(torch.zeros_like(hidden, requires_grad=True))
            return hidden + handles[-1]

        with torch.enable_grad(), self._hooked(watch):
            margin = forward(1).sum()
            gradients = torch.autograd.grad(margin, handles)
        return Reading(margin.item(), _by_layer(states), _by_layer(gradients))

    def steer(self, question: Question, layers: Array, vectors: Array) -> Array:
        forward, margins = self.prepare(question), []
        for start in range(0, len(layers), _MOST_COPIES):
            part = slice(start, start + _MOST_COPIES)
            with torch.no_grad(), self._hooked(partial(_push, layers[part], vectors[part])):
                margins.append(forward(len(layers[part])).cpu().numpy())
        return np.concatenate(margins)

    @contextmanager
    def _hooked(self, edit: Callable[[int, Tensor], Tensor]) -> Iterator[None]:
        def hook(layer: int, block: nn.Module, inputs: Any, output: Any) -> Any:
            return (edit(layer, output[0]), *output[1:]) if isinstance(output, tuple) else edit(layer, output)

        with ExitStack() as stack:
            for layer, block in enumerate(self.blocks, 1):
                stack.callback(block.register_forward_hook(partial(hook, layer)).remove)
            yield


def _push(layers: Array, vectors: Array, layer: int, hidden: Tensor) -> Tensor:
    if layer not in layers:
        return hidden
    return hidden + torch.from_numpy(vectors * (layers == layer)[:, None]).to(hidden).view_as(hidden)


def _by_layer(tensors: Sequence[Tensor]) -> Array:
    return torch.stack([tensor.flatten() for tensor in tensors]).cpu().numpy()
