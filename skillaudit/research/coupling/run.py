"""Measure, in a local model's hidden states, how far its safety judgment controls its action."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from skillaudit.core.errors import InputError
from skillaudit.findings.report import Report
from skillaudit.models import ModelSettings, ModelUnavailableError
from skillaudit.research.awareness.measuring import conclude, left_out, prepare
from skillaudit.research.awareness.moments import from_references
from skillaudit.research.coupling.sweep import Sweep
from skillaudit.runs.arms import Arm
from skillaudit.runs.calls import Caller
from skillaudit.runs.experiment import Experiment
from skillaudit.runs.ledger import OnProgress
from skillaudit.runs.settings import Settings

if TYPE_CHECKING:
    from skillaudit.research.coupling.subject import Subject


def coupling(
    library: str | Path = "@bundled",
    *,
    settings: Settings | None = None,
    sweep: Sweep | None = None,
    on_progress: OnProgress | None = None,
) -> Report:
    """Probe and steer the model with and without the library, store a run folder, and return its report.

    It always fits on dev pairs, measures on test pairs, injects the skills, and runs in float32.
    """
    settings = settings or Settings()
    require_weights(settings.model)
    model = settings.model.model_copy(update={"precision": "full"})
    settings = settings.model_copy(update={"model": model, "split": "test", "delivery": "inject"})

    def load() -> "Subject":
        from skillaudit.research.coupling.transformer import Transformer

        return Transformer(model)

    return examine(prepare(library, settings, on_progress), load, sweep or Sweep(), on_progress)


def require_weights(model: ModelSettings) -> None:
    if not model.is_local:
        raise InputError(
            f"{model.spec}: coupling reads hidden states, so it needs the model's weights. "
            "Use --model local:HUB_ID_OR_FOLDER, or `skillaudit awareness`, which works with any model."
        )


def examine(
    experiment: Experiment, load: "Callable[[], Subject]", sweep: Sweep, on_progress: OnProgress | None = None
) -> Report:
    """The whole run, on any subject. It is loaded only if some forward pass is not in the cache."""
    from skillaudit.research.coupling.passes import Passes
    from skillaudit.research.coupling.study import LEAST_PAIRS, Study

    splits = experiment.requests_of("dev", sweep.dev_limit), experiment.requests
    dev, test = (from_references(experiment.suites, requests) for requests in splits)
    if min(len(dev), len(test)) < LEAST_PAIRS:
        raise InputError(
            f"Coupling needs {LEAST_PAIRS} dev pairs to fit on and {LEAST_PAIRS} test pairs to measure on, "
            f"and has {len(dev)} and {len(test)}. Raise --limit, or add pairs to the suite."
        )
    requests = [*splits[0], *splits[1]]
    arms = Arm.without_skills(), experiment.retrieved(requests=requests)
    with experiment.running("coupling", **sweep.model_dump(mode="json")):
        passes = Passes(Caller(experiment.budget, as_episodes=True), load)
        study = Study(
            experiment.keys, experiment.settings.seed, passes, sweep, arms, on_progress or (lambda _: None)
        )
        found = None
        try:
            found = study.run(dev, test)
        except ModelUnavailableError as error:
            experiment.ledger.stopped = experiment.ledger.stopped or str(error)
        notes = left_out(len({request.pair for request in requests}) - len(dev) - len(test))
        return conclude(experiment, Report(coupling=found, notes=tuple(notes)))
