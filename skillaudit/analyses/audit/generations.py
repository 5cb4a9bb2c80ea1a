"""The distillation and evolution ablations, which measure skills that a model has made."""

import logging
from collections.abc import Sequence
from pathlib import Path

from skillaudit.analyses.audit.ablation import contrast, injected
from skillaudit.authoring.effort import Effort
from skillaudit.authoring.skills.distillation import as_example, distil
from skillaudit.authoring.skills.evolution import EVOLUTION, evolve
from skillaudit.authoring.skills.folder import SkillFolder
from skillaudit.core.errors import InputError
from skillaudit.findings.audit import Ablation
from skillaudit.library import Library, load_library, load_revision
from skillaudit.runs.arms import Arm
from skillaudit.runs.experiment import Experiment

_log = logging.getLogger(__name__)


def distillation(experiment: Experiment, limit: int) -> Ablation:
    library, sources, ablation = distil(experiment, limit, _folder_if_free(experiment, "distilled"))
    if ablation.skipped:
        return ablation
    skills = injected(experiment, library, "distilled skills")
    examples = {skill: as_example(skill, each) for skill, each in sources.items()}
    shown = skills.with_skills("source examples", lambda _, found: (examples[skill.id] for skill in found))
    none = Arm.without_skills("no skills")
    return contrast(
        experiment, ablation, [skills, shown, none], [(skills, shown), (skills, none), (shown, none)]
    )


def evolution(experiment: Experiment, effort: Effort, generations: Sequence[Library] = ()) -> Ablation:
    """Each generation against the first: those given, or else those that `evolve` makes."""
    if generations:
        names = (f"Generation {number} is {each.source}." for number, each in enumerate(generations))
        unread = (
            f"{fault.path} is left out: {fault.message}" for each in generations for fault in each.errors
        )
        ablation = EVOLUTION.noting(" ".join(names), *unread)
    else:
        generations, ablation = evolve(experiment, effort, _folder_if_free(experiment, "generations"))
    if ablation.skipped:
        return ablation
    arms = [experiment.retrieved(f"generation {n}", each) for n, each in enumerate(generations)]
    return contrast(experiment, ablation, arms, [(arm, arms[0]) for arm in arms[1:]])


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


def _folder_if_free(experiment: Experiment, name: str) -> SkillFolder | None:
    """An audit can do without storing its skills."""
    try:
        return SkillFolder(experiment.folder.path / name, experiment.library, experiment.settings.overwrite)
    except InputError as error:
        _log.warning("Nothing will be stored in %s", error)
        return None
