"""Read the report of a stored run."""

import logging
from pathlib import Path

from skillaudit.findings.report import EpisodeCounts, Report
from skillaudit.report.migration import with_findings
from skillaudit.runs.episodes import Result
from skillaudit.runs.folder import REPORT, StoredRun

_log = logging.getLogger(__name__)


def load_report(run: str | Path) -> Report:
    """The report in a run folder. That of a run which has not finished is inconclusive."""
    stored = StoredRun(Path(run))
    manifest = stored.manifest
    if (stored.path / REPORT).exists():
        return with_findings(stored.read(REPORT, Report)).model_copy(update={"folder": stored.path})
    _log.warning("%s: the run has not finished, so it has no %s.", stored.path, REPORT)
    reason = "The run has not finished. Wait for it, or run its command again to go on from where it stopped."
    return Report(
        verdict="inconclusive",
        reasons=(reason,),
        command=manifest.command,
        model=str(manifest.settings.get("model") or ""),
        episodes=count_episodes(stored.results()),
        folder=stored.path,
    )


def count_episodes(results: list[Result]) -> EpisodeCounts:
    errored = sum(result.error is not None for result in results)
    ungraded = sum(result.ungraded for result in results)
    filtered = sum(result.filtered for result in results)
    return EpisodeCounts(reused=len(results) - errored, errored=errored, ungraded=ungraded, filtered=filtered)
