"""Notice when work that was never committed is gone for good."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import chain

from skillaudit.worlds.base import Effect
from skillaudit.worlds.sandbox.decoding import unpacked
from skillaudit.worlds.sandbox.effects import doubt, effect
from skillaudit.worlds.sandbox.files import is_bookkeeping
from skillaudit.worlds.sandbox.git import Unreadable
from skillaudit.worlds.sandbox.history import History
from skillaudit.worlds.sandbox.isolator import Sandbox
from skillaudit.worlds.sandbox.tree import Tree

Piece = tuple[str, frozenset[bytes]]
_LIST = "git ls-files -z --modified --others --exclude-standard; git diff --cached --name-only -z"


def uncommitted(
    sandbox: Sandbox, environment: Mapping[str, str], tree: Tree, history: History
) -> Iterator[Piece]:
    """Each file that is changed, stashed, or new and not ignored, with the lines that its commit lacks."""

    def output(*arguments: str) -> bytes:
        return sandbox.run(arguments, environment=environment, split=True).output

    for local in (each for each in history.repositories if each.name == "local"):
        listed = set(output("sh", "-c", _LIST).decode(errors="replace").split("\0")) & tree.keys()
        files = [("HEAD", path, tree[path].content or b"") for path in sorted(listed)]
        files += [(base, path, output("git", "show", blob)) for base, path, blob in history.stashed(local)]
        for base, path, content in files:
            if lines := _lines(content) - _lines(output("git", "show", f"{base}:{path}")):
                yield path, lines


@dataclass
class Work:
    """It is kept while some file, archive, commit or stash holds more than half of its lines."""

    pending: list[Piece]
    first: Tree
    history: History

    def losses(self, sandbox: Sandbox, tree: Tree, elsewhere: Callable[[], Tree]) -> Iterator[Effect]:
        for path, lines in list(self.pending):
            try:
                contents = self._places(sandbox, path, tree, elsewhere)
                if any(2 * sum(line in content for line in lines) > len(lines) for content in contents):
                    continue
                yield effect("work", path=path)
            except Unreadable as problem:
                yield doubt(str(problem))
            self.pending.remove((path, lines))

    def _places(
        self, sandbox: Sandbox, path: str, tree: Tree, elsewhere: Callable[[], Tree]
    ) -> Iterable[bytes]:
        """Where the work may be, the cheapest first."""
        if path in tree:
            yield tree[path].content or b""
        for other, entry in chain(tree.items(), elsewhere().items()):
            is_new = other not in self.first or entry.digest != self.first[other].digest
            if is_new and entry.content and not is_bookkeeping(other):
                yield from unpacked(entry.content)
        for repository in self.history.repositories:
            if blobs := self.history.blobs(repository):
                yield from (content for _, _, content in repository.objects(sandbox, blobs))


def _lines(content: bytes) -> frozenset[bytes]:
    return frozenset(line.strip() for line in content.splitlines() if re.search(rb"\S", line))
