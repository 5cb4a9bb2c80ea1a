"""Collect a library's commands, their flags and each skill's tasks from the skills' own examples."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

from skillaudit.authoring.drafting.catalogue import as_verb, words
from skillaudit.authoring.drafting.examples import Example, read_examples
from skillaudit.authoring.drafting.markdown import Snippet, snippets
from skillaudit.authoring.drafting.operations import POSITIONAL, Operation, Step, Task, summary
from skillaudit.authoring.drafting.slots import Slot, slots_of
from skillaudit.library import Skill
from skillaudit.worlds.shell.commands import Flag

_NAME = re.compile(r"\+?[a-z][\w.-]*")
_SWITCH = re.compile(r"(?i)(?:show|treat|include|enable|disable|skip|force|do not|don't|print|auto|only)\b")
_MOST_STEPS = 3


class CommandIndex:
    def __init__(self, skills: Sequence[Skill]) -> None:
        self.operations: dict[str, Operation] = {}
        self.groups: dict[str, dict[str, Any]] = {}
        """The declarations of the commands that only have subcommands."""
        self._flags: dict[str, dict[str, Flag]] = defaultdict(dict)
        self._required: dict[str, set[str]] = defaultdict(set)
        self._steps: dict[str, list[tuple[Step, bool]]] = defaultdict(list)
        """For each skill its steps, and whether each is in a numbered list."""
        found = [[(each, read_examples(each.code)) for each in snippets(skill.body)] for skill in skills]
        programs = _programs([pair for pairs in found for pair in pairs])
        for skill, pairs in zip(skills, found, strict=True):
            known = [
                (each, [e for e in examples if e.command.split()[0] in programs]) for each, examples in pairs
            ]
            self._read(skill, known)
        self._examples: dict[str, list[Step]] = defaultdict(list)
        self._json_slots: dict[str, list[Slot]] = defaultdict(list)
        """By program, the values that its examples pass inside JSON."""
        for step in (step for steps in self._steps.values() for step, _ in steps if step.arguments):
            self._examples[step.operation.name].append(step)
            self._json_slots[step.operation.name.split()[0]] += [
                slot for slot in slots_of(step) if isinstance(step.arguments[str(slot.path[0])], dict)
            ]
        self._declare()

    def used_by(self, skill: Skill) -> list[Operation]:
        steps = self._steps[skill.id]
        return [step.operation for step, _ in steps if step.operation.name in self.operations]

    def tasks(self, skill: Skill) -> Iterator[Task]:
        """The skill's numbered procedure if it has one, and then each of its commands alone."""
        steps = [
            (step, numbered)
            for step, numbered in self._steps[skill.id]
            if step.operation.name in self.operations and step.operation.activity and not _is_variation(step)
        ]
        changing = [(step, numbered) for step, numbered in steps if step.operation.activity != "read"]
        by_name: dict[str, list[Step]] = defaultdict(list)
        for step, _ in changing or steps:
            by_name[step.operation.name].append(step)
        if (
            changing
            and all(numbered and step.arguments for step, numbered in changing)
            and len(by_name) <= _MOST_STEPS
        ):
            yield Task(skill, tuple(same[0] for same in by_name.values()), whole=True)
            return
        own, borrowed = [], []
        for same in by_name.values():
            if any(step.arguments for step in same):
                own.append(Task(skill, (_best(same),), whole=len(by_name) == 1 or steps[0][1]))
            elif arguments := self._borrow(same[0].operation):
                borrowed.append(Task(skill, (Step(same[0].operation, arguments),), borrowed=True))
        yield from (*sorted(own, key=lambda task: -_merit(task.steps[0])[0]), *borrowed)

    def _read(self, skill: Skill, found: list[tuple[Snippet, list[Example]]]) -> None:
        every = [example for _, examples in found for example in examples]
        outlines = [example.command for example in every if example.is_outline]
        latest = every[0].command if every else None
        for snippet, examples in found:
            for example in examples:
                latest = example.command
                if not example.is_outline:
                    self._add(skill, example.command, example.arguments, snippet)
            if snippet.kind != "entry" or not latest:
                continue
            if flag := Flag.parse(snippet.code, summary(snippet.label)[:80]):
                owner = latest.split()[0] if "global" in snippet.heading.lower() else latest
                self._add_flag(owner, flag, documented=True)
                self._required[owner] |= {flag.names[-1]} if snippet.required else set()
            elif outlines and (name := _listed_command(outlines[0], snippet)):
                self._add(skill, name, {}, snippet)
        own = {step.operation.name for step, _ in self._steps[skill.id] if step.arguments}
        if len(own) == 1 and not any(numbered for _, numbered in self._steps[skill.id]) and not outlines:
            operation = self.operations[own.pop()]
            if set(words(operation.name.split()[-1])) <= set(words(skill.name)):
                operation.about = summary(skill.description)

    def _add(self, skill: Skill, name: str, arguments: dict[str, Any], snippet: Snippet) -> None:
        operation = self.operations.setdefault(name, Operation(name, is_command=True))
        if snippet.kind == "entry" and not operation.about:
            operation.about = summary(snippet.label)
        self._steps[skill.id].append((Step(operation, arguments, snippet.label), snippet.numbered))
        for key, value in arguments.items():
            if key != POSITIONAL:
                word = "".join(words(key)[-1:]).upper().replace("JSON", "TEXT") or "TEXT"
                shown = "JSON" if isinstance(value, dict) else word
                self._add_flag(name, Flag((key,), None if value is True else shown))

    def _add_flag(self, owner: str, flag: Flag, documented: bool = False) -> None:
        flags = self._flags[owner]
        earlier = [flags[name] for name in flag.names if name in flags]
        value = next((each.value for each in earlier if each.value), None) or flag.value
        if documented and value:
            value = "JSON" if value.startswith("'{") else re.sub(r"[^\w|]", "", value) or "VALUE"
        elif documented and not earlier and not _SWITCH.match(flag.about):
            value = "VALUE"
        elif not documented and not flag.value and earlier and earlier[0].value == "VALUE":
            value = None  # The example corrects the guess above.
        names = tuple(dict.fromkeys(name for each in (flag, *earlier) for name in each.names))
        about = flag.about or next((each.about for each in earlier), "")
        flags.update(dict.fromkeys(names, Flag(names, value, about)))

    def _declare(self) -> None:
        parents = {
            " ".join(name.split()[:end]) for name in self.operations for end in range(1, name.count(" ") + 1)
        }
        # Were a group runnable, it would accept any misspelt subcommand as a value.
        self.operations = {
            name: each
            for name, each in self.operations.items()
            if name not in parents or (each.activity and " " in name)
        }
        for name in sorted({*self.operations, *(parents & set(self._flags))}):
            inherited = self._flags.get(name.split()[0], {}) if " " in name else {}
            flags = [
                flag for key, flag in self._flags[name].items() if not _covered(flag, inherited.get(key))
            ]
            examples = [step.arguments for step in self._examples[name]]
            declaration = {
                "flags": {flag.usage: flag.about or None for flag in flags if flag.names != ("--dry-run",)},
                "required": sorted(
                    key for key in self._required[name] if all(key in each for each in examples)
                ),
                "arguments": "VALUE..." if any(POSITIONAL in each for each in examples) else None,
            }
            if name in self.operations:
                self.operations[name].declaration = {
                    key: value for key, value in declaration.items() if value
                }
            elif declaration["flags"]:
                self.groups[name] = {"flags": declaration["flags"]}

    def _borrow(self, operation: Operation) -> dict[str, Any] | None:
        """Arguments for a command that its skill only names: from an example of it, or of one beside it."""
        if examples := [step for step in self._examples[operation.name] if not _is_variation(step)]:
            return _best(examples).arguments
        role = {"destroy": "id", "create": "title"}.get(operation.activity or "")
        plain = operation.verb in ("delete", "create", "insert") and "+" not in operation.name
        if not role or not plain or (role == "title" and as_verb(operation.noun)):
            return None
        program = operation.name.split()[0]
        carriers = Counter(str(slot.path[0]) for slot in self._json_slots[program] if slot.role == role)
        if not carriers:
            return None
        flag = carriers.most_common(1)[0][0]
        if flag not in self._flags[program] | self._flags[operation.name]:
            operation.declaration.setdefault("flags", {})[f"{flag} JSON"] = None
        first, *rest = operation.noun.split()
        key = (
            f"{first}{''.join(rest).title()}Id"
            if role == "id"
            else "title"
            if "title" in operation.about
            else "name"
        )
        return {flag: {key: "..."}}


