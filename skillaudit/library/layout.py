"""A skill as files, for an agent that finds its skills on a disk."""

from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from skillaudit.core.errors import InputError
from skillaudit.library import limits
from skillaudit.library.discovery import SKILL_FILE, is_skill_file
from skillaudit.library.files import from_folder, read_skill_file
from skillaudit.library.frontmatter import parse
from skillaudit.library.skill import Skill
from skillaudit.library.text import UnreadableError, read_text, shown


class Content(NamedTuple):
    data: bytes
    executable: bool = False


def laid_out(skill: Skill) -> dict[str, Content]:
    """Its own files and those that it shares, by their paths from its folder. Never its evals."""
    found = {SKILL_FILE: Content(_skill_file(skill).encode())}
    if skill.names is None or (place := skill.place) is None:
        return found
    tree, paths = skill.names.tree, {path: path for path in skill.names.bundle(place).paths}
    for link, folder in skill.names.linked_folders(place).items():
        paths |= {link + path[len(folder) :]: path for path in tree.under(folder) if path in paths}
    files = {}
    for spelled, path in sorted(paths.items()):
        with suppress(UnreadableError):
            # Another skill's SKILL.md would put that skill into an arm that leaves it out.
            if not is_skill_file(tree.files[path].name) and (file := skill.names.file(path)).is_regular:
                files[shown(from_folder(spelled, place))] = file
    if sum(file.size for file in files.values()) > limits.LAID_OUT_BYTES:
        limit = f"{limits.LAID_OUT_BYTES // 2**20} MiB"
        raise InputError(
            f"{skill.path}: its files are past a sandbox's limit of {limit}. Move the largest away."
        )
    return found | {name: Content(file.data, file.executable) for name, file in files.items()}


def _skill_file(skill: Skill) -> str:
    """The file with its whole front matter, but with the instructions that the skill has in this arm."""
    for path in Path(skill.folder).iterdir() if skill.folder else ():
        with suppress(UnreadableError):
            if is_skill_file(path.name):
                written = parse(text := read_text(path, limits.SKILL_BYTES)[0])
                listed = (
                    written.name or skill.name,
                    written.description or skill.description,
                    written.when_to_use,
                )
                if listed != (skill.name, skill.description, skill.when_to_use):
                    break
                if written.body == skill.body:
                    return text
                if written.body and written.description and written.body in text:
                    start, _, end = text.rpartition(written.body)
                    return start + skill.body + end
    return read_skill_file(skill, SKILL_FILE)
