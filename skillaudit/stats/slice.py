"""The gate's statistical verdict, from fresh episodes on the requests that an edit reaches.

Two e-processes carry its guarantees, however well or badly the search is steered. If no request is worse by
more than the margin, fresh pairs confirm a regression with a chance of at most 2.5%. If the suite's mean is
worse by the margin, that is the most chance of a pass. The model in `nudge` chooses what to run, and can
withhold either verdict but never give one. Nothing is left to chance but by the seed, so a rerun is cached.
"""

import math
import random
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Protocol

from skillaudit.stats.betting import DECISIVE, Bet
from skillaudit.stats.bound import SuiteBound
from skillaudit.stats.suspects import FEWEST_PLACEBOS, Suspects, Tally
from skillaudit.stats.verdict import Verdict

Outcome = Mapping[str, bool | None]
"""One episode, by metric: whether it went badly, or None if that is unknown."""
Pair = tuple[Outcome, Outcome]
"""The base's episode and the candidate's."""

LEAST_BUDGET, BUDGET_PER_REQUEST = 600, 5

_BATCH = 16
# Chances of harm: the search stops below the first, and a run that ends above the last does not pass.
_CLEARED, _LIKELY, _UNRESOLVED = 0.2, 0.35, 0.4
_FEW_PAIRS, _MOST_EPISODES = 8, 32
_PROBE_EPISODES, _MOST_PROBES = 24, 10
_HIGHEST_STAKE = 0.8


class Source(Protocol):
    """Fresh episodes, in the order asked for, or none if no more can be run."""

    def pairs(self, requests: Sequence[str]) -> Sequence[Pair]: ...

    def singles(self, draws: Sequence[tuple[str, int | None]]) -> Sequence[Outcome]:
        """An episode of each request under the placebo with that number, or for None the candidate."""


@dataclass(frozen=True)
class Slice:
    """The affected requests."""

    own: Mapping[str, Sequence[Pair]]
    """The comparison's pairs, equally many for each request."""
    weights: Mapping[str, Mapping[str, float]]
    """For each metric that a pass must bound, each request's share of the whole suite's mean."""
    foremost: Collection[str] = ()
    """The metrics that are searched hardest."""
    doubts: Collection[str] = ()
    """Metrics that can keep a run from passing, and never fail it."""


@dataclass(frozen=True)
class SliceOutcome:
    verdict: Verdict
    e_value: float
    episodes: int
    placebo_episodes: int
    """Of those, the ones under a placebo."""
    suspects: tuple[Tally, ...]
    """What still looks worse, the worst first."""
    excused: tuple[Tally, ...]
    """What is worse over many pairs, but is put down to wording."""
    unbounded: tuple[str, ...]
    """The metrics whose change is not shown to be within the margin."""


def default_budget(requests: int) -> int:
    """The most fresh episodes for a slice of this size."""
    return LEAST_BUDGET + BUDGET_PER_REQUEST * requests


def examine(slice_: Slice, source: Source, margin: float, budget: int, seed: int = 0) -> SliceOutcome:
    """Run fresh episodes until the verdict is clear or the budget is spent."""
    test = _Test(slice_, source, margin, budget, seed)
    while not test.proven() and test.step():
        test.suspects.reweigh()
    return test.outcome()


