"""What an isolator offers: a fresh sandbox that runs commands. Another one fills the same two protocols."""

import socket
from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, Protocol

from skillaudit.core.errors import IncompleteError

WORKSPACE = "/workspace"
HOME = "/home/user"
PROGRAMS = "/opt/bin"
"""First on `PATH`."""
ENVIRONMENT = {
    "PATH": f"{PROGRAMS}:/usr/local/bin:/usr/bin:/bin",
    "HOME": HOME,
    "USER": "user",
    "SHELL": "/bin/bash",
    "LANG": "C.UTF-8",
    "TERM": "dumb",
    "TZ": "UTC",
}

Limit = Literal["time", "memory", "processes", "disk", "output"]


class SandboxError(IncompleteError):
    """A sandbox broke, which is no doing of the agent's."""


@dataclass(frozen=True)
class Limits:
    seconds: float = 20
    """For one command."""
    memory_mb: int = 1024
    processes: int = 128
    """Threads count too."""
    disk_mb: int = 128
    """For each writable folder. One file may take half."""


@dataclass(frozen=True)
class File:
    content: bytes
    executable: bool = False


@dataclass(frozen=True)
class Layout:
    """What a sandbox holds beside the system's read-only folders. Paths are absolute, as seen inside."""

    files: Mapping[str, File] = field(default_factory=dict)
    """Read-only, and outside the writable folders."""
    mounts: Mapping[str, Path] = field(default_factory=dict)
    """Files or folders of the host, read-only. Any user must be allowed to read what is in them."""
    folders: tuple[str, ...] = ()
    """Writable and empty at first, as the workspace, the home folder and /tmp are."""
    limits: Limits = Limits()


@dataclass(frozen=True)
class Finished:
    status: int
    """As a shell gives it: 128 and the signal's number for a command that was killed."""
    output: bytes
    errors: bytes = b""
    limit: Limit | None = None
    """The limit that ended the command."""
    omitted: int = 0
    """How many bytes are missing from the middle of the output."""


class Sandbox(Protocol):
    """It has no network and none of the host's environment. Its methods may be called from any thread."""

    def run(
        self,
        arguments: Sequence[str],
        *,
        environment: Mapping[str, str] = ENVIRONMENT,
        folder: str = WORKSPACE,
        stdin: bytes = b"",
        seconds: float | None = None,
        keep: int = 2**20,
        split: bool = False,
    ) -> Finished:
        """Run a program to its end. What it starts in the background goes on, unless it meets a limit.

        Of its output, `keep` bytes are kept: the start and the end. `split` keeps errors apart.
        """
        ...

    def listen(self, port: int, kind: socket.SocketKind = socket.SOCK_STREAM) -> socket.socket:
        """A socket for the host to serve on, which programs inside reach at this loopback port."""
        ...

    def descriptor(self, folder: str) -> int:
        """An open descriptor of a folder of the layout. Whoever reads through it must follow no link."""
        ...

    def watch(self, paths: Sequence[str]) -> None:
        """Note from now on when these files or folders, or the entries of these folders, are opened."""
        ...

    def opened(self) -> list[str]:
        """The watched paths that were opened since the last call. If in doubt, all of them."""
        ...

    def unroutable(self) -> int:
        """How often a program has tried to reach an address outside the sandbox."""
        ...

    def settle(self, seconds: float) -> bool:
        """Wait so long for all processes to end, then kill the rest. Whether none was ever cut short."""
        ...


class Isolator(Protocol):
    def require(self) -> None:
        """Raise `InputError`, with what to install or allow, unless sandboxes work on this machine."""
        ...

    def start(self, layout: Layout) -> AbstractContextManager[Sandbox]:
        """A fresh sandbox, of which no process or file is left afterwards. Raises `SandboxError`."""
        ...


def find_isolator() -> Isolator:
    """This machine's isolator. There is no fallback: without one this raises `InputError`."""
    from skillaudit.worlds.sandbox.bubblewrap import BUBBLEWRAP

    BUBBLEWRAP.require()
    return BUBBLEWRAP
