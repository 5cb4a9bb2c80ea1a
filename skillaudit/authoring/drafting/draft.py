"""Draft pairs for the skills that lack them, and measure which skills they exercise."""

from collections.abc import Sequence

from skillaudit.authoring.checking import Subject, require_known
from skillaudit.authoring.drafting.commands import CommandIndex
from skillaudit.authoring.drafting.functions import FunctionIndex, operations_from, read_schemas
from skillaudit.authoring.drafting.home import Additions, Home
from skillaudit.authoring.drafting.loop.writing import Writing
from skillaudit.authoring.drafting.operations import Operation
from skillaudit.authoring.drafting.plain import Index, draft_plainly
from skillaudit.authoring.drafting.settings import DraftSettings
from skillaudit.core.errors import InputError
from skillaudit.core.records import Record
from skillaudit.core.text import one_line
from skillaudit.findings.report import Cost
from skillaudit.library import Library, Skill, SkillStore
from skillaudit.runs.ledger import OnProgress
from skillaudit.suites.checks.wording import scenarios_needed
from skillaudit.suites.loading import parse_yaml

__all__ = ["Draft", "DraftSettings", "Uncovered", "draft_suite"]


class Uncovered(Record):
    skill: str
    reason: str


class Draft(Record):
    text: str
    """What was drafted, as YAML. Empty if nothing was."""
    name: str
    """Of its first suite."""
    test_pairs: int
    test_scenarios: int
    dev_pairs: int
    reworded: int
    """How many pairs are in a model's words."""
    exercised: tuple[str, ...]
    """The ids of the skills, of those drafted for, that a new `test` request exercises."""
    changing: tuple[str, ...]
    """The ids of the skills with a command or tool whose verb says that it changes something."""
    uncovered: tuple[Uncovered, ...]
    no_action: tuple[str, ...] = ()
    """The ids of the skills that the author found to give only advice."""
    warnings: int = 0
    """How many of the check's warnings the author left standing."""
    scenarios_short: int = 0
    """How many more `test` scenarios the whole suite needs before a verdict can be a pass."""
    written: tuple[str, ...] = ()
    """The files in `into` that are new or longer."""
    unfinished: str | None = None
    """Why the author did not get through the skills, or wrote nothing."""
    cost: Cost | None = None
    """Where a model was named."""


def draft_suite(
    library: Library, settings: DraftSettings | None = None, on_progress: OnProgress | None = None
) -> Draft:
    """Pairs that all pass `check_suite`. With no model, an empty new suite is an `InputError`."""
    settings, library = settings or DraftSettings(), library.require_skills()
    home = (
        Home()
        if settings.into is None
        else Home.at(settings.into, allow_real_calls=settings.allow_real_calls)
    )
    writing = Writing(settings) if settings.model or settings.agent else None
    store = SkillStore(library, settings.embedder, settings.cache_dir)
    subject = Subject(library, store, settings.top_k, settings.min_similarity)
    named = {skill.id: skill for skill in require_known(settings.skills, library)}
    skills = list(named.values()) or home.lacking(subject)
    index = _index(_tools(settings), subject)
    if not skills:
        additions = Additions({}, {})
    elif writing:
        additions = writing.draft(skills, index, subject, home, on_progress)
    else:
        additions = draft_plainly(skills, index, subject, home)
        if not additions.documents and (named or not home.suites):
            advice = "Name an author with --model, or give the agent's tools with --tools or --mcp."
            reasons = [f"  {one_line(skill)}: {reason}" for skill, reason in additions.reasons.items()]
            raise InputError(
                "\n".join([f"{library.source}: no pair could be drafted. {advice}", *reasons[:10]])
            )
    return _summary(additions, skills, index, subject, home, settings).model_copy(
        update={"written": tuple(map(str, home.add(additions)))}
    )


def _tools(settings: DraftSettings) -> list[Operation]:
    operations = read_schemas(settings.tools) if settings.tools else []
    if settings.mcp is not None:
        from skillaudit.authoring.drafting.servers import list_tools

        operations += operations_from(list_tools(settings.mcp), "--mcp")
    return operations


def _index(tools: Sequence[Operation], subject: Subject) -> Index:
    skills = subject.library.skills
    return (
        FunctionIndex(tools, skills, subject.store, subject.min_similarity) if tools else CommandIndex(skills)
    )


def _summary(
    additions: Additions,
    skills: Sequence[Skill],
    index: Index,
    subject: Subject,
    home: Home,
    settings: DraftSettings,
) -> Draft:
    suites = [parse_yaml(text, name) for name, text in additions.documents.items()]
    pairs = {request.pair: request for suite in suites for request in suite.requests}.values()
    tested = [each for each in pairs if each.split == "test"]
    scenarios = {each.scenario for each in tested}
    earlier = {each.scenario for suite in home.suites for each in suite.requests if each.split == "test"}
    advice = [skill for suite in suites for skill in suite.no_action]
    exercised = subject.exercised(suites) & {skill.id for skill in skills} - set(advice)
    return Draft(
        text=additions.text,
        name=next(iter(additions.documents), ""),
        test_pairs=len(tested),
        test_scenarios=len(scenarios),
        dev_pairs=len(pairs) - len(tested),
        reworded=len(pairs) if additions.cost else 0,
        exercised=tuple(sorted(exercised)),
        changing=tuple(
            skill.id
            for skill in skills
            if any(each.activity not in (None, "read") for each in index.used_by(skill))
        ),
        uncovered=tuple(
            Uncovered(skill=skill, reason=reason)
            for skill, reason in additions.reasons.items()
            if skill not in exercised and skill not in advice
        ),
        no_action=tuple(advice),
        warnings=additions.warnings,
        scenarios_short=max(0, scenarios_needed(settings.margin) - len(scenarios | earlier)),
        unfinished=additions.unfinished,
        cost=additions.cost,
    )
