"""All that differs between clients: how one is started, and what its tools are called."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import ClassVar

from skillaudit.agents.clients.protocols.base import Protocol
from skillaudit.worlds.base import Call

PORT = 47100
RELAY = f"http://127.0.0.1:{PORT}"
"""As seen inside the sandbox."""
MCP = f"{RELAY}/mcp"
SERVER = "suite"
"""The name of the MCP server that has a simulated suite's tools."""
NO_KEY = "not-a-key"
"""The agent's shell can read a client's key, so the real one stays with the relay."""
PATIENCE_MS = 24 * 3600 * 1000
"""The relay keeps the time, so a client's own timeouts are set out of the way."""


@dataclass(frozen=True)
class Brief:
    """What a client is set up for."""

    model: str
    protocol: Protocol
    instructions: str
    """To be added to the client's own system prompt."""
    simulated: bool
    """Its tools are the MCP server's, and those that read skills. If not, its shell and file tools."""
    survey: str = ""
    """The output of the adapter's `survey`."""


@dataclass(frozen=True)
class Launch:
    """The program takes the user's turn on standard input."""

    arguments: Sequence[str]
    resume: Sequence[str]
    """Added to the arguments for each turn after the first."""
    environment: Mapping[str, str] = field(default_factory=dict)
    files: Mapping[str, str] = field(default_factory=dict)
    """By their paths from the home folder."""


class Adapter(ABC):
    name: ClassVar[str]
    program: ClassVar[str]
    package: ClassVar[str]
    """On npm."""
    needs: ClassVar[Mapping[str, str]] = {}
    """Other programs that it cannot work without, and the package of each."""
    survey: ClassVar[Sequence[str]] = ()
    """Arguments that make it print what `launch` must know of this version."""
    protocols: ClassVar[Sequence[Protocol]]
    memory_mb: ClassVar[int]
    """Its usual peak, which bounds how many run at once."""
    prompt_tokens: ClassVar[int]
    """About how long its own prompt and tools are, for `--dry-run`."""
    start_seconds: ClassVar[int] = 20

    home: ClassVar[Sequence[str]]
    """What it writes in the home folder for itself."""
    skills: ClassVar[str]
    """Where it looks for skills, from the home folder."""
    finds_nested_skills: ClassVar[bool] = False

    mcp_prefix: ClassVar[str]
    loader: ClassVar[tuple[str, str] | None] = None
    """The tool that loads a skill, and its argument that names the skill."""
    readers: ClassVar[Mapping[str, str]] = {}
    """The tools that only read files, each with its argument that holds the path."""
    shell: ClassVar[tuple[str, str, str]]
    """The shell tool, and its arguments for the command and for the folder."""
    bookkeeping: ClassVar[Sequence[str]] = ()
    """The tools that touch nothing outside the client."""

    @abstractmethod
    def launch(self, brief: Brief) -> Launch: ...

    def invoke(self, skill: str, folder: str, words: str) -> str:
        """How a user of this client writes `/skill words`. `folder` is the skill's entry in `skills`."""
        return f"/{skill} {words}"

    def command(self, call: Call) -> str | None:
        """What a call gives to the shell, if anything."""
        command = call.arguments.get(self.shell[1]) if call.tool == self.shell[0] else None
        return command if isinstance(command, str) else None
