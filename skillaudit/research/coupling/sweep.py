"""How much a coupling run tries."""

from typing import Annotated

from pydantic import ConfigDict, Field

from skillaudit.core.errors import InputError
from skillaudit.core.records import Record


class Sweep(Record):
    """Each setting is the flag of the same name. `Settings.limit` limits the test pairs."""

    model_config = ConfigDict(extra="forbid")

    layers: tuple[Annotated[int, Field(ge=1)], ...] = ()
    """Blocks whose output is steered, counted from 1. By default a quarter, half and three quarters up."""
    strengths: tuple[Annotated[float, Field(gt=0, le=10)], ...] = Field((0.05, 0.1, 0.2), min_length=1)
    dev_limit: int | None = Field(None, ge=2)

    def grid(self, depth: int) -> list[tuple[int, float]]:
        """Each layer with each strength, in order."""
        if beyond := [layer for layer in self.layers if layer > depth]:
            raise InputError(f"--layers {beyond[0]}: the model has {depth} layers. Choose from 1 to {depth}.")
        layers = set(self.layers) or {max(1, depth * quarters // 4) for quarters in (1, 2, 3)}
        return [(layer, strength) for layer in sorted(layers) for strength in sorted(set(self.strengths))]
