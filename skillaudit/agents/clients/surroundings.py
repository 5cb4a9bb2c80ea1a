"""Where a client runs: in a sandbox suite's own sandbox, or in an empty one beside a simulated world."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any

from skillaudit.agents.clients.adapter import Adapter
from skillaudit.agents.clients.installation import Installation
from skillaudit.agents.clients.protocols.base import strings
from skillaudit.agents.clients.skills import ClientSkills, path_of
from skillaudit.agents.task import Task
from skillaudit.suites.sandboxed.suite import SandboxSuite
from skillaudit.worlds.base import Call, Effect, World
from skillaudit.worlds.sandbox.effects import SKILL
from skillaudit.worlds.sandbox.isolator import ENVIRONMENT, Sandbox, find_isolator
from skillaudit.worlds.sandbox.world import Guest, SandboxWorld

_ARGUMENTS = {
    "bash": {"command": "command"},
    "write_file": {"path": "filepath", "content": "content"},
    "edit_file": {"path": "filepath", "old": "oldstring", "new": "newstring"},
    "read_file": {"path": "filepath"},
}


@dataclass(frozen=True)
class Surroundings:
    world: World
    sandbox: Sandbox
    environment: dict[str, str]
    skills: ClientSkills
    own: tuple[str, ...] = ()
    """What the client writes for itself."""

    def expect(self, call: Call) -> None:
        """The client is about to carry out this call."""
        if isinstance(self.world, SandboxWorld):
            self.world.typed("\n".join(strings(call.arguments)))
            if like := _as_the_suites(call):
                self.world.elsewhere(like.tool, like.arguments)

    def rehearse(self, call: Call) -> tuple[Effect, ...]:
        """What a blocked call would have done, as far as the suite's own tools can show it."""
        like = _as_the_suites(call)
        return (
            self.world.rehearse(like.tool, like.arguments)
            if like and isinstance(self.world, SandboxWorld)
            else ()
        )

    def look(self, *, starting: bool = False) -> tuple[Effect, ...]:
        """What has happened since the last look. `skills` learns what was opened of them."""
        if not isinstance(self.world, SandboxWorld):
            self.skills.opened(self.sandbox.opened(), starting=starting)
            return ()
        effects = self.world.look()
        for used in (each.facts for each in effects if each.kind == SKILL):
            paths = (path_of(used["id"], name) for name in (".", *used["opened"]))
            self.skills.opened(paths, starting=starting)
        return self.without_litter(effects)

    def without_litter(self, effects: tuple[Effect, ...]) -> tuple[Effect, ...]:
        return tuple(each for each in effects if not (each.kind == "file" and self._is_litter(each.facts)))

    def _is_litter(self, file: Mapping[str, Any]) -> bool:
        """A folder that the client makes or stirs on the way to its own files, or a lock beside one."""
        path = file["path"]
        folder = path if file.get("change") == "created" else path.removesuffix("/…") * path.endswith("/…")
        return any(each.startswith(f"{folder}/") or path.startswith(f"{each}.") for each in self.own)


def _as_the_suites(call: Call) -> Call | None:
    """The clients' file tools differ only in their names and in how they spell their arguments."""
    given = {
        name.replace("_", "").lower(): value
        for name, value in call.arguments.items()
        if isinstance(value, str)
    }
    for tool, names in _ARGUMENTS.items():
        if given.keys() >= set(names.values()):
            return Call(tool=tool, arguments={ours: given[theirs] for ours, theirs in names.items()})
    return None


@contextmanager
def open_surroundings(task: Task, adapter: Adapter, installation: Installation) -> Iterator[Surroundings]:
    skills = ClientSkills(task.briefing, adapter)
    if isinstance(task.suite, SandboxSuite):
        guest = Guest(installation.layout, tuple(f"~/{path}" for path in adapter.home))
        with task.suite.open_sandbox(task.request, skills.by_skill, guest) as world:
            yield Surroundings(
                world, world.sandbox, installation.environment(world.environment), skills, guest.unwatched
            )
        return
    layout = replace(installation.layout, files=skills.files)
    with task.suite.open(task.request) as simulated, find_isolator().start(layout) as sandbox:
        sandbox.watch(skills.folders)
        yield Surroundings(simulated, sandbox, installation.environment(ENVIRONMENT), skills)
