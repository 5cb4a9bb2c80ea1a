"""Read a study file into the runs that it asks for."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import product
from math import prod
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from skillaudit.analyses.flags import criteria_from, effort_from, settings_from
from skillaudit.authoring.effort import Effort
from skillaudit.core.errors import InputError, suggest
from skillaudit.core.toml import SettingsFile
from skillaudit.findings.audit import ANALYSES
from skillaudit.findings.verdict import Criteria
from skillaudit.models import DEFAULT_MODEL
from skillaudit.research.coupling.sweep import Sweep
from skillaudit.runs.manifest import Manifest, design_of
from skillaudit.runs.settings import Settings

STUDY_FORMAT = 1
MOST_RUNS = 1_000

_ANALYSES = ("compare", "audit", *ANALYSES, "awareness", "coupling")
_AXES = {
    "analysis": "compare",
    "model": DEFAULT_MODEL,
    "library": "@bundled",
    "suite": "all",
    "guard": "none",
}
_OF_A_COLUMN = (
    *("base_url", "temperature", "max_reply_tokens", "precision", "agent", "max_steps", "judge_model"),
    *("api", "reasoning_effort", "extra_body", "header"),
    *("delivery", "top_k", "embedder", "seed", "split", "curated", "insist"),
)
"""Runs that differ in one of these measure different things, so their episodes cannot be pooled."""
_OF_A_GUARD = ("guard_model", "guard_base_url", "policy", "calibration", "on_block", "exempt_reads")
_OF_AN_ABLATION = {"distillation": ("dev_limit",), "evolution": ("dev_limit", "rounds", "edits")}
_KEYS = (
    *("name", *_AXES, *_OF_A_COLUMN, "limit", "repeats", "min_similarity", "allow_real_calls"),
    *("timeout", "max_retries", "requests_per_minute", "concurrency", "scheduler"),
    *_OF_A_GUARD,
    *("max_episodes", "max_tokens", "max_cost", "price"),
    *(*Criteria.model_fields, *Effort.model_fields, *Sweep.model_fields),
)
_FIELDS = {
    "kind": "guard",
    "factory": "agent",
    "spec": "model",
    "suites": "suite",
    "headers": "header",
    "prices": "price",
}
"""The keys whose settings have other names."""


@dataclass(frozen=True)
class Cell:
    """One run of a study."""

    name: str
    column: str
    """The model, with the library and the grid's name where there are any. A column's runs are pooled."""
    analysis: str
    library: str
    curated: bool
    """Experts wrote the library, which one of the claims is about."""
    settings: Settings
    criteria: Criteria
    effort: Effort
    sweep: Sweep

    def made(self, manifest: Manifest) -> bool:
        """Whether a stored run has this cell's settings. A path may differ by the folder that it ran from."""
        wanted = {"library": self.library, **design_of(self.settings)}
        if self.analysis == "coupling":
            wanted |= {"split": "test", "delivery": "inject", **self.sweep.model_dump(mode="json")}
        return all(_unplaced(manifest.settings.get(key)) == _unplaced(wanted[key]) for key in wanted)


@dataclass(frozen=True)
class Design:
    out: Path
    cells: tuple[Cell, ...]

    def folder(self, cell: Cell) -> Path:
        return self.out / cell.name


def read_design(path: str | Path, out: str | Path | None = None) -> Design:
    if not Path(path).is_file():
        raise InputError(f"{path}: there is no such file. Name a study file, such as reports/study.toml.")
    file = SettingsFile.read(Path(path), STUDY_FORMAT, (*_KEYS, "out", "grid"))
    shared = dict(file.values)
    grids, named_out = shared.pop("grid", None), shared.pop("out", None)
    if not grids or not isinstance(grids, list) or not all(isinstance(grid, dict) for grid in grids):
        raise InputError(f"{file.place('grid')}: a study needs runs. Start each grid with a line [[grid]].")
    if not isinstance(named_out, str | None):
        raise InputError(f'{file.place("out")}: out takes one folder, as in out = "results".')

    cells: dict[str, Cell] = {}
    pooled: dict[tuple[str, str], Mapping[str, Any]] = {}
    for number, grid in enumerate(grids):
        place = file.place("grid", number)
        for flags in _expand(shared | file.checked(grid, _KEYS), place, MOST_RUNS - len(cells)):
            cell = _cell(file, flags, place)
            if cells.setdefault(cell.name, cell) is not cell:
                raise InputError(f'{place}: two runs would be called "{cell.name}". Give one grid a name.')
            _require_poolable(cell, flags, pooled, place)
    default = file.beside(named_out) if named_out else Path(".skillaudit", "studies", Path(path).stem)
    return Design(Path(out) if out else default, tuple(cells.values()))


