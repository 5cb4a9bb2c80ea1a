"""The authoring skill: what a coding agent or a model is told about writing a suite."""

import re
from pathlib import Path

from skillaudit.core.files import bundled, write_atomically

NAME = "write-skill-tests"
_REFERENCES = ("suites.md", "shell.md", "sandbox.md")
_LINK = re.compile(r"\[([^]\n]+)\]\((?!https:)([\w./-]+)(?:#[\w-]+)?\)")


def guide_files() -> dict[str, str]:
    """By path from the skill's folder. Its references are the manual's own pages."""
    folder = Path(__file__).with_name(NAME)
    paths = {"SKILL.md": folder / "SKILL.md"}
    paths |= {f"examples/{each.name}": each for each in sorted(folder.glob("examples/*.yaml"))}
    paths |= {f"references/{name}": bundled("docs") / name for name in _REFERENCES}
    return {name: _LINK.sub(_if_installed, path.read_text(encoding="utf-8")) for name, path in paths.items()}


def _if_installed(link: re.Match[str]) -> str:
    """A link to a page that the skill lacks becomes its text."""
    return link[0] if link[2] in _REFERENCES else link[1]


def install_guide(skills_folder: Path) -> Path:
    """Write the skill there, in the place of an older copy."""
    for name, text in guide_files().items():
        write_atomically(skills_folder / NAME / name, text)
    return skills_folder / NAME
