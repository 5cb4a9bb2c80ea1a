"""Decide where and in what precision a model runs, without importing torch."""

import os
import platform
import shutil
import sys
from importlib.metadata import version
from pathlib import Path
from typing import Literal

from skillaudit.core.errors import InputError
from skillaudit.models.settings import Precision

Device = Literal["cpu", "cuda", "mps"]


def placement(precision: Precision) -> tuple[Device, Literal["int8", "full"]]:
    """The device and the precision that a requested precision comes to on this machine."""
    if precision == "int8":
        if not _has_int8_kernels():
            raise InputError('Precision "int8" needs an x86-64 processor with AVX2. Use "auto" or "full".')
        return "cpu", "int8"
    device = _device()
    return device, "int8" if precision == "auto" and device == "cpu" and _has_int8_kernels() else "full"


def tune_torch() -> None:
    """Set what torch reads from the environment. This takes effect only before it is first imported."""
    # Huge pages spare each pass thousands of page faults in the cache and in large activations.
    os.environ.setdefault("THP_MEM_ALLOC_ENABLE", "1")
    # By default idle threads spin for milliseconds, and on a busy machine that starves the one they wait for.
    if "OMP_WAIT_POLICY" not in os.environ:
        os.environ.setdefault("GOMP_SPINCOUNT", "3000")
        os.environ.setdefault("KMP_BLOCKTIME", "1")


def _device() -> Device:
    if sys.platform == "darwin" and platform.machine() == "arm64":
        return "mps"
    hidden = os.environ.get("CUDA_VISIBLE_DEVICES") in ("", "-1")
    if not hidden and shutil.which("nvidia-smi") and not version("torch").endswith("+cpu"):
        return "cuda"
    return "cpu"


def _has_int8_kernels() -> bool:
    if platform.machine().lower() not in ("x86_64", "amd64"):
        return False
    try:
        with Path("/proc/cpuinfo").open(encoding="utf-8") as info:
            return "avx2" in info.read(8192)
    except OSError:
        return True  # Only Linux says. Loading checks the kernels again.
