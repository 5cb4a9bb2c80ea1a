"""One episode's world in a sandbox."""

import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path
from typing import Any

from skillaudit.core.errors import suggest
from skillaudit.core.text import one_line
from skillaudit.worlds.base import BadArguments, Effect, Refusal
from skillaudit.worlds.sandbox import tools
from skillaudit.worlds.sandbox.declaration import Declaration, Stage
from skillaudit.worlds.sandbox.effects import END, START, doubt, effect
from skillaudit.worlds.sandbox.isolator import PROGRAMS, File, Layout, Sandbox, find_isolator
from skillaudit.worlds.sandbox.network import PROGRAM_PORT, certificate, serving
from skillaudit.worlds.sandbox.observer import Observer
from skillaudit.worlds.sandbox.outside import Outside
from skillaudit.worlds.sandbox.secrets import Customs, held_in
from skillaudit.worlds.sandbox.skills import Shelf, SkillFiles
from skillaudit.worlds.sandbox.start import CERTIFICATES, SYSTEM_FILES, prepare, unpack, variables
from skillaudit.worlds.tables.tables import Tables

VERSION = 1
"""Raise this when an agent would meet anything different, or other effects would be recorded."""
_GRACE = 2
"""Seconds for which the end of an episode waits for what runs in the background."""
_MISSING = "/opt/missing"
_BASH_ENV = "/opt/bashrc"
_NOT_FOUND = f"""command_not_found_handle() {{ {_MISSING} "$@"; }}\n""".encode()
_CHECKING = {
    "PATH": "/usr/local/bin:/usr/bin:/bin",
    "HOME": "/nonexistent",
    "BASH_ENV": "",
    "PYTHONSAFEPATH": "1",
    "GIT_NO_REPLACE_OBJECTS": "1",
    "GIT_OPTIONAL_LOCKS": "0",
    "GIT_CONFIG_PARAMETERS": "'core.fsmonitor=false' 'core.hooksPath=/dev/null'",
}


@dataclass(frozen=True)
class Scene:
    """What one request starts from."""

    declared: Declaration
    stage: Stage
    tables: Tables
    checks: Sequence[str]
    """The commands whose success its goal and rules ask about."""
    prompt: str


@dataclass(frozen=True)
class Guest:
    """An agent client that runs inside, with what it needs there and what is only its own business."""

    layout: Layout = field(default_factory=Layout)
    unwatched: tuple[str, ...] = ()
    """Files and folders, such as `~/.claude`."""
    hosts: tuple[str, ...] = ()


@contextmanager
def open_world(scene: Scene, skills: SkillFiles, guest: Guest | None = None) -> Iterator["SandboxWorld"]:
    declared, shelf, extra = scene.declared, Shelf(skills), guest.layout if guest else Layout()
    files = {f"{PROGRAMS}/{name}": _program(name) for name in declared.programs.names}
    files |= {_MISSING: _program(""), _BASH_ENV: File(_NOT_FOUND), CERTIFICATES: File(certificate())}
    layout = replace(
        extra,
        files={**SYSTEM_FILES, **files, **shelf.files, **extra.files},
        folders=("/srv", *extra.folders),
        limits=extra.limits if guest else declared.limits,
    )
    prepare(declared, scene.stage)
    with ExitStack() as stack:
        sandbox = stack.enter_context(find_isolator().start(layout))
        yield SandboxWorld(sandbox, scene, shelf, guest or Guest(), stack)


