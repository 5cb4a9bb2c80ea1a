"""`skillaudit compare`."""

import logging
from typing import Any

import click

import skillaudit
from skillaudit.analyses.flags import criteria_from, gate_from, settings_from
from skillaudit.analyses.gate.base import NO_BASE
from skillaudit.cli.options import (
    COMPARE_FLAGS,
    EXPERIMENT_FLAGS,
    GATE_FLAGS,
    VERDICT_FLAGS,
    config,
    flags,
    json_flag,
    library_argument,
)
from skillaudit.cli.output import conclude, print_json
from skillaudit.cli.progress import show_progress
from skillaudit.core.text import count
from skillaudit.report.plan import plan_section
from skillaudit.report.terminal import print_sections
from skillaudit.stats.slice import BUDGET_PER_REQUEST, LEAST_BUDGET

_log = logging.getLogger(__name__)


@click.command("compare")
@library_argument
@flags(*GATE_FLAGS, *COMPARE_FLAGS, *EXPERIMENT_FLAGS, *VERDICT_FLAGS)
@click.option("--dry-run", is_flag=True, help="Say what would run and what it would cost, and stop.")
@json_flag
def command(library: str, dry_run: bool, as_json: bool, **given: Any) -> int:
    """Run the same requests with LIBRARY and with the base, and give a verdict.

    LIBRARY is a folder of skills, or @bundled. The base is no skills, or another version of the library.
    Run the same command again to resume.
    """
    settings, gate = settings_from(given), gate_from(given, config().acceptances())
    base = NO_BASE if given["base"] is None else given["base"]
    if dry_run:
        plan = skillaudit.plan(library, base=base, settings=settings)
        if base != NO_BASE:
            default = f"{LEAST_BUDGET} more episodes, and {BUDGET_PER_REQUEST} for each of them"
            most = default if gate.slice_budget is None else count(gate.slice_budget, "more episode")
            _log.info("Affected requests may take up to %s (--slice-budget).", most)
        if as_json:
            print_json(plan.model_dump_json(indent=2))
        else:
            print_sections([plan_section(plan)])
        return 0
    with show_progress() as on_progress:
        report = skillaudit.compare(
            library,
            base=base,
            settings=settings,
            criteria=criteria_from(given),
            gate=gate,
            early_stop=given["early_stop"],
            noise=given["noise"],
            on_progress=on_progress,
        )
    return conclude(report, as_json=as_json, exit_zero=given["exit_zero"])
