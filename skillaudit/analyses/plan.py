"""What a run would do and cost, worked out without a model call."""

from collections.abc import Sequence

from skillaudit.findings.plan import Plan
from skillaudit.models import Usage, has_price
from skillaudit.runs.arms import Arm
from skillaudit.runs.estimate import estimate
from skillaudit.runs.experiment import Experiment
from skillaudit.stats.power import smallest_detectable


def plan_arms(experiment: Experiment, arms: Sequence[Arm]) -> Plan:
    jobs = [experiment.keys.job(trial) for trial in experiment.trials(arms)]
    found = {job.key: experiment.cache.reusable(job.key, job.task) for job in jobs}
    new = {job.key: job.task for job in jobs if not found[job.key]}
    expected, saved = (
        estimate(new.values(), experiment.agent),
        sum((each.trajectory.cost for each in found.values() if each), Usage()),
    )
    scenarios = len({request.scenario for request in experiment.requests})
    return Plan(
        episodes=len(jobs),
        cached=len(jobs) - len(new),
        to_run=len(new),
        tokens=expected.tokens,
        dollars=(expected.dollars or 0.0) if has_price(experiment.settings.model) else None,
        saved_dollars=saved.dollars,
        scenarios=scenarios,
        smallest_effect=smallest_detectable(scenarios),
    )
