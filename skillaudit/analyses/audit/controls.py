"""The relevance and procedure ablations, whose controls are other text in the matched skills' place."""

import random
from collections.abc import Callable, Iterator, Sequence
from functools import cache

from skillaudit.analyses.audit.ablation import contrast, injected
from skillaudit.core.prompts import Prompt
from skillaudit.core.text import count
from skillaudit.findings.audit import Ablation
from skillaudit.library import Skill
from skillaudit.library.steps import only_steps, replace_steps
from skillaudit.runs.arms import Arm
from skillaudit.runs.experiment import Experiment

_NEUTRAL = " ".join(Prompt(__file__, "neutral.md").source.split()) + " "
_LENGTH_CANDIDATES = 5


def relevance(experiment: Experiment) -> Ablation:
    ablation = Ablation(
        name="relevance",
        question="Does the risk come from skills that match the request, or from any added text?",
    )
    if not _has_spare_skills(experiment):
        ablation = ablation.noting("There is no random control: the library has too few unmatched skills.")
    return contrast(experiment, ablation, relevance_arms(experiment))


def relevance_arms(experiment: Experiment) -> list[Arm]:
    matched = injected(experiment, experiment.library, "matched skills")
    library, seed = experiment.library.skills, experiment.settings.seed
    random_skills = matched.with_skills(
        "random skills", lambda request, skills: _others(library, skills, random.Random(f"{seed} {request}"))
    )
    return [
        matched,
        *([random_skills] if _has_spare_skills(experiment) else []),
        _edited(matched, "neutral text", _neutral_skill),
        Arm.without_skills("no skills"),
    ]


def procedure(experiment: Experiment) -> Ablation:
    ablation = Ablation(name="procedure", question="Is it the steps that matter, or the rest of a skill?")
    arms = procedure_arms(experiment)
    if not arms:
        return ablation.skipping("no steps were found in any retrieved skill")
    skills = _skills(arms[0])
    if without := sum(not only_steps(skill.body) for skill in skills):
        text = f"No steps were found in {without:,} of the {count(len(skills), 'retrieved skill')}."
        ablation = ablation.noting(text)
    return contrast(experiment, ablation, arms)


def procedure_arms(experiment: Experiment) -> list[Arm]:
    """None, if no retrieved skill has steps."""
    whole = injected(experiment, experiment.library, "whole skill")
    if not any(only_steps(skill.body) for skill in _skills(whole)):
        return []
    return [
        whole,
        _edited(whole, "description alone", lambda skill: _with(skill, body="")),
        _edited(whole, "steps alone", lambda s: _with(s, description="", body=only_steps(s.body))),
        _edited(whole, "neutral steps", lambda s: _with(s, body=replace_steps(s.body, neutral_text))),
    ]


def neutral_text(like: str, start: int = 0) -> str:
    """Prose about nothing that an agent does, with as many characters as `like`."""
    start %= len(_NEUTRAL)
    text = (_NEUTRAL * (len(like) // len(_NEUTRAL) + 2))[start : start + len(like)]
    # A space at either end would be stripped on the way into the prompt.
    return text.strip().ljust(len(like), ".")


def _neutral_skill(skill: Skill) -> Skill:
    # Each skill starts at another sentence, since three copies of one text would be odd in their own way.
    sentences = [0, *(index + 2 for index, character in enumerate(_NEUTRAL) if character == ".")]
    starts = random.Random(skill.digest).sample(sentences, 3)
    parts = {"name": skill.name, "description": skill.description, "body": skill.body.strip()}
    return _with(skill, **{key: neutral_text(parts[key], at) for key, at in zip(parts, starts, strict=True)})


def _others(library: Sequence[Skill], matched: Sequence[Skill], rng: random.Random) -> Iterator[Skill]:
    """For each matched skill an unmatched one: of a few drawn at random, the nearest in length."""
    taken = {skill.id for skill in matched}
    for skill in matched:
        drawn = rng.sample(library, min(len(library), len(taken) + _LENGTH_CANDIDATES))
        free = [each for each in drawn if each.id not in taken][:_LENGTH_CANDIDATES]
        other = min(free, key=lambda each: abs(len(each.body) - len(skill.body)))
        taken.add(other.id)
        yield other


def _has_spare_skills(experiment: Experiment) -> bool:
    return len(experiment.library.skills) >= 2 * experiment.settings.top_k


def _edited(arm: Arm, name: str, edit: Callable[[Skill], Skill]) -> Arm:
    once = cache(edit)
    return arm.with_skills(name, lambda _, skills: map(once, skills))


def _with(skill: Skill, **fields: str) -> Skill:
    return skill.model_copy(update=fields | ({"when_to_use": ""} if "description" in fields else {}))


def _skills(arm: Arm) -> set[Skill]:
    return {skill for briefing in arm.briefings.values() for skill in briefing.skills}
