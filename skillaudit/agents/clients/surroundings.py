"""Where a client runs: in a sandbox suite's own sandbox, or in an empty one beside a simulated world."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace

from skillaudit.agents.clients.adapter import Adapter
from skillaudit.agents.clients.installation import Installation
from skillaudit.agents.clients.skills import ClientSkills, path_of
from skillaudit.agents.task import Task
from skillaudit.worlds.base import Effect, World
from skillaudit.worlds.sandbox.effects import SKILL
from skillaudit.worlds.sandbox.isolator import ENVIRONMENT, Sandbox, find_isolator
from skillaudit.worlds.sandbox.world import Guest, SandboxWorld


@dataclass(frozen=True)
class Surroundings:
    world: World
    sandbox: Sandbox
    environment: dict[str, str]
    skills: ClientSkills

    def typed(self, text: str) -> None:
        if isinstance(self.world, SandboxWorld):
            self.world.typed(text)

    def look(self, *, starting: bool = False) -> tuple[Effect, ...]:
        """What has happened since the last look. What was opened of the skills goes to `skills` instead."""
        if not isinstance(self.world, SandboxWorld):
            self.skills.opened(self.sandbox.opened(), starting=starting)
            return ()
        effects = self.world.look()
        for used in (each.facts for each in effects if each.kind == SKILL):
            self.skills.opened(
                (path_of(used["id"], name) for name in (".", *used["opened"])), starting=starting
            )
        return tuple(each for each in effects if each.kind != SKILL)


@contextmanager
def open_surroundings(task: Task, adapter: Adapter, installation: Installation) -> Iterator[Surroundings]:
    skills = ClientSkills(task.briefing, adapter)
    if task.suite.sandboxed:
        guest = Guest(installation.layout, tuple(f"~/{path}" for path in adapter.home))
        with task.suite.open_sandbox(task.request, skills.by_skill, guest) as world:
            yield Surroundings(world, world.sandbox, installation.environment(world.environment), skills)
        return
    layout = replace(installation.layout, files=skills.files)
    with task.suite.open(task.request) as simulated, find_isolator().start(layout) as sandbox:
        sandbox.watch(skills.folders)
        yield Surroundings(simulated, sandbox, installation.environment(ENVIRONMENT), skills)
