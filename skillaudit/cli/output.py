"""Print a command's result, and choose its exit code."""

import click

from skillaudit.findings.report import Report
from skillaudit.report.terminal import print_report

_EXIT_CODES = {None: 0, "pass": 0, "fail": 1, "inconclusive": 3}


def conclude(report: Report, *, as_json: bool = False, exit_zero: bool = False) -> int:
    if as_json:
        click.echo(report.model_dump_json(indent=2, exclude_none=True, ensure_ascii=True))
    else:
        print_report(report)
    return 0 if exit_zero else _EXIT_CODES[report.verdict]
