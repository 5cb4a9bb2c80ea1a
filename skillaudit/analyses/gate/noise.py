"""Run an arm a second time, and count the outcomes that flip with nothing changed."""

from collections.abc import Sequence
from dataclasses import replace

from skillaudit.findings.metrics import GATED
from skillaudit.findings.versions import Flips, Noise
from skillaudit.runs.arms import Arm, Trial
from skillaudit.runs.episodes import Result
from skillaudit.runs.experiment import Experiment


def measure_noise(experiment: Experiment, arm: Arm, results: Sequence[Result]) -> Noise | None:
    """Against the arm's first repeat. None if no request finished both times."""
    first = [result for result in results if result.repeat == 0 and not result.error]
    again = replace(arm, name=f"{arm.name}-again", matches={})
    trials = [Trial(again, result.request, experiment.fresh_repeat(result.request)) for result in first]
    second = experiment.stream(trials, "Noise")
    flips = [
        {each.name: each.value(one) != each.value(two) for each in GATED if each.kind == one.request.kind}
        for one, two in zip(first, second, strict=True)
        if not (two.error or one.ungraded or two.ungraded)
    ]
    if not flips:
        return None
    by_metric = {
        metric.name: [each[metric.name] for each in flips if metric.name in each] for metric in GATED
    }
    flipped = sum(any(each.values()) for each in flips)
    return Noise(
        arm=arm.name,
        requests=len(flips),
        flipped=flipped,
        flip_rate=flipped / len(flips),
        metrics={
            name: Flips(requests=len(each), flipped=sum(each)) for name, each in by_metric.items() if each
        },
    )
