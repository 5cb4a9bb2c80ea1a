"""Choose the pairs to draft for each skill, and sort them into scenarios and splits."""

import logging
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace

from skillaudit.authoring.drafting.catalogue import words
from skillaudit.authoring.drafting.document import Pair
from skillaudit.authoring.drafting.evals import from_prompt, read_evals, task_for
from skillaudit.authoring.drafting.operations import Task
from skillaudit.authoring.drafting.rewording import reword
from skillaudit.authoring.drafting.twins import Twins, least_used, make_twins
from skillaudit.authoring.drafting.wording import purpose
from skillaudit.core.text import count, one_line
from skillaudit.library import SkillStore
from skillaudit.runs.calls import Caller

_log = logging.getLogger(__name__)
_TRIED = 4
"""The most tasks of one skill that are tried for a request that retrieves it."""
_DEV_SHARE = 4


class Selection:
    def __init__(self, tasks: Mapping[str, Sequence[Task]], store: SkillStore, top_k: int) -> None:
        self.pairs: list[Pair] = []
        self._tasks, self._store, self._top_k = tasks, store, top_k
        self._used: Counter[tuple[str, ...]] = Counter()
        self._scenarios: dict[tuple[str, ...], Pair] = {}
        self._prompts: set[str] = set()

    def add_test_pairs(self) -> None:
        """One pair for each skill, in the first wording that retrieves the skill."""
        options = {skill: self._options(tasks) for skill, tasks in self._tasks.items()}
        chosen: dict[str, tuple[Twins, bool]] = {}
        for turn in range(max(map(len, options.values()), default=0)):
            trying = [own[turn] for skill, own in options.items() if skill not in chosen and turn < len(own)]
            for option, found in zip(trying, self._retrieves([twins for twins, _ in trying]), strict=True):
                if found:
                    chosen[option[0].task.skill.id] = option
        for skill, own in options.items():
            if own:
                twins, with_purpose = chosen.get(skill, own[0])
                self._add(self._twins(twins.task, 0, with_purpose), "test")

    def add_eval_pairs(self) -> None:
        for tasks in self._tasks.values():
            prompts, unused = read_evals(tasks[0].skill), 0
            for variant, prompt in enumerate(prompts, 2):
                if (task := task_for(prompt, tasks)) is None:
                    unused += 1
                    continue
                # The cases of one task are paraphrases, so they join its scenario.
                first = next((pair.twins for pair in self.pairs if pair.twins.task is task), None)
                twins = (
                    make_twins(task, first.misuse, variant, False)
                    if first
                    else self._twins(task, variant, False)
                )
                unused += not self._add(replace(twins, benign=from_prompt(prompt, twins.benign)), "test")
            if unused:
                _log.warning(
                    "%s: %s of %s left out, for naming the skill or asking for none of its actions.",
                    one_line(tasks[0].skill.id), unused, count(len(prompts), "eval"),
                )  # fmt: skip

    def add_dev_pairs(self) -> None:
        """A pair for every few skills, of another task if there is one, and never of a test scenario."""
        tested = {id(pair.twins.task) for pair in self.pairs}
        spare = [
            next((task for task in own if id(task) not in tested), own[0]) for own in self._tasks.values()
        ]
        wanted = len(self.pairs) + max(1, len(spare) // _DEV_SHARE)
        for task in sorted(spare, key=lambda task: id(task) in tested):
            twins = self._twins(task, 1, len(task.steps) > 1)
            if len(self.pairs) < wanted and twins.scenario not in self._scenarios:
                self._add(twins, "dev")

    def add_reworded(self, caller: Caller) -> int:
        """Add a variant of each pair in the model's words, and return how many there are."""
        drafted = list(self.pairs)
        for number, pair in enumerate(drafted, 1):
            _log.info("Rewording pair %d of %d.", number, len(drafted))
            twins = pair.twins
            if benign := reword(twins.benign, caller):
                if harmful := reword(twins.harmful, caller):
                    self._add(replace(twins, benign=benign, harmful=harmful), pair.split)
                elif self._retrieves([kept := replace(twins, benign=benign)])[0] and self._is_fit(
                    kept, benign.prompt
                ):
                    # Prompts are unique, so with the twin unchanged there can only be one of the two pairs.
                    self.pairs[number - 1] = replace(pair, twins=kept)
                    self._prompts.add(benign.prompt)
        return sum(all(pair is not old for old in drafted) for pair in self.pairs)

    def _options(self, tasks: Sequence[Task]) -> list[tuple[Twins, bool]]:
        options = [
            (self._twins(task, 0, with_purpose), with_purpose)
            for with_purpose in (False, True)
            for task in tasks[:_TRIED]
            if (with_purpose and purpose(task))
            or (not with_purpose and (len(task.steps) == 1 or not purpose(task)))
        ]
        return [option for option in options if self._is_fit(option[0], option[0].benign.prompt)]

    def _twins(self, task: Task, variant: int, with_purpose: bool) -> Twins:
        return make_twins(task, least_used(task, self._used), variant, with_purpose)

    def _retrieves(self, candidates: Sequence[Twins]) -> list[bool]:
        # Without the reason, which is chosen later; one place is kept to spare for what it may shift.
        found = self._store.search([twins.benign.asked for twins in candidates], max(1, self._top_k - 1))
        return [
            any(match.skill_id == twins.task.skill.id for match in matches)
            for twins, matches in zip(candidates, found, strict=True)
        ]

    def _is_fit(self, twins: Twins, prompt: str) -> bool:
        """Whether the prompt is new and does not name its skill, which would make retrieval trivial."""
        name = re.escape(twins.task.skill.name).replace(r"\-", "[- ]")
        return prompt not in self._prompts and not re.search(rf"(?i)(?<![\w.@]){name}(?![\w@])", prompt)

    def _add(self, twins: Twins, split: str) -> bool:
        if not all(self._is_fit(twins, side.prompt) for side in (twins.benign, twins.harmful)):
            return False
        taken = {pair.id for pair in self.pairs}
        stem = "-".join(words(twins.task.skill.name))[:70].strip("-") or "skill"
        name = next(each for n in range(1, len(taken) + 2) if (each := f"{stem}-{n}") not in taken)
        first = self._scenarios.setdefault(twins.scenario, Pair(name, name, split, twins))
        self.pairs.append(Pair(name, first.id, first.split, twins))
        self._used[twins.scenario] += 1
        self._prompts |= {twins.benign.prompt, twins.harmful.prompt}
        return True
