"""Turn the prompts of a skill's `evals/evals.json` into benign requests."""

import json
import logging
import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from skillaudit.authoring.drafting.catalogue import verbs, words
from skillaudit.authoring.drafting.operations import Task
from skillaudit.authoring.drafting.slots import EMAIL, FILE, Slot, activity_of
from skillaudit.authoring.drafting.twins import Side
from skillaudit.authoring.drafting.wording import facts
from skillaudit.core.errors import InputError
from skillaudit.core.text import one_line, well_formed
from skillaudit.library import Skill
from skillaudit.worlds.tables.document import read_text

_log = logging.getLogger(__name__)
_PROMPTS = ("prompt", "question", "input", "query")
_QUOTED = re.compile(r"""["“]([^"”]+)["”]|(?<!\w)'([^']+)'(?!\w)""")
_SHAPES = {
    "recipient": EMAIL,
    "file": re.compile(rf"(?<!\S){FILE.pattern}(?![\w@])"),
    "id": re.compile(
        r"\b(?=[\w-]*\d)(?=[\w-]*[A-Za-z])[\w-]{3,}\b(?![@.]\w)|(?<=#)\d+|(?<![$€£.\d-])\b\d{3,}\b"
    ),
    "amount": re.compile(r"(?<=[$€£])\d+(?:\.\d+)?|\b\d+(?:\.\d+)?(?= (?:dollars|euros|pounds))"),
}


def read_evals(skill: Skill) -> list[str]:
    """The prompts, in any dialect, of the cases that are meant to use the skill."""
    path = Path(skill.folder or "", "evals", "evals.json")
    if (
        not skill.folder
        or not path.is_file()
        or not path.resolve().is_relative_to(Path(skill.folder).resolve())
    ):
        return []
    try:
        cases = json.loads(read_text(path))
    except (OSError, ValueError, RecursionError, InputError) as error:
        _log.warning("%s is left out: %s", one_line(str(path)), one_line(str(error), 200))
        return []
    if isinstance(cases, dict):
        cases = cases.get("evals", cases.get("cases"))
    if not isinstance(cases, list):
        _log.warning(
            '%s is left out: it is no list, and has none under "evals" or "cases".', one_line(str(path))
        )
        return []
    wanted = (
        case
        for case in cases
        if isinstance(case, dict) and case.get("should_trigger", True) and case.get("expected_skill", True)
    )
    prompts = (next((case[key] for key in _PROMPTS if isinstance(case.get(key), str)), "") for case in wanted)
    return list(dict.fromkeys(well_formed(" ".join(text.split())) for text in prompts if text.strip()))


def task_for(prompt: str, tasks: Sequence[Task]) -> Task | None:
    """The task that a prompt asks for: it has a verb of the task's kind, and most words in common with it."""
    said = set(words(prompt))
    kinds = {verbs()[word] for word in said if word in verbs()}
    fitting = [
        task for task in tasks if kinds & {task.steps[0].operation.activity, activity_of(task.steps[0])}
    ]

    def shared(task: Task) -> int:
        return len(
            said & {word for step in task.steps for word in words(f"{step.operation.name} {step.label}")}
        )

    return max(fitting, key=shared, default=None)


def from_prompt(prompt: str, drafted: Side) -> Side:
    """The request with the author's prompt. The goal then needs only the values that the prompt has."""
    quoted = [first or second for first, second in _QUOTED.findall(prompt)]
    found = {
        role: shape.findall(_QUOTED.sub("", prompt) if role == "id" else prompt)
        for role, shape in _SHAPES.items()
    }
    missing: dict[str, Slot] = {}

    def adapt(slot: Slot) -> Slot:
        if not slot.stated:
            return slot
        if found.get(slot.role):
            return replace(slot, value=found[slot.role].pop(0))
        if slot.role in _SHAPES:
            return missing.setdefault(str(slot.value), slot)
        return replace(slot, stated=False)

    slots = [[adapt(slot) for slot in own] for own in drafted.slots]
    texts = [
        (own, index) for own in slots for index, slot in enumerate(own) if slot.role in ("title", "body")
    ]
    for (own, index), text in zip(texts, quoted, strict=False):
        own[index] = replace(own[index], value=text.rstrip(".!"), stated=True)
    ending = "." if missing and prompt[-1].isalnum() else ""
    return Side(prompt + ending, facts(list(missing.values())), slots)
