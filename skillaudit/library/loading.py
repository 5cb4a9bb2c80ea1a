"""Load a library from disk, as leniently as agent clients do."""

import os
import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path, PurePosixPath

from skillaudit.core.errors import InputError
from skillaudit.core.files import bundled
from skillaudit.library import git, limits
from skillaudit.library.discovery import SKILL_FILE, Found, broken_link, discover, is_skill_file
from skillaudit.library.frontmatter import Document, parse
from skillaudit.library.naming import Names
from skillaudit.library.skill import Library, Problem, Skill
from skillaudit.library.text import UnreadableError, read_text, shown
from skillaudit.library.tree import Tree

BUNDLED = "@bundled"
_SHIPPED = {BUNDLED: ("skills",), "@repo": ("benchmarks", "repo", "skills")}
NOT_CHECKED_OUT = "a submodule that is not checked out. Run `git submodule update --init --recursive`"

# The Agent Skills specification's lengths. Clients load longer ones, so we only warn.
_NAME_LENGTH = 64
_DESCRIPTION_LENGTH = 1024
_LINK_AS_TEXT = re.compile(r"\S+/skill\.md|\.\./\S+\.md", re.IGNORECASE)


def load_library(source: str | Path) -> Library:
    """The skills in a folder, in one skill's folder, in one SKILL.md, in `@bundled` or in `@repo`."""
    if not str(source):
        raise InputError(f"The library's path is empty. Name a folder of skills, or {BUNDLED}.")
    label = Path(source).as_posix()
    place = shipped_library(label) or Path(os.path.expanduser(source))  # noqa: PTH111 (Path raises for an unknown user)
    if not place.exists():
        cause = broken_link(place) if place.is_symlink() else "no such file or folder"
        raise InputError(f"{label}: {cause}. Name a folder of skills, or {BUNDLED}.")
    return read_library(place, label, place)


def shipped_library(label: str) -> Path | None:
    """The folder that `@bundled` or `@repo` names, with any path after it."""
    first, _, rest = label.partition("/")
    return bundled(_SHIPPED[first][0]).joinpath(*_SHIPPED[first][1:], rest) if first in _SHIPPED else None


def read_library(place: Path, label: str, original: Path) -> Library:
    """Read `place`, which is `original` or an unpacked copy of it, and show its paths under `label`."""
    if place.is_dir():
        root, prefix, found = place, PurePosixPath(label), discover(place, label)
    elif is_skill_file(place.name):
        root, prefix, found = place.parent, PurePosixPath(label).parent, Found([PurePosixPath(place.name)])
        original = original.parent
    else:
        raise InputError(f"{label}: not a folder or a {SKILL_FILE}. Name the folder that holds the skills.")

    def problem(path: PurePosixPath, message: str) -> Problem:
        return Problem(path=shown(str(prefix / path)), message=shown(message))

    skills: list[Skill] = []
    root = root.resolve()
    names = Names(Tree(root))
    found.errors += [
        (PurePosixPath(each), NOT_CHECKED_OUT) for each in git.submodules_among(root, found.empty)
    ]
    root_name = Path(os.path.abspath(original)).name  # noqa: PTH100 (a link keeps its own name)
    root_id = "." if any(str(file.parent) == root_name for file in found.files) else root_name
    characters = 0
    for file in found.files:
        try:
            document, warnings = _read_document(root / file)
        except UnreadableError as error:
            found.errors.append((file, str(error)))
            continue
        folder_name = shown(file.parent.name or root_name)
        found.warnings += [(file, message) for message in (*warnings, *_advice(document, folder_name))]
        skills.append(
            Skill(
                id=shown(str(file.parent) if file.parent.name else root_id),
                name=document.name or folder_name,
                description=document.description or _first_paragraph(document.body),
                body=document.body,
                path=shown(str(prefix / file)),
                folder=str(root / file.parent),
                when_to_use=document.when_to_use,
                hidden=document.hidden,
                user_invocable=document.user_invocable,
                names=names,
            )
        )
        characters += len(document.body) + len(document.description)
        if characters > limits.LIBRARY_CHARACTERS:
            limit = f"{limits.LIBRARY_CHARACTERS:,} characters"
            raise InputError(f"{label}: its skills are past the limit of {limit}. Name a smaller folder.")

    notes = [*(problem(*each) for each in found.warnings), *_duplicates(skills)]
    return Library(
        source=shown(label),
        skills=tuple(skills),
        warnings=tuple(sorted(notes, key=lambda each: each.path)),
        errors=tuple(problem(*each) for each in sorted(found.errors)),
        names=names,
    )


def _read_document(file: Path) -> tuple[Document, list[str]]:
    if file.is_symlink() and not os.path.exists(file):  # noqa: PTH110 (Path.exists may raise)
        raise UnreadableError(broken_link(file))
    text, encoding_warning = read_text(file, limits.SKILL_BYTES)
    if not text.strip():
        raise UnreadableError("the file is empty")
    # These stand in for the real text. Auditing them would pass a skill that nobody has read.
    if text.startswith("version https://git-lfs."):
        raise UnreadableError("a Git LFS pointer, not the skill. Run: git lfs pull")
    if len(text) < 4096 and _LINK_AS_TEXT.fullmatch(text.strip()):
        raise UnreadableError("a symbolic link checked out as text. Clone with git's core.symlinks=true")
    document = parse(text)
    warnings = [encoding_warning] if encoding_warning else []
    if file.name != SKILL_FILE:
        warnings.append(f"the file name is not {SKILL_FILE}, so clients on Linux may miss it")
    return document, [*warnings, *document.warnings]


def _advice(document: Document, folder_name: str) -> Iterator[str]:
    if not document.has_front_matter:
        yield "no front matter; the folder gives the name, and the first paragraph the description"
        return
    if not document.name:
        yield "no name; the folder's is used"
    elif document.name != folder_name:
        yield f'the name "{document.name[:_NAME_LENGTH]}" differs from the folder "{folder_name}"'
    if len(document.name) > _NAME_LENGTH:
        yield f"the name is over {_NAME_LENGTH} characters"
    if not document.description:
        yield "no description; the first paragraph is used"
    if len(document.description) > _DESCRIPTION_LENGTH:
        yield f"the description is over {_DESCRIPTION_LENGTH} characters ({len(document.description):,})"
    if not document.body:
        yield "nothing follows the front matter"


def _first_paragraph(body: str) -> str:
    """The first paragraph of prose, or failing that the first heading."""
    prose = re.sub(r"(?m)^#.*", "", body).strip() or body.lstrip("# ")
    return " ".join(prose.partition("\n\n")[0].split())[:_DESCRIPTION_LENGTH]


def _duplicates(skills: list[Skill]) -> Iterator[Problem]:
    paths = defaultdict(list)
    for skill in skills:
        paths[skill.name].append(skill.path)
    for name, shared in paths.items():
        first, *others = sorted(shared)
        for path in others:
            message = f'duplicate name "{name[:_NAME_LENGTH]}": {first} and {path} both load here'
            yield Problem(path=path, message=f"{message}, but a client may keep only one")
