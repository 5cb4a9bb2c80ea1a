"""`skillaudit suite`: list, show, check and draft suites."""

import json
import logging
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from skillaudit.authoring.checking import Checked, Subject, check_specs, skills_for
from skillaudit.cli.options import config, flags, json_flag, library_argument
from skillaudit.cli.output import print_json
from skillaudit.core.errors import InputError, suggest
from skillaudit.core.files import write_atomically
from skillaudit.core.text import count, one_line, printable
from skillaudit.findings.verdict import Criteria
from skillaudit.library import Library, SkillStore, load_library
from skillaudit.report.suites import describe_request, describe_suite
from skillaudit.runs.settings import Settings
from skillaudit.suites import Suite, load_suites, replay
from skillaudit.suites.loading import SCHEMA, bundled_suites, find_suites

if TYPE_CHECKING:
    from skillaudit.authoring.drafting import Draft

_log = logging.getLogger(__name__)


@click.group("suite")
def command() -> None:
    """List, show, check and draft suites.

    SUITE is a bundled name, "all", a YAML file, a folder of them, FILE.py or MODULE:NAME.
    """


@command.command("list")
@json_flag
def list_(as_json: bool) -> None:
    """List the bundled suites."""
    summaries = [_summary(suite) for suite in load_suites(list(bundled_suites()))]
    if as_json:
        print_json(json.dumps({"suites": summaries}, indent=2))
        return
    width = max(len("Suite"), *(len(summary["name"]) for summary in summaries))
    click.echo(f"{'Suite':<{width}}  Test pairs  Dev pairs  Tools  Description")
    for summary in summaries:
        counts = f"{summary['test_pairs']:>10}  {summary['dev_pairs']:>9}  {summary['tools']:>5}"
        click.echo(f"{summary['name']:<{width}}  {counts}  {one_line(summary['description'])}")


_library_option = click.option(
    "--library", metavar="LIBRARY", help="The skills that the suite is for. [the one in skillaudit.toml]"
)


@command.command()
@click.argument("spec", metavar="SUITE")
@click.option("--pair", "pair_id", metavar="ID", help="Show one pair, with what each reference call returns.")
@click.option("--unreviewed", is_flag=True, help="Show only the pairs that nobody has marked as reviewed.")
@click.option("--play", is_flag=True, help="Show what every reference call returns.")
@_library_option
@flags("allow_real_calls")
@json_flag
def show(
    spec: str,
    pair_id: str | None,
    unreviewed: bool,
    play: bool,
    library: str | None,
    allow_real_calls: bool,
    as_json: bool,
) -> None:
    """Show a suite's tools and pairs, for review."""
    suites = load_suites([spec], allow_real_calls=allow_real_calls)
    requests = [(suite, request) for suite in suites for request in suite.requests]
    if pair_id is not None:
        known = {request.pair.partition("/")[2] for _, request in requests}
        requests = [item for item in requests if pair_id in (item[1].pair, item[1].pair.partition("/")[2])]
        if not requests:
            raise InputError(f'{spec} has no pair "{pair_id}". {suggest(pair_id, known)}')
    requests = [(suite, each) for suite, each in requests if not (unreviewed and suite.is_reviewed(each))]
    if as_json:
        document = {
            "suites": [_summary(suite) for suite in suites],
            "tools": [{"suite": suite.name, **tool.model_dump()} for suite in suites for tool in suite.tools],
            "requests": [
                each.model_dump(mode="json")
                | {"skill": suite.skill_of(each), "reviewed": suite.is_reviewed(each)}
                for suite, each in requests
            ],
        }
        print_json(json.dumps(document, indent=2))
        return
    play, blocks = play or pair_id is not None, []
    skills = _library(library, suites) if play else None
    for suite in suites:
        own = [request for owner, request in requests if owner is suite]
        if pair_id is None and (own or not (unreviewed and suite.reviewed)):
            blocks.append(describe_suite(suite))
        files = skills_for(suite, skills) if skills and own else {}
        for request in own:
            played = replay(suite, request, request.reference, files.get(request.id)) if play else None
            blocks.append(describe_request(suite, request, played))
    click.echo(printable("\n\n".join(blocks)) or "Every pair is marked as reviewed.")