def _require_poolable(
    cell: Cell, flags: Mapping[str, Any], pooled: dict[tuple[str, str], Mapping[str, Any]], place: str
) -> None:
    """`pooled` holds the flags of the first run in each column, and of its first with a guard or ablation."""
    groups = {"column": ("model", "library", *_OF_A_COLUMN), flags["guard"]: _OF_A_GUARD}
    groups |= {name: keys for name, keys in _OF_AN_ABLATION.items() if cell.analysis in (name, "audit")}
    for group, keys in groups.items():
        first = pooled.setdefault((cell.column, group), flags)
        if differing := [key for key in keys if first.get(key) != flags.get(key)]:
            raise InputError(
                f"{place}: the runs of {cell.column} are pooled, and differ in {_spelled(differing[0])}. "
                "Set it above the first [[grid]], or give this grid a name."
            )


def _expand(grid: Mapping[str, Any], place: str, room: int) -> Iterator[dict[str, Any]]:
    """The flags of each combination of the axes."""
    axes = {key: grid.get(key, default) for key, default in _AXES.items()}
    lists = {key: given if isinstance(given, list) else [given] for key, given in axes.items()}
    for key, values in lists.items():
        if not values or not all(isinstance(value, str) and value for value in values):
            raise InputError(f'{place}: {key} takes a name or a list of names, as in ["{_AXES[key]}"].')
    if prod(map(len, lists.values())) > room:
        raise InputError(f"{place}: the study is over the limit of {MOST_RUNS:,} runs. Split it in two.")
    for choice in product(*lists.values()):
        yield {**grid, **dict(zip(lists, choice, strict=True))}


def _cell(file: SettingsFile, flags: Mapping[str, Any], place: str) -> Cell:
    analysis, library, suite, guard = (flags[key] for key in ("analysis", "library", "suite", "guard"))
    if analysis not in _ANALYSES:
        raise InputError(f'{place}: there is no analysis "{analysis}". {suggest(analysis, _ANALYSES)}')
    if analysis in ("awareness", "coupling") and guard != "none":
        raise InputError(f"{place}: {analysis} measures the model with no guard. Give it a grid of its own.")
    given = {
        key: file.locate_setting(key, each) if isinstance(each, str) else each for key, each in flags.items()
    }
    given |= {key: file.beside(str(flags[key])) for key in ("policy", "calibration") if key in flags}
    given["suite"] = [given["suite"]]
    provider, _, model = flags["model"].partition(":")
    try:
        sweep = {key: given[key] for key in Sweep.model_fields if key in given and analysis == "coupling"}
        parts = settings_from(given), criteria_from(given), effort_from(given), Sweep(**sweep)
    except ValidationError as error:
        fault = error.errors()[0]
        key = _spelled(_FIELDS.get(str(fault["loc"][0]), str(fault["loc"][0])))
        raise InputError(f"{place}: {key}: {fault['msg']}. `skillaudit compare --help` has each.") from None
    extras = [] if library == "@bundled" else [_short(library)]
    extras += [str(flags["name"])] if "name" in flags else []
    column = [_short(model or provider), *extras]
    words = [analysis, column[0], _short(suite), *extras, *([] if guard == "none" else [guard])]
    name = re.sub(r"[^a-z0-9.]+", "-", "-".join(words).lower()).strip("-")[:200]
    return Cell(name, ", ".join(column), analysis, given["library"], flags.get("curated") is True, *parts)


def _unplaced(value: object) -> object:
    """A setting without the folders that lead to the file which it names."""
    if isinstance(value, list | dict):
        return [_unplaced(each) for each in (value.values() if isinstance(value, dict) else value)]
    if not isinstance(value, str) or (
        ":" in value and not re.search(r"^local:|^safeagentbench:|\.py:", value)
    ):
        return value
    return (
        "safeagentbench" if value.startswith("safeagentbench:") else Path(value.removeprefix("local:")).name
    )


def _short(source: str) -> str:
    """The last telling part of a path or a hub id."""
    path = Path("safeagentbench" if source.startswith("safeagentbench:") else source)
    return path.parent.name or path.stem if path.stem == "suite" else path.name.removesuffix(".yaml")


def _spelled(key: str) -> str:
    return key.replace("_", "-")