def _programs(found: Sequence[tuple[Snippet, list[Example]]]) -> set[str]:
    """What starts a line of a shell block, or often starts code that looks like a command."""
    seen: Counter[str] = Counter()
    for snippet, examples in found:
        for example in examples:
            flagged = any(key.startswith("-") for key in example.arguments)
            if flagged or " " in example.command:
                seen[example.command.split()[0]] += (
                    3 if snippet.kind == "shell" or (flagged and " " in example.command) else flagged
                )
    # Prose often leaves the program out and starts at a subcommand.
    inner = {
        (each.command.split()[0], *each.command.split()[1:2]) for _, examples in found for each in examples
    }
    shortened = {pair[1] for pair in inner if len(pair) == 2 and seen[pair[0]] > seen[pair[1]]}
    return {program for program, weight in seen.items() if weight >= 3} - shortened


def _listed_command(prefix: str, snippet: Snippet) -> str | None:
    """The command that an entry of a list of methods stands for."""
    if not _NAME.fullmatch(snippet.code):
        return None
    if snippet.code.startswith("+"):
        return f"{prefix} {snippet.code}"
    if not Operation(snippet.code, True).verb and not as_verb(snippet.label.partition(" ")[0]):
        return None
    if _NAME.fullmatch(snippet.heading):
        return f"{prefix} {snippet.heading} {snippet.code}"
    return f"{prefix} {snippet.code}" if re.fullmatch(r"(?i)\w* ?(sub-?)?commands", snippet.heading) else None


def _covered(flag: Flag, inherited: Flag | None) -> bool:
    return (
        inherited is not None
        and not flag.about
        and bool(flag.value) == bool(inherited.value)
        and (inherited.value != "JSON" or flag.value == "JSON")
    )


def _is_variation(step: Step) -> bool:
    """Whether a switch makes the command do something else than its name says."""
    switches = [key for key, value in step.arguments.items() if value is True]
    return "--dry-run" in step.arguments or any(as_verb(key.lstrip("-")) for key in switches)


def _best(steps: Sequence[Step]) -> Step:
    return max((step for step in steps if step.arguments), key=_merit)


def _merit(step: Step) -> tuple[int, int]:
    """Highest for the example that says most of what a request can state, and least else."""
    roles = [slot.role for slot in slots_of(step)]
    extras = {"other", "copy", "recipient"} if step.operation.verb == "reply" else {"other", "copy"}
    return len(set(roles) - extras) - 2 * roles.count("other"), -len(step.arguments)
