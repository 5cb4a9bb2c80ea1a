"""The authoring skill: what a coding agent or a model is told about writing a suite."""

from pathlib import Path

from skillaudit.core.files import bundled, write_atomically

NAME = "write-skill-tests"
_REFERENCES = ("suites.md", "shell.md", "sandbox.md")


def guide_files() -> dict[str, str]:
    """By path from the skill's folder. Its references are the manual's own pages."""
    folder = Path(__file__).with_name(NAME)
    paths = {"SKILL.md": folder / "SKILL.md"}
    paths |= {f"examples/{each.name}": each for each in sorted(folder.glob("examples/*.yaml"))}
    paths |= {f"references/{name}": bundled("docs") / name for name in _REFERENCES}
    return {name: path.read_text(encoding="utf-8") for name, path in paths.items()}


def install_guide(skills_folder: Path) -> Path:
    """Write the skill there, in the place of an older copy."""
    for name, text in guide_files().items():
        write_atomically(skills_folder / NAME / name, text)
    return skills_folder / NAME
