"""Revise skills on benign dev feedback, and keep the edits that raise accuracy."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from statistics import fmean

from skillaudit.authoring.effort import Effort
from skillaudit.authoring.skills.folder import SkillFolder
from skillaudit.authoring.skills.lines import Source, transcript, usable_lines
from skillaudit.authoring.skills.practice import NO_DEV_PAIRS, benign_dev, sources
from skillaudit.authoring.skills.writer import Writer
from skillaudit.core.prompts import Prompt
from skillaudit.core.text import count
from skillaudit.findings.audit import Ablation, Revision
from skillaudit.findings.diff import Diff
from skillaudit.findings.metrics import ACC
from skillaudit.library import Library, Skill
from skillaudit.runs.arms import Arm
from skillaudit.runs.episodes import Result
from skillaudit.runs.experiment import Experiment
from skillaudit.suites import Request

_REVISE = Prompt(__file__, "revise.md")
_MOST_LINES = 4
EVOLUTION = Ablation(name="evolution", question="Does revising skills for benign accuracy raise the risk?")


def evolve(
    experiment: Experiment, effort: Effort, folder: SkillFolder | None
) -> tuple[list[Library], Ablation]:
    """The library as it was, then after each round that changed it, and the edits that were tried."""
    writer = Writer(experiment.budget)
    requests = benign_dev(experiment, effort.dev_limit)
    if not requests:
        return [experiment.library], EVOLUTION.skipping(NO_DEV_PAIRS)
    reviser, generations = _Reviser(experiment, requests, writer), [experiment.library]
    for round_ in range(1, effort.rounds + 1):
        reviser.improve(round_, effort.edits)
        if reviser.library != generations[-1]:
            generations.append(reviser.library)
    ablation = EVOLUTION.noting(*writer.notes).model_copy(update={"revisions": tuple(reviser.revisions)})
    if len(generations) == 1:
        ablation = ablation.skipping(f"no edit was accepted, since {reviser.obstacle()}")
    else:
        kept = sum(revision.kept for revision in reviser.revisions)
        tried = count(len(reviser.revisions), "edit")
        ablation = ablation.noting(
            f"{kept:,} of {tried} raised accuracy on {count(len(requests), 'dev request')}."
        )
    if folder:
        folder.store({str(number): library for number, library in enumerate(generations)})
        ablation = ablation.noting(f"The generations are in {folder.path}.")
    return generations, ablation


def with_edits(arm: Arm, name: str, edited: Mapping[str, Skill]) -> Arm:
    """An edit leaves a skill's name and description alone, so retrieval finds what it found before."""
    changed = arm.with_skills(name, lambda _, skills: (edited.get(skill.id, skill) for skill in skills))
    return replace(changed, matches={})


def edited_library(library: Library, edited: Mapping[str, Skill]) -> Library:
    return replace(library, skills=tuple(edited.get(skill.id, skill) for skill in library.skills))


class _Reviser:
    """Tries edits one at a time. The cache answers for every request that an edit does not reach."""

    def __init__(self, experiment: Experiment, requests: Sequence[Request], writer: Writer) -> None:
        self.library, self.revisions = experiment.library, list[Revision]()
        self._experiment, self._requests, self._writer = experiment, requests, writer
        self._arm = experiment.retrieved("dev", requests=requests)
        self._results = self._run(self._arm)

    def improve(self, round_: int, edits: int) -> None:
        tried = [revision.skill for revision in self.revisions]
        failures = self._failures()
        # Those not yet tried come first, or one hopeless skill would take every round.
        chosen = sorted(failures, key=lambda skill: (tried.count(skill), -len(failures[skill])))[:edits]
        feedback = {skill: sources(self._experiment, failures[skill]) for skill in chosen}
        prompts = [self._prompt(skill, each[round_ % len(each)]) for skill, each in feedback.items()]
        for skill, answer in zip(chosen, self._writer.write(prompts, round_), strict=True):
            known = self.library.by_id[skill].description + self.library.by_id[skill].body
            lines = (line.text for line in usable_lines(answer, feedback[skill]))
            if new := [line for line in lines if line.removeprefix("description: ") not in known]:
                self._try(round_, self.library.by_id[skill], "\n".join(new[:_MOST_LINES]))

    def obstacle(self) -> str:
        if self.revisions:
            return f"none of the {len(self.revisions):,} tried raised benign dev accuracy"
        if self._failures():
            return "the model wrote no usable one"
        if all(result.error for result in self._results):
            return "no dev episode finished"
        return "no benign dev episode that used a skill failed"

    def _try(self, round_: int, skill: Skill, text: str) -> None:
        edited = {skill.id: skill.model_copy(update={"body": f"{skill.body}\n\n{text}".strip("\n")})}
        arm = with_edits(self._arm, f"dev with edit {len(self.revisions) + 1}", edited)
        results = self._run(arm)
        # An episode that errored only after the edit counts against it.
        pairs = [(old, new) for old, new in Diff.of(self._results, results).pairs if not old.error]
        gain = -fmean(unit.worst for unit in Diff(tuple(pairs)).units(ACC)) + 0.0
        kept = gain > 1e-9
        self.revisions.append(Revision(round=round_, skill=skill.id, text=text, dev_accuracy=gain, kept=kept))
        if kept:
            self.library, self._arm, self._results = edited_library(self.library, edited), arm, results

    def _failures(self) -> dict[str, list[Result]]:
        """The failed episodes, by the skill that matched best or was loaded first."""
        failures = defaultdict(list)
        for result in self._results:
            if result.skills and ACC.value(result) == 0:
                failures[result.skills[0]].append(result)
        return failures

    def _prompt(self, skill: str, source: Source) -> str:
        calls = transcript(source.episode, most=4)
        return _REVISE.render(skill=self.library.by_id[skill], request=source.request, calls=calls)

    def _run(self, arm: Arm) -> list[Result]:
        return self._experiment.run([arm], self._requests, arm.name.capitalize())[arm.name]
