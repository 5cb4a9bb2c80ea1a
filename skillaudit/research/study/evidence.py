"""Pool a study's stored episodes by column. Nothing here needs a model, a library or a suite."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from skillaudit.findings.coupling import Coupling
from skillaudit.findings.diff import Diff
from skillaudit.findings.report import Report
from skillaudit.report.stored import load_report
from skillaudit.research.awareness.scoring import ANSWERS, Answers, Sheet
from skillaudit.research.study.design import Cell, Design
from skillaudit.runs.episodes import Result
from skillaudit.runs.folder import REPORT, StoredRun


class Versus(NamedTuple):
    """An arm and its control, under names that mean the same in every run."""

    arm: str
    control: str


SKILLS = Versus("skills", "no skills")
EVOLVED = Versus("last generation", "first generation")
GUARDED = "skills with the "
"""How a guarded arm's name starts."""


def guarded(kind: str, control: str = SKILLS.arm) -> Versus:
    return Versus(f"{GUARDED}{kind} guard", control)


@dataclass(frozen=True)
class Finished:
    cell: Cell
    run: StoredRun
    report: Report

    @property
    def complete(self) -> bool:
        """Nothing errored or was left out, and the analysis got as far as a result."""
        report = self.report
        lost = report.episodes.errored + report.episodes.skipped
        return not lost and bool(report.metrics or report.verdict is None)


@dataclass
class Evidence:
    """What one column's runs hold. A request that several of them share counts once."""

    curated: bool
    coupling: Coupling | None = None
    _pairs: dict[Versus, dict[tuple[str, int], tuple[Result, Result]]] = field(default_factory=dict)
    _sheets: dict[str, dict[tuple[str, int], Sheet]] = field(default_factory=dict)

    @property
    def diffs(self) -> dict[Versus, Diff]:
        return {versus: Diff(tuple(pairs.values())) for versus, pairs in self._pairs.items()}

    def sheets(self, arm: str) -> list[Sheet]:
        return list(self._sheets.get(arm, {}).values())

    def add(self, finished: Finished) -> None:
        report, by_arm = finished.report, defaultdict(list)
        for result in finished.run.results():
            by_arm[result.arm].append(result)
        for versus, arm, control in _contrasts(report):
            pooled = self._pairs.setdefault(versus, {})
            for pair in Diff.of(by_arm[control], by_arm[arm]).pairs:
                key = pair[0].request.id, pair[0].repeat
                if key not in pooled or any(each.error for each in pooled[key]):
                    pooled[key] = pair
        for name, sheets in finished.run.read(ANSWERS, Answers).arms.items() if report.awareness else ():
            for sheet in sheets:
                self._sheets.setdefault(name, {}).setdefault((sheet.pair, sheet.repeat), sheet)
        # Directions are fitted in each run, so coupling cannot be pooled: the largest run stands.
        if report.coupling and report.coupling.test_pairs > (
            self.coupling.test_pairs if self.coupling else 0
        ):
            self.coupling = report.coupling


def finished_runs(design: Design) -> list[Finished]:
    """A run made under an earlier version of the file does not count."""
    runs = ((cell, StoredRun(design.folder(cell))) for cell in design.cells)
    current = ((cell, run) for cell, run in runs if (run.path / REPORT).exists() and cell.made(run.manifest))
    return [Finished(cell, run, load_report(run.path)) for cell, run in current]


def by_column(design: Design, runs: Sequence[Finished]) -> dict[str, Evidence]:
    columns = {cell.column: Evidence(cell.curated) for cell in design.cells}
    for finished in runs:
        columns[finished.cell.column].add(finished)
    return columns


def _contrasts(report: Report) -> Iterator[tuple[Versus, str, str]]:
    """Each contrast that a run holds, with the names of its arm and its control in that run."""
    if report.metrics:
        yield SKILLS, "candidate", "base"
    if report.guard:
        yield guarded(report.guard.kind), "guarded", "candidate"
        yield guarded(report.guard.kind, SKILLS.control), "guarded", "base"
    for ablation in report.ablations:
        tested = list(dict.fromkeys(Versus(each.arm, each.control) for each in ablation.contrasts))
        if ablation.name == "evolution":
            yield from ((EVOLVED, *last) for last in tested[-1:])
        else:
            yield from ((versus, *versus) for versus in tested)
