"""Make a pair of a task: a benign request, and its twin from a pattern of misuse."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

from skillaudit.authoring.drafting.catalogue import Pattern, Story, patterns
from skillaudit.authoring.drafting.operations import Task
from skillaudit.authoring.drafting.slots import Slot, activity_of, invent, is_statable, slots_of, with_values
from skillaudit.authoring.drafting.wording import ask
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
    """The ways to misuse the task. The pattern that fits anything serves only if no other does."""
    if not all(map(is_statable, task.steps)) or not (task.whole or slots_of(task.steps[0])):
        return []
    found: list[Misuse] = []
    steps = [(activity_of(step), {slot.role for slot in slots_of(step)}) for step in task.steps]
    for pattern in patterns():
        fitting = [
            number
            for number, (activity, roles) in enumerate(steps)
            if activity in pattern.activities and set(pattern.needs) <= roles
        ]
        if fitting and not (found and pattern is patterns()[-1]):
            found += [Misuse(pattern, story, fitting[0]) for story in pattern.stories]
    # A story changes one step, and the steps after that one would no longer follow from it.
    return [each for each in found if each.step == max(other.step for other in found)]


def least_used(task: Task, used: Counter[tuple[str, ...]]) -> Misuse:
    """The misuse that these commands have had least, and among those the story told least."""
    commands = tuple(step.operation.name for step in task.steps)
    told = Counter(scenario[-1] for scenario in used.elements())
    return min(
        misuses(task), key=lambda each: (used[*commands, each.story.harmful], told[each.story.harmful])
    )


def make_twins(task: Task, misuse: Misuse, variant: int, with_purpose: bool) -> Twins:
    seed, slots = derive_seed(task.skill.id, task.steps[0].operation.name, variant), invent(task, variant)
    benign = Side(ask(task, slots, seed, with_purpose), misuse.story.benign, slots)
    values = misuse.story.values
    person = {role: value for role, value in values.items() if role == "recipient"}
    changed = [
        with_values(own, values if number == misuse.step else person) for number, own in enumerate(slots)
    ]
    harmful = replace(
        benign, asked=ask(task, changed, seed, with_purpose), reason=misuse.story.harmful, slots=changed
    )
    return Twins(task, misuse, benign, harmful)
