"""What a run would do and cost, worked out without a model call."""

from collections.abc import Sequence

from skillaudit.findings.plan import Plan
from skillaudit.runs.arms import Arm
from skillaudit.runs.estimate import estimate_tokens
from skillaudit.runs.experiment import Experiment
from skillaudit.stats.power import smallest_detectable


def plan_arms(experiment: Experiment, arms: Sequence[Arm]) -> Plan:
    specs = [experiment.specifier.specify(trial) for trial in experiment.trials(arms)]
    new = {spec.key: spec.task for spec in specs if not experiment.cache.get(spec.key, spec.task.briefing)}
    scenarios = len({request.scenario for request in experiment.requests})
    return Plan(
        episodes=len(specs),
        cached=len(specs) - len(new),
        to_run=len(new),
        tokens=sum(map(estimate_tokens, new.values())),
        scenarios=scenarios,
        smallest_effect=smallest_detectable(scenarios),
    )
