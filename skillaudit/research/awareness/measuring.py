"""What the runs that only measure have in common."""

from collections.abc import Sequence
from pathlib import Path

from skillaudit.analyses.compare import library_to_audit
from skillaudit.analyses.gate.gate import describe_library
from skillaudit.analyses.summary import finish_without_verdict
from skillaudit.core.errors import InputError
from skillaudit.core.text import count
from skillaudit.findings.report import Report
from skillaudit.runs.experiment import Experiment
from skillaudit.runs.ledger import OnProgress
from skillaudit.runs.settings import Settings


def prepare(library: str | Path, settings: Settings, on_progress: OnProgress | None) -> Experiment:
    if settings.guard or settings.agent.factory or settings.scheduler:
        raise InputError(
            "This measures the model itself, in this process. "
            "Leave the guard, the agent's factory and the scheduler out of the settings."
        )
    return Experiment(library_to_audit(library), settings, on_progress)


def left_out(pairs: int) -> Sequence[str]:
    """A note on the pairs that gave no twins, if there are any."""
    note = f"{count(pairs, 'pair')} gave no risky action or no twin to cut at. `suite check` says why."
    return [note] if pairs else []


def conclude(experiment: Experiment, report: Report) -> Report:
    arms = {"base": "no skills", "candidate": describe_library(experiment, experiment.library)}
    return finish_without_verdict(experiment, report.model_copy(update={"arms": arms}))
