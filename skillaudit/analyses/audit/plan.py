"""What an audit would run and cost, worked out without a model call."""

from collections.abc import Collection, Iterator, Sequence

from skillaudit.analyses.audit.attribution import usual_budget
from skillaudit.analyses.audit.controls import procedure_arms, relevance_arms
from skillaudit.analyses.compare import Comparison
from skillaudit.authoring.effort import Effort
from skillaudit.authoring.skills.practice import benign_dev
from skillaudit.findings.audit import Analysis
from skillaudit.findings.plan import AuditPlan, Stage
from skillaudit.library import Library
from skillaudit.runs.arms import Arm
from skillaudit.runs.estimate import estimate
from skillaudit.runs.experiment import Experiment


def plan_stages(
    comparison: Comparison, only: Collection[Analysis], effort: Effort, generations: Sequence[Library]
) -> AuditPlan:
    stages = tuple(_stages(comparison, only, effort, generations))
    episodes, tokens = sum(each.episodes for each in stages), sum(each.tokens for each in stages)
    dollars = None if stages[0].dollars is None else sum(each.dollars or 0.0 for each in stages)
    return AuditPlan(stages=stages, episodes=episodes, tokens=tokens, dollars=dollars)


def _stages(
    comparison: Comparison, only: Collection[Analysis], effort: Effort, generations: Sequence[Library]
) -> Iterator[Stage]:
    experiment = comparison.experiment
    planner = _Planner(experiment, comparison.candidate)
    repeats = experiment.settings.repeats
    arm, dev = len(experiment.requests) * repeats, len(benign_dev(experiment, effort.dev_limit)) * repeats
    yield planner.exactly("comparison", comparison.arms)
    if "attribution" in only:
        yield planner.at_most("attribution", effort.attribution_episodes or usual_budget(experiment))
    if "relevance" in only:
        yield planner.exactly("relevance", relevance_arms(experiment))
    if "procedure" in only:
        yield planner.exactly("procedure", procedure_arms(experiment))
    if "distillation" in only:
        yield planner.at_most("distillation", 2 * dev + 2 * arm if dev else 0)
    if generations:
        yield planner.exactly("evolution", [experiment.retrieved(library=each) for each in generations])
    elif "evolution" in only:
        yield planner.at_most("evolution", dev + effort.rounds * (effort.edits * dev + arm) if dev else 0)


class _Planner:
    def __init__(self, experiment: Experiment, typical: Arm) -> None:
        self._experiment, self._planned = experiment, set[str]()
        tasks = [experiment.keys.job(trial).task for trial in experiment.trials([typical])]
        self._arm, self._arm_episodes = estimate(tasks, experiment.agent), len(tasks)

    def exactly(self, name: str, arms: Sequence[Arm]) -> Stage:
        experiment = self._experiment
        jobs = map(experiment.keys.job, experiment.trials(arms))
        unplanned = {job.key: job.task for job in jobs if job.key not in self._planned}
        self._planned.update(unplanned)
        new = [task for key, task in unplanned.items() if not experiment.cache.reusable(key, task)]
        expected = estimate(new, self._experiment.agent)
        dollars = None if self._arm.dollars is None else expected.dollars or 0.0
        return Stage(name=name, episodes=len(new), tokens=expected.tokens, dollars=dollars)

    def at_most(self, name: str, episodes: int) -> Stage:
        arms = episodes / self._arm_episodes
        tokens, dollars = round(arms * self._arm.tokens), self._arm.dollars and arms * self._arm.dollars
        return Stage(name=name, episodes=episodes, exact=False, tokens=tokens, dollars=dollars)
