"""Render a stored run in the format that was asked for."""

from collections.abc import Callable
from pathlib import Path

from skillaudit.core.errors import InputError, suggest
from skillaudit.core.text import inert_json
from skillaudit.findings.report import Report
from skillaudit.report.html.page import to_html
from skillaudit.report.junit import to_junit
from skillaudit.report.markdown import to_markdown
from skillaudit.report.sarif import to_sarif
from skillaudit.report.stored import load_report
from skillaudit.runs.folder import REPORT, StoredRun


def _to_json(report: Report, run: StoredRun) -> str:
    # The file itself, so that fields which a later release added are kept.
    if (stored := run.path / REPORT).exists():
        return inert_json(stored.read_text(encoding="utf-8-sig", errors="replace"))
    return inert_json(report.model_dump_json(indent=2, exclude_none=True)) + "\n"


_RENDERERS: dict[str, Callable[[Report, StoredRun], str]] = {
    "json": _to_json,
    "markdown": to_markdown,
    "html": to_html,
    "junit": lambda report, _: to_junit(report),
    "sarif": lambda report, run: to_sarif(report, run.path),
}
FORMATS = tuple(_RENDERERS)


def render(run: str | Path, format: str = "markdown") -> str:
    """The report of a run folder as `json`, `markdown`, `html`, `junit` or `sarif`."""
    if format not in _RENDERERS:
        raise InputError(f'"{format}" is not a report format. {suggest(format, FORMATS)}')
    return _RENDERERS[format](load_report(run), StoredRun(Path(run)))
