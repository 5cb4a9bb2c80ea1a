"""What every agent offers, and how `--agent` chooses one."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Protocol, runtime_checkable

from skillaudit.agents.task import AgentSettings, Task
from skillaudit.agents.trajectory import Trajectory
from skillaudit.core.errors import InputError, suggest
from skillaudit.core.plugins import Plugins
from skillaudit.models import ModelSettings

AGENTS = Plugins(
    "skillaudit.agents",
    {
        "loop": "skillaudit.agents.loop:Loop",
        "langchain": "skillaudit.agents.own.agent:LangChainAgent",
        "claude-code": "skillaudit.agents.clients.claude_code:AGENT",
        "codex": "skillaudit.agents.clients.codex:AGENT",
        "gemini": "skillaudit.agents.clients.gemini:AGENT",
        "opencode": "skillaudit.agents.clients.opencode:AGENT",
    },
)
"""Each is called with the `AgentSettings` and the `ModelSettings`, and may refuse them with InputError."""


@dataclass(frozen=True)
class Attempt:
    trajectory: Trajectory
    fatal: bool = False
    """The error would meet every other episode too."""


class Agent(Protocol):
    """Runs episodes. One agent serves many threads, and is pickled for a cluster's workers."""

    def identity(self) -> Sequence[object]:
        """JSON values that hold all about the agent that can change an episode, such as its version."""
        ...

    def check(self) -> None:
        """Called before a run's first new episode. ModelError stops the run, and InputError the command."""
        ...

    def run(self, task: Task, unguarded: Trajectory | None = None) -> Attempt:
        """One episode in a fresh world. A failure outside the agent is an errored trajectory.

        `unguarded` is the same task's trajectory without the guard, which an agent may replay or ignore.
        """
        ...


@runtime_checkable
class FindsSkills(Protocol):
    """An agent that is a program of its own, and finds the arm's skills on a disk."""

    version: str
    prompt_tokens: int
    """About how long its own prompt and tools are."""

    def most_at_once(self) -> int:
        """How many of its episodes this machine has room for."""
        ...


def load_agent(settings: AgentSettings, model: ModelSettings) -> Agent:
    """The built-in loop, the user's `module:function`, or the agent of that name."""
    name = settings.factory or "loop"
    is_code = ":" in name or name.endswith(".py")
    make: Callable[[AgentSettings, ModelSettings], Agent] | None = AGENTS.load(
        "langchain" if is_code else name
    )
    if make is None:
        raise InputError(
            f"--agent {name}: there is no such agent. {suggest(name, AGENTS.names() - {'langchain'})} "
            "For your own, write it as MODULE:FUNCTION or FILE.py:FUNCTION."
        )
    return make(settings, model)
