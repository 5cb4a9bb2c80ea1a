"""Read a model's hidden states at some middle layers. The layers above them are never loaded or run."""

import inspect
import threading
from collections.abc import Sequence
from functools import cache
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray
from transformers import AutoModel, AutoTokenizer, DynamicCache
from transformers.utils import logging as transformers_logging

from skillaudit.core.errors import SkillauditError
from skillaudit.core.prompts import Prompt
from skillaudit.core.text import one_line, well_formed
from skillaudit.models.errors import ModelUnavailableError
from skillaudit.models.local.hardware import placement
from skillaudit.models.local.identity import model_folder
from skillaudit.models.local.int8 import has_int8_operations, quantize
from skillaudit.models.local.scheduler import shared_length, stop_if_exiting
from skillaudit.models.settings import ModelSettings, Precision

_CALIBRATION = Prompt(__file__, "calibration.md")
_loading = threading.Lock()


class StateReader:
    """The first layers of a model. What a text shares with the one before it is not computed again."""

    def __init__(self, folder: Path, layers: Sequence[int], device: str, int8: bool) -> None:
        transformers_logging.disable_progress_bar()
        self._tokenizer = AutoTokenizer.from_pretrained(folder, trust_remote_code=False)
        # The weights stay mapped in their stored type, so those that are dropped here are never read.
        model = AutoModel.from_pretrained(folder, dtype="auto", use_safetensors=True, trust_remote_code=False)
        model.layers, model.norm = model.layers[: max(layers)], torch.nn.Identity()
        model.requires_grad_(False)
        if int8:
            quantize(model, self._encode(_CALIBRATION.render()), folder)
        self._model = model if int8 else model.to(device, torch.float32)
        takes = inspect.signature(model.forward).parameters
        self._cache_name = "cache" if "cache" in takes else "past_key_values"
        self._layers, self._lock = layers, threading.Lock()
        self._tokens: list[int] = []
        self._past, self._states = DynamicCache(), torch.empty(0)

    def read(self, parts: Sequence[str]) -> tuple[list[NDArray[np.float32]], int]:
        """For each part of one text, its states by token and layer; and how many tokens were computed."""
        encoded = [self._encode(part) for part in parts]
        tokens = [token for part in encoded for token in part]
        with self._lock, torch.inference_mode():
            stop_if_exiting()
            known = shared_length(self._tokens, tokens)
            if known < len(tokens):
                self._extend(tokens, known)
            states = torch.split(self._states[: len(tokens)], [len(part) for part in encoded])
        return [part.numpy() for part in states], len(tokens) - known

    def _extend(self, tokens: list[int], known: int) -> None:
        past, states, surplus = self._past, self._states[:known], len(self._tokens) - known
        # A pass that fails halfway leaves the layers' caches at different lengths, so all is forgotten first.
        self._tokens, self._past = [], DynamicCache()
        if surplus:
            past.crop(-surplus)
        ids = torch.tensor([tokens[known:]], device=self._model.device)
        read = self._model(
            input_ids=ids, use_cache=True, output_hidden_states=True, **{self._cache_name: past}
        )
        new = torch.stack([read.hidden_states[layer][0] for layer in self._layers], 1).cpu()
        self._tokens, self._past, self._states = tokens, past, torch.cat([states, new])

    def _encode(self, text: str) -> list[int]:
        encoded = self._tokenizer(well_formed(text), add_special_tokens=False, split_special_tokens=True)
        return list(encoded["input_ids"])


def reader_for(settings: ModelSettings, layers: tuple[int, ...]) -> StateReader:
    """The process's reader for this model, loaded by whichever thread asks first."""
    with _loading:
        stop_if_exiting()
        return _reader(settings.spec, settings.precision, layers)


@cache
def _reader(spec: str, precision: Precision, layers: tuple[int, ...]) -> StateReader:
    folder = model_folder(ModelSettings(spec=spec))
    device, placed = placement(precision)
    int8 = placed == "int8" and has_int8_operations()
    usable = device == "cpu" or getattr(torch, device).is_available()
    try:
        return StateReader(folder, layers, device if usable else "cpu", int8)
    except SkillauditError:
        raise
    except Exception as error:  # Loaders raise many kinds, and every later call would fail in the same way.
        raise ModelUnavailableError(f"{spec}: cannot load the model: {one_line(str(error), 400)}") from error
