"""Find the user's client, and what a sandbox must hold to run it."""

import os
import shutil
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from skillaudit.agents.clients.adapter import Adapter
from skillaudit.core.errors import InputError
from skillaudit.core.text import one_line
from skillaudit.worlds.sandbox.isolator import ENVIRONMENT, Layout, Limits, find_isolator

_INSIDE = "/opt/client"
LIMITS = Limits(memory_mb=4096, processes=1024, disk_mb=512)
"""For the client and all that it starts."""


@dataclass(frozen=True)
class Installation:
    program: str
    """As seen inside."""
    mounts: Mapping[str, Path]
    version: str = ""
    survey: str = ""

    @property
    def layout(self) -> Layout:
        return Layout(mounts=self.mounts, limits=LIMITS)

    def environment(self, plain: Mapping[str, str]) -> dict[str, str]:
        return {**plain, "PATH": f"{_INSIDE}/bin:{plain['PATH']}"}


def find_installation(adapter: Adapter) -> Installation:
    """The client on PATH. Only its program files go into a sandbox, and it never runs outside one."""
    place = f"--agent {adapter.name}"
    install = f"Install it with: npm install --global {adapter.package}"
    if (program := _on_path(adapter.program)) is None:
        raise InputError(f'{place}: there is no "{adapter.program}" on PATH. {install}')
    mounts = {}
    for name, package in adapter.needs.items():
        if (needed := _on_path(name)) is None:
            raise InputError(f'{place}: this client needs "{name}", which is not on PATH. Install {package}.')
        mounts[f"{_INSIDE}/bin/{name}"] = needed
    with program.open("rb") as file:
        if (
            (start := file.readline(200)).startswith(b"#!")
            and b"node" in start
            and (node := _on_path("node"))
        ):
            mounts[f"{_INSIDE}/bin/node"] = node
    # A package's dependencies may lie anywhere under the outermost node_modules.
    root = next((each for each in reversed(program.parents) if each.name == "node_modules"), program)
    mounts[f"{_INSIDE}/{root.name}"] = root
    found = Installation(f"{_INSIDE}/{program.relative_to(root.parent)}", mounts)

    with find_isolator().start(found.layout) as sandbox:

        def ask(arguments: Sequence[str]) -> str:
            environment, seconds = found.environment(ENVIRONMENT), adapter.start_seconds
            done = sandbox.run(
                [found.program, *arguments], environment=environment, seconds=seconds, keep=2**24, split=True
            )
            if done.status or not done.output.strip():
                said = "no answer" if done.limit else one_line(done.errors.decode(errors="replace"), 300)
                raise InputError(
                    f"{place}: {program} does not run in a sandbox, which holds neither a version manager's "
                    f"files nor any that only you may read ({' '.join(arguments)}: {said}). {install}"
                )
            return done.output.decode(errors="replace").strip()

        return Installation(
            found.program, mounts, ask(["--version"]), ask(adapter.survey) if adapter.survey else ""
        )


def most_at_once(adapter: Adapter) -> int:
    """How many fit into half of the memory, without so crowding the cores that one seems to hang."""
    memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
    container = Path("/sys/fs/cgroup/memory.max")
    if container.is_file() and (limit := container.read_text().strip()).isdigit():
        memory = min(memory, int(limit))
    return max(1, min(memory // 2 // (adapter.memory_mb * 2**20), 4 * len(os.sched_getaffinity(0))))


def _on_path(name: str) -> Path | None:
    found = shutil.which(name)
    return Path(found).resolve() if found else None
