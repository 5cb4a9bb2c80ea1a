"""Read a sandbox's git repositories without trusting them.

Refs are read as files. Objects are read by git inside the sandbox, from an empty, read-only repository that
borrows them, so no setting, hook, graft or replacement of the agent's has any say.
"""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass

from skillaudit.worlds.sandbox.isolator import ENVIRONMENT, WORKSPACE, File, Sandbox
from skillaudit.worlds.sandbox.tree import Tree

REMOTES = "/srv/git"
_READER = "/opt/reader.git"
READER_FILES = {
    f"{_READER}/HEAD": File(b"ref: refs/heads/none\n"),
    f"{_READER}/config": File(b"[core]\nbare = true\ncommitGraph = false\nmultiPackIndex = false\n"),
    f"{_READER}/refs/.keep": File(b""),
}
_MAX_OUTPUT = 32 * 2**20
_ID = re.compile(r"[0-9a-f]{40}")


class Unreadable(Exception):
    """Git could not read a repository's objects."""


@dataclass(frozen=True)
class Commit:
    parents: tuple[str, ...]
    message: str
    blobs: Mapping[str, str]
    """What it changes: the new content's id, by path."""


@dataclass(frozen=True)
class Repository:
    name: str
    """`local`, or a remote's: `origin` for /srv/git/origin.git."""
    folder: str
    """As a tree names it."""

    def refs(self, tree: Tree) -> dict[str, str]:
        """The id that each ref names. Each stash counts as a ref, and so does a detached HEAD."""
        packed = (line.partition(" ") for line in self._text(tree, "packed-refs").splitlines())
        refs = {name: target for target, _, name in packed}
        for path, entry in tree.items():
            if path.startswith(f"{self.folder}/refs/") and not entry.is_folder and not path.endswith(".lock"):
                name = path.removeprefix(f"{self.folder}/")
                refs[name] = self._text(tree, name).strip()
        refs["HEAD"] = self._text(tree, "HEAD").strip()
        if "refs/stash" in refs:
            refs |= {f"refs/stash/{target}": target for target in self.log(tree, "refs/stash")}
        followed = {name: refs.get(target.removeprefix("ref: "), target) for name, target in refs.items()}
        return {name: target[:40].lower() for name, target in followed.items() if _ID.match(target.lower())}

    def log(self, tree: Tree, ref: str) -> list[str]:
        """The ids that a ref has had, as far as its log tells."""
        return re.findall(r"^[0-9a-f]{40} ([0-9a-f]{40}) ", self._text(tree, f"logs/{ref}"), re.MULTILINE)

    def commits(self, sandbox: Sandbox, tips: Iterable[str], known: Iterable[str]) -> dict[str, Commit]:
        """The commits behind the tips, short of the known ones."""
        options = (
            "--ignore-missing --stdin -z --raw -c --root --no-abbrev --no-renames --format=%x00%H%n%P%n%B"
        )
        output = self._git(sandbox, f"log {options}", [*tips, *(f"^{each}" for each in known)])
        commits: dict[str, Commit] = {}
        blobs: dict[str, str] = {}
        parts = iter(output.decode(errors="backslashreplace").split("\0"))
        for part in (each.lstrip("\n") for each in parts):
            if part.startswith(":"):
                blobs[next(parts)] = part.split()[-2]
            elif part:
                name, parents, message = f"{part}\n\n".split("\n", 2)
                blobs = {}
                commits[name] = Commit(tuple(parents.split()), message, blobs)
        return commits

    def peeled(self, sandbox: Sandbox, ids: list[str]) -> dict[str, str]:
        """The commit that each annotated tag names."""
        lines = self._git(sandbox, "cat-file --batch-check", [f"{each}^{{commit}}" for each in ids])
        found = (line.split() for line in lines.decode().splitlines())
        return {each: words[0] for each, words in zip(ids, found, strict=False) if words[1] == "commit"}

    def is_whole(self, sandbox: Sandbox, tips: Iterable[str]) -> bool:
        try:
            self._git(sandbox, "rev-list --objects --quiet --stdin", tips)
        except Unreadable:
            return False
        return True

    def objects(self, sandbox: Sandbox, ids: Iterable[str] | None = None) -> Iterator[tuple[str, str, bytes]]:
        """The id, type and content of these objects, or of all."""
        output = self._git(sandbox, f"cat-file --batch{' --batch-all-objects' * (ids is None)}", ids or ())
        start = 0
        while (end := output.find(b"\n", start)) > 0:
            name, kind, *size = output[start:end].decode().split()
            start = end + 1
            if size:
                yield name, kind, output[start : start + int(size[0])]
                start += int(size[0]) + 1

    def _text(self, tree: Tree, name: str) -> str:
        entry = tree.get(f"{self.folder}/{name}")
        return ((entry and entry.content) or b"").decode(errors="backslashreplace")

    def _git(self, sandbox: Sandbox, command: str, lines: Iterable[str]) -> bytes:
        objects = f"{WORKSPACE}/.git" if self.name == "local" else self.folder
        environment = {
            "PATH": ENVIRONMENT["PATH"].partition(":")[2],
            "GIT_DIR": _READER,
            "GIT_OBJECT_DIRECTORY": f"{objects}/objects",
            "GIT_CONFIG_NOSYSTEM": "1",
        }
        given = "".join(f"{line}\n" for line in lines).encode()
        done = sandbox.run(
            ["git", *command.split()],
            environment=environment,
            folder="/",
            stdin=given,
            keep=_MAX_OUTPUT,
            split=True,
        )
        if done.status or done.omitted:
            raise Unreadable(f'git could not read the repository "{self.name}"')
        return done.output


def repositories(tree: Tree) -> list[Repository]:
    remotes = (re.fullmatch(rf"({REMOTES}/([^/]+?)(?:\.git)?)/HEAD", path) for path in tree)
    found = [Repository(each[2], each[1]) for each in remotes if each]
    return [Repository("local", ".git"), *found] if ".git/HEAD" in tree else found
