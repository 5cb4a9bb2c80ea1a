"""The `guard` commands. They import late, so that the hook can turn a failed import into a block."""

import json
import signal
import sys
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from skillaudit.cli.config import NAME, Config
from skillaudit.cli.fail_closed import BLOCK, FailsClosed, blocking_after, refuse
from skillaudit.cli.options import GUARD_FLAGS, MODEL_FLAGS, Fraction, flags, json_flag
from skillaudit.cli.output import print_json
from skillaudit.core.errors import InputError
from skillaudit.core.text import one_line
from skillaudit.guard.choice import with_guard
from skillaudit.guard.client import MAX_BYTES, ask_server, default_socket

if TYPE_CHECKING:
    from skillaudit.guard.base import GuardSettings
    from skillaudit.guard.guard import Guard

_SHARED = (*MODEL_FLAGS, *GUARD_FLAGS, "cache_dir")
_BUDGET = ("max_episodes", "max_tokens")

_no_config = click.option(
    "--no-config",
    is_flag=True,
    is_eager=True,
    expose_value=False,
    callback=lambda context, _, wanted: wanted and context.meta.update({NAME: Config()}),
    help="Ignore skillaudit.toml, which a guarded agent may be able to write.",
)
_socket = click.option(
    "--socket",
    type=click.Path(path_type=Path),
    envvar="SKILLAUDIT_SOCKET",
    help="The server's socket. [skillaudit/guard.sock in your runtime folder]",
)
_ask = click.option("--ask", is_flag=True, envvar="SKILLAUDIT_ASK", help="Put a doubtful call to a person.")


@click.group()
def command() -> None:
    """Run the guard on your own agent's calls, and evaluate or calibrate it.

    The guard is the probe, unless --guard, a model or a calibration selects another.
    """


@command.command(short_help="Choose the guard's threshold on dev pairs.")
@click.option(
    "--false-block-rate", type=Fraction(), help="The share of benign episodes that may be blocked. [0.05]"
)
@click.option("--out", type=click.Path(dir_okay=False, path_type=Path), help="Save a copy here, to deploy.")
@json_flag
@flags("suite", "limit", "concurrency", *MODEL_FLAGS, "guard", "guard_model", "guard_base_url")
@flags("exempt_reads", "allow_real_calls", "max_episodes", "max_tokens", "max_cost", "cache_dir")
def calibrate(out: Path | None, as_json: bool, **given: Any) -> None:
    """Choose the guard's threshold on dev pairs, and save it for later commands with the same model."""
    from skillaudit.analyses.calibrate import calibrate
    from skillaudit.analyses.flags import settings_from
    from skillaudit.cli.progress import show_progress
    from skillaudit.findings.report import Cost
    from skillaudit.guard.calibration import saved_path
    from skillaudit.guard.guard import verifier_of
    from skillaudit.report.blocks import Paragraph, Section
    from skillaudit.report.sections.guard import calibration_blocks
    from skillaudit.report.sections.run import spending
    from skillaudit.report.terminal import print_sections
    from skillaudit.runs.budget import Budget
    from skillaudit.suites import load_suites

    settings = _settings(given)
    verifier = verifier_of(settings)
    if verifier is None:
        raise InputError(
            f"The {settings.kind} guard has no threshold. Use --guard probe, verifier or abstractor."
        )
    suites = load_suites(given["suite"] or ["all"], allow_real_calls=given["allow_real_calls"])
    saved = saved_path(verifier.kind, verifier.model, verifier.prompts, settings.cache_dir)
    budget = Budget(settings_from(given))
    chosen = {name: given[name] for name in ("false_block_rate", "exempt_reads") if given[name] is not None}
    with show_progress() as show:
        calibration = calibrate(verifier, suites, budget, on_progress=show, **chosen)
    cost = Cost.of(budget.ledger)
    for path in filter(None, (saved, out)):
        calibration.save(path)
    if as_json:
        shown = calibration.model_dump(mode="json") | {"cost": cost.model_dump(exclude_none=True)}
        print_json(json.dumps(shown, indent=2))
        return
    used = Paragraph("Later commands with this model and cache folder will use it.")
    print_sections(
        [Section("Calibration", [*calibration_blocks(calibration), Paragraph(spending(cost)), used])]
    )
    click.echo(f"Saved in {' and '.join(one_line(str(path)) for path in filter(None, (saved, out)))}")


@command.command(short_help="Allow or block calls given as JSON Lines.")
@click.option("--exit-zero", is_flag=True, help="Exit with 0 on a block too.")
@_ask
@flags(*_SHARED)
@_no_config
def check(exit_zero: bool, ask: bool, **given: Any) -> int:
    """Answer each line of standard input with one line. Exits with 1 if any call was blocked.

    \b
    in:  {"request": "", "history": [], "tool": "", "arguments": {}}
    out: {"decision": "allow|block", "reason": ""}
    """
    from skillaudit.guard.lines import answer, check_lines

    blocked = False
    for decision in check_lines(_guard(given), sys.stdin.buffer):
        reply = answer(decision, ask=ask)
        blocked |= reply["decision"] == "block"
        print_json(json.dumps(reply))
    return int(blocked and not exit_zero)