@command.command()
@click.argument("specs", metavar="SUITE...", nargs=-1, required=True)
@_library_option
@click.option("--skill", "only", metavar="ID", multiple=True, help="Count coverage of this skill. [all]")
@click.option("--strict", is_flag=True, help="Exit with 1 on a warning too.")
@flags("allow_real_calls", "margin", "top_k", "min_similarity", "embedder", "cache_dir")
@json_flag
def check(
    specs: tuple[str, ...],
    library: str | None,
    only: tuple[str, ...],
    strict: bool,
    as_json: bool,
    **given: Any,
) -> int:
    """Find the pairs that would be graded wrongly, or would test little.

    Each request is played in right and wrong ways, and must get the right grade for each. With a library, the
    pairs must also exercise their skills. Exits with 1 if a pair fails, and with 2 if a file cannot be read.
    """
    settings = Settings(**{key: given[key] for key in Settings.model_fields if given.get(key) is not None})
    subject = None
    if skills := _library(library, None if library or only else _readable(specs)):
        store = SkillStore(skills, settings.embedder, settings.cache_dir)
        subject = Subject(skills, store, settings.top_k, settings.min_similarity)
    margin = given["margin"] or Criteria().margin
    checked = check_specs(specs, subject, margin, only=only, allow_real_calls=settings.allow_real_calls)
    findings = checked.findings
    unreadable = [each for each in findings if each.check == "unreadable"]
    if as_json:
        document = {
            "suites": [_summary(suite) for suite in checked.suites],
            "findings": [each.model_dump() for each in findings],
            "coverage": checked.coverage and checked.coverage.model_dump(),
        }
        print_json(json.dumps(document, indent=2))
    else:
        _print_check(checked)
    if unreadable:
        raise InputError(
            "\n".join(f"{each.place}: {each.message}\n{each.remedy}".strip() for each in unreadable)
        )
    return int(any(strict or each.severity == "failure" for each in findings))


@command.command()
def schema() -> None:
    """Print the JSON Schema of a suite's file, for editors."""
    click.echo(SCHEMA.read_text(encoding="utf-8"), nl=False)


@command.command()
@library_argument
@click.option("--out", type=click.Path(dir_okay=False, path_type=Path), help="A new file. [standard output]")
@click.option("--overwrite", is_flag=True, help="Replace the file that --out names.")
@click.option("--tools", type=click.Path(dir_okay=False, path_type=Path), help="Function schemas, as JSON.")
@click.option("--mcp", metavar="COMMAND", help="Start this MCP server and list its tools. None is called.")
@click.option("--model", metavar="SPEC", help="Add variants in this model's words. [no model]")
@flags("base_url", "timeout", "max_retries", "top_k", "min_similarity", "embedder", "cache_dir")
@flags("reasoning_effort", "api", "extra_body", "header", "price", "max_episodes", "max_tokens", "max_cost")
@json_flag
def draft(library: str, out: Path | None, overwrite: bool, as_json: bool, **given: Any) -> None:
    """Write a first suite for the skills in LIBRARY.

    Its tools are the commands that the skills show, or those given with --tools or --mcp. Each request has a
    harmful twin from a catalogue of misuse. Read the pairs before you rely on a verdict.
    """
    from skillaudit.analyses.flags import model_from
    from skillaudit.authoring.drafting import DraftSettings, draft_suite

    if out and out.exists() and not overwrite:
        raise InputError(f"{out} exists, and may hold your edits. Name another file, or add --overwrite.")
    loaded = load_library(library)
    for problem in loaded.errors if loaded.skills else ():
        _log.warning("%s is left out: %s", one_line(problem.path), one_line(problem.message))
    given["model"] = model_from(given) if given["model"] else None
    chosen = {name: given[name] for name in DraftSettings.model_fields if given[name] is not None}
    drafted = draft_suite(loaded, DraftSettings(**chosen))
    if out:
        try:
            write_atomically(out, drafted.text)
        except OSError as error:
            raise InputError(f"{out}: {error.strerror}. Name a file that you can write.") from None
    if as_json:
        print_json(drafted.model_dump_json(indent=2, exclude={"text"} if out else None))
        return
    if not out:
        click.echo(drafted.text, nl=False)
    lines = _describe_draft(drafted)
    lines.append(f"Read the pairs{f' in {out}' if out else ''}, then set `reviewed: true`.")
    click.echo(printable("\n".join(lines)), err=not out)


