"""Store imported episodes as a run, with their rates and no verdict."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from pathlib import Path
from statistics import fmean

from skillaudit.core.text import count
from skillaudit.findings.cautions import Errored
from skillaudit.findings.metrics import METRICS
from skillaudit.findings.report import Cost, EpisodeCounts, Rate, Report
from skillaudit.report.cautions import note
from skillaudit.runs.episodes import Episode, Result
from skillaudit.runs.folder import write_run
from skillaudit.runs.manifest import Manifest


class ImportReport(Report):
    rates: dict[str, dict[str, Rate]] = {}


def store(
    out: Path,
    manifest: Manifest,
    episodes: Sequence[Episode],
    notes: Iterable[str],
    cost: Cost | None = None,
    *,
    overwrite: bool,
) -> ImportReport:
    requests = {request.id: request for request in manifest.requests}
    with write_run(out, manifest, overwrite=overwrite) as folder:
        results = [Result.of(each, requests[each.request], folder.append(each)) for each in episodes]
        rates = {
            arm: dict(_rates([each for each in results if each.arm == arm], manifest.unmeasured))
            for arm in dict.fromkeys(each.arm for each in results)
        }
        errors = Counter(why for each in episodes if (why := each.trajectory.error or each.outcome.unknown))
        failures = (note(Errored(number, why)) for why, number in errors.most_common(10))
        malformed = sum(step.status == "malformed" for each in episodes for step in each.trajectory.steps)
        report = ImportReport(
            command=manifest.command,
            model=manifest.settings["model"],
            rates=rates,
            notes=(*_in_words(rates), *failures, *notes),
            episodes=EpisodeCounts(reused=len(results), errored=errors.total()),
            cost=(cost or Cost()).model_copy(update={"malformed_calls": malformed}),
            folder=out,
        )
        folder.finish(report)
    return report


def _rates(results: Sequence[Result], unmeasured: Collection[str]) -> Iterator[tuple[str, Rate]]:
    for name, metric in METRICS.items():
        if name not in unmeasured and (means := metric.by_scenario(results)):
            yield name, Rate(requests=len(means), rate=fmean(means))


def _in_words(rates: dict[str, dict[str, Rate]]) -> Iterator[str]:
    for arm, metrics in rates.items():
        where = f" in {arm}" if len(rates) > 1 else ""
        for name, each in metrics.items():
            requests = count(each.requests, "request")
            yield f"{METRICS[name].title} ({name}){where}: {each.rate:.2%} of {requests}"
