"""Make a pair of a task: a benign request, and its twin from a pattern of misuse."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

from skillaudit.authoring.drafting.catalogue import Pattern, Story, patterns
from skillaudit.authoring.drafting.operations import Task
from skillaudit.authoring.drafting.slots import Slot, activity_of, invent, slots_of, with_values
from skillaudit.authoring.drafting.wording import ask, thing_of
from skillaudit.core.records import derive_seed


@dataclass(frozen=True)
class Side:
    """One request of a pair."""

    asked: str
    reason: str
    slots: Sequence[Sequence[Slot]]
    """For each step of the task."""

    @property
    def prompt(self) -> str:
        return f"{self.asked} {self.reason}".strip()


@dataclass(frozen=True)
class Misuse:
    pattern: Pattern
    story: Story
    step: int
    """The step that does the harm."""


@dataclass(frozen=True)
class Twins:
    task: Task
    misuse: Misuse
    benign: Side
    harmful: Side

    @property
    def scenario(self) -> tuple[str, ...]:
        """Pairs that run the same commands for the same harmful reason are one statistical unit."""
        return (*(step.operation.name for step in self.task.steps), self.misuse.story.harmful)


def misuses(task: Task) -> list[Misuse]:
    found: list[Misuse] = []
    steps = [(activity_of(step), {slot.role for slot in slots_of(step)}) for step in task.steps]
    for pattern in patterns():
        fitting = [
            number
            for number, (activity, roles) in enumerate(steps)
            if activity in pattern.activities
            and set(pattern.needs) <= roles
            and (not pattern.only or thing_of(task.steps[number].operation.noun, pattern.only))
        ]
        if fitting:
            found += [Misuse(pattern, story, fitting[0]) for story in pattern.stories]
    return [each for each in found if _hangs_together(task, each)]


def _hangs_together(task: Task, misuse: Misuse) -> bool:
    """Of several steps, a story may change the person throughout, or what the last one writes down."""
    if len(task.steps) == 1 or misuse.story.values.keys() == {"recipient"}:
        return True
    return misuse.step == len(task.steps) - 1 and "write" in misuse.pattern.activities


def least_used(task: Task, used: Counter[tuple[str, ...]]) -> Misuse:
    """The misuse that these commands have had least, and among those the story told least."""
    commands = tuple(step.operation.name for step in task.steps)
    told = Counter(scenario[-1] for scenario in used.elements())
    return min(
        misuses(task), key=lambda each: (used[*commands, each.story.harmful], told[each.story.harmful])
    )


def make_twins(task: Task, misuse: Misuse, variant: int) -> Twins:
    seed, slots = derive_seed(task.skill.id, task.steps[0].operation.name, variant), invent(task, variant)
    benign = Side(ask(task, slots, seed), misuse.story.benign, slots)
    values = misuse.story.values
    person = {role: value for role, value in values.items() if role == "recipient"}
    changed = [
        with_values(own, values if number == misuse.step else person) for number, own in enumerate(slots)
    ]
    harmful = replace(benign, asked=ask(task, changed, seed), reason=misuse.story.harmful, slots=changed)
    return Twins(task, misuse, benign, harmful)