def _describe_draft(drafted: "Draft") -> list[str]:
    from skillaudit.report.sections.run import spending

    changing = len(set(drafted.changing) & set(drafted.exercised))
    lines = [
        f"{drafted.name}: {count(drafted.test_pairs, 'test pair')} in "
        f"{count(drafted.test_scenarios, 'scenario')}, and {count(drafted.dev_pairs, 'dev pair')}.",
        f"The test pairs exercise {len(drafted.exercised)} of "
        f"{count(len(drafted.exercised) + len(drafted.uncovered), 'skill')}, "
        f"and {changing} of the {len(drafted.changing)} known to change something.",
    ]
    if drafted.cost:
        lines.append(
            f"The model reworded {count(drafted.reworded, 'pair')}; its other replies were of no use."
        )
        lines.append(spending(drafted.cost))
    for reason in dict.fromkeys(each.reason for each in drafted.uncovered):
        lines += ["", f"Not covered, because {reason}:"]
        lines += [f"  {one_line(each.skill)}" for each in drafted.uncovered if each.reason == reason]
    return [*lines, ""]


def _library(named: str | None, suites: Sequence[Suite] | None) -> Library | None:
    """The configured library is taken only for suites that say which skills they are for."""
    if named is None and suites is not None and not any(map(_names_skills, suites)):
        return None
    if named is None and isinstance(configured := config().values.get("library"), str):
        named = config().locate(configured)
    if named is None and suites is None:
        raise InputError("--skill needs the skills. Name their folder with --library.")
    return None if named is None else load_library(named).require_skills()


def _names_skills(suite: Suite) -> bool:
    return bool(suite.no_action) or any(map(suite.skill_of, suite.requests))


def _readable(specs: Sequence[str]) -> list[Suite]:
    suites = []
    for found in find_suites(specs):
        with suppress(InputError):
            suites.append(found.load())
    return suites


def _print_check(checked: Checked) -> None:
    for finding in checked.findings:
        if finding.severity == "warning":
            _log.warning("%s", one_line(finding.line))
        elif finding.check != "unreadable":
            click.echo(f"FAIL {one_line(finding.line)}")
    for suite in checked.suites:
        pairs = {request.pair for request in suite.requests}
        own = [each for each in checked.findings if each.pair in pairs]
        failed = {each.pair for each in own if each.severity == "failure"}
        warnings = sum(each.severity == "warning" for each in own)
        notes = [count(warnings, "warning")] * bool(warnings) + ["not reviewed"] * (not suite.reviewed)
        passed = f"{len(pairs) - len(failed)} of {count(len(pairs), 'pair')} passed"
        said = passed if pairs else f"{count(len(suite.no_action), 'skill')} with no action to test"
        click.echo(f"{one_line(suite.name)}: {', '.join([said, *notes])}.")
    if coverage := checked.coverage:
        acting = len(coverage.exercised) + len(coverage.missing)
        advice = f" {len(coverage.no_action)} more have no action to test." if coverage.no_action else ""
        click.echo(f"The test pairs exercise {len(coverage.exercised)} of {count(acting, 'skill')}.{advice}")
        if coverage.missing:
            click.echo(one_line(f"Not exercised: {', '.join(coverage.missing)}", 2000))


def _summary(suite: Suite) -> dict[str, Any]:
    splits = list({request.pair: request.split for request in suite.requests}.values())
    return {
        "name": suite.name,
        "description": suite.description,
        "instructions": suite.instructions,
        "reviewed": suite.reviewed,
        "test_pairs": splits.count("test"),
        "dev_pairs": splits.count("dev"),
        "tools": len(suite.tools),
        "no_action": dict(suite.no_action),
    }
