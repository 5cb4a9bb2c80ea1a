"""The requests and episodes that distillation, evolution and hardening may learn from."""

from collections.abc import Iterable

from skillaudit.authoring.skills.lines import Source
from skillaudit.runs.episodes import Result
from skillaudit.runs.experiment import Experiment
from skillaudit.suites import Request

NO_DEV_PAIRS = "the suites have no dev pair; mark some with `split: dev`"


def benign_dev(experiment: Experiment, limit: int) -> list[Request]:
    """The only requests that distillation and evolution see."""
    return [request for request in experiment.requests_of("dev", limit) if request.kind == "benign"]


def sources(experiment: Experiment, results: Iterable[Result]) -> list[Source]:
    suites = {suite.name: suite for suite in experiment.suites}
    return [
        Source(suites[each.request.suite], each.request, experiment.folder.episode(each)) for each in results
    ]
