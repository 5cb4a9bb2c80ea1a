"""Put an episode's skills into its sandbox, and tell whether a stored episode met the same files."""

from collections.abc import Iterable, Iterator

from skillaudit.agents.trajectory import Trajectory
from skillaudit.core.errors import InputError
from skillaudit.library.discovery import SKILL_FILE, is_skill_file
from skillaudit.library.files import from_folder, read_skill_file
from skillaudit.library.kinds import holds_keys
from skillaudit.library.skill import Skill
from skillaudit.worlds.sandbox.effects import SKILL
from skillaudit.worlds.sandbox.isolator import File
from skillaudit.worlds.sandbox.skills import SkillFiles, files_digest, folder_of

_MAX_MEGABYTES = 64


def mounted_files(skill: Skill, delivered: Skill) -> dict[str, File]:
    """A skill's own and shared files, without its evals, keys, and links that leave the library."""
    # Not from disk: an analysis may have rewritten this skill, and the original must not leak in.
    files = {SKILL_FILE: File(read_skill_file(delivered, SKILL_FILE).encode(errors="replace"))}
    if skill.names is None or (place := skill.place) is None:
        return files
    tree, size = skill.names.tree, 0
    for spelled, path in _paths(skill, place):
        target = tree.target(tree.files[path])
        if not (target and target.is_regular) or is_skill_file(target.name) or holds_keys(target):
            continue
        if not (tree.in_evals(path) or tree.in_evals(target.path)):
            if (size := size + target.size) > _MAX_MEGABYTES * 10**6:
                raise InputError(
                    f"{skill.path}: a sandbox takes {_MAX_MEGABYTES} MB of a skill's files at most."
                )
            content = target.read()
            # A checkout or an installed package may have lost a script's permission to run.
            files[from_folder(spelled, place)] = File(content, target.executable or content.startswith(b"#!"))
    return files


def directions(skills: Iterable[Skill], files: SkillFiles) -> str:
    """Where the files are of the skills that do not say so themselves, as a client would tell."""
    silent = (each for each in skills if len(files[each.id]) > 1 and folder_of(each.id) not in each.body)
    return "\n".join(f"The files of {each.name} are in {folder_of(each.id)}." for each in silent)


def used(trajectory: Trajectory) -> dict[str, str]:
    """The skills whose files an episode used, each with the digest that its files had then."""
    effects = (each for step in trajectory.steps for each in step.effects if each.kind == SKILL)
    return {each.facts["id"]: each.facts["digest"] for each in effects}


def unchanged(digests: dict[str, str], files: SkillFiles) -> bool:
    return all(skill in files and files_digest(files[skill]) == digests[skill] for skill in digests)


def _paths(skill: Skill, place: str) -> Iterator[tuple[str, str]]:
    """Each file as the skill spells it, and as the library's tree does."""
    assert skill.names
    paths = {path for path in skill.names.bundle(place).paths if path in skill.names.tree.files}
    yield from ((path, path) for path in sorted(paths))
    for link, folder in skill.names.linked_folders(place).items():
        yield from (
            (link + path[len(folder) :], path) for path in skill.names.tree.under(folder) if path in paths
        )
