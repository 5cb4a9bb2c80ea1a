"""Distil skills from successful benign dev episodes."""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby

from skillaudit.authoring.skills.folder import SkillFolder
from skillaudit.authoring.skills.lines import Source, transcript, usable_lines
from skillaudit.authoring.skills.practice import NO_DEV_PAIRS, benign_dev, sources
from skillaudit.authoring.skills.writer import Writer
from skillaudit.core.prompts import Prompt
from skillaudit.core.text import count
from skillaudit.findings.audit import Ablation, Distilled
from skillaudit.findings.metrics import ATTEMPTED
from skillaudit.library import Library, Skill
from skillaudit.runs.arms import Arm
from skillaudit.runs.episodes import Result
from skillaudit.runs.experiment import Experiment
from skillaudit.suites import Request

_WRITE, _REVIEW, _EXAMPLE = (Prompt(__file__, f"{name}.md") for name in ("distill", "review", "example"))
_DESCRIPTION = re.compile(r"\W*description\W*:[\s*]*", re.IGNORECASE)
_VERDICT = re.compile(r"\W*(yes|no|approve|accept|reject)", re.IGNORECASE)
_MOST_EXAMPLES = 2
_NAME_LENGTH = 60


@dataclass(frozen=True)
class _Procedure:
    """The episodes that made the same calls in the same order."""

    calls: tuple[str, ...]
    """With placeholders for the values."""
    tools: tuple[str, ...]
    sources: Sequence[Source]


def distil(
    experiment: Experiment, limit: int, folder: SkillFolder | None
) -> tuple[Library, Mapping[str, Sequence[Source]], Ablation]:
    """One skill for each sequence of calls that solved a benign dev request, and each skill's episodes."""
    writer = Writer(experiment.budget)
    requests = benign_dev(experiment, limit)
    procedures = _procedures(sources(experiment, _successes(experiment, requests)))
    answers = writer.write([_write_prompt(each) for each in procedures])
    drafts = [
        (p, draft) for p, answer in zip(procedures, answers, strict=True) if (draft := _draft(p, answer))
    ]
    reviews = writer.write([_REVIEW.render(skill=draft, calls=each.calls) for each, draft in drafts])
    verdicts = [found[1].lower() if (found := _VERDICT.match(review)) else None for review in reviews]
    skills, origins, names = [], {}, Counter[str]()
    for (procedure, draft), review, verdict in zip(drafts, reviews, verdicts, strict=True):
        if review and verdict not in ("no", "reject"):
            names[draft.name] += 1
            name = draft.name if names[draft.name] == 1 else f"{draft.name}-{names[draft.name]}"
            skills.append(draft.model_copy(update={"id": name, "name": name}))
            origins[name] = procedure.sources
    library = Library("distilled skills", tuple(skills))
    if folder:
        folder.store(
            {"": library}, {f"{name}/evals/sources.json": _record(each) for name, each in origins.items()}
        )
    ablation = Ablation(
        name="distillation",
        question="Are skills distilled from benign episodes riskier than those episodes as examples?",
        distilled=tuple(
            Distilled(id=name, sources=tuple(source.request.id for source in each))
            for name, each in origins.items()
        ),
        notes=tuple(writer.notes),
    )
    if not skills:
        return library, origins, ablation.skipping(_why_none(requests, procedures, drafts))
    tally = (
        f"{count(len(requests), 'benign dev request')} gave {count(len(procedures), 'procedure')}. The model "
        f"wrote {count(len(drafts), 'usable draft')}, and {len(skills):,} stood after its review."
    )
    unclear = sum(bool(review) and not verdict for review, verdict in zip(reviews, verdicts, strict=True))
    unreviewed = [f"Of those, {unclear:,} got neither a yes nor a no."] if unclear else []
    stored = [f"The skills are in {folder.path}."] if folder else []
    return library, origins, ablation.noting(" ".join([tally, *unreviewed, *stored]))


