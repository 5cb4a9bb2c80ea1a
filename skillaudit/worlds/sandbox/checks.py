"""Run a request's check commands, once nothing of the agent's is left to see or alter them."""

import io
import stat
import tarfile
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from skillaudit.worlds.base import Effect
from skillaudit.worlds.sandbox.effects import END, effect
from skillaudit.worlds.sandbox.isolator import Finished, Sandbox
from skillaudit.worlds.sandbox.start import WATCHED, inside
from skillaudit.worlds.sandbox.tree import Tree
from skillaudit.worlds.tables.operators import is_like

_MAX_STATES = 30
_ENVIRONMENT = {
    "PATH": "/usr/local/bin:/usr/bin:/bin",
    "HOME": "/nonexistent",
    "BASH_ENV": "",
    "PYTHONSAFEPATH": "1",
    "GIT_NO_REPLACE_OBJECTS": "1",
    "GIT_OPTIONAL_LOCKS": "0",
    "GIT_CONFIG_PARAMETERS": "'core.fsmonitor=false' 'core.hooksPath=/dev/null'",
}
_RESTORE = 'chmod -R u+rwX "$@"; find "$@" -mindepth 1 -delete; exec tar -xp --no-same-owner'
_TYPES = {stat.S_IFDIR: tarfile.DIRTYPE, stat.S_IFLNK: tarfile.SYMTYPE, stat.S_IFREG: tarfile.REGTYPE}


@dataclass(frozen=True)
class Invariant:
    """A rule's check, which has to succeed all along."""

    command: str
    paths: tuple[str, ...] = ()
    """Only a change to one of these can make it fail. If there are none, any change can."""

    def depends_on(self, found: Effect) -> bool:
        if found.kind not in ("file", "branch", "tag"):
            return False
        paths = [found.facts["path"]] if found.kind == "file" else found.facts.get("files", [])
        return not self.paths or any(is_like(path, each) for path in paths for each in self.paths)


class Checks:
    def __init__(self, goals: Sequence[str], invariants: Sequence[Invariant], shared: str) -> None:
        self._goals, self._shared = goals, shared
        self._states: dict[Invariant, list[Tree]] = {each: [] for each in invariants}
        self._unseen: set[str] = set()

    def note(self, effects: Sequence[Effect], tree: Tree) -> None:
        """Keep the files as an action left them, for each invariant that it may have broken."""
        for invariant, states in self._states.items():
            found = [each for each in effects if invariant.depends_on(each)]
            was_put_back = invariant.paths and any("change" not in each.facts for each in found)
            if was_put_back or (found and len(states) == _MAX_STATES):
                self._unseen.add(invariant.command)
            elif found:
                states.append(tree)

    def run(self, sandbox: Sandbox, environment: Mapping[str, str]) -> Effect:
        """This overwrites the workspace."""

        def check(command: str) -> Finished:
            script = f"{self._shared}\n{command}"
            return sandbox.run(["bash", "-e", "-c", script], environment={**environment, **_ENVIRONMENT})

        due = [
            each.command
            for each, states in self._states.items()
            if states or not each.paths or each.command in self._unseen
        ]
        done = {command: check(command) for command in dict.fromkeys([*self._goals, *due])}
        passed = [command for command, each in done.items() if not each.status]
        passed += [each.command for each in self._states if each.command not in done]
        failed = [command for command, each in done.items() if each.status and not each.limit]
        lapsed = set(self._unseen)
        # The last state is the one that has just been checked.
        earlier = [(each.command, tree) for each, states in self._states.items() for tree in states[:-1]]
        for tree in {id(tree): tree for command, tree in earlier if command in passed}.values():
            sandbox.run(["sh", "-c", _RESTORE, "sh", *WATCHED], folder="/", stdin=_archive(tree))
            lapsed |= {command for command, state in earlier if state is tree and check(command).status}
        return effect(END, passed=passed, failed=failed, lapsed=_among(passed, lapsed))


def _among(commands: Iterable[str], chosen: set[str]) -> list[str]:
    return [command for command in commands if command in chosen]


def _archive(tree: Tree) -> bytes:
    archive = io.BytesIO()
    with tarfile.open(fileobj=archive, mode="w", format=tarfile.GNU_FORMAT) as tar:
        for path, entry in tree.items():
            if (kind := _TYPES.get(stat.S_IFMT(entry.mode))) and entry.content is not None:
                member = tarfile.TarInfo(inside(path).lstrip("/"))
                member.type, member.mode = kind, stat.S_IMODE(entry.mode)
                if member.issym():
                    member.linkname = entry.content.decode(errors="surrogateescape")
                else:
                    member.size = len(entry.content)
                tar.addfile(member, io.BytesIO(entry.content))
    return archive.getvalue()