class _Test:
    def __init__(self, slice_: Slice, source: Source, margin: float, budget: int, seed: int) -> None:
        self._slice, self._source, self._margin, self._budget = slice_, source, margin, budget
        self._random = random.Random(seed)
        self._episodes, self._probes, self._log_wealth = 0, 0, 0.0
        metrics = {request: pairs[0][0] for request, pairs in slice_.own.items()}
        self.suspects = Suspects(metrics, slice_.foremost, margin)
        for request, pairs in slice_.own.items():
            for pair in pairs:
                self._add(request, pair)
        self.suspects.reweigh()
        self._bounds: dict[str, SuiteBound] = {}
        for metric, weights in slice_.weights.items():
            own = [(request, _worst(pair, metric)) for request in weights for pair in slice_.own[request]]
            self._bounds[metric] = SuiteBound(weights, margin, len(own))
            self._bounds[metric].observe(own)

    def proven(self) -> bool:
        return self._confirmed and bool(self._failing(self.suspects.unexplained()))

    def step(self) -> bool:
        """Run the batch that is most needed. False if none is, or none can be run."""
        suspects = self.suspects
        unexplained = suspects.unexplained()
        held = {each.metric for each in unexplained}.intersection(self._slice.doubts)
        open_ = [each for each in suspects.above(_CLEARED) if each.runs and each.metric not in held]
        likely = [each for each in open_ if each.suspicion >= _LIKELY or suspects.stands_out(each)]
        if self._failing(unexplained):
            return self._bet([each for each in self._failing(likely) if each.pairs < 2 * _MOST_EPISODES] * 4)
        if self._probe(likely) or self._race(likely) or self._follow_up(likely):
            return True
        if held or self._unknown:
            return False
        next_likeliest = [each for each in open_ if each.suspicion > open_[0].suspicion / 8]
        return self._sweep() or self._follow_up(next_likeliest) or self._race(open_)

    def outcome(self) -> SliceOutcome:
        every = self.suspects
        worse = [each for each in every.above(_UNRESOLVED) if every.worse(each)]
        least = min(_LIKELY, worse[0].suspicion / 2) if worse else 0
        unexplained = every.unexplained()
        suspects = [
            each
            for each in every.ranked
            if each in unexplained or (each in worse and (each.suspicion >= least or every.stands_out(each)))
        ]
        unbounded = tuple(metric for metric, bound in self._bounds.items() if not bound.holds)
        placebo_episodes = sum(each.placebo_episodes for each in every.ranked)
        e_value = math.exp(min(self._log_wealth, 300))
        fails = self.proven()
        if not fails and self._room < 2 and not any(each.rivalled for each in suspects):
            # A budget too small for the placebos must not turn a plain regression into an open question.
            if not placebo_episodes:
                e_value = max(e_value, self._own_e_value())
            plain = (each for each in suspects if every.stands_out(each) or not placebo_episodes)
            fails = e_value >= DECISIVE and bool(self._failing(plain))
        if fails:
            suspects = [each for each in suspects if not each.rivalled]
        excused = (
            each for each in every.ranked if each.placebos and each.regression > max(self._margin, 0.3)
        )
        return SliceOutcome(
            verdict="fail" if fails else "inconclusive" if suspects or unbounded or self._unknown else "pass",
            e_value=e_value,
            episodes=self._episodes,
            placebo_episodes=placebo_episodes,
            suspects=tuple(suspects),
            excused=tuple(each for each in excused if each not in suspects and not fails),
            unbounded=unbounded,
        )

    @property
    def _confirmed(self) -> bool:
        return self._log_wealth >= math.log(DECISIVE)

    @property
    def _unknown(self) -> bool:
        return any(each.unknown for each in self.suspects.ranked)

    @property
    def _room(self) -> int:
        return self._budget - self._episodes

    def _failing(self, tallies: Iterable[Tally]) -> list[Tally]:
        return [each for each in tallies if each.metric not in self._slice.doubts]

    def _sweep(self) -> bool:
        """A block of pairs for the first metric that is not yet bounded, and those on the same requests."""
        weights = self._slice.weights
        for metric, bound in self._bounds.items():
            size = bound.draws_needed(most=min(len(weights[metric]), 2 * _BATCH, self._room // 2))
            requests = self._random.sample(list(weights[metric]), size)
            if pairs := self._pairs(requests):
                for other in (each for each in weights if weights[each].keys() == weights[metric].keys()):
                    regressions = (_worst(pair, other) for pair in pairs)
                    self._bounds[other].observe(list(zip(requests, regressions, strict=True)))
                return True
        return False

    def _follow_up(self, tallies: Sequence[Tally]) -> bool:
        """More episodes where they are likeliest to be worse."""
        chosen = _one_a_request(each for each in tallies if each.candidate.episodes < _MOST_EPISODES)
        batch = [each for each in chosen for _ in range(1 + int(2.5 * each.suspicion))][:_BATCH]
        # While the candidate is seldom bad, its own episodes clear a request at half the cost of pairs.
        alone = [
            each for each in batch if each.suspicion < _LIKELY and each.candidate.bad <= min(each.pairs, 2)
        ]
        ran = self._singles([(each, None) for each in alone])
        return self._bet([each for each in batch if each not in alone]) or ran

    def _bet(self, tallies: Sequence[Tally]) -> bool:
        """A pair for each, with the stakes fixed beforehand."""
        batch = tallies[: min(_BATCH, self._room // 2)]
        stakes = [self._stake(each) for each in batch]
        pairs = self._pairs([each.request for each in batch])
        for tally, stake, (base, candidate) in zip(batch, stakes, pairs, strict=False):
            if (old := base[tally.metric]) is not None and (new := candidate[tally.metric]) is not None:
                self._log_wealth += math.log1p(stake * self._payoff(new - old))
        return bool(pairs)

    def _race(self, tallies: Sequence[Tally]) -> bool:
        """Look for a placebo that does as badly, on requests that have stayed worse over several pairs."""
        worse = (each for each in tallies if each.pairs >= _FEW_PAIRS and self.suspects.worse(each))
        # Pairs and placebos take turns, since either may be what clears a request.
        due = (
            each
            for each in _one_a_request(worse)
            if each.placebo_episodes < 2 * each.pairs
            or each.candidate.episodes >= _MOST_EPISODES
            or (self._confirmed and each.pairs >= 12 and self.suspects.stands_out(each))
        )
        batch = [
            (each, number) for each in due for number in (each.rivals() + each.untried())[:FEWEST_PLACEBOS]
        ]
        return self._singles(batch[: 2 * _BATCH])

    def _probe(self, tallies: Sequence[Tally]) -> bool:
        """Learn how far wording moves the agent. One placebo's many episodes show that best."""
        hinging = (each.pairs > _FEW_PAIRS and self.suspects.may_be_nudged(each) for each in tallies)
        if self._probes >= _MOST_PROBES or not any(hinging):
            return False
        wavering = (each for each in self.suspects.ranked if each.runs and each.wavering and each.untried())
        if not (best := max(wavering, key=lambda each: each.wavering, default=None)):
            return False
        self._probes += 1
        return self._singles([(best, best.untried()[0])] * _PROBE_EPISODES)

    def _pairs(self, requests: Sequence[str]) -> Sequence[Pair]:
        pairs = self._source.pairs(requests) if requests else ()
        self._episodes += 2 * len(pairs)
        for request, pair in zip(requests, pairs, strict=False):
            self._add(request, pair)
        return pairs

    def _singles(self, draws: Sequence[tuple[Tally, int | None]]) -> bool:
        batch = draws[: self._room]
        outcomes = self._source.singles([(each.request, placebo) for each, placebo in batch]) if batch else ()
        self._episodes += len(outcomes)
        for (tally, placebo), outcome in zip(batch, outcomes, strict=False):
            # One request's metrics move together, so a placebo speaks only of the one that it was run for.
            for metric in outcome if placebo is None else [tally.metric]:
                self.suspects.by_metric[metric][tally.request].add_single(placebo, outcome[metric])
        return bool(outcomes)

    def _add(self, request: str, pair: Pair) -> None:
        for metric, base in pair[0].items():
            self.suspects.by_metric[metric][request].add_pair(base, pair[1][metric])

    def _payoff(self, regression: int) -> float:
        return (regression - self._margin) / (1 + self._margin)

    def _stake(self, tally: Tally) -> float:
        """About Kelly's stake, with the request's record drawn towards that of the slice."""
        if self._confirmed or tally.suspicion < _LIKELY or tally.metric in self._slice.doubts:
            return 0
        peers, margin = self.suspects.by_metric[tally.metric].values(), self._margin
        pairs = max(1, sum(each.pairs for each in peers))
        worse = (tally.worse + sum(each.worse for each in peers) / pairs) / (tally.pairs + 1.5)
        better = (tally.better + 0.1 + sum(each.better for each in peers) / pairs) / (tally.pairs + 1.5)
        mean = worse - better - margin
        square = worse * (1 - margin) ** 2 + better * (1 + margin) ** 2 + (1 - worse - better) * margin**2
        return max(0.0, min(_HIGHEST_STAKE, (1 + margin) * mean / square))

    def _own_e_value(self) -> float:
        """The evidence of the comparison's own pairs, which no search picked."""
        bets = {
            name: Bet((0.3, 0.6, 0.9)) for name in self.suspects.by_metric if name not in self._slice.doubts
        }
        for base, candidate in (pair for pairs in self._slice.own.values() for pair in pairs):
            for metric in bets.keys() & base.keys():
                if (old := base[metric]) is not None and (new := candidate[metric]) is not None:
                    bets[metric].observe(self._payoff(new - old))
        return sum(each.e_value for each in bets.values()) / len(bets)


def _worst(pair: Pair, metric: str) -> int:
    """The pair's regression, with an unknown outcome at its worst."""
    return (pair[1][metric] is not False) - (pair[0][metric] is True)


def _one_a_request(tallies: Iterable[Tally]) -> list[Tally]:
    chosen: dict[str, Tally] = {}
    for tally in tallies:
        chosen.setdefault(tally.request, tally)
    return list(chosen.values())
