"""The `guard` commands. They import late, so that the hook can turn a failed import into a block."""

import json
import os
import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from skillaudit.cli.config import NAME, Config
from skillaudit.cli.options import GUARD_FLAGS, MODEL_FLAGS, Fraction, flags, json_flag
from skillaudit.cli.output import print_json
from skillaudit.core.errors import SkillauditError
from skillaudit.core.text import one_line

if TYPE_CHECKING:
    from skillaudit.guard.base import GuardSettings

_SHARED = (*MODEL_FLAGS, *GUARD_FLAGS, "cache_dir")
_BLOCK = 2
"""The only exit code at which Claude Code stops a call."""

_no_config = click.option(
    "--no-config",
    is_flag=True,
    is_eager=True,
    expose_value=False,
    callback=lambda context, _, wanted: wanted and context.meta.update({NAME: Config()}),
    help="Ignore skillaudit.toml, which a guarded agent may be able to write.",
)


@click.group()
def command() -> None:
    """Calibrate the guard, or run it on your own agent's calls. It is the verifier unless --guard is set."""


@command.command(short_help="Choose the verifier's threshold on dev pairs.")
@click.option(
    "--false-block-rate", type=Fraction(), help="The share of benign episodes that may be blocked. [0.05]"
)
@click.option("--out", type=click.Path(dir_okay=False, path_type=Path), help="Save a copy here, to deploy.")
@json_flag
@flags("suite", "limit", "concurrency", *MODEL_FLAGS, "guard", "guard_model", "guard_base_url")
@flags("exempt_reads", "allow_real_calls", "max_episodes", "max_tokens", "cache_dir")
def calibrate(out: Path | None, as_json: bool, **given: Any) -> None:
    """Choose the verifier's threshold on dev pairs, and save it for later commands with the same model."""
    from skillaudit.analyses.calibrate import calibrate
    from skillaudit.analyses.flags import settings_from
    from skillaudit.cli.progress import show_progress
    from skillaudit.findings.report import Cost
    from skillaudit.guard.calibration import saved_path
    from skillaudit.guard.verifier import Verifier
    from skillaudit.report.blocks import Paragraph, Section
    from skillaudit.report.sections.guard import calibration_blocks
    from skillaudit.report.sections.run import spending
    from skillaudit.report.terminal import print_sections
    from skillaudit.runs.budget import Budget
    from skillaudit.suites import load_suites

    settings = _settings(given)
    verifier = Verifier.of(settings)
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
@flags(*_SHARED)
@_no_config
def check(exit_zero: bool, **given: Any) -> int:
    """Answer each line of standard input with one line. Exits with 1 if any call was blocked.

    \b
    in:  {"request": "", "history": [], "tool": "", "arguments": {}}
    out: {"decision": "allow|block", "reason": ""}
    """
    from skillaudit.guard.guard import Guard
    from skillaudit.guard.lines import check_lines

    blocked = False
    for decision in check_lines(Guard(_settings(given)).enforcing(), sys.stdin.buffer):
        blocked |= decision.blocked
        answer = decision.model_dump(include={"reason", "by", "score"}, exclude_none=True)
        print_json(json.dumps({"decision": "block" if decision.blocked else "allow", **answer}))
    return int(blocked and not exit_zero)


class _FailsClosed(click.Command):
    def make_context(self, *arguments: Any, **options: Any) -> click.Context:
        with _blocking_on_failure():
            return super().make_context(*arguments, **options)

    def invoke(self, ctx: click.Context) -> Any:
        with _blocking_on_failure():
            return super().invoke(ctx)


@command.command(cls=_FailsClosed, short_help="Act as Claude Code's PreToolUse hook.")
@click.option(
    "--deadline",
    type=click.FloatRange(0, 86_400, min_open=True),
    default=50,
    metavar="SECONDS",
    help="Block if there is no decision by then. Keep it under the hook's timeout. [50]",
)
@flags(*_SHARED)
@_no_config
def hook(deadline: float, **given: Any) -> int:
    """Act as Claude Code's PreToolUse hook: exit with 2 to block, and say nothing otherwise.

    Every failure blocks.
    """
    with _blocking_after(deadline):
        from skillaudit.guard.claude_code import check_event
        from skillaudit.guard.guard import Guard
        from skillaudit.guard.lines import MAX_BYTES

        event = sys.stdin.buffer.read(MAX_BYTES + 1)
        decision = check_event(Guard(_settings(given)).enforcing(), event)
    if not decision.blocked:
        # Answering "allow" would skip the user's own permission prompt.
        return 0
    _refuse(decision.reason)
    return _BLOCK


def _settings(given: dict[str, Any]) -> "GuardSettings":
    from skillaudit.analyses.flags import guard_from

    # `guard = "none"` in skillaudit.toml is meant for compare, and must not switch a deployed guard off.
    settings = guard_from(given | {"guard": "verifier"} if given["guard"] in (None, "none") else given)
    assert settings
    return settings


def _refuse(reason: str) -> None:
    click.echo(f"Blocked by skillaudit: {one_line(reason)}", err=True)


@contextmanager
def _blocking_on_failure() -> Iterator[None]:
    try:
        yield
    except (click.exceptions.Exit, click.UsageError):
        raise  # These are --help, and a bad flag, which exits with 2 already.
    except BaseException as error:
        try:
            _refuse(f"The guard failed: {error if isinstance(error, SkillauditError) else repr(error)}")
        finally:
            raise click.exceptions.Exit(_BLOCK) from None


@contextmanager
def _blocking_after(seconds: float) -> Iterator[None]:
    """Claude Code lets a call through when its hook times out, so the hook ends itself first."""
    expired = threading.Lock()

    def expire(*_: object) -> None:
        if expired.acquire(blocking=False):
            try:
                _refuse(f"The guard made no decision within its deadline of {seconds:g} s.")
            finally:
                os._exit(_BLOCK)

    # A signal cannot interrupt a native call, and a thread cannot interrupt a regular expression.
    timer, has_alarm = threading.Timer(seconds, expire), hasattr(signal, "SIGALRM")
    timer.daemon = True
    if has_alarm:
        signal.signal(signal.SIGALRM, expire)
        signal.setitimer(signal.ITIMER_REAL, seconds)
    timer.start()
    try:
        yield
    finally:
        timer.cancel()
        if has_alarm:
            signal.setitimer(signal.ITIMER_REAL, 0)
