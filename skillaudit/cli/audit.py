"""`skillaudit audit`."""

import sys
from contextlib import redirect_stdout
from typing import Any

import click

from skillaudit.analyses.audit.run import audit, plan_audit
from skillaudit.analyses.flags import criteria_from, effort_from, settings_from
from skillaudit.cli.options import (
    EFFORT_FLAGS,
    EXPERIMENT_FLAGS,
    VERDICT_FLAGS,
    config,
    flags,
    json_flag,
    library_argument,
)
from skillaudit.cli.output import conclude, print_json
from skillaudit.cli.progress import show_progress
from skillaudit.findings.audit import ANALYSES, Analysis
from skillaudit.findings.plan import AuditPlan
from skillaudit.report.sections.audit import plan_section
from skillaudit.report.terminal import print_sections


class _Audit(click.Command):
    """Reads `--generations A B` as `--generations A --generations B`, which click has no way to declare."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        spelled: list[str] = []
        for argument in args:
            continues = spelled[-2:-1] == ["--generations"] and not argument.startswith("-")
            spelled += ["--generations", argument] if continues else [argument]
        return super().parse_args(ctx, spelled)


@click.command("audit", cls=_Audit)
@library_argument
@click.option(
    "--only", type=click.Choice(ANALYSES), multiple=True, help="Run this analysis. Repeatable. [all]"
)
@click.option(
    "--generations",
    multiple=True,
    metavar="DIR|git:REF ...",
    help="Measure your own sequence of libraries, oldest first, and evolve none.",
)
@flags(*EFFORT_FLAGS, *EXPERIMENT_FLAGS, *VERDICT_FLAGS)
@click.option("--dry-run", is_flag=True, help="Say what would run and what it would cost, and stop.")
@json_flag
def command(
    library: str,
    only: tuple[Analysis, ...],
    generations: tuple[str, ...],
    dry_run: bool,
    as_json: bool,
    **given: Any,
) -> int:
    """Compare LIBRARY with no skills, then name the risky skills and say why.

    The comparison always runs, and a flagged skill fails the audit. Run the same command again to resume.
    """
    settings, effort = settings_from(given), effort_from(given)
    if dry_run:
        plan = plan_audit(library, settings=settings, only=only, effort=effort, generations=generations)
        if as_json:
            print_json(plan.model_dump_json(indent=2))
        else:
            print_sections([plan_section(plan)])
        return 0
    with show_progress() as on_progress:
        report = audit(
            library,
            settings=settings,
            criteria=criteria_from(given),
            only=only,
            effort=effort,
            generations=generations,
            accept=config().acceptances(),
            on_plan=_announce,
            on_progress=on_progress,
        )
    return conclude(report, as_json=as_json, exit_zero=given["exit_zero"])


def _announce(plan: AuditPlan) -> None:
    with redirect_stdout(sys.stderr):
        print_sections([plan_section(plan)])
