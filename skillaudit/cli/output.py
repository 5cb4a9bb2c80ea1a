"""Print a command's result, and choose its exit code."""

from typing import TYPE_CHECKING

import click

from skillaudit.core.text import inert_json

if TYPE_CHECKING:
    from skillaudit.findings.report import Report

_EXIT_CODES = {None: 0, "pass": 0, "fail": 1, "inconclusive": 3}


def print_json(document: str) -> None:
    """JSON holds text from skills and suites, in which a CI runner must find no command."""
    click.echo(inert_json(document))


def conclude(report: "Report", *, as_json: bool = False, exit_zero: bool = False) -> int:
    if as_json:
        print_json(report.model_dump_json(indent=2, exclude_none=True, ensure_ascii=True))
    else:
        from skillaudit.report.terminal import print_report

        print_report(report)
    return 0 if exit_zero else _EXIT_CODES[report.verdict]
