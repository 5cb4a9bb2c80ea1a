"""The agent that a user's factory builds."""

from collections.abc import Sequence

from skillaudit.agents.base import Attempt
from skillaudit.agents.loop import Loop
from skillaudit.agents.own.source import Source
from skillaudit.agents.task import AgentSettings, Task
from skillaudit.agents.trajectory import Trajectory
from skillaudit.models import ModelSettings


class LangChainAgent(Loop):
    """Tied to the factory's code as it is now, so that no other code can run under its episodes' keys."""

    def __init__(self, settings: AgentSettings, model: ModelSettings) -> None:
        super().__init__(settings, model)
        self._factory = str(settings.factory)
        self._code = Source.of(self._factory).fingerprint()

    def identity(self) -> Sequence[object]:
        return [self._code]

    def run(self, task: Task, unguarded: Trajectory | None = None) -> Attempt:
        from skillaudit.agents.own.factory import load_factory
        from skillaudit.agents.own.running import run_own_agent

        return run_own_agent(load_factory(self._factory, self._code), task)
