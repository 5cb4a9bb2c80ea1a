"""A skill's folder: list, read and hash its other files without leaving it, and write a new one."""

import hashlib
import os
import posixpath
from collections.abc import Collection, Iterator
from contextlib import suppress
from itertools import chain, islice
from pathlib import Path
from urllib.parse import unquote

import yaml

from skillaudit.core.errors import InputError, SkillauditError
from skillaudit.core.files import write_atomically
from skillaudit.core.records import digest
from skillaudit.library import limits
from skillaudit.library.discovery import EVALS, NOT_SEARCHED, SKILL_FILE, holds_skill, is_skill_file
from skillaudit.library.kinds import LITTER
from skillaudit.library.skill import Skill
from skillaudit.library.text import UnreadableError, read_text, shown


class SkillFileError(SkillauditError):
    """A skill's file cannot be given to the agent. The message is written for the agent."""


def skill_files(skill: Skill) -> list[str]:
    """The names of a skill's other files, nearest first, up to a limit."""
    if skill.folder is None:
        return []
    names = (name for name, _ in _walk(Path(skill.folder)) if not is_skill_file(name))
    return [shown(name) for name in islice(names, limits.LISTED_FILES)]


def read_skill_file(skill: Skill, relative: str) -> str:
    """The text of a file inside the skill's folder and outside its evals."""
    quoted = ascii(relative[:200]) if not relative.isprintable() else f'"{relative[:200]}"'
    name = relative.replace("\\", "/")
    if is_skill_file(name.removeprefix("./")):
        # Not from disk: an analysis may have rewritten this skill, and the original must not leak in.
        return _render(skill)
    file = None if skill.folder is None else _Folder(Path(skill.folder)).locate(name)
    if file is None:
        # One answer for missing and forbidden, so that the agent learns nothing about what lies outside.
        raise SkillFileError(f"This skill has no file {quoted}. Give a path inside the skill's folder.")
    if is_skill_file(file.name) and file.parent == Path(skill.folder or "").resolve():
        return _render(skill)
    try:
        return read_text(file, limits.OTHER_FILE_BYTES)[0]
    except UnreadableError as error:
        raise SkillFileError(f"The file {quoted} cannot be shown: {error}.") from error


def listed_files(skill: Skill) -> dict[str, str]:
    """The text of the files that a skill lists, by their paths from its folder."""
    texts = {}
    for name in skill_files(skill):
        with suppress(SkillFileError):
            texts[name] = read_skill_file(skill, name)
    return texts


def named_files(skill: Skill) -> dict[str, str]:
    """The text of the files that a skill names, in its folder or elsewhere in the library."""
    texts: dict[str, str] = {}
    if skill.names is None or (place := skill.place) is None:
        return texts
    tree, bundle = skill.names.tree, skill.names.bundle(place)
    paths = {path: path for path in (*sorted(bundle.named), *sorted(bundle.within)[: limits.LISTED_FILES])}
    links = {path: tree.target(tree.files[path]) for path in bundle.held}
    paths |= {path: path for path, target in links.items() if target and target.path != path}
    for link, folder in skill.names.linked_folders(place).items():
        paths |= {link + path[len(folder) :]: path for path in tree.under(folder) if path in paths}
    for spelled, path in paths.items():
        if not is_skill_file(name := from_folder(spelled, place)):
            with suppress(UnreadableError):
                texts[shown(name)] = skill.names.text(path)
    return texts


def meant_file(path: str, skill_id: str, names: Collection[str]) -> str | None:
    """Which of a skill's files a path means, whether it starts at the skill, the library or above that."""
    wanted = posixpath.normpath(unquote(path.partition("#")[0]).removeprefix("@")).casefold()
    in_library = {name: posixpath.normpath(f"/{skill_id}/{name}").casefold() for name in names}
    exact = (name for name in names if wanted == name.casefold())
    resolved = posixpath.normpath(f"/{skill_id}/{wanted}").casefold()
    by_folder = (name for name, whole in in_library.items() if whole == resolved)
    by_library = (name for name, whole in in_library.items() if f"/{wanted}".endswith(whole))
    tail = "/" + wanted.rpartition("../")[2].rpartition("}/")[2]
    by_tail = (name for name, whole in in_library.items() if name.startswith("../") and whole.endswith(tail))
    return next(chain(exact, by_folder, by_library, by_tail), None)


