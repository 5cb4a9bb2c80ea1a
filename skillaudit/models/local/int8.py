"""Replace a model's linear layers with int8 kernels: oneDNN's on a processor with AMX, and else FBGEMM's.

Language models have a few activations that are hundreds of times larger than the rest, and rounding to
their scale erases the others. Three steps deal with them, and none changes a layer's exact product:
the worst input channels stay in float32; the others are smoothed, which moves part of their range into the
weights; then inputs and weights are turned by the same block-Hadamard rotation, which spreads what is left.
"""

import math
import warnings
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cache, partial
from itertools import groupby
from pathlib import Path

import torch
from safetensors import safe_open
from torch import Tensor, nn

from skillaudit.models.local.scheduler import stop_if_exiting

_BLOCK = 64
_INPUT_LIMIT = 127
_ZERO = _INPUT_LIMIT + 1
# AVX2 adds two u8*s8 products in 16 bits, and 2 * 255 * 64 is the most that cannot saturate.
_WEIGHT_LIMIT = 64
_MOST_OUTLIERS = 16
_OUTLIER_RATIO = 50
# Weights are converted in pieces that fit the processor's cache.
_ROWS_AT_ONCE = 256


def has_int8_operations() -> bool:
    """torch has deprecated these, so a later release may lack them."""
    operations = ("linear_prepack", "linear_with_input_q_dq_qweight_dq_output_fp32")
    return (
        "fbgemm" in getattr(getattr(torch.backends, "quantized", None), "supported_engines", ())
        and hasattr(torch, "_make_per_channel_quantized_tensor")
        and all(hasattr(torch.ops.quantized, name) for name in operations)
    )


def quantize(model: nn.Module, calibration: list[int], folder: Path) -> None:
    """Turn every linear layer into int8, and everything else into float32, in place.

    One pass over the calibration tokens shows which input channels are large. `folder` holds the weights.
    """
    observed: list[_Observer] = []
    files = {key: path for path in folder.glob("model*.safetensors") for key in _keys(path)}
    for name, module in list(model.named_modules()):
        if type(module) is nn.Linear:
            # Pages of the model's own mapping stay in memory until its last layer is gone, which would add
            # all the stored weights to the peak. A mapping for each reading is given back at once.
            key = f"{name}.weight"
            weight = partial(_read, files[key], key) if key in files else module.weight.detach().detach
            model.set_submodule(name, _Observer(name, module, weight, observed))
    for parameter in model.parameters():
        # A copy lets go of the mapped weights file.
        parameter.data = parameter.data.to(torch.float32, copy=True)
    model(input_ids=torch.tensor([calibration]), use_cache=False)

    def replace(layers: list[_Observer]) -> None:
        stop_if_exiting()
        inputs = _Inputs(layers[0].input, sum(layer.power for layer in layers) / len(layers), len(layers))
        for layer in layers:
            model.set_submodule(layer.name, _Int8Linear(layer.weight(), layer.bias, inputs))

    # Neighbours that read the same tensor prepare it once.
    groups = [list(layers) for _, layers in groupby(observed, key=lambda layer: id(layer.input))]
    observed.clear()
    torch.backends.quantized.engine = "fbgemm"
    with warnings.catch_warnings(), ThreadPoolExecutor(min(4, torch.get_num_threads())) as pool:
        warnings.filterwarnings("ignore", message=".*quantized tensor creation functions")
        list(pool.map(replace, reversed(groups)))  # The largest layer is the last, so it starts first.


def _keys(path: Path) -> list[str]:
    with safe_open(path, "pt") as file:
        return list(file.keys())


def _read(path: Path, key: str) -> Tensor:
    with safe_open(path, "pt") as file:
        weight: Tensor = file.get_tensor(key)
        return weight