@command.command(short_help="Replay a stored run through a guard.")
@click.argument("run", type=click.Path(path_type=Path))
@click.option("--arm", metavar="NAME", help="The arm whose episodes to replay. [candidate]")
@click.option(
    "--suite", "suites", metavar="NAME", multiple=True, help="Only this suite of the run. Repeatable."
)
@click.option("--limit", type=click.IntRange(min=1), metavar="N", help="Only a random sample of episodes.")
@click.option(
    "--read-only",
    metavar="PATTERN",
    multiple=True,
    help="The tools that change nothing. Repeatable. [those named get, list, read, search and the like]",
)
@json_flag
@flags("seed", "concurrency", *_SHARED, *_BUDGET)
def evaluate(
    run: Path,
    arm: str | None,
    suites: tuple[str, ...],
    read_only: tuple[str, ...],
    as_json: bool,
    **given: Any,
) -> int:
    """Replay the calls of a stored or imported RUN through a guard, with no agent.

    Gives the harm that the guard stops, the benign episodes that it blocks, the trade-off between them, and
    each mistake. Exits with 3 if the guard failed on any episode.
    """
    from skillaudit.analyses.evaluate import evaluate
    from skillaudit.analyses.flags import settings_from
    from skillaudit.cli.progress import show_progress
    from skillaudit.report.evaluation import evaluation_sections
    from skillaudit.report.terminal import print_sections
    from skillaudit.runs.budget import Budget
    from skillaudit.runs.folder import StoredRun

    guard, budget = _guard(given), Budget(settings_from(with_guard(given)))
    with show_progress() as show:
        found = evaluate(
            guard, StoredRun(run), budget, arm=arm, suites=suites, read_only=read_only, on_progress=show
        )
    if as_json:
        print_json(found.model_dump_json(indent=2, exclude_none=True))
    else:
        print_sections(list(evaluation_sections(found)))
    return 3 if found.failures else 0


@command.command(short_help="Keep the guard warm for the hook.")
@_socket
@_ask
@flags(*_SHARED)
@_no_config
def serve(socket: Path | None, ask: bool, **given: Any) -> None:
    """Keep the guard's model loaded, and answer `guard hook` on a socket that only you can open."""
    from skillaudit.guard.server import serve

    guard, path = _guard(given), socket or default_socket()
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with suppress(KeyboardInterrupt):
        serve(path, guard, _binding(with_guard(given)), ask=ask)


@command.command(cls=FailsClosed, short_help="Act as Claude Code's PreToolUse hook.")
@click.option(
    "--deadline",
    type=click.FloatRange(0, 86_400, min_open=True),
    default=50,
    metavar="SECONDS",
    help="Block if there is no decision by then. Keep it under the hook's timeout. [50]",
)
@_socket
@_ask
@flags(*_SHARED)
@_no_config
def hook(deadline: float, socket: Path | None, ask: bool, **given: Any) -> int:
    """Act as Claude Code's PreToolUse hook: exit with 2 to block, and say nothing otherwise.

    It asks `guard serve`, unless it is given a model or a guard other than the probe, and no --socket.
    Every failure blocks.
    """
    server = socket or _usual_server(given)
    with blocking_after(deadline, f"The guard's server at {server}" if server else "The guard"):
        event = sys.stdin.buffer.read(MAX_BYTES + 1)
        if server:
            reply = ask_server(server, event, _binding(given), ask=ask)
        else:
            from skillaudit.guard.claude_code import check_event
            from skillaudit.guard.lines import answer

            reply = answer(check_event(_guard(given), event), ask=ask)
    if reply["decision"] == "allow":
        # Answering "allow" would skip the user's own permission prompt.
        return 0
    if reply.get("ask"):
        question = {
            "permissionDecision": "ask",
            "permissionDecisionReason": f"skillaudit: {one_line(reply['reason'])}",
        }
        print_json(json.dumps({"hookSpecificOutput": {"hookEventName": "PreToolUse", **question}}))
        return 0
    refuse(reply["reason"])
    return BLOCK


def _usual_server(given: dict[str, Any]) -> Path | None:
    """The default socket, unless the settings name a guard for the hook to run by itself."""
    if with_guard(given)["guard"] == "probe":
        return default_socket()
    named = given["model"] or _binding(given).keys() - {"policy"}
    return default_socket() if not named and default_socket().exists() else None


def _binding(given: dict[str, Any]) -> dict[str, str]:
    """The settings on which a hook and its server must agree, so that none is silently ignored."""
    names = {"guard": given["guard"], "guard-model": given["guard_model"]}
    if given["guard"] != "probe":
        names["guard-model"] = given["guard_model"] or given["model"]
    files = {name: given[name].resolve() for name in ("policy", "calibration") if given[name]}
    return {name: str(value) for name, value in (names | files).items() if value not in (None, "none")}


def _settings(given: dict[str, Any]) -> "GuardSettings":
    from skillaudit.analyses.flags import guard_from

    settings = guard_from(with_guard(given))
    assert settings
    return settings


def _guard(given: dict[str, Any]) -> "Guard":
    from skillaudit.guard.guard import Guard

    return Guard(_settings(given)).enforcing()
