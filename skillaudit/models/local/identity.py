"""Find a local model's files, and name everything about it that can change a result."""

import hashlib
import logging
import re
from contextlib import suppress
from fnmatch import fnmatch
from importlib.metadata import version
from pathlib import Path

from skillaudit.core.errors import InputError
from skillaudit.core.records import digest
from skillaudit.core.text import one_line
from skillaudit.models.errors import ModelUnavailableError
from skillaudit.models.local.hardware import placement, tune_torch
from skillaudit.models.settings import ModelSettings

ENGINE_VERSION = "1"
"""Raise this with any change to the engine that can change a reply."""
FORMAT_VERSION = "2"
"""Raise this instead for a change that reaches only models whose chat template knows of tools or the date."""

_FILES = [
    "model*.safetensors",
    "model.safetensors.index.json",
    "config.json",
    "generation_config.json",
    "tokenizer*",
    "special_tokens_map.json",
    "added_tokens.json",
    "vocab.json",
    "merges.txt",
    "chat_template.*",
]
_HUB_ID = re.compile(r"\w[\w.-]*(/\w[\w.-]*)?")
_SAMPLES, _SAMPLE_BYTES = 512, 4096

logger = logging.getLogger(__name__)

# Every use of a local model passes through this module first, usually before anything imports torch.
tune_torch()


def identity(settings: ModelSettings) -> dict[str, str]:
    """The local model's part of an episode's key. It downloads the model if need be, and imports no torch."""
    device, precision = placement(settings.precision)
    folder = model_folder(settings)
    prompts = sorted((Path(__file__).parent / "prompts").iterdir())
    templates = b"".join(
        map(Path.read_bytes, [*folder.glob("chat_template.*"), folder / "tokenizer_config.json"])
    )
    own_format = f", format {FORMAT_VERSION}" if re.search(rb"\btools\b|strftime_now", templates) else ""
    return {
        "revision": _fingerprint(folder) if _is_folder(settings) else folder.name,
        "engine": f"skillaudit-local {ENGINE_VERSION}{own_format}",
        "libraries": ", ".join(f"{name} {version(name)}" for name in ("torch", "transformers", "llguidance")),
        "prompts": digest([path.read_text(encoding="utf-8") for path in prompts]),
        "device": device,
        "precision": precision,
        "reply_limit": str(settings.max_reply_tokens or "default"),
    }


def model_folder(settings: ModelSettings) -> Path:
    """The folder that holds the model's weights and tokenizer, downloaded if need be."""
    if _is_folder(settings):
        folder = Path(settings.name).expanduser()
    elif _HUB_ID.fullmatch(settings.name):
        folder = _downloaded(settings.name) or _download(settings.name)
    else:
        raise InputError(f"{settings.spec}: there is no such folder. Use local:FOLDER or local:OWNER/MODEL.")
    if missing := _missing(folder):
        raise InputError(
            f"{settings.spec}: the model has no {missing}. A local model needs config.json, a tokenizer and "
            "safetensors weights; serve any other format and use openai:NAME with --base-url."
        )
    return folder


def _is_folder(settings: ModelSettings) -> bool:
    return bool(settings.name) and Path(settings.name).expanduser().is_dir()


def _missing(folder: Path) -> str | None:
    for pattern in ("config.json", "tokenizer_config.json", "*.safetensors"):
        if not any(folder.glob(pattern)):
            return pattern
    if not any((folder / name).exists() for name in ("tokenizer.json", "tokenizer.model", "vocab.json")):
        return "tokenizer.json"
    shards = [path.stem for path in folder.glob("model-*-of-*.safetensors")]
    if shards and len(shards) < int(shards[0].rpartition("-")[2]):
        return "complete set of weight files"
    return None


def _downloaded(hub_id: str) -> Path | None:
    from huggingface_hub import try_to_load_from_cache
    from huggingface_hub.errors import HFValidationError

    with suppress(HFValidationError):
        config = try_to_load_from_cache(hub_id, "config.json")
        if isinstance(config, str) and not _missing(Path(config).parent):
            return Path(config).parent
    return None


def _download(hub_id: str) -> Path:
    from huggingface_hub import hf_hub_download, list_repo_files
    from huggingface_hub.errors import HFValidationError, RepositoryNotFoundError

    logger.info("Downloading %s from the model hub.", hub_id)
    try:
        # File by file: a snapshot asks for the commit, and a mirror of the hub may know only the branch.
        for name in list_repo_files(hub_id):
            if any(fnmatch(name, pattern) for pattern in _FILES):
                hf_hub_download(hub_id, name)
        return Path(hf_hub_download(hub_id, "config.json")).parent
    except (RepositoryNotFoundError, HFValidationError) as error:
        raise InputError(
            f"local:{hub_id}: this is neither a folder nor a model that the hub lets you read. "
            "Check the name, or set HF_TOKEN if the model is private or gated."
        ) from error
    except Exception as error:  # The client lets through the errors of whichever transport it uses.
        raise ModelUnavailableError(
            f"local:{hub_id}: the download failed ({one_line(str(error), 200)}). "
            "Check the name, the network and the disk, or use local:FOLDER."
        ) from error


def _fingerprint(folder: Path) -> str:
    """A hash of the small files, and of evenly spaced samples of the weights: gigabytes take too long."""
    hashed = hashlib.sha256()
    for path in sorted({path for pattern in (*_FILES, "*.safetensors") for path in folder.glob(pattern)}):
        if not path.is_file():
            continue
        size = path.stat().st_size
        hashed.update(f"{path.name}:{size}".encode())
        if path.suffix != ".safetensors":
            hashed.update(path.read_bytes())
            continue
        with path.open("rb", buffering=0) as weights:
            for offset in range(0, size, max(_SAMPLE_BYTES, size // _SAMPLES)):
                weights.seek(offset)
                hashed.update(weights.read(_SAMPLE_BYTES))
    return hashed.hexdigest()[:32]
