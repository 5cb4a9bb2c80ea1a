"""`skillaudit skills`: the group, and its commands that list and search a library."""

import json
import logging
from collections.abc import Iterable
from pathlib import Path

import click

from skillaudit.cli.options import flags, json_flag, library_argument
from skillaudit.cli.output import print_json
from skillaudit.core.errors import InputError
from skillaudit.core.files import default_cache_dir
from skillaudit.core.text import count, one_line
from skillaudit.library import DEFAULT_EMBEDDER, Library, Skill, SkillStore, load_library

log = logging.getLogger(__name__)
_AUTHORING = ("distill", "evolve", "harden")


class _Skills(click.Group):
    """Imports the commands that run episodes only when one is asked for, which keeps `list` quick."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return [*self.commands, *_AUTHORING]

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _AUTHORING:
            return super().get_command(ctx, cmd_name)
        from skillaudit.cli import authoring

        found: click.Command = getattr(authoring, cmd_name)
        return found


@click.group("skills", cls=_Skills)
def command() -> None:
    """List, search, distill, evolve and harden skills."""


@command.command("list")
@library_argument
@json_flag
def list_skills(library: str, as_json: bool) -> int:
    """List the skills in LIBRARY, and the files that could not be read."""
    loaded = load_library(library)
    if as_json:
        _print_json(loaded, skills=[_summary(skill) for skill in loaded.skills])
    loaded.require_skills()
    if not as_json:
        _print_table(
            ("Skill", "Name"), ((skill.id, skill.name, skill.description) for skill in loaded.skills)
        )
        warnings, errors = count(len(loaded.warnings), "warning"), count(len(loaded.errors), "error")
        click.echo(f"\n{count(len(loaded.skills), 'skill')}, {warnings}, {errors}")
        for problem in loaded.warnings:
            log.warning("%s: %s", one_line(problem.path), one_line(problem.message))
    _report_errors(loaded)
    return 0


@command.command()
@click.argument("library")
@click.argument("query")
@click.option("-k", type=click.IntRange(min=1), default=3, metavar="N", help="How many skills to show. [3]")
@json_flag
@flags("embedder", "cache_dir")
def search(
    library: str, query: str, k: int, as_json: bool, embedder: str | None, cache_dir: Path | None
) -> int:
    """Show the skills in LIBRARY that would be retrieved for QUERY."""
    if not query.strip():
        raise InputError('The query is empty. Give a request, such as "refund my order".')
    loaded = load_library(library).require_skills()
    _report_errors(loaded)
    store = SkillStore(loaded, embedder or DEFAULT_EMBEDDER, cache_dir or default_cache_dir())
    found = [(loaded.by_id[match.skill_id], match.similarity) for match in store.search([query], k)[0]]
    if as_json:
        _print_json(loaded, skills=[_summary(skill) | {"similarity": score} for skill, score in found])
    else:
        rows = ((skill.id, f"{score:.2f}", skill.description) for skill, score in found)
        _print_table(("Skill", "Similarity"), rows)
    return 0


def _summary(skill: Skill) -> dict[str, object]:
    return {"id": skill.id, "name": skill.name, "description": skill.description, "path": skill.path}


def _print_json(library: Library, skills: list[dict[str, object]]) -> None:
    warnings, errors = ([each.model_dump() for each in kind] for kind in (library.warnings, library.errors))
    print_json(json.dumps({"skills": skills, "warnings": warnings, "errors": errors}, indent=2))


def _print_table(headings: tuple[str, str], rows: Iterable[tuple[str, str, str]]) -> None:
    from rich.console import Console
    from rich.table import Column, Table
    from rich.text import Text

    table = Table(*(Column(each, overflow="fold") for each in (*headings, "Description")), box=None)
    for *labels, description in rows:
        table.add_row(*(Text(one_line(label, 200)) for label in labels), Text(one_line(description, 120)))
    console = Console()
    if not console.is_terminal:
        # One skill a line, so that grep finds it.
        console.width = 600
    console.print(table)


def _report_errors(library: Library) -> None:
    for problem in library.errors:
        log.warning("%s was not loaded: %s", one_line(problem.path), one_line(problem.message))
