"""Find every SKILL.md under a folder, and account for whatever might be one and is passed over."""

import os
import re
from collections import deque
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath

from skillaudit.core.errors import InputError
from skillaudit.library import limits

SKILL_FILE = "SKILL.md"
EVALS = "evals"
REVISIONS = "skillaudit-revisions"
"""Where old versions are unpacked. The cache may lie inside the library, and they are no part of it."""
NOT_SEARCHED = frozenset(
    {".git", ".hg", ".skillaudit", ".venv", "__pycache__", "node_modules", "site-packages", REVISIONS}
)

NEAR_MISS = re.compile(
    r"\s*skills?\s*\.(md|mdx|markdown|txt|md\.txt|md\.md)\s*|.+\.skill|.+\.skill\.md", re.IGNORECASE
)


@dataclass
class Found:
    """Paths are relative to the library."""

    files: list[PurePosixPath] = field(default_factory=list)
    warnings: list[tuple[PurePosixPath, str]] = field(default_factory=list)
    errors: list[tuple[PurePosixPath, str]] = field(default_factory=list)
    empty: list[str] = field(default_factory=list)
    """Folders with nothing in them, as a submodule is until it is checked out."""


@dataclass(frozen=True)
class _Folder:
    path: PurePosixPath
    in_skill: bool = False
    in_evals: bool = False


def is_skill_file(name: str) -> bool:
    """Any letter case counts, because clients on macOS and Windows load it."""
    return name.lower() == "skill.md"


def holds_skill(folder: Path) -> bool:
    try:
        return any(is_skill_file(path.name) for path in folder.iterdir())
    except OSError:
        return False


def discover(root: Path, label: str) -> Found:
    return _Search(root, label).run()


class _Search:
    def __init__(self, root: Path, label: str) -> None:
        self._root, self._label = root, label
        self._found = Found()
        self._folders = deque([_Folder(PurePosixPath())])
        # Links wait until the real folders are done, so a skill reached both ways has its real path as id.
        self._links: deque[_Folder] = deque()
        self._seen: set[tuple[int, int, bool]] = set()
        self._entries = 0

    def run(self) -> Found:
        while self._folders or self._links:
            folder = (self._folders or self._links).popleft()
            try:
                self._visit(folder)
            except OSError as error:
                self._found.errors.append((folder.path, f"the folder cannot be read: {error.strerror}"))
            if len(self._found.files) > limits.SKILLS or self._entries > limits.ENTRIES:
                raise InputError(
                    f"{self._label}: past the limit of {limits.SKILLS:,} skills or {limits.ENTRIES:,} files. "
                    "Name a smaller folder."
                )
        return self._found

    def _visit(self, folder: _Folder) -> None:
        place = self._root / folder.path
        status = place.stat()
        identity = (status.st_dev, status.st_ino, folder.in_evals)
        if identity in self._seen:
            return
        self._seen.add(identity)
        with os.scandir(place) as listing:
            entries = sorted(listing, key=lambda entry: entry.name)
        self._entries += len(entries)
        if not entries and not folder.in_evals:
            self._found.empty.append(str(folder.path))

        # In sorted order the canonical spelling comes first.
        own = [entry for entry in entries if is_skill_file(entry.name) and not _is_folder(entry)]
        if own:
            self._add_skill(folder, own)
        for entry in entries:
            if entry not in own:
                self._consider(entry, folder, beside_skill=bool(own))

    def _add_skill(self, folder: _Folder, own: list[os.DirEntry[str]]) -> None:
        first = folder.path / own[0].name
        if folder.in_evals:
            self._found.warnings.append((first, "not loaded: it is in another skill's evals folder"))
            return
        self._found.files.append(first)
        for other in own[1:]:
            if os.path.realpath(other.path) != os.path.realpath(own[0].path):
                message = f"not loaded: {own[0].name} is beside it, and a client may take either. Keep one"
                self._found.errors.append((folder.path / other.name, message))

    def _consider(self, entry: os.DirEntry[str], parent: _Folder, beside_skill: bool) -> None:
        path = parent.path / entry.name
        in_skill = parent.in_skill or beside_skill
        if _is_folder(entry):
            in_evals = parent.in_evals or (beside_skill and entry.name.lower() == EVALS)
            self._queue(entry, _Folder(path, in_skill, in_evals))
        elif entry.is_symlink() and not os.path.exists(entry.path):  # noqa: PTH110 (Path.exists may raise)
            # Deep among a skill's own files it is a missing resource; elsewhere it may be a missing skill.
            is_resource = in_skill and (bool(path.suffix) or not beside_skill)
            problems = self._found.warnings if is_resource else self._found.errors
            problems.append((path, broken_link(Path(entry.path))))
        elif not in_skill and NEAR_MISS.fullmatch(entry.name):
            message = f"not loaded: a skill is a folder with a file named {SKILL_FILE}. Rename or unpack it"
            self._found.warnings.append((path, message))

    def _queue(self, entry: os.DirEntry[str], folder: _Folder) -> None:
        if entry.name in NOT_SEARCHED and not holds_skill(Path(entry.path)):
            return
        if is_skill_file(entry.name):
            self._found.errors.append((folder.path, "a folder, where a file is expected"))
        if not entry.is_symlink():
            self._folders.append(folder)
            return
        target = Path(entry.path).resolve()
        if target in self._root.resolve().parents and not holds_skill(target):
            self._found.warnings.append((folder.path, "not followed: a link to a folder above the library"))
        else:
            self._links.append(folder)


def broken_link(link: Path) -> str:
    return f"broken symbolic link to {link.readlink()}. Restore its target or remove it"


def _is_folder(entry: os.DirEntry[str]) -> bool:
    try:
        return entry.is_dir()
    except OSError:  # A link that leads back to itself.
        return False
