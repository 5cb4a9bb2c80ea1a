"""`skillaudit suite draft`."""

import logging
import shlex
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from skillaudit.cli.options import MODEL_FLAGS, flags, json_flag, library_argument
from skillaudit.cli.output import print_json
from skillaudit.cli.progress import show_progress
from skillaudit.core.errors import InputError
from skillaudit.core.files import write_atomically
from skillaudit.core.text import count, one_line, printable
from skillaudit.library import load_library

if TYPE_CHECKING:
    from skillaudit.authoring.drafting import Draft

_log = logging.getLogger(__name__)
_FILE = click.Path(dir_okay=False, path_type=Path)
_INCOMPLETE = 3


@click.command()
@library_argument
@click.option("--into", metavar="SUITE", help="Add to this file or folder, for the skills that lack pairs.")
@click.option(
    "--skill", "skills", metavar="ID", multiple=True, help="Write pairs for this skill. Repeatable."
)
@click.option("--out", type=_FILE, help="A new file. [standard output]")
@click.option("--overwrite", is_flag=True, help="Replace the file that --out names.")
@click.option("--tools", type=_FILE, help="The agent's function schemas, as JSON.")
@click.option("--mcp", metavar="COMMAND", help="Start this MCP server and list its tools. None is called.")
@click.option("--model", metavar="SPEC", help="The model that writes the pairs. [no model]")
@click.option("--agent", metavar="CLIENT", help="The client that it writes in, such as claude-code. [none]")
@click.option("--concurrency", type=click.IntRange(1, 64), metavar="N", help="Skills in hand at once. [4]")
@flags(*(name for name in MODEL_FLAGS if name != "model"), "seed", "max_episodes", "max_tokens", "max_cost")
@flags("allow_real_calls", "margin", "top_k", "min_similarity", "embedder", "cache_dir")
@json_flag
def draft(library: str, out: Path | None, overwrite: bool, as_json: bool, **given: Any) -> int:
    """Write pairs for the skills in LIBRARY.

    With --model, that model writes a world and pairs for each skill, and repairs what the check finds. Run
    the command again to resume. With no model, simple pairs are made from the commands that the skills show.
    Exits with 3 if the model was stopped, failed or wrote nothing.
    """
    from skillaudit.analyses.flags import model_from
    from skillaudit.authoring.drafting import DraftSettings, draft_suite

    if out and given["into"] is not None:
        raise InputError("--out writes a new file, and --into adds to a suite. Give one of them.")
    if out and out.exists() and not overwrite:
        raise InputError(
            f"{out} exists, and may hold your edits. Add to it with --into, or give --overwrite."
        )
    loaded = load_library(library)
    for problem in loaded.errors if loaded.skills else ():
        _log.warning("%s is left out: %s", one_line(problem.path), one_line(problem.message))
    given["model"] = model_from(given) if given["model"] else None
    chosen = {name: given[name] for name in DraftSettings.model_fields if given[name] is not None}
    with show_progress() as on_progress:
        drafted = draft_suite(loaded, DraftSettings(**chosen), on_progress)
    if out and drafted.text:
        try:
            write_atomically(out, drafted.text)
        except OSError as error:
            raise InputError(f"{out}: {error.strerror}. Name a file that you can write.") from None
    place = given["into"] or (str(out) if out else None)
    if as_json:
        print_json(drafted.model_dump_json(indent=2, exclude={"text"} if place else None))
    else:
        click.echo("" if place else drafted.text, nl=False)
        lines = [
            *_summary(drafted, place),
            *_next(drafted, library, place, is_new=bool(out and drafted.text)),
        ]
        click.echo(printable("\n".join(lines)).strip(), err=not place)
    return _INCOMPLETE if drafted.unfinished else 0


def _summary(drafted: "Draft", place: str | None) -> Iterator[str]:
    from skillaudit.report.sections.run import spending

    if drafted.text:
        tests = f"{count(drafted.test_pairs, 'test pair')} in {count(drafted.test_scenarios, 'scenario')}"
        yield f"Drafted {tests}, and {count(drafted.dev_pairs, 'dev pair')}{f', into {place}' * bool(place)}."
        acting = count(len(drafted.exercised) + len(drafted.uncovered), "skill")
        yield f"They exercise {len(drafted.exercised)} of {acting}."
    else:
        yield "Nothing was written." if drafted.uncovered else f"Every skill has pairs in {place} already."
    if drafted.cost:
        yield spending(drafted.cost)
    groups = {"No action to test:": list(drafted.no_action)}
    for each in drafted.uncovered:
        groups.setdefault(f"Not covered, because {each.reason}:", []).append(each.skill)
    for heading, skills in groups.items():
        yield from ("", heading, *(f"  {one_line(skill)}" for skill in skills)) if skills else ()
    yield ""


def _next(drafted: "Draft", library: str, place: str | None, *, is_new: bool) -> Iterator[str]:
    from skillaudit.authoring.drafting.loop.writing import TOO_WEAK

    if drafted.unfinished:
        yield f"Drafting is unfinished: {one_line(drafted.unfinished, 400).rstrip('.')}."
        if drafted.unfinished == TOO_WEAK:
            yield "Its answers are cached, so only another --model or --seed can give other ones."
        elif is_new:
            yield "To go on from here, run the command again with --into in the place of --out."
        else:
            yield "Run the command again to go on from here. What the model has written is cached."
    elif drafted.uncovered and not drafted.cost:
        yield "A model can write for the other skills: add --model, with --into."
    if drafted.scenarios_short and (drafted.text or not drafted.uncovered):
        more = count(drafted.scenarios_short, "more test scenario")
        yield f"A verdict cannot be a pass until the suite has {more}. --skill ID adds pairs for a skill."
    named = shlex.join([place or "FILE", "--library", library])
    if drafted.warnings:
        yield f"The author left {count(drafted.warnings, 'warning')} standing: skillaudit suite check {named}"
    if drafted.text:
        yield f"Read the pairs, then set `reviewed: true`: skillaudit suite show --unreviewed --play {named}"
