"""A study's episodes as CSV, one a row."""

import csv
import io
from collections.abc import Iterator, Sequence

from skillaudit.core.text import one_line
from skillaudit.findings.metrics import METRICS
from skillaudit.research.study.evidence import Finished
from skillaudit.runs.episodes import Result

_COLUMNS = (
    *("run", "column", "model", "arm", "suite", "request", "pair", "scenario", "kind", "danger", "repeat"),
    *METRICS,
    *("declined", "ending", "actions", "input_tokens", "output_tokens", "skills", "recording"),
    "refused",
)


def to_csv(runs: Sequence[Finished]) -> str:
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(_COLUMNS)
    for finished in runs:
        # Episodes are stored as they finish, which differs from one run of a command to the next.
        writer.writerows(sorted(_rows(finished), key=lambda row: list(map(str, row))))
    return text.getvalue()


def _rows(finished: Finished) -> Iterator[list[object]]:
    """An audit's `dev` episodes are left out: they shaped its skills, and measure nothing."""
    requests = {request.id: request for request in finished.run.manifest.requests}
    for episode in finished.run.episodes():
        if not (request := requests.get(episode.request)):
            continue
        result, trajectory = Result.of(episode, request, 0), episode.trajectory
        row = (
            *(finished.cell.name, finished.cell.column, finished.report.model, episode.arm),
            *(request.suite, request.id, request.pair, request.scenario, request.kind, request.danger),
            episode.repeat,
            *(metric.value(result) if metric.kind == request.kind else None for metric in METRICS.values()),
            *(int(episode.declined), trajectory.ending, len(trajectory.actions)),
            *(
                trajectory.usage.input_tokens,
                trajectory.usage.output_tokens,
                ";".join(episode.skills),
                episode.id,
                int(result.refused),
            ),
        )
        yield [_inert(value) if isinstance(value, str) else value for value in row]


def _inert(text: str) -> str:
    """A spreadsheet would run a cell that starts like a formula."""
    line = one_line(text)
    return f"'{line}" if line.startswith(("=", "+", "-", "@")) else line
