"""Read the `server` of a suite: what to start, and the files that each start gets a copy of."""

import hashlib
import os
import shlex
import sys
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from skillaudit.core.records import digest
from skillaudit.worlds.tables.document import Node, optional_entries
from skillaudit.worlds.tables.values import ValueType

MAX_BYTES = 50_000_000
MAX_FILES = 10_000

_SECONDS = ValueType("number", minimum=0.01, maximum=3600)
_START_SECONDS = 30


@dataclass(frozen=True)
class Server:
    place: str
    command: tuple[str, ...]
    env: Mapping[str, str]
    timeout: float
    files: Mapping[str, tuple[bytes, int] | None]
    """Content and mode by path, and None for a folder. An edit during a run changes no episode."""
    fingerprint: str

    @property
    def start_timeout(self) -> float:
        return max(self.timeout, _START_SECONDS)

    @property
    def program(self) -> str:
        """`python` is the interpreter that runs skillaudit, which is known to have the SDK."""
        return sys.executable if self.command[0] == "python" else self.command[0]

    def furnish(self, folder: Path) -> None:
        for name, file in self.files.items():
            path = folder / name
            (path.parent if file else path).mkdir(parents=True, exist_ok=True)
            if file:
                path.write_bytes(file[0])
                path.chmod(file[1])


def parse_server(node: Node) -> Server:
    keys = node.keys('"server"', ["command"], ["files", "env", "timeout", "tools"])
    folder, words = Path(node.file).resolve().parent, _words(keys["command"])
    named = {word: Path(os.path.normpath(folder / word)) for word in words if _is_file(folder / word)}
    # A program is often a link into an environment that cannot be copied.
    outside = {
        word: path
        for word, path in named.items()
        if Path(word).is_absolute()
        or not path.is_relative_to(folder)
        or (word == words[0] and path.is_symlink())
    }
    copied = [path for word, path in named.items() if word not in outside]
    for item in keys["files"].items() if "files" in keys else ():
        path = Path(os.path.normpath(folder / item.text("a file")))
        if not path.is_relative_to(folder) or not path.exists():
            item.fail(f'there is no "{item.value}" in the suite\'s folder. Name a file or a folder in it.')
        copied.append(path)
    files = dict(_snapshot(copied, folder, node))
    env = {name: value.text(name) for name, value in optional_entries(keys, "env").items()}
    contents = {name: file and _hash(file[0]) for name, file in files.items()}
    return Server(
        place=node.place,
        command=tuple(str(outside.get(word, word)) for word in words),
        env=env,
        timeout=_SECONDS.read(keys["timeout"], "timeout") if "timeout" in keys else 30,
        files=files,
        fingerprint=digest(words, env, contents, [_hash(path.read_bytes()) for path in outside.values()]),
    )


def _words(node: Node) -> list[str]:
    try:
        words = shlex.split(node.value) if isinstance(node.value, str) else None
    except ValueError as error:
        node.fail(f"the command cannot be split into words ({error}). Write it as a list.")
    return (
        words
        or [item.text("a word of the command") for item in node.items()]
        or node.fail("the command is empty. Name the program that starts the server.")
    )


def _snapshot(paths: list[Path], folder: Path, node: Node) -> Iterator[tuple[str, tuple[bytes, int] | None]]:
    size = 0
    for number, path in enumerate(each for top in paths for each in _walk(top)):
        size += path.stat().st_size if path.is_file() else 0
        if size > MAX_BYTES or number >= MAX_FILES:
            node.fail(
                f"the server's files exceed {MAX_BYTES // 10**6} MB or {MAX_FILES:,} files, and each episode "
                "gets a copy. List fewer, and name installed code by its absolute path."
            )
        name = path.relative_to(folder).as_posix()
        yield name, (path.read_bytes(), path.stat().st_mode & 0o777) if path.is_file() else None


def _walk(path: Path) -> Iterator[Path]:
    yield path
    if path.is_dir():
        yield from (each for each in path.rglob("*") if "__pycache__" not in each.parts)


def _is_file(path: Path) -> bool:
    # A word may be too long for a path, or hold what no path can.
    return os.path.isfile(path)  # noqa: PTH113


def _hash(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
