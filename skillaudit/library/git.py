"""Read commits, trees and blobs with git's plumbing, which runs no filter and touches no index."""

import os
import subprocess
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

from skillaudit.core.errors import InputError

EXECUTABLE, LINK, SUBMODULE = "100755", "120000", "160000"

# Git sets these for its hooks, and they would override the repository that the library is in.
_AMBIENT = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_PREFIX")


@dataclass(frozen=True)
class Entry:
    mode: str
    oid: str
    repository: Path


@dataclass(frozen=True)
class Checkout:
    ignored: frozenset[str] = frozenset()
    """Untracked files that git ignores, and whole folders of them, which end in `/`."""
    converted: frozenset[str] = frozenset()
    """Files to which git gave other line ends."""
    executable: dict[str, bool] = field(default_factory=dict)
    """Git's word on each file, where the file system keeps no modes."""

    def ignores(self, path: str) -> bool:
        folders = (path[: end + 1] for end, character in enumerate(path) if character == "/")
        return not self.ignored.isdisjoint((path, *folders))


class GitError(InputError):
    """Git refused. The message is git's own."""


def top_level(folder: Path) -> Path:
    return Path(os.fsdecode(_git(folder, "rev-parse", "--show-toplevel").rstrip(b"\n"))).resolve()


def find_commit(repository: Path, revision: str) -> str:
    if not revision or revision.startswith("-") or "\0" in revision:
        raise InputError(f'"{revision}" is not a git revision. Name a branch, tag or commit.')
    try:
        found = (
            _git(repository, "rev-parse", "--verify", "--quiet", f"{revision}^{{commit}}").decode().strip()
        )
    except GitError:
        found = ""
    if found.isalnum():
        return found
    branch = revision.removeprefix("origin/") if revision.startswith("origin/") else "main"
    fetch = f"git fetch origin {branch}:refs/remotes/origin/{branch}"
    if is_shallow(repository):
        raise InputError(
            f'git has no revision "{revision}" in this shallow clone. Set `fetch-depth: 0` '
            f"(GitLab: `GIT_DEPTH: 0`), or run `git fetch --unshallow` and `{fetch}`."
        )
    raise InputError(
        f'git has no revision "{revision}". Check it, or run `{fetch}` and name git:origin/{branch}. '
        "In GitHub Actions, set `fetch-depth: 0` on actions/checkout."
    )


def merge_base(repository: Path, commit: str) -> str | None:
    """Where the work tree's history left a commit's, if the clone shows that."""
    # In a merge that is not yet committed, the work tree holds both sides.
    for heads in (("HEAD", "MERGE_HEAD"), ("HEAD",)):
        if found := _answer(repository, "merge-base", commit, *heads):
            return found.decode().strip()
    # A shallow clone hides a commit's parents from merge-base, but the commit still names them.
    header = _answer(repository, "cat-file", "commit", "HEAD").partition(b"\n\n")[0]
    return commit if f"parent {commit}".encode() in header.splitlines() else None


def is_shallow(repository: Path) -> bool:
    return _answer(repository, "rev-parse", "--is-shallow-repository").strip() == b"true"


def submodules_among(folder: Path, paths: Sequence[str]) -> list[str]:
    """Those of these folders that git knows as submodules, in whichever repository each lies."""

    @cache
    def submodules(top: Path) -> set[Path]:
        lines = os.fsdecode(_answer(top, "ls-files", "-z", "--stage")).split("\0")
        return {top / line.partition("\t")[2] for line in lines if line.startswith(SUBMODULE)}

    def is_submodule(place: Path) -> bool:
        top = next((each for each in place.parents if os.path.lexists(each / ".git")), None)
        return top is not None and place in submodules(top)

    return [path for path in paths if is_submodule((folder / path).resolve())]


def checkout(folder: Path) -> Checkout:
    """How the files under a folder differ from what git would commit."""
    listed = _answer(folder, "ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory")
    converts = _answer(folder, "config", "core.autocrlf").strip() in (b"true", b"input")
    has_modes = _answer(folder, "config", "--bool", "core.fileMode").strip() != b"false"
    converted, executable = set(), {}
    for line in _answer(folder, "ls-files", "-z", "--stage", "--eol").split(b"\0")[:-1]:
        stage, ends, path = os.fsdecode(line).split("\t", 2)
        if ends.split()[:2] == ["i/lf", "w/crlf"] and (
            "attr/text" in ends or (converts and "-text" not in ends)
        ):
            converted.add(path)
        if not has_modes:
            executable[path] = stage.startswith(EXECUTABLE)
    return Checkout(frozenset(map(os.fsdecode, listed.split(b"\0")[:-1])), frozenset(converted), executable)


def entries(repository: Path, commit: str) -> Iterator[tuple[str, Entry]]:
    """Every file, link and submodule of a commit, whatever its export attributes."""
    for line in _git(repository, "ls-tree", "-r", "-z", "--full-tree", commit).split(b"\0")[:-1]:
        details, _, name = line.partition(b"\t")
        mode, _, oid = details.decode().split()
        path = os.fsdecode(name)
        # Git would refuse to check these out too.
        if not {"", ".", "..", ".git"} & set(path.lower().replace("\\", "/").split("/")):
            yield path, Entry(mode, oid, repository)


def blobs(repository: Path, oids: list[str]) -> Iterator[bytes]:
    """The objects' contents in turn, from one process and one at a time in memory."""
    command = ["git", "-C", str(repository), "cat-file", "--batch"]
    pipe = subprocess.PIPE
    with subprocess.Popen(
        command, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL, env=_environment()
    ) as git:
        assert git.stdin and git.stdout
        for oid in oids:
            git.stdin.write(f"{oid}\n".encode())
            git.stdin.flush()
            header = git.stdout.readline().split()
            if len(header) != 3:
                raise InputError(f"{repository}: git lacks the object {oid}. Run `git fetch --refetch`.")
            yield git.stdout.read(int(header[2]) + 1)[:-1]


def _answer(folder: Path, *arguments: str) -> bytes:
    """Nothing, where git says no or is not there to ask."""
    try:
        return _git(folder, *arguments)
    except InputError:
        return b""


def _git(folder: Path, *arguments: str) -> bytes:
    # A library under audit may come with a .git of its own, whose file monitor is any command.
    command = ["git", "-c", "core.fsmonitor=false", "-C", str(folder), *arguments]
    try:
        done = subprocess.run(command, capture_output=True, stdin=subprocess.DEVNULL, env=_environment())
    except FileNotFoundError as error:
        raise InputError("git is not installed. Install it, or give the base as a folder.") from error
    if done.returncode:
        raise GitError(done.stderr.decode(errors="replace").strip().removeprefix("fatal: "))
    return done.stdout


def _environment() -> dict[str, str]:
    return {name: value for name, value in os.environ.items() if name not in _AMBIENT}
