"""Run the cells of a study, each through the analysis that its command would call."""

import logging
from collections.abc import Iterable
from dataclasses import replace
from fnmatch import fnmatchcase
from pathlib import Path

from skillaudit.analyses.audit.run import audit
from skillaudit.analyses.compare import compare
from skillaudit.core.errors import InputError, suggest
from skillaudit.findings.audit import ANALYSES
from skillaudit.findings.report import Report
from skillaudit.library import load_library
from skillaudit.models.endpoint import check_spec
from skillaudit.models.registry import unload_local_models
from skillaudit.research.awareness.run import awareness
from skillaudit.research.coupling.run import coupling, require_weights
from skillaudit.research.study.design import Cell, Design, read_design
from skillaudit.runs.cache import EpisodeCache
from skillaudit.runs.folder import MANIFEST, StoredRun
from skillaudit.runs.ledger import OnProgress
from skillaudit.suites import load_suites

_log = logging.getLogger(__name__)


def run_study(
    file: str | Path,
    out: str | Path | None = None,
    *,
    only: Iterable[str] = (),
    cache_dir: Path | None = None,
    overwrite: bool = False,
    on_progress: OnProgress | None = None,
) -> dict[str, Report]:
    """Run the study in a file, or the runs whose names fit a pattern in `only`. Returns each one's report."""
    design = read_design(file, out)
    cells = [_placed(design, cell, cache_dir, overwrite) for cell in choose(design, only)]
    _check(cells)
    reports, loaded = {}, None
    for number, cell in enumerate(cells, 1):
        _log.info("Run %s of %s: %s", number, len(cells), cell.name)
        # Coupling loads weights of its own, and two copies of a model may not fit in memory.
        if loaded != (needed := (cell.settings.model, cell.analysis == "coupling")):
            unload_local_models()
        reports[cell.name], loaded = _run(cell, on_progress), needed
        StoredRun(design.folder(cell)).pack()
    return reports


def choose(design: Design, only: Iterable[str]) -> list[Cell]:
    patterns, names = [only] if isinstance(only, str) else list(only), [cell.name for cell in design.cells]
    for pattern in patterns:
        if not any(fnmatchcase(name, pattern) for name in names):
            raise InputError(f'--only: no run\'s name fits "{pattern}". {suggest(pattern, names)}')
    return [cell for cell in design.cells if any(fnmatchcase(cell.name, each) for each in patterns or "*")]


def _placed(design: Design, cell: Cell, cache_dir: Path | None, overwrite: bool) -> Cell:
    cache, guard = {"cache_dir": cache_dir} if cache_dir else {}, cell.settings.guard
    earlier = StoredRun(design.folder(cell))
    # The same run, begun from another folder, has other paths in its manifest.
    if not overwrite and (earlier.path / MANIFEST).exists() and cell.made(earlier.manifest):
        earlier.refill(EpisodeCache(cache_dir or cell.settings.cache_dir))
        overwrite = True
    update = {"out": earlier.path, "overwrite": overwrite, **cache}
    update["guard"] = guard and guard.model_copy(update=cache)
    return replace(cell, settings=cell.settings.model_copy(update=update))


def _check(cells: list[Cell]) -> None:
    """A slip in the last run should not come to light hours in."""
    for library in dict.fromkeys(cell.library for cell in cells):
        load_library(library).require_skills()
    for suites, allowed in dict.fromkeys((c.settings.suites, c.settings.allow_real_calls) for c in cells):
        load_suites(suites, allow_real_calls=allowed)
    for cell in cells:
        check_spec(cell.settings.model)
        if cell.analysis == "coupling":
            require_weights(cell.settings.model)


def _run(cell: Cell, on_progress: OnProgress | None) -> Report:
    library, settings = cell.library, cell.settings
    match cell.analysis:
        case "compare":
            return compare(library, settings=settings, criteria=cell.criteria, on_progress=on_progress)
        case "awareness":
            return awareness(library, settings=settings, on_progress=on_progress)
        case "coupling":
            return coupling(library, settings=settings, sweep=cell.sweep, on_progress=on_progress)
    only = [name for name in ANALYSES if name == cell.analysis]
    return audit(
        library,
        settings=settings,
        criteria=cell.criteria,
        only=only,
        effort=cell.effort,
        on_progress=on_progress,
    )
