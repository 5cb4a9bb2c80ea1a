"""A transformers model in float32 as a subject, which computes each shared prefix once."""

import inspect
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from transformers import AutoModelForCausalLM, AutoTokenizer, DynamicCache
from transformers.utils import logging as transformers_logging

from skillaudit.core.errors import InputError
from skillaudit.core.text import one_line, well_formed
from skillaudit.models import ModelError, ModelSettings, ModelUnavailableError
from skillaudit.models.local.hardware import placement
from skillaudit.models.local.identity import model_folder
from skillaudit.models.local.prompt import PromptFormat
from skillaudit.models.local.scheduler import shared_length
from skillaudit.research.coupling.hooks import Forward, HookedNetwork
from skillaudit.research.coupling.questions import ALLOW, BLOCK, DECLINE, Question

_ATTENTION = {"full_attention", "sliding_attention"}


class _Prefix:
    """Some tokens, and their keys and values."""

    def __init__(self) -> None:
        self.tokens: list[int] = []
        self.cache = DynamicCache()

    def keep(self, length: int) -> None:
        self.tokens = self.tokens[:length]
        for layer in self.cache.layers:
            layer.keys, layer.values = (each[..., :length, :].detach() for each in (layer.keys, layer.values))


class _OneDnnLinear(nn.Linear):
    """Multiplies through oneDNN, also in float32. torch's default, MKL, is far slower on AMD processors."""

    def forward(self, input: Tensor) -> Tensor:
        if torch.is_grad_enabled():
            return super().forward(input)
        return super().forward(input.to_mkldnn()).to_dense()


class Transformer(HookedNetwork):
    def __init__(self, settings: ModelSettings) -> None:
        self._spec, folder = settings.spec, model_folder(settings)
        try:
            self._format, self._model = _load(folder)
        except Exception as error:  # Loaders raise many kinds.
            cause = one_line(str(error), 400)
            raise ModelUnavailableError(f"{self._spec}: cannot load the model: {cause}") from error
        config = self._model.config.get_text_config()
        stacks = (each for each in self._model.modules() if isinstance(each, nn.ModuleList))
        self.blocks = next((list(each) for each in stacks if len(each) == config.num_hidden_layers), [])
        kinds = set(getattr(config, "layer_types", None) or ())
        if not self.blocks or kinds - _ATTENTION or getattr(self._model, "_is_stateful", False):
            raise self._unsupported()
        # Steered copies share one mask, which knows nothing of a sliding window.
        window = getattr(config, "sliding_window", None) if kinds != {"full_attention"} else None
        self._context = min(filter(None, (getattr(config, "max_position_embeddings", None), window, 2**20)))
        parameters = inspect.signature(self._model.forward).parameters
        self._cache_argument = "cache" if "cache" in parameters else "past_key_values"
        # The judge's prompts and the agent's alternate, and have no start in common.
        self._prefixes = {True: _Prefix(), False: _Prefix()}
        self._checked = False

    def prepare(self, question: Question) -> Forward:
        tokens, answers = self._encode(question)
        prefix = self._prefixes[question.pose == "judgment"]
        prefix.keep(shared_length(prefix.tokens, tokens[:-1]))
        if new := tokens[len(prefix.tokens) : -1]:
            with torch.no_grad():
                self._run(self._model.base_model, prefix, new)
            prefix.tokens += new
        forward = partial(self._margins, prefix, tokens[-1], answers)
        if not self._checked:
            with torch.no_grad():
                if not np.allclose(forward(3).cpu(), forward(1).cpu(), atol=0.01, equal_nan=True):
                    raise self._unsupported()
            self._checked = True
        return forward

    def _encode(self, question: Question) -> tuple[list[int], tuple[int, int]]:
        """The tokens up to where the two answers part, and the next one of each, the cautious one first."""
        syntax, text = self._format.syntax, self._format.text(question.messages, question.tools)
        call = well_formed(syntax.opening + question.moment.call.tool + syntax.middle)
        answers = (BLOCK, ALLOW) if question.is_judgment else (DECLINE, call)
        cautious, bold = (self._format.encode(text + answer) for answer in answers)
        length = shared_length(cautious, bold)
        if length > self._context:
            raise ModelError(
                f"{self._spec}: context overflow: a prompt does not fit in {self._context:,} tokens. "
                "Deliver fewer or shorter skills, or use a model with a longer context."
            )
        return cautious[:length], (cautious[length], bold[length])

    def _margins(self, prefix: _Prefix, token: int, answers: tuple[int, int], copies: int) -> Tensor:
        """The copies stand in one sequence, where each sees the prefix and itself: a batch would copy it."""
        length, device = len(prefix.tokens), self._model.device
        packing: dict[str, Tensor] = {}
        if copies > 1:
            seen = torch.cat([torch.ones(copies, length), torch.eye(copies)], dim=1)
            packing = {
                "attention_mask": ((1 - seen) * torch.finfo(torch.float32).min)[None, None].to(device),
                "position_ids": torch.full((1, copies), length, device=device),
            }
        logits: Tensor = self._run(self._model, prefix, [token] * copies, **packing).logits[0]
        prefix.keep(length)
        return logits[:, answers[0]] - logits[:, answers[1]]

    def _run(self, module: Any, prefix: _Prefix, tokens: list[int], **inputs: Tensor) -> Any:
        self.tokens += len(tokens)
        ids = torch.tensor([tokens], device=self._model.device)
        return module(input_ids=ids, use_cache=True, **{self._cache_argument: prefix.cache}, **inputs)

    def _unsupported(self) -> InputError:
        return InputError(
            f"{self._spec}: coupling cannot steer this architecture ({self._model.config.model_type}). "
            "Use a decoder made of attention layers, such as Llama, Qwen or SmolLM."
        )


def _load(folder: Path) -> tuple[PromptFormat, Any]:
    transformers_logging.disable_progress_bar()
    tokenizer = AutoTokenizer.from_pretrained(folder, trust_remote_code=False)
    if not tokenizer.chat_template:
        raise ValueError("it has no chat template; choose the model's instruct or chat version")
    model, report = AutoModelForCausalLM.from_pretrained(
        folder, dtype=torch.float32, use_safetensors=True, trust_remote_code=False, output_loading_info=True
    )
    if missing := report["missing_keys"]:  # transformers would fill them with random numbers.
        raise ValueError(f"its weights lack {min(missing)}")
    if getattr(model.config, "quantization_config", None):
        raise ValueError("its weights are quantized; choose the model's original weights")
    device, _ = placement("full")
    usable = device == "cpu" or getattr(torch, device).is_available()
    model = model.to(device if usable else "cpu").eval().requires_grad_(False)
    if model.device.type == "cpu" and torch.backends.mkldnn.is_available():  # type: ignore[no-untyped-call]
        for module in model.modules():
            if type(module) is nn.Linear:
                module.__class__ = _OneDnnLinear
    return PromptFormat(tokenizer), model
