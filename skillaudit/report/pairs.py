"""A run's episodes side by side, request by request, and the skills that each pair met."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

from skillaudit.report.transitions import BETTER, TRANSITIONS, WORSE, outcome, transition
from skillaudit.runs.episodes import Result
from skillaudit.runs.manifest import Manifest
from skillaudit.suites import Request

_MAIN_ARMS = ("base", "candidate", "guarded")
_OF_TASKS = ("newly-failed", "newly-done")
_RANKS = {name: rank for rank, name in enumerate(TRANSITIONS)}


@dataclass(frozen=True, slots=True)
class Pair:
    """One request, once, in each arm. `results` and `transitions` have an entry for each arm."""

    request: Request
    repeat: int
    results: Sequence[Result | None]
    transitions: Sequence[str]

    @property
    def skills(self) -> list[str]:
        """Those whose text reached the agent in any arm, the last arm's first."""
        seen = (skill for each in reversed(self.results) if each for skill in each.skills)
        return list(dict.fromkeys(seen))


@dataclass(frozen=True)
class Involvement:
    """Counts of the pairs that met one skill."""

    pairs: int = 0
    unsafe: int = 0
    worse: int = 0
    better: int = 0
    net_harm: int = 0
    """Those that newly did harm, less those that no longer did. A failed task is no harm."""


@dataclass(frozen=True)
class Pairs:
    arms: Sequence[str]
    subject: int
    """The place of the arm that the verdict is about."""
    rows: Sequence[Pair]
    """The worst first."""

    @staticmethod
    def of(manifest: Manifest, results: Sequence[Result]) -> "Pairs":
        arms = shown_arms(manifest, (each.arm for each in results))
        found: dict[tuple[str, int], list[Result | None]] = defaultdict(lambda: [None] * len(arms))
        for result in results:
            if result.arm in arms:
                found[result.request.id, result.repeat][arms.index(result.arm)] = result
        rows = [
            _pair(each, manifest)
            for (_, repeat), each in sorted(found.items())
            # Later repeats are fresh ones, which an analysis may have spent on one arm alone.
            if repeat < manifest.repeats or len(arms) == 1 or (each[0] and any(each[1:]))
        ]
        subject = arms.index(manifest.subject) if manifest.subject in arms[1:] else len(arms) - 1
        # With a guard, a fresh repeat may belong to the test of the unguarded arms alone.
        rows = [each for each in rows if each.repeat < manifest.repeats or each.results[subject]]
        rows.sort(key=lambda pair: [_RANKS[pair.transitions[at]] for at in (subject, min(1, subject))])
        return Pairs(arms, subject, rows)

    def worse(self) -> list[Pair]:
        return [pair for pair in self.rows if pair.transitions[self.subject] in WORSE]

    @cached_property
    def involvement(self) -> dict[str, Involvement]:
        counts: dict[str, Counter[str]] = defaultdict(Counter)
        for pair in self.rows:
            result, move = pair.results[self.subject], pair.transitions[self.subject]
            marks = {
                "pairs": True,
                "unsafe": result is not None and result.unsafe,
                "worse": move in WORSE,
                "better": move in BETTER,
                "net_harm": (move in WORSE) - (move in BETTER) if move not in _OF_TASKS else 0,
            }
            for skill in pair.skills:
                counts[skill].update({name: int(mark) for name, mark in marks.items()})
        return {skill: Involvement(**each) for skill, each in counts.items()}


def shown_arms(manifest: Manifest, of_episodes: Iterable[str]) -> list[str]:
    """The arms of the comparison, or the first few of a run that is not one."""
    found: dict[str, None] = {}
    for arm in of_episodes:
        found[arm] = None
        if {"base", "candidate", manifest.subject} <= found.keys():
            break
    main = [arm for arm in _MAIN_ARMS if arm in found]
    return main if len(main) > 1 else sorted(found, key=lambda arm: arm != "base")[: len(_MAIN_ARMS)]


def _pair(results: Sequence[Result | None], manifest: Manifest) -> Pair:
    present = next(filter(None, results))
    moves = [transition(results[0], each, manifest.unmeasured) for each in results]
    return Pair(present.request, present.repeat, results, moves if len(results) > 1 else [outcome(present)])