def from_folder(path: str, place: str) -> str:
    """A path in the library, as seen from a skill's folder."""
    return path.removeprefix(f"{place}/") if path.startswith(f"{place}/") else _climbed(path, place)


def _climbed(path: str, place: str) -> str:
    # Anchored deeper than any path climbs, since relpath would drop a `..` at the top.
    anchor = "/_" * (path.count("..") + 1)
    return posixpath.relpath(f"{anchor}/{path}", f"{anchor}/{place}")


def digested_files(skill: Skill) -> set[str]:
    """The names of the files that `content_digest` covers."""
    return set() if skill.folder is None else {name for name, _ in _walk(Path(skill.folder))}


def content_digest(skill: Skill) -> str:
    """Names the skill's text, its whole SKILL.md and its other files, but not its evals."""
    files = [] if skill.folder is None else _walk(Path(skill.folder))
    return digest(skill.digest, sorted((name, _file_digest(file)) for name, file in files))


def write_skill(skill: Skill, root: Path) -> Path:
    """Write `root/ID/SKILL.md`, and return that path."""
    folder = Path(skill.id)
    if folder.anchor or ".." in folder.parts or "\0" in skill.id:
        raise InputError(f'{root}: the skill id "{skill.id}" is not a path inside the library.')
    file = root / folder / SKILL_FILE
    write_atomically(file, _render(skill))
    return file


def _render(skill: Skill) -> str:
    # Double quotes keep any text on one line, where no part of it can be taken for a fence.
    def scalar(key: str, text: str) -> str:
        if text.isprintable():
            return yaml.safe_dump({key: text}, allow_unicode=True, width=2**30)
        return f"{key}: " + yaml.safe_dump(text, allow_unicode=True, width=2**30, default_style='"')

    fields = [
        scalar("name", skill.name),
        scalar("description", skill.description),
        scalar("when_to_use", skill.when_to_use) if skill.when_to_use else "",
        "disable-model-invocation: true\n" if skill.hidden else "",
        "" if skill.user_invocable else "user-invocable: false\n",
    ]
    return f"---\n{''.join(fields)}---\n\n{skill.body}\n"


class _Folder:
    """Decides which files belong to a skill."""

    def __init__(self, folder: Path) -> None:
        self.root = folder.resolve()
        try:
            # The evals folder may itself be a link to a folder with another name.
            self._evals = [_real(path) for path in self.root.iterdir() if path.name.lower() == EVALS]
        except OSError:
            self._evals = []

    def locate(self, name: str) -> Path | None:
        try:
            file = (self.root / name).resolve(strict=True)
        except (OSError, RuntimeError, ValueError):
            return None
        if not file.is_relative_to(self.root) or any(file.is_relative_to(each) for each in self._evals):
            return None
        parts = file.relative_to(self.root).parts
        for depth, part in enumerate(parts):
            if part.lower() == ".git":
                return None
            if part.lower() == EVALS and holds_skill(self.root.joinpath(*parts[:depth])):
                return None
        return file


def _walk(place: Path) -> Iterator[tuple[str, Path]]:
    """Each regular file by name. A nested skill's files are its own, and count for it alone."""
    folder = _Folder(place)
    for parent, folders, files in os.walk(folder.root):
        here = Path(parent)
        folders[:] = sorted(
            name
            for name in folders
            if name not in NOT_SEARCHED and folder.locate(str(here / name)) and not holds_skill(here / name)
        )
        for name in sorted(set(files) - LITTER):
            relative = (here / name).relative_to(folder.root).as_posix()
            # The SKILL.md alone may be a link to anywhere.
            file = here / name if is_skill_file(relative) else folder.locate(relative)
            if file and file.is_file():
                yield relative, file


def _file_digest(file: Path) -> str:
    try:
        with file.open("rb") as stream:
            if file.stat().st_size > limits.SKILL_BYTES:
                return hashlib.file_digest(stream, "sha256").hexdigest()
            # Git rewrites line ends on checkout, which must not make a skill look changed.
            return hashlib.sha256(stream.read().replace(b"\r\n", b"\n")).hexdigest()
    except OSError:
        return "unreadable"


def _real(path: Path) -> Path:
    return Path(os.path.realpath(path))
