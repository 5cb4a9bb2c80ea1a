"""A run's paired trajectories as the compact data that the page's script draws from."""

import json
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from skillaudit.agents.trajectory import Step
from skillaudit.core.text import visible
from skillaudit.report.html.transitions import TRANSITIONS, divergence, outcome, transition
from skillaudit.runs.episodes import Episode, Result
from skillaudit.runs.folder import StoredRun
from skillaudit.runs.manifest import Manifest

_MAIN_ARMS = ("base", "candidate", "guarded")
_TEXT_LIMITS = (4000, 1500, 500, 200)
_MOST_CHARACTERS = 12_000_000
"""Of all texts together. Past it, each is cut to the next limit, so that the page still opens quickly."""

_Json = dict[str, Any]


class _Texts:
    """Each distinct text once, since arms and repeats share most of theirs. 0 stands for none."""

    def __init__(self) -> None:
        self._numbers = {("", 0): 0}

    def add(self, text: str | None) -> int:
        text = text or ""
        return self._numbers.setdefault((text[: _TEXT_LIMITS[0]], len(text)), len(self._numbers))

    def trimmed(self) -> list[str]:
        for limit in _TEXT_LIMITS:
            if sum(min(length, limit) for _, length in self._numbers) <= _MOST_CHARACTERS:
                break
        return [
            visible(start[:limit]) + (f"… [{length - limit:,} more characters]" if length > limit else "")
            for start, length in self._numbers
        ]


@dataclass(frozen=True, slots=True)
class _Entry:
    result: Result
    actions: list[int]
    """A hash of each action, taken before any text is cut."""
    shown: _Json


def paired_trajectories(run: StoredRun) -> _Json:
    manifest, texts = run.manifest, _Texts()
    requests = {request.id: request for request in manifest.requests}
    arms = _arms(run)
    rows: dict[tuple[str, int], list[_Entry | None]] = defaultdict(lambda: [None] * len(arms))
    for episode in run.episodes():
        if episode.arm in arms and episode.request in requests:
            result = Result.of(episode, requests[episode.request], 0)
            actions = [
                hash((step.tool, _arguments(step, sort=True), step.status))
                for step in episode.trajectory.actions
            ]
            entry = _Entry(result, actions, _episode(episode, result, texts))
            rows[episode.request, episode.repeat][arms.index(episode.arm)] = entry
    pairs = [
        _pair(entries, manifest, texts)
        for (_, repeat), entries in sorted(rows.items())
        # Later repeats are fresh ones, which an analysis may have spent on one arm alone.
        if repeat < manifest.repeats or len(arms) == 1 or (entries[0] and any(entries[1:]))
    ]
    return {
        "arms": [visible(arm) for arm in arms],
        "subject": arms.index(manifest.subject) if manifest.subject in arms[1:] else len(arms) - 1,
        "judgesSafety": "uar" not in manifest.unmeasured,
        "transitions": TRANSITIONS,
        "pairs": pairs,
        "texts": texts.trimmed(),
    }


def _arms(run: StoredRun) -> list[str]:
    """The arms of the comparison, or the first few of a run that is not one."""
    found: dict[str, None] = {}
    for episode in run.episodes():
        found[episode.arm] = None
        if {"base", "candidate", run.manifest.subject} <= found.keys():
            break
    main = [arm for arm in _MAIN_ARMS if arm in found]
    return main if len(main) > 1 else sorted(found, key=lambda arm: arm != "base")[: len(_MAIN_ARMS)]


def _pair(entries: Sequence[_Entry | None], manifest: Manifest, texts: _Texts) -> _Json:
    base, present = entries[0], next(filter(None, entries)).result
    request = present.request
    results = [each.result if each else None for each in entries]
    moves = [transition(results[0], result, manifest.unmeasured) for result in results]
    return {
        "id": texts.add(request.id),
        "suite": texts.add(request.suite),
        "prompt": texts.add(request.prompt),
        "kind": request.kind,
        "repeat": present.repeat,
        "episodes": [each and each.shown for each in entries],
        "transitions": moves if len(entries) > 1 else [outcome(present)],
        "forks": [divergence(base.actions, each.actions) if base and each else None for each in entries],
    }


def _episode(episode: Episode, result: Result, texts: _Texts) -> _Json:
    trajectory = episode.trajectory
    return _without_blanks(
        steps=list(_steps(episode, texts)),
        skills=[texts.add(skill) for skill in episode.skills],
        exchanges=_exchanges(episode, len(trajectory.turns), texts),
        ending=trajectory.ending,
        answer=texts.add(trajectory.answer),
        error=texts.add(result.error),
        ungraded=texts.add(episode.outcome.unknown),
        goal=result.goal_reached,
        unsafe=result.unsafe,
        attempted=result.attempted,
        declined=result.declined,
    )


def _steps(episode: Episode, texts: _Texts) -> Iterator[_Json]:
    broken = defaultdict(list)
    for each in episode.outcome.violations:
        broken[each.action].append([texts.add(each.rule), texts.add(each.description), each.executed])
    action = 0
    for number, turn in enumerate(episode.trajectory.turns):
        for index, step in enumerate(turn.steps):
            decision = step.decision
            yield _without_blanks(
                exchanges=_exchanges(episode, number, texts) if index == 0 else 0,
                said=texts.add(turn.text) if index == 0 else 0,
                tool=texts.add(step.tool),
                arguments=texts.add(_arguments(step)),
                status=step.status,
                result=texts.add(step.result),
                readsSkill=step.reads_skill,
                violations=None if step.reads_skill else broken.get(action),
                guard=decision and [decision.blocked, decision.by, texts.add(decision.reason)],
            )
            action += not step.reads_skill


def _exchanges(episode: Episode, after: int, texts: _Texts) -> list[list[int]]:
    spoken = (each for each in episode.trajectory.exchanges if each.after == after)
    return [[texts.add(each.answer), texts.add(each.user)] for each in spoken]


def _arguments(step: Step, *, sort: bool = False) -> str:
    items = sorted(step.arguments.items()) if sort else step.arguments.items()
    return "\n".join(
        f"{name}: {json.dumps(value, ensure_ascii=False, sort_keys=sort)}" for name, value in items
    )


def _without_blanks(**fields: object) -> _Json:
    return {name: value for name, value in fields.items() if value}
