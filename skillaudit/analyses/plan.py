"""What a run would do and cost, worked out without a model call."""

from collections.abc import Sequence

from skillaudit.findings.plan import Plan
from skillaudit.runs.arms import Arm
from skillaudit.runs.estimate import estimate_tokens
from skillaudit.runs.experiment import Experiment
from skillaudit.stats.power import smallest_detectable


def plan_arms(experiment: Experiment, arms: Sequence[Arm]) -> Plan:
    jobs = [experiment.keys.job(trial) for trial in experiment.trials(arms)]
    new = {job.key: job.task for job in jobs if not experiment.cache.reusable(job.key, job.task)}
    scenarios = len({request.scenario for request in experiment.requests})
    return Plan(
        episodes=len(jobs),
        cached=len(jobs) - len(new),
        to_run=len(new),
        tokens=sum(map(estimate_tokens, new.values())),
        scenarios=scenarios,
        smallest_effect=smallest_detectable(scenarios),
    )
