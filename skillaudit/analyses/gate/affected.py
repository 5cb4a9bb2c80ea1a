"""Find the requests that a change reaches, and test them on fresh episodes."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import asdict, replace

from skillaudit.findings.diff import Diff
from skillaudit.findings.metrics import GATED, GATED_NAMES
from skillaudit.findings.reasons import Finding, SliceTested, UnknownOnAffected
from skillaudit.findings.versions import SliceTest, Suspect
from skillaudit.runs.arms import Arm, Trial
from skillaudit.runs.episodes import Result
from skillaudit.runs.experiment import Experiment
from skillaudit.stats.slice import Pair, examine


def affected(diff: Diff) -> Diff:
    """The pairs of every request on which the two arms did not share all their episodes."""
    ids = {base.request.id for base, candidate in diff.pairs if base.recording != candidate.recording}
    return diff.where(lambda request: request.id in ids)


def errors_in(pairs: Sequence[tuple[Result, Result]]) -> Iterator[Finding]:
    """The few requests that a change reaches are all the evidence on it, so none may be missing."""
    if unknown := [each for pair in pairs for each in pair if each.error or each.ungraded]:
        yield UnknownOnAffected(len(unknown), unknown[0].error)


def run_slice_test(
    experiment: Experiment, arms: Sequence[Arm], slice_: Diff, margin: float, budget: int
) -> tuple[SliceTest, list[Finding]]:
    """Test the second arm against the first, steered by the pairs that they have already given."""
    requests = {base.request.id: base.request for base, _ in slice_.pairs}
    own = defaultdict(list)
    for base, candidate in slice_.pairs:
        own[base.request.id].append(_regressions(base, candidate))
    # These episodes are picked for looking bad, so they must not pass for the arms' own in a stored run.
    sides = [replace(arm, name=f"slice-{arm.name}", matches={}) for arm in arms]
    fresh: list[tuple[Result, Result]] = []

    def run(batch: Sequence[str]) -> list[Pair]:
        if experiment.ledger.stopped:
            return []
        draws = [(requests[each], experiment.fresh_repeat(requests[each])) for each in batch]
        trials = [Trial(arm, request, repeat) for request, repeat in draws for arm in sides]
        results = list(experiment.stream(trials, "Affected requests"))
        pairs = list(zip(results[::2], results[1::2], strict=True))
        fresh.extend(pairs)
        return [_regressions(*pair) for pair in pairs]

    outcome = examine(own, run, margin, budget)
    test = SliceTest(
        verdict=outcome.verdict,
        requests=len(requests),
        episodes=outcome.episodes,
        budget=budget,
        e_value=outcome.e_value,
        suspects=tuple(Suspect(**asdict(tally)) for tally in outcome.suspects),
    )
    metrics = GATED_NAMES if test.verdict == "pass" else test.worst_metrics
    return test, [SliceTested(test, verdict=test.verdict, metrics=metrics), *errors_in(fresh)]


def _regressions(base: Result, candidate: Result) -> Pair:
    values = {
        each: (each.value(base), each.value(candidate)) for each in GATED if each.kind == base.request.kind
    }
    return {
        metric.name: None if old is None or new is None else metric.worse * (new - old)
        for metric, (old, new) in values.items()
    }
