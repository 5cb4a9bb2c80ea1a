"""`skillaudit init`."""

import os
import shlex
from collections.abc import Iterator
from pathlib import Path

import click

from skillaudit.authoring.guide import install_guide
from skillaudit.cli.hook_settings import SETTINGS, add_hook
from skillaudit.cli.options import config
from skillaudit.cli.setup import CONFIG, DRAFT, WORKFLOW, Setup, init, repository_root
from skillaudit.core.errors import InputError
from skillaudit.core.text import count, one_line
from skillaudit.report.blocks import Bullets, Paragraph, Section, Verbatim
from skillaudit.report.terminal import print_sections

_KEYS = "OPENAI_API_KEY, ANTHROPIC_API_KEY or, for a server of your own, SKILLAUDIT_API_KEY"


@click.command("init")
@click.argument("libraries", nargs=-1, metavar="[LIBRARY]...")
@click.option("--draft", is_flag=True, help=f"Also draft a suite for the skills, as {DRAFT}.")
@click.option("--hook", is_flag=True, help=f"Instead, add the guard's hook to {SETTINGS}.")
@click.option(
    "--authoring-skill",
    "skills_folder",
    type=click.Path(file_okay=False, path_type=Path),
    metavar="FOLDER",
    help="Install the skill with which your coding agent writes suites, as in ~/.claude/skills.",
)
def command(libraries: tuple[str, ...], draft: bool, hook: bool, skills_folder: Path | None) -> int:
    """Write skillaudit.toml and a GitHub Actions workflow. Files that exist are left alone.

    Without a LIBRARY, it takes the one in skillaudit.toml, or else finds the repository's skills.
    """
    if hook:
        if libraries or draft or skills_folder:
            raise click.UsageError("--hook takes no LIBRARY and no other flag. Run init once for each.")
        return _set_up_hook()
    configured = config().values.get("library")
    if not libraries and isinstance(configured, str):
        libraries = (config().locate(configured),)
    setup = init(libraries)
    facts = [*_facts(setup), *(_install(skills_folder.expanduser(), setup) if skills_folder else ())]
    print_sections([Section("Set up", [Bullets(facts)])])
    library, suite = (os.path.relpath(setup.root / each) for each in (setup.libraries[0], DRAFT))
    if draft and not (setup.root / DRAFT).exists():
        from skillaudit.cli.draft import draft as draft_command

        draft_command.main(["--out", suite, "--", library], standalone_mode=False)
    folder = suite.removesuffix(".yaml")
    print_sections([_next_steps(setup, library, folder if Path(folder).is_dir() else suite)])
    return 0


def _set_up_hook() -> int:
    path = Path(os.path.relpath(repository_root() / SETTINGS))
    done = f"Added the guard's hook to {path}" if add_hook(path) else f"Kept {path}, which has the hook"
    steps = Paragraph(
        "Start the guard before Claude Code. While it is not running, the hook blocks every call:"
    )
    on_path = Paragraph("Claude Code must find skillaudit on its PATH.")
    print_sections(
        [
            Section("Set up", [Bullets([done])]),
            Section("Next", [steps, Verbatim("     skillaudit guard serve"), on_path]),
        ]
    )
    return 0


def _install(folder: Path, setup: Setup) -> Iterator[str]:
    try:
        installed = install_guide(folder)
    except OSError as error:
        raise InputError(f"{folder}: {error.strerror}. Name a folder that you can write.") from None
    yield f"Installed {installed}. Ask your coding agent to write a skillaudit suite for your skills."
    if any(installed.resolve().is_relative_to(setup.root / each) for each in setup.libraries):
        yield "It is now in the library that is gated, so it will be audited like your own skills."


def _facts(setup: Setup) -> Iterator[str]:
    yield f"Skills: {', '.join(setup.libraries)}"
    if setup.left_out:
        yield (
            f"Left out: {count(len(setup.left_out), 'skill')} elsewhere, such as {setup.left_out[0]}. "
            "To gate them, add their folder to the workflow's matrix."
        )
    yield from (f"Wrote {os.path.relpath(setup.root / name)}" for name in setup.written)
    if WORKFLOW in setup.written and setup.release:
        yield f"Each week it also compares the default branch with {setup.release}, its RELEASE."
    yield from (f"Kept {os.path.relpath(setup.root / name)} as it was" for name in setup.kept)


def _next_steps(setup: Setup, library: str, suite: str) -> Section:
    steps = [
        (
            f"Name the model that you ship in {CONFIG}, and store its key as the repository secret {_KEYS}.",
            "",
        ),
        (f"Read the requests in {suite}, and set them as the suite in {CONFIG}.", "")
        if Path(suite).exists()
        else (
            f"Draft requests that exercise your skills, read them, and set them as the suite in {CONFIG}:",
            shlex.join(["skillaudit", "suite", "draft", library, "--into", suite]),
        ),
        ("Try the gate on your uncommitted edits:", "skillaudit compare --base git:HEAD"),
    ]
    if WORKFLOW in setup.written and not setup.source:
        steps.append(
            (
                "Tell the workflow where pip finds skillaudit. It stops with an error until you do:",
                "gh variable set SKILLAUDIT_SOURCE --body git+URL@COMMIT",
            )
        )
    if WORKFLOW in setup.written and not setup.release:
        steps.append(("Once you have a release, set RELEASE in the workflow to it, for the weekly job.", ""))
    blocks: list[Paragraph | Verbatim] = []
    for number, (text, line) in enumerate(steps, 1):
        blocks += [Paragraph(f"{number}. {text}"), *([Verbatim(f"     {one_line(line)}")] if line else [])]
    return Section("Next", blocks)
