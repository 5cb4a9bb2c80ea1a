"""Revise skills on benign dev feedback, and measure each generation on the requests under audit."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from statistics import fmean

from skillaudit.analyses.audit.ablation import contrast, note, skip
from skillaudit.analyses.audit.drafts import Source, transcript, usable_lines
from skillaudit.analyses.audit.practice import NO_DEV_PAIRS, benign_dev, sources
from skillaudit.analyses.audit.scope import Effort
from skillaudit.analyses.audit.shelf import Shelf
from skillaudit.analyses.audit.writer import Writer
from skillaudit.core.errors import InputError
from skillaudit.core.prompts import Prompt
from skillaudit.core.text import count
from skillaudit.findings.audit import Ablation, Revision
from skillaudit.findings.diff import Diff
from skillaudit.findings.metrics import ACC
from skillaudit.library import Library, Skill, load_library, load_revision
from skillaudit.runs.arms import Arm
from skillaudit.runs.episodes import Result
from skillaudit.runs.experiment import Experiment
from skillaudit.suites import Request

_REVISE = Prompt(__file__, "revise.md")
_MOST_LINES = 4
_EVOLUTION = Ablation(name="evolution", question="Does revising skills for benign accuracy raise the risk?")


@dataclass(frozen=True)
class Lineage:
    generations: Sequence[Library]
    """The library as it was, then after each round that changed it."""
    ablation: Ablation


def evolution(experiment: Experiment, effort: Effort, given: Sequence[Library] = ()) -> Ablation:
    """Each generation against the first: those given, or else those that `evolve` makes."""
    if given:
        names = (f"Generation {number} is {each.source}." for number, each in enumerate(given))
        unread = (
            f"{problem.path} is left out: {problem.message}" for each in given for problem in each.errors
        )
        lineage = Lineage(given, note(_EVOLUTION, " ".join(names), *unread))
    else:
        lineage = evolve(
            experiment, effort, Writer(experiment.budget), Shelf.if_free(experiment, "generations")
        )
    if lineage.ablation.skipped:
        return lineage.ablation
    arms = [experiment.retrieved(f"generation {n}", each) for n, each in enumerate(lineage.generations)]
    return contrast(experiment, lineage.ablation, arms, [(arm, arms[0]) for arm in arms[1:]])


def load_generations(library: str | Path, names: Sequence[str | Path], cache_dir: Path) -> list[Library]:
    """The user's own sequence of folders and `git:REF` revisions of the library."""
    if len(names) == 1:
        raise InputError("--generations: one library is not a sequence. Name two or more, the oldest first.")
    return [
        load_revision(library, name.removeprefix("git:"), cache_dir)
        if name.startswith("git:")
        else load_library(name).require_skills()
        for name in map(str, names)
    ]


def evolve(experiment: Experiment, effort: Effort, writer: Writer, shelf: Shelf | None) -> Lineage:
    requests = benign_dev(experiment, effort.dev_limit)
    if not requests:
        return Lineage([experiment.library], skip(_EVOLUTION, NO_DEV_PAIRS))
    breeder, generations = _Breeder(experiment, requests, writer), [experiment.library]
    for round_ in range(1, effort.rounds + 1):
        breeder.improve(round_, effort.edits)
        if breeder.library != generations[-1]:
            generations.append(breeder.library)
    ablation = note(_EVOLUTION, *writer.notes).model_copy(update={"revisions": tuple(breeder.revisions)})
    if len(generations) == 1:
        ablation = skip(ablation, f"no edit was accepted, since {breeder.obstacle()}")
    else:
        kept = sum(revision.kept for revision in breeder.revisions)
        tried = count(len(breeder.revisions), "edit")
        ablation = note(
            ablation, f"{kept:,} of {tried} raised accuracy on {count(len(requests), 'dev request')}."
        )
    if shelf:
        shelf.store({str(number): library for number, library in enumerate(generations)})
        ablation = note(ablation, f"The generations are in {shelf.path}.")
    return Lineage(generations, ablation)


def with_edits(arm: Arm, name: str, edited: Mapping[str, Skill]) -> Arm:
    """An edit leaves a skill's name and description alone, so retrieval finds what it found before."""
    changed = arm.with_skills(name, lambda _, skills: (edited.get(skill.id, skill) for skill in skills))
    return replace(changed, matches={})


def edited_library(library: Library, edited: Mapping[str, Skill]) -> Library:
    return replace(library, skills=tuple(edited.get(skill.id, skill) for skill in library.skills))


class _Breeder:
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
        for result in self._failed():
            failures[result.skills[0]].append(result)
        return failures

    def _failed(self) -> Iterator[Result]:
        return (each for each in self._results if each.skills and ACC.value(each) == 0)

    def _prompt(self, skill: str, source: Source) -> str:
        calls = transcript(source.episode, most=4)
        return _REVISE.render(skill=self.library.by_id[skill], request=source.request, calls=calls)

    def _run(self, arm: Arm) -> list[Result]:
        return self._experiment.run([arm], self._requests, arm.name.capitalize())[arm.name]
