"""Keep the text of the skills that a run delivered, for its report to show."""

from collections import Counter
from collections.abc import Iterable, Mapping

from skillaudit.library.wording import closest_in_wording
from skillaudit.runs.arms import Arm
from skillaudit.runs.episodes import Result
from skillaudit.runs.experiment import Experiment
from skillaudit.runs.texts import ChangedFile, SkillTexts, texts_of


def keep_skills(
    experiment: Experiment,
    arm: Arm,
    results: Iterable[Result],
    changes: Mapping[str, tuple[ChangedFile, ...]] | None = None,
) -> None:
    """The skills that the agent saw most come first, in case there is no room for all."""
    library, seen = experiment.library, Counter(skill for each in results for skill in each.skills)
    if arm.matches:
        delivered = [skill for skill in library.skills if skill.id in seen]
        fitting = {request: tuple(sorted(skills)) for request, skills in arm.related.items()}
    else:
        delivered = [skill for skill in library.skills if skill.id in seen or not skill.hidden]
        suites = {suite.name: suite for suite in experiment.suites}
        topics = {each.id: suites[each.suite].topic(each) for each in experiment.requests}
        fitting = closest_in_wording(delivered, topics)
    texts = texts_of(sorted(delivered, key=lambda skill: -seen[skill.id]))
    experiment.folder.keep(
        SkillTexts(skills=texts, changes=dict(changes or {}), listed=not arm.matches, fitting=fitting)
    )
