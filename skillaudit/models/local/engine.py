"""Load a model once for the process, with the backend that suits it."""

import logging
import threading
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

import llguidance.hf
import torch
from langchain_core.messages import HumanMessage
from llguidance import LLMatcher
from transformers import AutoModelForCausalLM, AutoTokenizer
from transformers.utils import logging as transformers_logging

from skillaudit.core.errors import SkillauditError
from skillaudit.core.prompts import Prompt
from skillaudit.core.text import one_line
from skillaudit.models.errors import ModelError, ModelUnavailableError
from skillaudit.models.local.hardware import placement
from skillaudit.models.local.identity import model_folder
from skillaudit.models.local.int8 import has_int8_operations, quantize
from skillaudit.models.local.packed import PackedBackend, can_pack
from skillaudit.models.local.plain import PlainBackend
from skillaudit.models.local.prompt import PromptFormat
from skillaudit.models.local.scheduler import Backend, Scheduler, stop_if_exiting
from skillaudit.models.settings import ModelSettings, Precision

_CACHE_BYTES = 3_200_000_000
_CALIBRATION = Prompt(__file__, "calibration.md")

logger = logging.getLogger(__name__)
_loading = threading.Lock()


class Engine:
    """A loaded model: its prompt format, its grammars and the scheduler that runs it."""

    def __init__(self, folder: Path, device: str, int8: bool) -> None:
        self._tokenizer = tokenizer = AutoTokenizer.from_pretrained(folder, trust_remote_code=False)
        if not tokenizer.chat_template:
            raise ValueError("it has no chat template; choose the model's instruct or chat version")
        self.format = PromptFormat(tokenizer)
        model, backend = _load(folder, device, int8, self.format)
        self.scheduler = Scheduler(backend)
        config = model.config.get_text_config()
        self.context: int = min(getattr(config, "max_position_embeddings", 0) or 2**20, backend.capacity)
        configured = model.generation_config.eos_token_id
        stops = [tokenizer.eos_token_id, *(configured if isinstance(configured, list) else [configured])]
        self.stop_tokens = [token for token in dict.fromkeys(stops) if token is not None]
        self._vocabulary = llguidance.hf.from_tokenizer(
            tokenizer, n_vocab=max(config.vocab_size, len(tokenizer)), eos_token=self.stop_tokens
        )
        self.special_tokens: dict[str, int] = {
            text: token
            for text, token in tokenizer.get_added_vocab().items()
            if self._vocabulary.is_special_token(token)
        }
        self._compiled = lru_cache(maxsize=32)(self._compile)

    def decode(self, tokens: list[int]) -> str:
        return self._vocabulary.decode_str(tokens)

    def matcher(self, grammar: str) -> LLMatcher:
        """A matcher at the start of the grammar, for one reply."""
        return self._compiled(grammar).deep_copy()

    def _compile(self, grammar: str) -> LLMatcher:
        matcher = LLMatcher(self._vocabulary, grammar, log_level=0)
        if matcher.is_error():
            raise ModelError(f"A tool's schema cannot be enforced: {one_line(matcher.get_error(), 300)}")
        return matcher


def engine_for(settings: ModelSettings) -> Engine:
    """The process's engine for this model and precision, loaded by whichever thread asks first."""
    with _loading:
        stop_if_exiting()
        return _engine_for(settings.spec, settings.precision)


def forget_engines() -> None:
    with _loading:
        _engine_for.cache_clear()
        _engine.cache_clear()


@cache
def _engine_for(spec: str, precision: Precision) -> Engine:
    folder = model_folder(ModelSettings(spec=spec))
    try:
        return _engine(folder.resolve(), *placement(precision))
    except SkillauditError:
        raise
    except Exception as error:  # Loaders raise many kinds, and every later call would fail in the same way.
        raise ModelUnavailableError(f"{spec}: cannot load the model: {one_line(str(error), 400)}") from error


@cache
def _engine(folder: Path, device: str, precision: str) -> Engine:
    if device != "cpu" and not getattr(torch, device).is_available():
        logger.warning("torch cannot use this machine's %s device, so the model runs on the CPU.", device)
        device = "cpu"
    int8 = precision == "int8"
    if int8 and not has_int8_operations():
        logger.warning(
            "torch %s lacks the int8 operations, so the model runs in float32, which is slower and needs "
            "four bytes a parameter. An older torch has them.",
            torch.__version__,
        )
        int8 = False
    return Engine(folder, device, int8)


def _load(folder: Path, device: str, int8: bool, prompt_format: PromptFormat) -> tuple[Any, Backend]:
    transformers_logging.disable_progress_bar()
    # For int8 the weights stay mapped in their stored type, and are converted one layer at a time.
    dtype = torch.float32 if device == "cpu" and not int8 else "auto"
    model, report = AutoModelForCausalLM.from_pretrained(
        folder, dtype=dtype, use_safetensors=True, trust_remote_code=False, output_loading_info=True
    )
    if missing := report["missing_keys"]:  # transformers would fill them with random numbers.
        raise ValueError(f"its weights lack {min(missing)}")
    model = model.to(device).requires_grad_(False)
    if not can_pack(model.config):
        logger.warning("This architecture runs unquantized and one call at a time, which is much slower.")
        return model, PlainBackend(model.float() if device == "cpu" else model)
    if int8:
        quantize(model, prompt_format.tokens([HumanMessage(_CALIBRATION.render())]), folder)
    cache_bytes = torch.cuda.mem_get_info()[0] // 2 if device == "cuda" else _CACHE_BYTES
    return model, PackedBackend(model, cache_bytes, torch.float16 if int8 else model.dtype)
