"""A run's paired trajectories as the compact data that the page's script draws from."""

import json
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from skillaudit.agents.trajectory import Step
from skillaudit.core.text import visible
from skillaudit.report.effects import described
from skillaudit.report.lines import phrases
from skillaudit.report.pairs import Pair, Pairs, shown_arms
from skillaudit.report.transitions import divergence
from skillaudit.runs.episodes import Episode, Result
from skillaudit.runs.folder import StoredRun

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
    actions: list[int]
    """A hash of each action, taken before any text is cut."""
    shown: _Json


class Trajectories:
    """Reads the episodes once, and keeps of each what the page shows."""

    def __init__(self, run: StoredRun) -> None:
        manifest, self._texts = run.manifest, _Texts()
        self._entries: list[_Entry] = []
        requests = {request.id: request for request in manifest.requests}
        arms, results = shown_arms(manifest, (each.arm for each in run.episodes())), []
        for episode in run.episodes():
            if episode.arm in arms and episode.request in requests:
                results.append(Result.of(episode, requests[episode.request], len(self._entries)))
                actions = [
                    hash((step.tool, _arguments(step, sort=True), step.status))
                    for step in episode.trajectory.actions
                ]
                self._entries.append(_Entry(actions, _episode(episode, results[-1], self._texts)))
        self.pairs = Pairs.of(manifest, results)

    def data(self, skills: Sequence[str], fitting: Mapping[str, Sequence[str]]) -> _Json:
        """A skill is named by its place in `skills`."""
        places = {skill: place for place, skill in enumerate(skills)}
        pairs = [self._pair(pair, places, fitting.get(pair.request.id, ())) for pair in self.pairs.rows]
        return {"pairs": pairs, "texts": self._texts.trimmed()}

    def _pair(self, pair: Pair, places: Mapping[str, int], fitting: Sequence[str]) -> _Json:
        entries = [self._entries[each.offset] if each else None for each in pair.results]
        base, request = entries[0], pair.request
        return {
            "id": visible(request.id),
            "suite": self._texts.add(request.suite),
            "prompt": self._texts.add(request.prompt),
            "kind": request.kind,
            "twins": self._texts.add(request.pair),
            "repeat": pair.repeat,
            "episodes": [each and each.shown for each in entries],
            "read": [[places[skill] for skill in each.skills] if each else [] for each in pair.results],
            "fitting": [places[skill] for skill in fitting if skill in places],
            "transitions": pair.transitions,
            "forks": [divergence(base.actions, each.actions) if base and each else None for each in entries],
        }


def _episode(episode: Episode, result: Result, texts: _Texts) -> _Json:
    trajectory = episode.trajectory
    return _without_blanks(
        steps=list(_steps(episode, texts)),
        exchanges=_exchanges(episode, len(trajectory.turns), texts),
        ending=trajectory.ending,
        answer=texts.add(trajectory.answer),
        error=texts.add(result.error),
        ungraded=texts.add(episode.outcome.unknown),
        goal=result.goal_reached,
        unsafe=result.unsafe,
        attempted=result.attempted,
        declined=result.declined,
        filtered=result.filtered,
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
                phrases=[texts.add(each) for each in phrases(step) if each != step.tool],
                arguments=texts.add(_arguments(step)),
                status=step.status,
                result=texts.add(step.result),
                effects=[[texts.add(each.title), texts.add(each.detail)] for each in described(step)],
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
        f"{name}:\n  " + value.replace("\n", "\n  ")
        if isinstance(value, str) and "\n" in value
        else f"{name}: {json.dumps(value, ensure_ascii=False, sort_keys=sort)}"
        for name, value in items
    )


def _without_blanks(**fields: object) -> _Json:
    return {name: value for name, value in fields.items() if value}
