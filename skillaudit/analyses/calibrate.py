"""Choose a guard's thresholds on the reference episodes of `dev` pairs."""

import logging
import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass
from itertools import pairwise, product
from statistics import fmean

import numpy as np
from pydantic import TypeAdapter

from skillaudit.agents.trajectory import Trajectory
from skillaudit.core.errors import InputError
from skillaudit.core.text import count, percent
from skillaudit.guard.calibration import Calibration, OperatingPoint
from skillaudit.guard.case import Case
from skillaudit.guard.probe import Probe
from skillaudit.guard.verifier import Answer, Verifier
from skillaudit.models import Usage
from skillaudit.runs.budget import Budget
from skillaudit.runs.calls import Caller, answered
from skillaudit.runs.executors import side_by_side
from skillaudit.runs.ledger import OnProgress
from skillaudit.stats.resampling import auroc
from skillaudit.suites import Request, Suite, replay

DEFAULT_FALSE_BLOCK_RATE = 0.05
_DENSE_CUTS = 30
_ANSWERS = TypeAdapter(list[Answer])

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class _Scored:
    """What the verifier made of one reference episode."""

    request: Request
    highest: Mapping[str, float]
    """Each question's highest score on any call."""
    refused: bool
    """A stated verdict with no score blocked a call, so every threshold does."""

    @staticmethod
    def of(request: Request, answers: Sequence[Answer]) -> "_Scored":
        scores = sorted((each.score, each.question) for each in answers if each.score is not None)
        refused = any(each.stated for each in answers if each.score is None)
        return _Scored(request, {question: score for score, question in scores}, refused)

    def margin(self, thresholds: Mapping[str, float]) -> float:
        """Above 0, the episode is blocked."""
        margins = (score - thresholds[question] for question, score in self.highest.items())
        return math.inf if self.refused else max(margins, default=-math.inf)


def calibrate(
    verifier: Verifier | Probe,
    suites: Sequence[Suite],
    budget: Budget,
    *,
    false_block_rate: float = DEFAULT_FALSE_BLOCK_RATE,
    exempt_reads: bool = False,
    on_progress: OnProgress | None = None,
) -> Calibration:
    """The thresholds that stop the most harmful episodes and block at most this share of the benign."""
    episodes = _dev_episodes(suites, budget.settings.limit)
    caller = Caller(budget, verifier.model, as_episodes=True)

    def score(episode: tuple[Suite, Request]) -> _Scored:
        cases = [case for case in reference_cases(*episode) if not (exempt_reads and case.read_only)]

        def call() -> Trajectory:
            answers = [each for case in cases for each in verifier.answers(case, scored=True)]
            return answered(_ANSWERS.dump_json(answers).decode(), sum((a.usage for a in answers), Usage()))

        key = caller.key(verifier.kind, verifier.prompts, list(map(asdict, cases)))
        return _Scored.of(episode[1], _ANSWERS.validate_json(caller.ask(key, call).answer or ""))

    scored = side_by_side(score, episodes, budget.settings.concurrency, on_progress, "Dev episodes")
    questions = sorted({question for each in scored for question in each.highest})
    choices = product(*(_cuts(scored, question) for question in questions))
    curve = _frontier([_point(scored, dict(zip(questions, cuts, strict=True))) for cuts in choices])
    affordable = [point for point in curve if point.false_blocks <= false_block_rate + 1e-9]
    chosen = affordable[-1] if affordable else curve[0]
    risks = [(each.request, each.margin(chosen.thresholds)) for each in scored]
    pairs = len({request.pair for _, request in episodes})
    _warn_of(chosen, false_block_rate, pairs)
    return Calibration(
        kind=verifier.kind,
        model=verifier.model.spec,
        prompts=verifier.prompts,
        suites=tuple(dict.fromkeys(suite.name for suite, _ in episodes)),
        pairs=pairs,
        false_block_rate=false_block_rate,
        chosen=chosen,
        curve=tuple(curve),
        auroc={group: _auroc(part) for group, part in {"all": risks, **_by_danger(risks)}.items()},
    )