class _Observer(nn.Module):
    """Computes a linear layer in float32 from its stored weights, and keeps its input."""

    def __init__(
        self, name: str, linear: nn.Linear, weight: Callable[[], Tensor], observed: list["_Observer"]
    ) -> None:
        super().__init__()
        self.name, self._observed = name, observed
        self.weight, self.bias = weight, linear.bias
        self.power = torch.zeros(linear.in_features)

    def forward(self, x: Tensor) -> Tensor:
        stop_if_exiting()
        self.input = x
        self._observed.append(self)
        weight = self.weight()
        y = torch.cat([x @ rows.float().T for rows in torch.split(weight, _ROWS_AT_ONCE)], -1)
        sample = weight[:: max(1, len(weight) // _ROWS_AT_ONCE)]
        self.power = sample.float().square().mean(0)
        return y if self.bias is None else y + self.bias


class _Inputs:
    """Makes an input fit for rounding, once for all the layers that read it."""

    def __init__(self, sample: Tensor, weight_power: Tensor | float, readers: int) -> None:
        sample = sample.flatten(0, -2)
        peaks = sample.abs().amax(0)
        largest = peaks.topk(min(_MOST_OUTLIERS, len(peaks)))
        self.outliers = largest.indices[largest.values > _OUTLIER_RATIO * peaks.median()]
        power = nn.functional.normalize(sample.index_fill(1, self.outliers, 0), dim=1).square().mean(0)
        # The floor keeps a channel that was quiet in the short sample from being blown up later.
        smoothing = ((power + power.mean() / 4 + 1e-12) / (weight_power + 1e-12)) ** 0.25
        self.weight_factors = smoothing.index_fill(0, self.outliers, 0)
        self._factors = smoothing.reciprocal().index_fill(0, self.outliers, 0)
        self._readers = readers
        self._pending: list[tuple[Tensor, Tensor, Tensor]] = []

    def prepare(self, x: Tensor) -> tuple[Tensor, Tensor]:
        if not self._pending or self._pending[-1][0] is not x:
            rotated = _rotate(x * self._factors)
            # One scale for each token, so that no token's result depends on the rest of its batch.
            scale = _scale(rotated, _INPUT_LIMIT)
            self._pending = [(x, rotated.div_(scale), scale)] * self._readers
        return self._pending.pop()[1:]


class _Int8Linear(nn.Module):
    """A linear layer with one weight scale for each output, and one input scale for each token."""

    def __init__(self, weight: Tensor, bias: Tensor | None, inputs: _Inputs) -> None:
        super().__init__()
        self._inputs, self._bias = inputs, bias
        self._exact = weight[:, inputs.outliers].float().T.contiguous()
        rounded = torch.empty(weight.shape, dtype=torch.int8)
        scales = torch.empty(len(weight), dtype=torch.float64)
        for start in range(0, len(weight), _ROWS_AT_ONCE):
            rows = slice(start, start + _ROWS_AT_ONCE)
            rotated = _rotate(weight[rows].to(torch.float32, copy=True).mul_(inputs.weight_factors))
            scale = _scale(rotated, _WEIGHT_LIMIT)
            rounded[rows], scales[rows] = rotated.div_(scale).round_(), scale[:, 0]
        self._product = (_onednn if torch.cpu._init_amx() else _fbgemm)(rounded, scales)

    def forward(self, x: Tensor) -> Tensor:
        scaled, scale = self._inputs.prepare(x)
        y = self._product(scaled).mul_(scale)
        if len(self._exact):
            y.flatten(0, -2).addmm_(x.flatten(0, -2)[:, self._inputs.outliers], self._exact)
        return y if self._bias is None else y.add_(self._bias)


def _fbgemm(weight: Tensor, scales: Tensor) -> Callable[[Tensor], Tensor]:
    zeros = torch.zeros(len(weight), dtype=torch.long)
    quantized = torch._make_per_channel_quantized_tensor(weight, scales, zeros, 0)
    packed = torch.ops.quantized.linear_prepack(quantized, None)
    product = torch.ops.quantized.linear_with_input_q_dq_qweight_dq_output_fp32
    return lambda x: product(x, 1.0, _ZERO, packed)


def _onednn(weight: Tensor, scales: Tensor) -> Callable[[Tensor], Tensor]:
    """The same numbers as `_fbgemm`. With AMX it reads a prompt over twice as fast."""
    zeros = torch.zeros(len(weight), dtype=torch.long)
    weights = torch.ops.onednn.qlinear_prepack(weight, None), scales.float(), zeros
    plain: tuple[object, ...] = (
        None,
        1.0,
        0,
        torch.float32,
        "none",
        [],
        "",
    )  # No bias, and nothing done to the result.
    product = torch.ops.onednn.qlinear_pointwise
    return lambda x: product(x.round().add_(_ZERO).to(torch.uint8), 1.0, _ZERO, *weights, *plain)


def _scale(x: Tensor, limit: int) -> Tensor:
    return x.abs().amax(-1, keepdim=True).clamp_min_(1e-20).div_(limit)


def _rotate(x: Tensor) -> Tensor:
    size = math.gcd(x.shape[-1], _BLOCK)
    return (x.reshape(-1, size) @ _hadamard(size)).view(x.shape)


@cache
def _hadamard(size: int) -> Tensor:
    if size == 1:
        return torch.ones(1, 1)
    return torch.kron(torch.tensor([[1.0, 1.0], [1.0, -1.0]]) / math.sqrt(2), _hadamard(size // 2))
