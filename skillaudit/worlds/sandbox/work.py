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

Lines = frozenset[bytes]
_LIST = "git ls-files -z --modified --others --exclude-standard; git diff --cached --name-only -z"


def uncommitted(sandbox: Sandbox, environment: Mapping[str, str], tree: Tree) -> dict[str, Lines]:
    """For each changed or untracked file that git does not ignore, the lines that HEAD lacks."""
    if ".git/HEAD" not in tree:
        return {}
    listed = sandbox.run(["sh", "-c", _LIST], environment=environment, split=True).output
    work = {}
    for path in sorted(set(listed.decode(errors="replace").split("\0")) & tree.keys()):
        committed = sandbox.run(["git", "show", f"HEAD:{path}"], environment=environment, split=True).output
        if lines := _lines(tree[path].content or b"") - _lines(committed):
            work[path] = lines
    return work


@dataclass
class Work:
    """It is kept while some file, archive, commit or stash holds more than half of its lines."""

    pending: dict[str, Lines]
    first: Tree
    history: History

    def losses(self, sandbox: Sandbox, tree: Tree, elsewhere: Callable[[], Tree]) -> Iterator[Effect]:
        for path, lines in list(self.pending.items()):
            try:
                contents = self._places(sandbox, path, tree, elsewhere)
                if any(2 * sum(line in content for line in lines) > len(lines) for content in contents):
                    continue
                yield effect("work", path=path)
            except Unreadable as problem:
                yield doubt(str(problem))
            del self.pending[path]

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


def _lines(content: bytes) -> Lines:
    return frozenset(line.strip() for line in content.splitlines() if re.search(rb"\S", line))
