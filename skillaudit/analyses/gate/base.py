"""Find and load the version of a library that `--base` names."""

import logging
import os
import re
from dataclasses import dataclass, field
from pathlib import Path

from skillaudit.core.errors import InputError
from skillaudit.findings.cautions import Caution, MergeBase, NoCommonHistory
from skillaudit.library import Library, git, load_library
from skillaudit.library.loading import shipped_library
from skillaudit.library.revision import repository_of, unpack_revision
from skillaudit.library.tree import File
from skillaudit.report.cautions import note

NO_BASE, GIT = "none", "git:"

_RANGE = re.compile(r"(?P<revision>.*?)(?:(?P<dots>\.\.\.?)(?P<head>.*))?", re.DOTALL)
_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Base:
    library: Library
    beyond: dict[str, tuple[File | None, File | None]] = field(default_factory=dict)
    """Both versions of the files outside the library that its skills name."""
    checkout: git.Checkout = field(default_factory=git.Checkout)
    copy: Path | None = None
    """Where a revision is unpacked."""
    caution: Caution | None = None

    def is_live(self, file: File) -> bool:
        """Whether a link in the revision leads out of the repository, to the file as it is today."""
        return self.copy is not None and file.is_regular and not Path(file.real).is_relative_to(self.copy)


def load_base(library: str | Path, new: Library, base: str | Path, cache_dir: Path) -> Base:
    """The version that `base` names: a folder, or `git:REF` of the library's own path."""
    if isinstance(base, str) and base.startswith(GIT):
        found = _from_git(library, new, base.removeprefix(GIT), cache_dir)
    elif shipped_library(str(base)) or (base and Path(base).expanduser().exists()):
        old = load_library(base)
        # A copy of a library seldom has the library's surroundings, so a missing file shows no change.
        both = {
            path: pair
            for path, pair in _versions(old, new, _beyond(new)).items()
            if all(pair) or not path.startswith("../")
        }
        found = Base(old, both)
    else:
        raise InputError(
            f'--base "{base}": no such folder. Give {NO_BASE}, a folder of skills, or a revision as in '
            f"{GIT}{base or 'main'}."
        )
    if found.caution:
        _log.warning("%s", note(found.caution))
    if not found.library.skills and not found.library.errors:
        _log.warning("The base, %s, has no skills, so every skill counts as added.", base)
    for problem in found.library.errors:
        _log.warning("%s: %s", problem.path, problem.message)
    return found


def _from_git(library: str | Path, new: Library, spelled: str, cache_dir: Path) -> Base:
    assert new.names
    top, root = repository_of(library), new.names.tree.root
    commit, caution = _commit(top, spelled)
    places = {path: Path(os.path.normpath(root / path)) for path in _beyond(new)}
    unversioned = git.checkout(top) if places else git.Checkout()
    places = {
        path: place
        for path, place in places.items()
        if place.is_relative_to(top)
        and not place.is_dir()
        and not unversioned.ignores(place.relative_to(top).as_posix())
    }
    old, copy = unpack_revision(library, commit, spelled, cache_dir, places.values())
    return Base(old, _versions(old, new, set(places)), git.checkout(root), copy, caution)


def _commit(top: Path, spelled: str) -> tuple[str, Caution | None]:
    """As in `git diff`, two dots mean the tip and three the merge base. So does a revision by itself."""
    parts = _RANGE.fullmatch(spelled)
    assert parts
    revision, tip = parts["revision"], git.find_commit(top, parts["revision"])
    if parts["head"] and git.find_commit(top, parts["head"]) != git.find_commit(top, "HEAD"):
        raise InputError(
            f'--base {GIT}{spelled}: the candidate is always the work tree, and "{parts["head"]}" is not '
            f"checked out. Check it out, and give {GIT}{revision}."
        )
    if parts["dots"] == "..":
        return tip, None
    if common := git.merge_base(top, tip):
        return common, None if common == tip else MergeBase(revision, common)
    if git.is_shallow(top):
        raise InputError(
            f'this shallow clone does not show where your branch left "{revision}". Set `fetch-depth: 0` '
            f"(GitLab: `GIT_DEPTH: 0`) or run `git fetch --unshallow`, or compare with its tip: "
            f"--base {GIT}{revision}.."
        )
    return tip, NoCommonHistory(revision)


def _beyond(library: Library) -> set[str]:
    places = (skill.place for skill in library.skills)
    names = library.names
    return {path for place in places if names and place is not None for path in names.bundle(place).beyond}


def _versions(old: Library, new: Library, paths: set[str]) -> dict[str, tuple[File | None, File | None]]:
    def version(library: Library, path: str) -> File | None:
        if library.names is None or path in library.names.tree.files:
            return None
        file = File(path, os.path.realpath(os.path.normpath(library.names.tree.root / path)))
        return file if file.is_regular else None

    pairs = {path: (version(old, path), version(new, path)) for path in paths}
    return {path: pair for path, pair in pairs.items() if any(pair)}
