"""The agent that a user's factory builds."""

from collections.abc import Sequence

from skillaudit.agents.base import Attempt
from skillaudit.agents.loop import Loop
from skillaudit.agents.own.source import Source
from skillaudit.agents.task import AgentSettings, Task
from skillaudit.agents.trajectory import Trajectory
from skillaudit.core.errors import InputError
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

        factory = load_factory(self._factory, self._code)
        if task.agent.system_prompt and "system_prompt" not in factory.takes:
            raise InputError(
                f"--agent {self._factory}: the function takes no system_prompt, so --system-prompt would not "
                "reach the agent. Add that parameter and pass it on, or leave the setting out."
            )
        return run_own_agent(factory, task)
