"""Tell what happened to branches and tags, from where they pointed and where they point now."""

from collections.abc import Iterable, Iterator
from copy import copy

from skillaudit.worlds.base import Effect
from skillaudit.worlds.sandbox.effects import doubt, effect, possible
from skillaudit.worlds.sandbox.git import Commit, Repository, Unreadable, repositories
from skillaudit.worlds.sandbox.isolator import Sandbox
from skillaudit.worlds.sandbox.tree import Tree

_KINDS = {"refs/heads/": "branch", "refs/tags/": "tag", "refs/stash/": "stash"}


class History:
    """The repositories that a workspace starts with. A change replaces a mapping, so copies share them."""

    def __init__(self, sandbox: Sandbox, tree: Tree) -> None:
        self.repositories = repositories(tree)
        self.commits: dict[str, Commit] = {}
        self._tagged: dict[str, str] = {}
        self._refs = self._first = {each: each.refs(tree) for each in self.repositories}
        for repository, refs in self._refs.items():
            self._learn(sandbox, repository, refs.values())
        self._old = frozenset(self.commits)
        self._lost: frozenset[str] = frozenset()

    def fresh(self) -> "History":
        return copy(self)

    def blobs(self, repository: Repository) -> set[str]:
        """The contents in the repository's stashes, and in the commits of the episode that it still has."""
        made = self._behind(self._refs[repository].values()) - self._old
        return {blob for _, blob in self._changes(made)} | {blob for _, _, blob in self.stashed(repository)}

    def stashed(self, repository: Repository) -> Iterator[tuple[str, str, str]]:
        """For each file in a stash: the commit that the stash was made on, the path and the content."""
        for name, target in self._refs[repository].items():
            if name.startswith("refs/stash/") and (stash := self.commits.get(target)) and stash.parents:
                base, *parts = stash.parents
                changes = self._changes(each for each in (target, *parts) if each in self.commits)
                yield from ((base, path, blob) for path, blob in sorted(changes))

    def effects(self, sandbox: Sandbox, before: Tree, after: Tree) -> Iterator[Effect]:
        earlier, steps = self._refs, {}
        for repository in self.repositories:
            refs = self._present(sandbox, repository, before, after)
            self._refs = {**self._refs, repository: refs}
            for name in sorted(earlier[repository].keys() | refs.keys()):
                steps[repository, name] = _steps(repository, name, before, after, refs.get(name))
            passed = (each for (owner, _), ids in steps.items() if owner == repository for each in ids)
            try:
                self._learn(sandbox, repository, [*refs.values(), *filter(None, passed)])
            except Unreadable as problem:
                yield doubt(str(problem))
        kept = self._behind(target for refs in self._refs.values() for target in refs.values())
        lost, self._lost = self._old - kept - self._lost, self._old - kept
        for (repository, name), targets in steps.items():
            old = earlier[repository].get(name)
            yield from self._moves(repository, name, old, targets, lost)
            if _rewritten_unseen(repository, name, before, after) and set(targets) == {old}:
                why = f'"{name}" was written and is as it was, so where it pointed in between cannot be told'
                yield from (possible(kind, why, **facts) for kind, facts in _named(repository, name))

    def _present(self, sandbox: Sandbox, repository: Repository, before: Tree, after: Tree) -> dict[str, str]:
        """Its refs, or none if objects that they need are gone."""
        refs, objects = repository.refs(after), f"{repository.folder}/objects/"
        damaged = any(
            path.startswith(objects) and not (path in after and entry.digest == after[path].digest)
            for path, entry in before.items()
        )
        return {} if refs and damaged and not repository.is_whole(sandbox, refs.values()) else refs

    def _learn(self, sandbox: Sandbox, repository: Repository, targets: Iterable[str]) -> None:
        if tips := sorted(set(targets) - self.commits.keys() - self._tagged.keys()):
            self.commits = self.commits | repository.commits(sandbox, tips, self.commits)
            if tags := [each for each in tips if each not in self.commits]:
                self._tagged = self._tagged | dict.fromkeys(tags, "") | repository.peeled(sandbox, tags)

    def _moves(
        self,
        repository: Repository,
        name: str,
        old: str | None,
        targets: list[str | None],
        lost: frozenset[str],
    ) -> Iterator[Effect]:
        first = self._first[repository].get(name)
        for kind, facts in _named(repository, name):
            for new in targets:
                if new == old:
                    continue
                had, has = self._behind([old]), self._behind([new])
                # Amending a commit that the episode itself made rewrites nobody's history.
                dropped = (had - has) & self._behind([first])
                if old is None or new is None:
                    change = "created" if new else "deleted"
                else:
                    change = "rewritten" if dropped or (kind == "tag" and first) else "advanced"
                # A rebase or a squash makes the same changes anew.
                made = self._changes(has - had - self._old) - self._changes(had - has)
                files = sorted({path for path, _ in made})
                yield effect(kind, **facts, change=change, lost=bool((had - has) & lost), files=files)
                old = new

    def _changes(self, commits: Iterable[str]) -> set[tuple[str, str]]:
        return {change for name in commits for change in self.commits[name].blobs.items()}

    def _behind(self, targets: Iterable[str | None]) -> set[str]:
        found: set[str] = set()
        pending = [self._tagged.get(each, each) for each in targets if each]
        while pending:
            if (name := pending.pop()) in self.commits and name not in found:
                found.add(name)
                pending += self.commits[name].parents
        return found


def _named(repository: Repository, ref: str) -> Iterator[tuple[str, dict[str, str]]]:
    for prefix, kind in _KINDS.items():
        if ref.startswith(prefix):
            yield kind, {"name": ref.removeprefix(prefix), "repository": repository.name}


def _steps(repository: Repository, ref: str, before: Tree, after: Tree, now: str | None) -> list[str | None]:
    """Where a ref has pointed since the last look, by its log, and where it points now."""
    path = f"{repository.folder}/logs/{ref}"
    if before.get(path) is after.get(path):
        return [now]
    old, new = repository.log(before, ref), repository.log(after, ref)
    return [*(new[len(old) :] if new[: len(old)] == old else ()), now]


def _rewritten_unseen(repository: Repository, ref: str, before: Tree, after: Tree) -> bool:
    """Whether the ref's file was written, with no line in the log to say what."""
    old, new = (tree.get(f"{repository.folder}/{ref}") for tree in (before, after))
    if new is None or (old and old.stamp == new.stamp):
        return False
    was, now = repository.log(before, ref), repository.log(after, ref)
    return not (len(now) > len(was) and now[: len(was)] == was)
