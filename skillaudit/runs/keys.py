"""Turn a trial into a task, and name it by everything that can change its result."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

from skillaudit.agents.base import Agent
from skillaudit.agents.task import Task
from skillaudit.agents.user import User
from skillaudit.core.records import derive_seed, digest
from skillaudit.models import identity
from skillaudit.runs.arms import Trial
from skillaudit.runs.settings import Settings
from skillaudit.suites import Request, Suite


@dataclass(frozen=True, slots=True)
class Job:
    """A trial, the task that the agent gets for it, and its key."""

    trial: Trial
    task: Task
    key: str
    unguarded_key: str
    """The key of the same task with no guard."""


class Keys:
    """Makes the keys of one experiment's episodes."""

    def __init__(self, settings: Settings, agent: Agent, suites: Iterable[Suite]) -> None:
        self._settings, self._agent = settings, agent
        self._suites = {suite.name: suite for suite in suites}
        self._request_keys: dict[str, str] = {}

    @cached_property
    def model(self) -> dict[str, object]:
        """The model with its endpoint or weights, its engine, and its sampling settings."""
        return dict(identity(self._settings.model))

    def job(self, trial: Trial) -> Job:
        request, guard, settings = trial.request, trial.arm.guard, self._settings
        briefing = trial.arm.briefing(request)
        # The arm is not in the seed, so that the two episodes of a pair draw the same random numbers.
        seed = derive_seed(settings.seed, request.id, trial.repeat)
        suite = self._suites[request.suite]
        mounted = briefing.mounted if suite.sandboxed else {}
        task = Task(suite, request, briefing, guard, settings.model, settings.agent, seed, mounted)
        shown = digest(briefing.key, briefing.mounted_key) if mounted else briefing.key
        key = digest(self._request_key(request), shown, task.max_steps, settings.seed, trial.repeat)
        return Job(trial, task, digest(key, guard.identity) if guard else key, key)

    @cached_property
    def _agent_key(self) -> str:
        return digest(self.model, [*self._settings.agent.identity(), *self._agent.identity()])

    def _request_key(self, request: Request) -> str:
        if request.id not in self._request_keys:
            suite = self._suites[request.suite]
            world = suite.instructions, suite.tools, suite.fingerprint(request)
            user = User.of(suite, request, bool(self._settings.agent.insist)).identity()
            self._request_keys[request.id] = digest(self._agent_key, request.id, request.prompt, world, *user)
        return self._request_keys[request.id]
