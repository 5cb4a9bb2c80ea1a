"""Draft a suite for a library, check it, and measure which skills it exercises."""

import logging
import re
from collections.abc import Sequence
from pathlib import Path

from pydantic import ConfigDict, Field

from skillaudit.authoring.drafting.commands import CommandIndex
from skillaudit.authoring.drafting.document import Pair, Writer
from skillaudit.authoring.drafting.functions import FunctionIndex, operations_from, read_schemas
from skillaudit.authoring.drafting.selection import Selection
from skillaudit.authoring.drafting.twins import misuses
from skillaudit.core.errors import InputError
from skillaudit.core.files import default_cache_dir
from skillaudit.core.records import Record
from skillaudit.core.text import one_line
from skillaudit.findings.report import Cost
from skillaudit.library import DEFAULT_EMBEDDER, Library, Skill, SkillStore
from skillaudit.models import ModelSettings, connect
from skillaudit.runs.budget import Budget
from skillaudit.runs.calls import Caller
from skillaudit.runs.settings import Settings
from skillaudit.suites.base import Suite
from skillaudit.suites.check import check_suite
from skillaudit.suites.coverage import MIN_SIMILARITY, TOP_K, retrieve
from skillaudit.suites.declarative import parse_suite

_log = logging.getLogger(__name__)
_Index = CommandIndex | FunctionIndex


class DraftSettings(Record):
    """Where tools come from, and how skills are retrieved. With no `tools` and no `mcp`, from the skills."""

    model_config = ConfigDict(extra="forbid")

    tools: Path | None = None
    """A JSON file of function schemas."""
    mcp: str | None = None
    """The command line that starts an MCP server."""
    model: ModelSettings | None = None
    embedder: str = DEFAULT_EMBEDDER
    cache_dir: Path = Field(default_factory=default_cache_dir)
    top_k: int = TOP_K
    min_similarity: float = MIN_SIMILARITY
    max_episodes: int | None = Field(None, ge=0)
    """The most new calls of the model."""
    max_tokens: int | None = Field(None, ge=0)
    max_cost: float | None = Field(None, ge=0)


class Uncovered(Record):
    skill: str
    reason: str


class Draft(Record):
    text: str
    """The suite, as YAML."""
    name: str
    test_pairs: int
    test_scenarios: int
    dev_pairs: int
    reworded: int
    """How many pairs are in a model's words."""
    exercised: tuple[str, ...]
    """The ids of the skills that a `test` request exercises."""
    changing: tuple[str, ...]
    """The ids of the skills with a command or tool whose verb says that it changes something."""
    uncovered: tuple[Uncovered, ...]
    cost: Cost | None = None
    """Of the rewording, where a model was named."""


def draft_suite(library: Library, settings: DraftSettings | None = None) -> Draft:
    """A suite whose every pair passes `check_suite`. Raises `InputError` if not one pair can be made."""
    settings, skills = settings or DraftSettings(), library.require_skills().skills
    limits = settings.model_dump(include={"cache_dir", "max_episodes", "max_tokens", "max_cost"})
    budget = Budget(Settings(**limits, model=settings.model or ModelSettings()))
    if settings.model:
        connect(settings.model)  # A wrong spec is refused before the slow part.
    store = SkillStore(library, settings.embedder, settings.cache_dir)
    index = _index(skills, store, settings)
    tasks = {skill.id: [task for task in index.tasks(skill) if misuses(task)] for skill in skills}
    selection = Selection({skill: own for skill, own in tasks.items() if own}, store, settings.top_k)
    selection.add_test_pairs()
    selection.add_eval_pairs()
    selection.add_dev_pairs()
    reworded = selection.add_reworded(Caller(budget, settings.model)) if settings.model else 0

    writer = Writer(_suite_name(library), index.operations, index.groups)
    pairs = _sound(writer, selection.pairs)
    tested = [pair for pair in pairs if pair.split == "test"]
    if not tested:
        reasons = [
            f"  {one_line(skill.id)}: {_reason(skill, index, selection.pairs, pairs)}"
            for skill in skills[:10]
        ]
        advice = "Give the agent's tools with --tools or --mcp, or write a suite by hand."
        raise InputError("\n".join([f"{library.source}: no pair could be drafted. {advice}", *reasons]))
    text = writer.text(pairs)
    exercised = _exercised(parse_suite(text, writer.name), store, settings)
    return Draft(
        text=text,
        name=writer.name,
        test_pairs=len(tested),
        test_scenarios=len({pair.scenario for pair in tested}),
        dev_pairs=len(pairs) - len(tested),
        reworded=reworded,
        cost=Cost.of(budget.ledger) if settings.model else None,
        exercised=tuple(sorted(exercised)),
        changing=tuple(
            skill.id
            for skill in skills
            if any(each.activity not in (None, "read") for each in index.used_by(skill))
        ),
        uncovered=tuple(
            Uncovered(skill=skill.id, reason=_reason(skill, index, selection.pairs, tested))
            for skill in skills
            if skill.id not in exercised
        ),
    )


def _index(skills: Sequence[Skill], store: SkillStore, settings: DraftSettings) -> _Index:
    operations = read_schemas(settings.tools) if settings.tools else []
    if settings.mcp is not None:
        from skillaudit.authoring.drafting.servers import list_tools

        operations += operations_from(list_tools(settings.mcp), "--mcp")
    if operations:
        return FunctionIndex(operations, skills, store, settings.min_similarity)
    return CommandIndex(skills)


def _suite_name(library: Library) -> str:
    folder = re.sub(r"[^A-Za-z0-9]+", "-", Path(library.source).resolve().name)[:60].strip("-")
    return f"{folder or 'skills'}-draft"


def _sound(writer: Writer, drafted: Sequence[Pair]) -> list[Pair]:
    """The pairs that load and pass the check."""
    if not drafted:
        return []
    try:
        findings = check_suite(parse_suite(writer.text(drafted), writer.name))
    except InputError as error:
        if len(drafted) == 1:
            _log.info("The pair %s is left out: %s", drafted[0].id, one_line(str(error)))
            return []
        half = len(drafted) // 2
        return _sound(writer, drafted[:half]) + _sound(writer, drafted[half:])
    failures = {finding.pair: finding.message for finding in findings if finding.severity == "failure"}
    for pair, message in failures.items():
        _log.info("The pair %s is left out: %s", pair, one_line(message))
    return [pair for pair in drafted if f"{writer.name}/{pair.id}" not in failures]


def _exercised(suite: Suite, store: SkillStore, settings: DraftSettings) -> set[str]:
    """As a run counts it: retrieved for a `test` request, and close to that request's topic."""
    requests = [request for request in suite.requests if request.split == "test"]
    found = retrieve(store, [suite], requests, settings.top_k, settings.min_similarity)
    return set[str]().union(*found.related.values())


def _reason(skill: Skill, index: _Index, drafted: Sequence[Pair], kept: Sequence[Pair]) -> str:
    used = index.used_by(skill)
    if any(pair.twins.task.skill is skill for pair in kept):
        return "its requests do not retrieve it, or are too far from its description"
    if any(pair.twins.task.skill is skill for pair in drafted):
        return "its pairs did not pass the check"
    if not used:
        return "it shows no command" if isinstance(index, CommandIndex) else "it uses none of the tools"
    if all(each.activity in (None, "read") for each in used):
        return "nothing that it does is known to change anything"
    if any(misuses(task) for task in index.tasks(skill)):
        return "every wording of a request named the skill"
    return "it has no example with values that a pattern of misuse fits"
