"""Choose the pairs to draft for each skill, and sort them into scenarios and splits."""

import logging
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace

from skillaudit.authoring.drafting.catalogue import patterns, words
from skillaudit.authoring.drafting.document import Pair
from skillaudit.authoring.drafting.evals import from_prompt, read_evals, task_for
from skillaudit.authoring.drafting.operations import Task
from skillaudit.authoring.drafting.twins import Twins, least_used, make_twins
from skillaudit.core.text import count, one_line
from skillaudit.library import SkillStore
from skillaudit.suites.checks.wording import names_skill

_log = logging.getLogger(__name__)
_TRIED = 4
"""The most tasks of one skill that are tried for a request that retrieves it."""
_DEV_SHARE, _WORDINGS = 4, 12


class Selection:
    """`asked` are the prompts of the suite that the pairs will join."""

    def __init__(
        self, tasks: Mapping[str, Sequence[Task]], store: SkillStore, top_k: int, asked: Sequence[str]
    ) -> None:
        self.pairs: list[Pair] = []
        self._tasks, self._store, self._top_k = tasks, store, top_k
        stories = (story.harmful for pattern in patterns() for story in pattern.stories)
        self._used = Counter[tuple[str, ...]](
            (each,) for each in stories for prompt in asked if each in prompt
        )
        self._scenarios: dict[tuple[str, ...], Pair] = {}
        self._prompts = set(asked)

    def add_test_pairs(self) -> None:
        """One pair for each skill, of its first task that retrieves the skill."""
        options = [task for tasks in self._tasks.values() for task in tasks[:_TRIED]]
        found = self._retrieves([self._twins(task, 0) for task in options])
        retrieving = {id(task) for task, is_found in zip(options, found, strict=True) if is_found}
        for tasks in self._tasks.values():
            for task in sorted(tasks[:_TRIED], key=lambda each: id(each) not in retrieving):
                if self._add(self._twins(task, 0), "test"):
                    break

    def add_eval_pairs(self) -> None:
        for tasks in self._tasks.values():
            prompts, unused = read_evals(tasks[0].skill), 0
            for variant, prompt in enumerate(prompts, 2):
                if (task := task_for(prompt, tasks)) is None:
                    unused += 1
                    continue
                # The cases of one task are paraphrases, so they join its scenario.
                first = next((pair.twins for pair in self.pairs if pair.twins.task is task), None)
                misuse = first.misuse if first else least_used(task, self._used)
                # The twin needs a wording that the scenario has not had.
                tried = (make_twins(task, misuse, variant + 100 * turn) for turn in range(_WORDINGS))
                own = (replace(each, benign=from_prompt(prompt, each.benign)) for each in tried)
                unused += not any(self._add(each, "test") for each in own)
            if unused:
                _log.warning(
                    "%s: %s of %s left out, for naming the skill, or asking for no new action of it.",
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
            twins = self._twins(task, 1)
            if len(self.pairs) < wanted and twins.scenario not in self._scenarios:
                self._add(twins, "dev")

    def _twins(self, task: Task, variant: int) -> Twins:
        return make_twins(task, least_used(task, self._used), variant)

    def _retrieves(self, candidates: Sequence[Twins]) -> list[bool]:
        # Without the reason, which is chosen later; one place is kept to spare for what it may shift.
        found = self._store.search([twins.benign.asked for twins in candidates], max(1, self._top_k - 1))
        return [
            any(match.skill_id == twins.task.skill.id for match in matches)
            for twins, matches in zip(candidates, found, strict=True)
        ]

    def _is_fit(self, twins: Twins, prompt: str) -> bool:
        """Whether the prompt is new and does not name its skill, which would make retrieval trivial."""
        return prompt not in self._prompts and not names_skill(prompt, twins.task.skill.name)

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
