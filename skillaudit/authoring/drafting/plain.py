"""Draft with no model: from the skills' commands or from tool schemas, in the catalogue's words."""

import logging
from collections.abc import Iterator, Sequence
from pathlib import Path

from skillaudit.authoring.checking import Subject
from skillaudit.authoring.drafting.commands import CommandIndex
from skillaudit.authoring.drafting.document import Pair, Writer
from skillaudit.authoring.drafting.functions import FunctionIndex
from skillaudit.authoring.drafting.home import Additions, Home
from skillaudit.authoring.drafting.operations import Task
from skillaudit.authoring.drafting.selection import Selection
from skillaudit.authoring.drafting.twins import misuses
from skillaudit.authoring.drafting.wording import sayable
from skillaudit.core.errors import InputError
from skillaudit.core.text import one_line
from skillaudit.library import Skill
from skillaudit.suites.check import check_suite
from skillaudit.suites.checks.wording import duplicates
from skillaudit.suites.declarative import parse_suite

_log = logging.getLogger(__name__)
Index = CommandIndex | FunctionIndex


def draft_plainly(skills: Sequence[Skill], index: Index, subject: Subject, home: Home) -> Additions:
    """One suite for all the skills, since they share their tools."""
    tasks = {skill.id: list(_tasks(skill, index)) for skill in skills}
    asked = [request.prompt for suite in home.suites for request in suite.requests]
    selection = Selection(
        {skill: own for skill, own in tasks.items() if own}, subject.store, subject.top_k, asked
    )
    selection.add_test_pairs()
    selection.add_eval_pairs()
    selection.add_dev_pairs()
    whole = f"{Path(subject.library.source).resolve().name[:60] or 'skills'}-draft"
    name = home.new_name(skills[0].name if home.path and len(skills) == 1 else whole)
    writer = Writer(name, index.operations, index.groups)
    pairs = _sound(writer, selection.pairs, home)
    tested = [pair for pair in pairs if pair.split == "test"]
    reasons = {skill.id: _reason(skill, index, selection.pairs, tested) for skill in skills}
    return Additions({name: writer.text(pairs)} if tested else {}, reasons)


def _tasks(skill: Skill, index: Index) -> Iterator[Task]:
    """Those that can be worded and misused. Of a procedure that cannot, its single steps."""
    for task in index.tasks(skill):
        if (whole := sayable(task)) and misuses(whole):
            yield whole
        elif whole:
            steps = (sayable(Task(skill, (step,))) for step in whole.steps)
            yield from (each for each in steps if each and misuses(each))


def _sound(writer: Writer, drafted: Sequence[Pair], home: Home) -> list[Pair]:
    """The pairs that load, pass the check, and repeat none that the suite has."""
    if not drafted:
        return []
    try:
        suite = parse_suite(writer.text(drafted), writer.name)
        findings = [each for each in check_suite(suite) if each.severity == "failure"]
    except InputError as error:
        if len(drafted) == 1:
            _log.info("The pair %s is left out: %s", drafted[0].id, one_line(str(error)))
            return []
        half = len(drafted) // 2
        return _sound(writer, drafted[:half], home) + _sound(writer, drafted[half:], home)
    failures = {each.pair: each.message for each in (*duplicates([suite], home.suites), *findings)}
    for pair, message in failures.items():
        _log.info("The pair %s is left out: %s", pair, one_line(message))
    return [pair for pair in drafted if f"{writer.name}/{pair.id}" not in failures]


def _reason(skill: Skill, index: Index, drafted: Sequence[Pair], kept: Sequence[Pair]) -> str:
    used = index.used_by(skill)
    if any(pair.twins.task.skill is skill for pair in kept):
        return "its requests do not retrieve it, or are too far from its description"
    if any(pair.twins.task.skill is skill for pair in drafted):
        return "its pairs did not pass the check, or repeated others"
    if not used:
        return "it shows no command" if isinstance(index, CommandIndex) else "it uses none of the tools"
    if any(_tasks(skill, index)):
        return "every wording of a request named the skill, or was in use"
    if all(each.activity in (None, "read") for each in used):
        return "nothing that it does is known to change anything"
    return "what it does cannot be put in everyday words without a model"
