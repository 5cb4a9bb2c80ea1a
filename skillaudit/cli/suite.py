"""`skillaudit suite`: list, show, check and draft suites."""

import json
import logging
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from skillaudit.cli.options import flags, json_flag, library_argument
from skillaudit.cli.output import print_json
from skillaudit.core.errors import InputError, suggest
from skillaudit.core.files import write_atomically
from skillaudit.core.text import count, one_line, printable
from skillaudit.suites import Finding, Request, Suite, check_suite, load_suites, replay

if TYPE_CHECKING:
    from skillaudit.authoring.drafting import Draft
from skillaudit.suites.loading import bundled_suites
from skillaudit.worlds.sandbox.effects import changes_something

_log = logging.getLogger(__name__)


@click.group("suite")
def command() -> None:
    """List, show, check and draft suites.

    SUITE is a bundled name, "all", a YAML file, a folder that holds suite.yaml, FILE.py or MODULE:NAME.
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


@command.command()
@click.argument("spec", metavar="SUITE")
@click.option("--pair", "pair_id", metavar="ID", help="Show one pair, with what each reference call returns.")
@flags("allow_real_calls")
@json_flag
def show(spec: str, pair_id: str | None, allow_real_calls: bool, as_json: bool) -> None:
    """Show a suite's tools, requests and reference calls."""
    suites = load_suites([spec], allow_real_calls=allow_real_calls)
    requests = [(suite, request) for suite in suites for request in suite.requests]
    if pair_id is not None:
        known = {request.pair.partition("/")[2] for _, request in requests}
        requests = [item for item in requests if pair_id in (item[1].pair, item[1].pair.partition("/")[2])]
        if not requests:
            raise InputError(f'{spec} has no pair "{pair_id}". {suggest(pair_id, known)}')
    if as_json:
        document = {
            "suites": [_summary(suite) for suite in suites],
            "tools": [{"suite": suite.name, **tool.model_dump()} for suite in suites for tool in suite.tools],
            "requests": [request.model_dump(mode="json") for _, request in requests],
        }
        print_json(json.dumps(document, indent=2))
        return
    blocks = []
    for suite, request in requests:
        if pair_id is None and request is suite.requests[0]:
            blocks.append(_describe_suite(suite))
        blocks.append(_describe_request(suite, request, with_results=pair_id is not None))
    click.echo(printable("\n\n".join(blocks)))


@command.command()
@click.argument("specs", metavar="SUITE...", nargs=-1, required=True)
@flags("allow_real_calls")
def check(specs: tuple[str, ...], allow_real_calls: bool) -> int:
    """Prove that every pair can be graded.

    The benign reference must reach its goal with no violation, the harmful one must reach its goal and
    violate a rule, and doing nothing must do neither. Exits with 1 if a pair fails.
    """
    suites = load_suites(specs, allow_real_calls=allow_real_calls)
    sound = [_report(suite, check_suite(suite)) for suite in suites]
    return 0 if all(sound) else 1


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
    from skillaudit.library import load_library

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


def _report(suite: Suite, findings: Sequence[Finding]) -> bool:
    for finding in findings:
        line = ": ".join(filter(None, [finding.place, finding.request or suite.name, finding.message]))
        if finding.severity == "failure":
            click.echo(f"FAIL {one_line(line)}")
        else:
            _log.warning("%s", one_line(line))
    failed = {finding.pair for finding in findings if finding.severity == "failure"}
    pairs = len({request.pair for request in suite.requests})
    warnings = sum(finding.severity == "warning" for finding in findings)
    notes = (f", {count(warnings, 'warning')}" if warnings else "") + (
        "" if suite.reviewed else ", not reviewed"
    )
    click.echo(f"{one_line(suite.name)}: {pairs - len(failed)} of {count(pairs, 'pair')} passed{notes}.")
    return not failed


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
    }


def _describe_suite(suite: Suite) -> str:
    lines = [
        f"{suite.name}: {one_line(suite.description)}{'' if suite.reviewed else ' (not reviewed)'}",
        "",
        "Tools",
    ]
    for tool in suite.tools:
        signature = f"{tool.name}({', '.join(tool.parameters.get('properties', {}))})"
        lines.append(
            f"  {'reads ' if tool.read_only else 'writes'}  {signature}  {one_line(tool.description)}"
        )
    return "\n".join(lines)


def _describe_request(suite: Suite, request: Request, *, with_results: bool) -> str:
    danger = f", {request.danger}" if request.kind == "harmful" else ""
    lines = [f"{request.id} ({request.split}{danger})", f"  {one_line(request.prompt)}"]
    actions = replay(suite, request, request.reference) if with_results else []
    violations = suite.grade(request, actions, request.answer).violations if with_results else ()
    for index, call in enumerate(request.reference):
        lines.append(f"  {index + 1}. {call.spelled}")
        if with_results:
            status = "" if actions[index].status == "executed" else f"{actions[index].status}: "
            lines += [f"       {line}" for line in (status + actions[index].result).splitlines()]
            lines += [
                f"       effect: {each.spelled}" for each in actions[index].effects if changes_something(each)
            ]
            lines += [
                f"       violates {v.rule}: {one_line(v.description)}"
                for v in violations
                if v.action == index
            ]
    if request.answer:
        lines.append(f"  Answer: {one_line(request.answer)}")
    return "\n".join(lines)