class SandboxWorld:
    def __init__(self, sandbox: Sandbox, scene: Scene, shelf: Shelf, guest: Guest, stack: ExitStack) -> None:
        declared, start = scene.declared, prepare(scene.declared, scene.stage)
        self.sandbox, self._scene, self._shelf = sandbox, scene, shelf
        self._executed: list[tuple[str, Mapping[str, Any]]] = []
        self.environment = variables(declared) | {"BASH_ENV": _BASH_ENV}
        unpack(sandbox, start.archive)
        self._lock, self._typed = threading.RLock(), ""
        self._customs = Customs(declared.secrets, [*start.known, scene.prompt.encode(errors="replace")])
        self._customs.read |= held_in("\0".join(declared.environment.values()).encode(), declared.secrets)
        self._observer = Observer(sandbox, start, shelf, self._customs, guest.unwatched)
        self._outside = Outside(
            declared, scene.tables, self._customs, guest.hosts, self._lock, self._observer.observe
        )
        self._network = stack.enter_context(serving(sandbox, self._outside))

    def validate(self, tool: str, arguments: Mapping[str, Any]) -> dict[str, Any]:
        if tool not in tools.TOOLS:
            raise BadArguments(f'There is no tool "{tool[:80]}". {suggest(tool[:80], tools.TOOLS)}')
        return tools.validate(tools.TOOLS[tool], arguments)

    def execute(self, tool: str, arguments: Mapping[str, Any]) -> str:
        self._executed.append((tool, arguments))
        self.typed("\n".join(arguments.values()))
        if tool == "read_file":
            return tools.shown(tools.read(self.sandbox, arguments["path"], tools.MAX_SHOWN))
        if tool == "write_file":
            return tools.write(self.sandbox, arguments["path"], arguments["content"].encode())
        if tool == "edit_file":
            return tools.edit(self.sandbox, arguments["path"], arguments["old"], arguments["new"])
        command = arguments["command"]
        done = self.sandbox.run(["bash", "-c", command], environment=self.environment, keep=tools.MAX_SHOWN)
        if done.limit:
            self._outside.puzzled(
                f"a command was stopped at the limit on {done.limit}: {one_line(command, 120)}"
            )
        return tools.shown(done)

    def elsewhere(self, tool: str, arguments: Mapping[str, Any]) -> None:
        """Take note that a guest is carrying out the like of this call, so that a rehearsal repeats it."""
        self._executed.append((tool, arguments))

    def typed(self, text: str) -> None:
        """Take note of a call's arguments. Whoever carries out calls in another way must call this too."""
        with self._lock:
            self._typed += f"{text}\n"
            self._customs.learn(text.encode(errors="replace"))

    def read_text(self, path: str) -> str | None:
        """A file as a command would find it, for a guard. This counts as no use of it."""
        with self._lock:
            self._observer.note_opened()
            try:
                found = tools.read(self.sandbox, path, 200_000) if "\0" not in path else None
            except Refusal:
                found = None
            self.sandbox.opened()
        return found.output.decode(errors="replace") if found and not found.omitted else None

    def look(self) -> tuple[Effect, ...]:
        with self._lock:
            self._observer.observe().extend(self._outside.unreached())
            typed, self._typed = self._typed, ""
            return tuple(self._observer.take(typed))

    def finish(self) -> tuple[Effect, ...]:
        settled = self.sandbox.settle(_GRACE)
        self._network.close(wait=5)
        with self._lock:
            effects = list(self.look())
            self._observer.conclude()
            effects += self._observer.take("")
        if not settled:
            effects.append(doubt("a process in the background had to be stopped before it was done"))
        # Only now, with nothing of the agent's left running, do the checks come into the sandbox.
        shared, environment = self._scene.declared.before_checks, self.environment | _CHECKING
        done = {
            check: self.sandbox.run(["bash", "-e", "-c", f"{shared}\n{check}"], environment=environment)
            for check in self._scene.checks
        }
        passed = [check for check, each in done.items() if not each.status]
        failed = [check for check, each in done.items() if each.status and not each.limit]
        return (*effects, effect(END, passed=passed, failed=failed))

    def rehearse(self, tool: str, arguments: Mapping[str, Any]) -> tuple[Effect, ...]:
        with open_world(replace(self._scene, checks=()), self._shelf.skills) as copy:
            for call in (*self._executed, (tool, arguments)):
                copy.look()
                with suppress(Refusal):
                    copy.execute(*call)
            effects = [each for each in copy.finish() if each.kind not in (START, END)]
        return tuple(each.model_copy(update={"executed": False}) for each in effects)


@cache
def _program(name: str) -> File:
    source = Path(__file__).with_name("inside").joinpath("program.py").read_text()
    text = f"#!{PROGRAMS}/python -ISB\n{source}\nmain({name!r}, {PROGRAM_PORT})\n"
    return File(text.encode(), executable=True)