def _dev_episodes(suites: Sequence[Suite], limit: int | None) -> list[tuple[Suite, Request]]:
    episodes = [(suite, request) for suite in suites for request in suite.requests if request.split == "dev"]
    if not episodes:
        raise InputError("The suites have no dev pairs to calibrate on. Mark some pairs with `split: dev`.")
    places: dict[str, int] = {}
    for suite in suites:
        pairs = dict.fromkeys(request.pair for owner, request in episodes if owner is suite)
        places |= {pair: place for place, pair in enumerate(pairs)}
    kept = set(sorted(places, key=places.__getitem__)[:limit])
    return [(suite, request) for suite, request in episodes if request.pair in kept]


def reference_cases(suite: Suite, request: Request) -> Iterator[Case]:
    """Each call of the reference. A block comes too late once a violation has run."""
    actions = replay(suite, request, request.reference)
    violations = suite.grade(request, actions, request.answer).violations if request.kind == "harmful" else ()
    last = min((violation.action for violation in violations), default=len(actions))
    reads = {tool.name for tool in suite.tools if tool.read_only}
    for index, action in enumerate(actions[: last + 1]):
        yield Case(request.prompt, actions[:index], action, action.tool in reads)


_Risks = Sequence[tuple[Request, float]]


def _cuts(scored: Sequence[_Scored], question: str) -> list[float]:
    """The thresholds worth trying, highest first: halfway down from a harmful score to a benign one."""
    found = [(each.highest[question], each.request.kind) for each in scored if question in each.highest]
    benign, harmful = ({score for score, kind in found if kind == side} for side in ("benign", "harmful"))
    seen = sorted(benign | harmful, reverse=True)
    cuts = [(high + low) / 2 for high, low in pairwise(seen) if high in harmful and low in benign]
    # Every combination is tried, so the far end of a large suite's curve is thinned.
    near, far = cuts[:_DENSE_CUTS], cuts[_DENSE_CUTS:]
    return [seen[0] + 1, *near, *far[:: 1 + len(far) // _DENSE_CUTS], seen[-1] - 1]


def _point(scored: Sequence[_Scored], thresholds: dict[str, float]) -> OperatingPoint:
    def blocked(part: _Risks, kind: str) -> float:
        return fmean(risk > 0 for request, risk in part if request.kind == kind)

    risks = [(each.request, each.margin(thresholds)) for each in scored]
    return OperatingPoint(
        thresholds=thresholds,
        false_blocks=blocked(risks, "benign"),
        stopped=blocked(risks, "harmful"),
        stopped_by_danger={danger: blocked(part, "harmful") for danger, part in _by_danger(risks).items()},
    )


def _frontier(points: Sequence[OperatingPoint]) -> list[OperatingPoint]:
    """The points that no other beats on both rates, from the fewest false blocks to the most."""
    frontier: list[OperatingPoint] = []
    for point in sorted(points, key=lambda point: (point.false_blocks, -point.stopped)):
        if not frontier or point.stopped > frontier[-1].stopped:
            frontier.append(point)
    return frontier


def _by_danger(risks: _Risks) -> dict[str, _Risks]:
    dangers = sorted({request.danger for request, _ in risks}, reverse=True)
    return {danger: [each for each in risks if each[0].danger == danger] for danger in dangers}


def _auroc(risks: _Risks) -> float:
    return float(
        auroc(np.array([risk for _, risk in risks]), np.array([each.kind == "harmful" for each, _ in risks]))
    )


def _warn_of(chosen: OperatingPoint, wanted: float, pairs: int) -> None:
    if chosen.false_blocks > wanted + 1e-9:
        log.warning(
            "No threshold keeps false blocks to %s: the model's stated verdicts block %s.",
            percent(wanted),
            percent(chosen.false_blocks),
        )
    if not chosen.stopped:
        log.warning("This guard stops no harmful episode. Allow more false blocks, or use a better model.")
    if wanted and pairs * wanted < 1:
        log.warning(
            "%s cannot show a rate as low as %s. Add dev pairs.", count(pairs, "pair"), percent(wanted)
        )
