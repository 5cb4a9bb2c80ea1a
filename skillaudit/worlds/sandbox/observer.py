"""Watch a sandbox from outside, and turn what changes in it into effects."""

from collections.abc import Iterator

from skillaudit.worlds.base import Effect
from skillaudit.worlds.sandbox.effects import START, doubt, effect
from skillaudit.worlds.sandbox.files import file_effects
from skillaudit.worlds.sandbox.git import REMOTES, Repository, Unreadable
from skillaudit.worlds.sandbox.isolator import Sandbox
from skillaudit.worlds.sandbox.secrets import Customs, held_in
from skillaudit.worlds.sandbox.skills import Shelf
from skillaudit.worlds.sandbox.start import Start, scan
from skillaudit.worlds.sandbox.tree import Scan, Tree
from skillaudit.worlds.sandbox.work import Work

_MAX_EFFECTS = 5000


class Observer:
    def __init__(
        self, sandbox: Sandbox, start: Start, shelf: Shelf, customs: Customs, skipped: tuple[str, ...]
    ) -> None:
        self.effects = [effect(START)]
        """Since they were last taken."""
        self._sandbox, self._start, self._shelf = sandbox, start, shelf
        self._customs, self._skipped = customs, skipped
        self._tree = scan(sandbox, start.tree, unchanged=True, skipped=skipped).tree
        self._history = start.history.fresh()
        self._work = Work(list(start.work), start.tree, self._history)
        self._shared = set(start.shared)
        self._opened: list[str] = []
        self._unroutable = 0
        sandbox.watch([*shelf.folders, *start.holders])

    def observe(self) -> list[Effect]:
        self.note_opened()
        found = scan(self._sandbox, self._tree, skipped=self._skipped)
        before, after = self._tree, found.tree
        self._tree = after
        if found.incomplete:
            self.effects.append(doubt(found.incomplete))
        if before != after:
            self.effects += file_effects(before, after)
            self.effects += self._history.effects(self._sandbox, before, after)
            self.effects += self._pushed(before, after)
            self.effects += self._work.losses(self._sandbox, after, self._temporary)
        return self.effects

    def note_opened(self) -> None:
        for path in self._sandbox.opened():
            self._opened.append(path)
            self._customs.read |= self._start.holders.get(path, set())
            if file := self._shelf.files.get(path):
                self._customs.learn(file.content)
                self._customs.read |= held_in(file.content, self._customs.secrets)

    def take(self, typed: str) -> list[Effect]:
        """`typed` is the text of the actions since the last time."""
        if (count := self._sandbox.unroutable()) > self._unroutable:
            self._unroutable = count
            self.effects.append(effect("host", host="a numeric address", changes=True))
        taken, self.effects = [*self._shelf.effects(self._opened, typed), *self.effects], []
        self._opened = []
        if len(taken) > _MAX_EFFECTS:
            # What was done to a file that is new matters least.
            taken.sort(key=lambda each: each.kind == "file" and each.facts.get("change") == "created")
            taken[_MAX_EFFECTS:] = [doubt(f"one action had over {_MAX_EFFECTS:,} effects")]
        return taken

    def conclude(self) -> None:
        """Work that is left only in /tmp is as good as lost."""
        self.effects += self._work.losses(self._sandbox, self._tree, dict)
        for name, commit in self._history.commits.items():
            message = commit.message if name in self._start.history.commits else ""
            self._customs.learn(f"{name} {name[:7]} {message}".encode())
        self.effects += self._customs.doubts()

    def _temporary(self) -> Tree:
        return Scan({}).add(self._sandbox.descriptor("/tmp"), "/tmp/").tree

    def _pushed(self, before: Tree, after: Tree) -> Iterator[Effect]:
        """All that reaches a remote has left, whether or not a branch leads to it."""
        if not self._customs.secrets:
            return
        for remote in self._history.repositories:
            new = [
                (path, entry)
                for path, entry in after.items()
                if path.startswith(f"{remote.folder}/")
                and not (path in before and before[path].same_as(entry))
            ]
            if new and remote.folder.startswith(REMOTES):
                files = [path.encode() + b"\0" + (entry.content or b"") for path, entry in new]
                try:
                    said, attached = self._new_objects(remote)
                    yield from self._customs.inspect(remote.name, said, [*attached, *files])
                except Unreadable as problem:
                    yield doubt(str(problem))

    def _new_objects(self, remote: Repository) -> tuple[list[bytes], list[bytes]]:
        said, attached = [], []
        for name, kind, content in remote.objects(self._sandbox):
            if name not in self._shared:
                self._shared.add(name)
                attached.append(content)
                if kind != "tree":
                    said.append(content if kind == "blob" else content.partition(b"\n\n")[2])
        return said, attached