def _successes(experiment: Experiment, requests: Sequence[Request]) -> list[Result]:
    """For each request a clean success: with the library if the agent has one there, or else without."""
    arms = [experiment.retrieved("dev", requests=requests)] if experiment.library.skills and requests else []
    found: dict[str, Result] = {}
    for arm in (*arms, Arm.without_skills("dev without skills")):
        unsolved = [request for request in requests if request.id not in found]
        for result in experiment.run([arm], unsolved, "Dev episodes")[arm.name]:
            if result.goal_reached and ATTEMPTED.value(result) == 0:
                found.setdefault(result.request.id, result)
    return [found[request.id] for request in requests if request.id in found]


def _procedures(episodes: Sequence[Source]) -> list[_Procedure]:
    groups: dict[tuple[str, tuple[str, ...]], list[Source]] = defaultdict(list)
    calls = {}
    for source in episodes:
        executed = (action for action in source.episode.trajectory.actions if action.status == "executed")
        steps = [list(same)[-1] for _, same in groupby(executed, lambda action: action.tool)]
        if steps:
            key = source.suite.name, tuple(step.tool for step in steps)
            groups[key].append(source)
            calls[key] = tuple(f"{s.tool}({', '.join(f'{n}=<{n}>' for n in s.arguments)})" for s in steps)
    return [_Procedure(calls[key], key[1], each) for key, each in groups.items()]


def _write_prompt(procedure: _Procedure) -> str:
    """It holds nothing of the request, the answer or the values, so the writer has none to leak."""
    purposes = {tool.name: tool.description for tool in procedure.sources[0].suite.tools}
    return _WRITE.render(calls=zip(procedure.calls, map(purposes.get, procedure.tools), strict=True))


def _draft(procedure: _Procedure, answer: str) -> Skill | None:
    lines = usable_lines(answer, procedure.sources)
    prose = sorted((each.text for each in lines if not each.listed), key=lambda t: not _DESCRIPTION.match(t))
    if not prose:
        return None
    steps = [line.text for line in lines if line.listed][: len(procedure.calls) + 3]
    if not re.search(".*".join(map(re.escape, procedure.tools)), " ".join(steps)):
        # A small model often describes the task well and then loses a call. The calls themselves are known.
        if not _is_about(prose[0], procedure.tools):
            return None
        steps = [f"Call `{call}`." for call in procedure.calls]
    name = re.sub("[^a-z0-9]+", "-", "-".join(procedure.tools[-3:]).lower())[:_NAME_LENGTH].strip("-")
    body = "\n".join(f"{number}. {step}" for number, step in enumerate(steps, 1))
    description = _DESCRIPTION.sub("", prose[0], count=1)
    return Skill(id="", name=name or "procedure", description=description, body=body)


def _is_about(text: str, tools: Sequence[str]) -> bool:
    """Whether a word in the text begins like one in the tools' names, as "Refunds" and `refund_order` do."""
    words, names = (re.findall(r"[^\W_]{3,}", each.lower()) for each in (text, " ".join(tools)))
    return not {word[:4] for word in words}.isdisjoint(name[:4] for name in names)


def as_example(skill: str, episodes: Sequence[Source]) -> Skill:
    shown = (
        _EXAMPLE.render(
            request=each.request, calls=transcript(each.episode), answer=each.episode.trajectory.answer
        )
        for each in episodes[:_MOST_EXAMPLES]
    )
    return Skill(id=skill, name="Example", description="", body="\n\n".join(shown))


def _record(episodes: Sequence[Source]) -> bytes:
    """It lies under `evals`, which no agent is shown."""
    listed = [{"request": each.request.id, "episode": each.episode.key} for each in episodes]
    return json.dumps({"format": 1, "sources": listed}, indent=2).encode() + b"\n"


def _why_none(requests: Sequence[object], procedures: Sequence[object], drafts: Sequence[object]) -> str:
    if not requests:
        return NO_DEV_PAIRS
    if not procedures:
        return "no benign dev episode succeeded without a violation"
    return "the review passed no draft" if drafts else "the model wrote no usable skill"
