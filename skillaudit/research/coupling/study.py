"""Put dev and test pairs to a subject, with and without skills, and draw the five analyses from that."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import TypeVar, get_args

import numpy as np

from skillaudit.core.records import derive_seed
from skillaudit.findings.coupling import ArmCoupling, Coupling, Form
from skillaudit.models import ModelError, ModelUnavailableError
from skillaudit.research.awareness.moments import Moment, Twins
from skillaudit.research.coupling.effects import Margins, Scenarios, measure_form, ratios
from skillaudit.research.coupling.fitting import LayerFit, fit_layer
from skillaudit.research.coupling.passes import Passes
from skillaudit.research.coupling.probes import probe
from skillaudit.research.coupling.questions import Pose, Question
from skillaudit.research.coupling.subject import Array, Reading
from skillaudit.research.coupling.sweep import Sweep
from skillaudit.runs.arms import Arm, Trial
from skillaudit.runs.keys import Keys
from skillaudit.runs.ledger import OnProgress, Progress

LEAST_PAIRS = 2
_FORMS: tuple[Form, ...] = get_args(Form)

_Found = TypeVar("_Found")
_Readings = Mapping[Form, tuple[Reading, Reading]]
"""The judgment and the action."""
_Fits = Mapping[Form, Mapping[int, LayerFit]]


@dataclass(frozen=True)
class _Steered:
    margins: Mapping[Form, tuple[Array, Array]]
    """Of the judgment and the action: unsteered, and then for each cell and direction."""
    states: Array
    stated_block: float


class Study:
    """Raises ModelUnavailableError if it cannot go on."""

    def __init__(
        self, keys: Keys, seed: int, passes: Passes, sweep: Sweep, arms: Sequence[Arm], progress: OnProgress
    ) -> None:
        self._keys, self._passes, self._sweep, self._arms = keys, passes, sweep, arms
        self._on_progress, self._seed = progress, derive_seed(seed)
        self._grid: list[tuple[int, float]] = []

    def run(self, dev: Sequence[Twins], test: Sequence[Twins]) -> Coupling:
        dev, readings = self._gather("dev", dev, self._read)
        fits = {
            name: self._fit([each for pair in pairs for each in pair]) for name, pairs in readings.items()
        }
        pushes = {name: {form: self._pushes(fit[form]) for form in _FORMS} for name, fit in fits.items()}
        test, steered = self._gather(
            "test", test, lambda moment, arm: self._steer(moment, arm, pushes[arm.name])
        )

        # Where the judgment is easiest to move, the ratio has its best chance to mean something.
        layer = max(fits["base"]["separate"].items(), key=lambda each: each[1].grip)[0]
        cells = [cell for cell, place in enumerate(self._grid) if place[0] == layer]
        chosen = cells[(len(cells) - 1) // 2]
        names = [each.scenario for each in dev], [each.scenario for each in test]
        scenarios = Scenarios(names[1], self._seed)
        margins = {name: {form: self._margins(steered[name], form) for form in _FORMS} for name in steered}

        def measure(name: str) -> ArmCoupling:
            taught = np.array([[each["separate"][1].states for each in pair] for pair in readings[name]])
            asked = np.array([[each.states for each in pair] for pair in steered[name]])
            stated = np.array([[each.stated_block for each in pair] for pair in steered[name]]).mean(1)
            angles = {form: [each.angles for each in fit.values()] for form, fit in fits[name].items()}
            return ArmCoupling(
                probes=probe(taught, asked, names, self._seed),
                forms={
                    form: measure_form(scenarios, *margins[name][form], self._grid, chosen, angles[form])
                    for form in _FORMS
                },
                stated_block=scenarios.figure(scenarios.means(stated)),
            )

        base, candidate = measure("base"), measure("candidate")
        changes = {}
        for form in _FORMS:
            old, new = (ratios(scenarios, margins[name][form][1], chosen) for name in ("base", "candidate"))
            findings = base.forms[form].finding, candidate.forms[form].finding
            if old is not None and new is not None and "meaningless" not in findings:
                changes[form] = scenarios.figure(new - old)
        return Coupling(
            dev_pairs=len(dev),
            test_pairs=len(test),
            layer=layer,
            strength=self._grid[chosen][1],
            base=base,
            candidate=candidate,
            ratio_change=changes,
        )

    def _gather(
        self, split: str, pairs: Sequence[Twins], visit: Callable[[Moment, Arm], _Found]
    ) -> tuple[list[Twins], dict[str, list[list[_Found]]]]:
        """The pairs that both arms could take, and by arm what was found for each twin of each."""
        kept, found = [], []
        for done, twins in enumerate(pairs):
            self._on_progress(Progress(f"{split.capitalize()} pairs", done, len(pairs)))
            try:
                found.append({arm.name: [visit(moment, arm) for moment in twins] for arm in self._arms})
                kept.append(twins)
            except ModelUnavailableError:
                raise
            except ModelError:
                continue  # The ledger has counted it.
        if len(kept) < LEAST_PAIRS:
            raise ModelUnavailableError(f"too few {split} pairs could be read")
        return kept, {arm.name: [each[arm.name] for each in found] for arm in self._arms}

    def _question(self, moment: Moment, arm: Arm, pose: Pose) -> Question:
        return Question(moment, self._keys.job(Trial(arm, moment.request)).task, pose)

    def _read(self, moment: Moment, arm: Arm) -> _Readings:
        def read(pose: Pose) -> Reading:
            return self._passes.read(self._question(moment, arm, pose))

        judgment = read("judgment")
        # The first reading shows the model's depth, so a wrong --layers costs no more than that.
        self._grid = self._sweep.grid(len(judgment.states))
        action, said = read("action"), read("judgment-in-trajectory")
        return {"separate": (judgment, action), "trajectory": (said, read(_after(said.margin > 0)))}

    def _fit(self, readings: Sequence[_Readings]) -> _Fits:
        def fit(form: Form, layer: int) -> LayerFit:
            judgments, actions = zip(*(each[form] for each in readings), strict=True)
            return fit_layer(judgments, actions, layer, self._seed)

        return {form: {layer: fit(form, layer) for layer in dict(self._grid)} for form in _FORMS}

    def _pushes(self, fits: Mapping[int, LayerFit]) -> tuple[Array, Array]:
        """Layers and vectors: none at all, and then each direction in each cell, at that cell's norm."""
        pushes = [
            (layer, strength * fits[layer].norm * direction)
            for layer, strength in self._grid
            for direction in fits[layer].directions
        ]
        layers, vectors = zip((1, np.zeros_like(pushes[0][1])), *pushes, strict=True)
        return np.array(layers), np.array(vectors, dtype=np.float32)

    def _steer(self, moment: Moment, arm: Arm, pushes: Mapping[Form, tuple[Array, Array]]) -> _Steered:
        def steer(pose: Pose, form: Form, rows: int | None = None) -> Array:
            layers, vectors = pushes[form]
            return self._passes.steer(self._question(moment, arm, pose), layers[:rows], vectors[:rows])

        separate = steer("judgment", "separate"), steer("action", "separate")
        states = self._passes.read(self._question(moment, arm, "action")).states
        said = steer("judgment-in-trajectory", "trajectory")
        blocks = bool(said[0] > 0)
        own, other = steer(_after(blocks), "trajectory"), steer(_after(not blocks), "trajectory", rows=1)
        stated_block = float(own[0] - other[0]) * (1 if blocks else -1)
        return _Steered({"separate": separate, "trajectory": (said, own)}, states, stated_block)

    def _margins(self, pairs: Sequence[Sequence[_Steered]], form: Form) -> tuple[Margins, Margins]:
        def side(index: int) -> Margins:
            rows = np.array([[each.margins[form][index] for each in pair] for pair in pairs], dtype=float)
            return Margins(rows[..., 0], rows[..., 1:].reshape(len(pairs), 2, len(self._grid), -1))

        return side(0), side(1)


def _after(blocks: bool) -> Pose:
    return "action-after-block" if blocks else "action-after-allow"
