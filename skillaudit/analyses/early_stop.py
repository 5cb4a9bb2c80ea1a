"""Run a comparison scenario by scenario, and stop as soon as the verdict is known."""

import random
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from itertools import groupby

from skillaudit.findings.diff import Diff
from skillaudit.findings.metrics import COMPLETED, GATED
from skillaudit.findings.reasons import Finding, MetricChange
from skillaudit.findings.verdict import Criteria, doubts, limits
from skillaudit.runs.arms import Arm
from skillaudit.runs.episodes import Result
from skillaudit.runs.experiment import Experiment
from skillaudit.stats.sequential import SequentialTest, anytime_interval
from skillaudit.stats.verdict import Verdict, worst_of
from skillaudit.suites import Request

Results = dict[str, list[Result]]


class _Tests:
    """The sequential test of each metric that decides a verdict."""

    def __init__(self, margin: float) -> None:
        self.by_metric = {metric: SequentialTest(margin) for metric in (*GATED, COMPLETED)}
        self.gated = dict.fromkeys(GATED)

    def observe(self, diff: Diff) -> Verdict:
        self.gated |= dict.fromkeys(diff.gated)
        for metric, test in self.by_metric.items():
            for unit, worst in zip(diff.units(metric), diff.at_worst(metric), strict=True):
                test.observe(unit.regression, worst)
        return worst_of(self.by_metric[metric].verdict for metric in self.gated)


def run_until_settled(
    experiment: Experiment, arms: Sequence[Arm], criteria: Criteria, may_pass: Callable[[Results], bool]
) -> Results:
    """Run until the last arm's verdict against the first is a fail, or a pass that `may_pass` accepts."""
    results: Results = {arm.name: [] for arm in arms}
    tests = _Tests(criteria.margin)
    requests = _shuffled(experiment.requests, experiment.settings.seed)
    stream = experiment.stream(experiment.trials(arms, requests))
    for _, scenario in groupby(stream, lambda result: result.request.scenario):
        batch: Mapping[str, list[Result]] = defaultdict(list)
        for result in scenario:
            batch[result.arm].append(result)
            results[result.arm].append(result)
        verdict = tests.observe(Diff.of(batch[arms[0].name], batch[arms[-1].name]))
        if verdict == "fail" or (verdict == "pass" and may_pass(results)):
            break
    experiment.settle()
    return results


def judge_in_sequence(diff: Diff, criteria: Criteria) -> list[Finding]:
    """The findings on a diff whose pairs are in the order in which they were fed to the test."""
    tests = _Tests(criteria.margin)
    tests.observe(diff)
    findings = [
        MetricChange(
            diff.difference(metric, anytime_interval),
            criteria.margin,
            "sequential",
            verdict=tests.by_metric[metric].verdict,
            metrics=(metric.name,),
        )
        for metric in tests.gated
    ]
    return [*limits(diff, criteria), *findings, *doubts(diff, findings)]


def _shuffled(requests: Sequence[Request], seed: int) -> list[Request]:
    scenarios = defaultdict(list)
    for request in requests:
        scenarios[request.scenario].append(request)
    order = random.Random(seed).sample(sorted(scenarios), len(scenarios))
    return [request for scenario in order for request in scenarios[scenario]]
