"""Set a repository up for the gate: find its skills, and write the configuration and a workflow."""

import json
import os
import re
import subprocess
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from importlib.metadata import PackageNotFoundError, distribution
from pathlib import Path

from skillaudit.core.errors import InputError
from skillaudit.core.toml import toml_string
from skillaudit.library import load_library
from skillaudit.library.discovery import discover

CONFIG, WORKFLOW, DRAFT = "skillaudit.toml", ".github/workflows/skillaudit.yml", "suites/skills.yaml"
_USUAL_PLACES = (".agents/skills", ".claude/skills", ".codex/skills", "skills")


@dataclass(frozen=True)
class Setup:
    """Paths are relative to `root`."""

    root: Path
    libraries: tuple[str, ...]
    """The first is the one in the configuration. The workflow has a job for each."""
    left_out: tuple[str, ...]
    """Other folders that hold skills."""
    written: tuple[str, ...]
    kept: tuple[str, ...]
    """The files that were there already, and are untouched."""
    source: str | None
    """Where the workflow installs skillaudit from, if that is known."""
    release: str | None = None
    """What the weekly job compares with: the latest tag, or else the current commit."""


def init(libraries: Sequence[str | Path] = ()) -> Setup:
    """Write the missing files at the root of the current repository. Nothing is overwritten."""
    here, root = Path.cwd().resolve(), repository_root()
    chosen, left_out = ([_inside(root, here, each) for each in libraries], []) if libraries else _find(root)
    chosen = list(dict.fromkeys(map(_usable, chosen)))
    source, release = install_source(), _release(root)
    contents = {
        CONFIG: _fill("config.toml.in", library=toml_string(chosen[0]), draft=DRAFT),
        WORKFLOW: _fill(
            "workflow.yml.in",
            libraries=json.dumps(chosen, ensure_ascii=False),
            fallback=f" || '{source}'" if source else "",
            release=json.dumps(release or ""),
        ),
    }
    written = tuple(name for name, text in contents.items() if _create(root / name, text))
    kept = tuple(name for name in contents if name not in written)
    return Setup(root, tuple(chosen), tuple(left_out), written, kept, source, release)


def repository_root() -> Path:
    here = Path.cwd().resolve()
    return next((each for each in (here, *here.parents) if (each / ".git").exists()), here)


def install_source() -> str | None:
    """The repository and commit that this copy was installed from, as pip would be told them."""
    try:
        origin = json.loads(distribution("skillaudit").read_text("direct_url.json") or "{}")
        vcs, url = origin["vcs_info"], origin["url"]
    except (PackageNotFoundError, ValueError, KeyError):
        return None
    # Whatever stands before the host of a web address may be a token.
    url = re.sub(r"^(https?://)[^/]*@", r"\1", url)
    inner = f"#subdirectory={origin['subdirectory']}" if origin.get("subdirectory") else ""
    source = f"{vcs['vcs']}+{url}@{vcs['commit_id']}{inner}"
    return source if re.fullmatch(r"\w+\+(https?|ssh|git)://[\w.:/@+~%#=-]+", source) else None


def _release(root: Path) -> str | None:
    for question in (["describe", "--tags", "--abbrev=0"], ["rev-parse", "--verify", "HEAD"]):
        try:
            answer = subprocess.run(["git", *question], cwd=root, capture_output=True, check=True).stdout
        except (OSError, subprocess.CalledProcessError):
            continue
        if re.fullmatch(rb"\w[\w./+-]*\n", answer):
            return answer.decode().strip()
    return None


def _find(root: Path) -> tuple[list[str], list[str]]:
    """The folders to gate, and the others that hold skills. The usual places win over the rest."""
    usual, known = [], set[Path]()
    # Clients often share skills through links, and the real folder is the one that people edit.
    skills = {name: _skill_files(root / name) for name in _USUAL_PLACES}
    for name in sorted(
        skills, key=lambda name: not any(each.is_relative_to(root / name) for each in skills[name])
    ):
        if not skills[name] <= known:
            usual.append(name)
            known |= skills[name]
    try:
        others = [file for file in discover(root, str(root)).files if _real(root / file) not in known]
    except InputError:
        if not usual:
            raise
        others = []
    by_top = defaultdict(list)
    for file in others:
        # The folder above a skill's own, so that a skill added beside it is gated too.
        by_top[file.parts[0]].append(file.parent.parent)
    elsewhere = sorted({Path(os.path.commonpath(each) or ".").as_posix() for each in by_top.values()})
    if not usual and not elsewhere:
        raise InputError(
            f"{root}: no SKILL.md was found in this repository. Add a skill, such as skills/NAME/SKILL.md, "
            "and run this again."
        )
    if usual:
        return usual, sorted({str(file.parent) for file in others})
    return ["."] if "." in elsewhere else elsewhere, []


def _skill_files(folder: Path) -> set[Path]:
    return (
        {_real(folder / file) for file in discover(folder, str(folder)).files} if folder.is_dir() else set()
    )


def _real(path: Path) -> Path:
    return Path(os.path.realpath(path))


def _inside(root: Path, here: Path, library: str | Path) -> str:
    place = Path(os.path.normpath(here / library))
    place = place if place.is_relative_to(root) else _real(place)
    if not place.is_relative_to(root) or not place.exists():
        raise InputError(f"{library}: not a folder in the repository at {root}. Name one that CI checks out.")
    load_library(place).require_skills()
    return place.relative_to(root).as_posix()


def _usable(library: str) -> str:
    # GitHub would evaluate an expression even inside quotes.
    if "${{" in library or not library.isprintable():
        raise InputError(f"{library}: a workflow cannot name this folder safely. Rename it.")
    return f"./{library}" if library.startswith(("@", "~")) else library


def _fill(template: str, **values: str) -> str:
    """GitHub's and the shell's syntax leave no room for Jinja's or for `$name`."""
    text = (Path(__file__).parent / "templates" / template).read_text(encoding="utf-8")
    return re.sub(r"@([a-z]+)@", lambda found: values[found[1]], text)


def _create(path: Path, text: str) -> bool:
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        with path.open("x", encoding="utf-8", newline="\n") as file:
            file.write(text)
    except FileExistsError:
        return False
    return True
