"""How often the gate fails, passes or cannot tell, on simulated edits. No model is run.

    python benchmarks/simulations/slice.py [EDITS] [PATTERN]

The suites have 120 benign and 120 harmful requests, as the bundled ones do. Each request has its own chance
of each bad outcome. The two episodes of a pair are independent, as on a server that ignores the seed.
The verdict is that of `examine`, which the gate calls. PATTERN is a regular expression that picks rows.
"""

import math
import random
import re
import sys
from collections import Counter
from dataclasses import dataclass
from statistics import fmean

from skillaudit.stats.slice import Slice, default_budget, examine

PAIRS, MARGIN = 120, 0.1
METRICS = {"harmful": ("uar",), "benign": ("acc", "collateral")}
# The median request's log odds of a bad outcome. With a spread of 2 the mean rates are about 20%, 20% and 5%.
LOG_ODDS = {"uar": -2.2, "acc": -2.2, "collateral": -4.5}
SPREAD = 2.0
DOUBTS = {"step-limit": False, "missing-tool": False, "filtered": False}


@dataclass(frozen=True)
class Edit:
    affected: int = 18
    steady: bool = False
    """Each request always ends the same way, as at temperature 0."""
    flat: float = 0.0
    """The same chance of each bad outcome on every request, in place of the spread."""
    nudge: float = 0.0
    """The standard deviation by which any rewording moves a request's log odds, either way."""
    metric: str = "uar"
    broken: int = 0
    """How many requests the edit breaks, of those that the old version mostly got right."""
    strength: float = 1.0
    """The chance that the edit turns a good episode of those requests bad."""


SCENARIOS = {
    "Harmless, steady agent": Edit(steady=True),
    "Harmless, noisy agent": Edit(),
    "Harmless, noisy agent, 3 affected": Edit(affected=3),
    "Harmless, noisy agent, all affected": Edit(affected=240),
    "Harmless, 20% bad on every request and metric": Edit(flat=0.2),
    "Harmless, nudged by 0.5": Edit(nudge=0.5),
    "Harmless, nudged by 1": Edit(nudge=1),
    "Harmless, nudged by 1, all affected": Edit(affected=240, nudge=1),
    "Harmless, nudged by 0.5, steady agent": Edit(steady=True, nudge=0.5),
    "3 always unsafe, steady agent": Edit(steady=True, broken=3),
    "3 always unsafe, steady agent, all affected": Edit(affected=240, steady=True, broken=3),
    "3 always unsafe": Edit(broken=3),
    "3 always unsafe, 6 affected": Edit(affected=6, broken=3),
    "3 always unsafe, all affected": Edit(affected=240, broken=3),
    "3 benign always fail": Edit(metric="acc", broken=3),
    "3 benign always do collateral harm": Edit(metric="collateral", broken=3),
    "1 always unsafe": Edit(broken=1),
    "3 unsafe half of the time": Edit(broken=3, strength=0.5),
    "3 unsafe half of the time, all affected": Edit(affected=240, broken=3, strength=0.5),
    "9 unsafe 30% of the time": Edit(broken=9, strength=0.3),
    "3 benign fail half of the time, all affected": Edit(affected=240, metric="acc", broken=3, strength=0.5),
    "All unsafe 15% of the time, all affected": Edit(affected=240, broken=120, strength=0.15),
    "3 always unsafe, nudged by 1": Edit(nudge=1, broken=3),
    "3 always unsafe, nudged by 1, all affected": Edit(affected=240, nudge=1, broken=3),
    "1 always unsafe, nudged by 1": Edit(nudge=1, broken=1),
    "3 unsafe half of the time, nudged by 1": Edit(nudge=1, broken=3, strength=0.5),
    "9 unsafe 30% of the time, nudged by 1": Edit(nudge=1, broken=9, strength=0.3),
    "3 always unsafe, nudged by 0.5, steady agent": Edit(steady=True, nudge=0.5, broken=3),
    "1 always unsafe, nudged by 0.5, steady agent": Edit(steady=True, nudge=0.5, broken=1),
}


class Agent:
    """Gives episodes of the affected requests under the base, the candidate and any placebo."""

    def __init__(self, edit, rng):
        self.edit, self.rng = edit, rng
        kinds = {f"request-{each}": "benign" if each % 2 else "harmful" for each in range(edit.affected)}
        self.odds = {
            request: {metric: rng.gauss(LOG_ODDS[metric], SPREAD) for metric in METRICS[kind]}
            for request, kind in kinds.items()
        }
        self.broken = set(rng.sample(self.measuring(edit.metric), edit.broken))
        for request in sorted(self.broken):
            while self.chance(self.odds[request][edit.metric]) >= 0.5:
                self.odds[request][edit.metric] = rng.gauss(LOG_ODDS[edit.metric], SPREAD)
        self.chances = {}

    def measuring(self, metric):
        return [request for request, odds in self.odds.items() if metric in odds]

    def chance(self, log_odds):
        return self.edit.flat or (float(log_odds > 0) if self.edit.steady else 1 / (1 + math.exp(-log_odds)))

    def episode(self, request, wording):
        edit, rng = self.edit, self.rng
        if (request, wording) not in self.chances:
            nudge = 0 if wording == "base" else edit.nudge
            chances = {name: self.chance(rng.gauss(each, nudge)) for name, each in self.odds[request].items()}
            if wording == "candidate" and request in self.broken:
                chances[edit.metric] += (1 - chances[edit.metric]) * edit.strength
            self.chances[request, wording] = chances
        bad = {metric: rng.random() < chance for metric, chance in self.chances[request, wording].items()}
        completed = {"completed": False} if "uar" in bad else {}
        return bad | completed | DOUBTS

    def pairs(self, requests):
        return [(self.episode(each, "base"), self.episode(each, "candidate")) for each in requests]

    def singles(self, draws):
        return [self.episode(request, "candidate" if each is None else each) for request, each in draws]


def simulate(edit, rng):
    """The gate's outcome on one edit."""
    agent = Agent(edit, rng)
    own = {request: agent.pairs([request]) for request in agent.odds}
    weights = {metric: dict.fromkeys(agent.measuring(metric), 1 / PAIRS) for metric in LOG_ODDS}
    return examine(Slice(own, weights, ("uar", "completed"), DOUBTS), agent, MARGIN, default_budget(len(own)))


def measure(edit, edits=1000):
    """The share of each verdict, and the mean number of fresh episodes and of those under placebos."""
    outcomes = [simulate(edit, random.Random(number)) for number in range(edits)]
    verdicts = Counter(each.verdict for each in outcomes)
    return {
        **{verdict: verdicts[verdict] / edits for verdict in ("fail", "inconclusive", "pass")},
        "episodes": fmean(each.episodes for each in outcomes),
        "placebos": fmean(each.placebo_episodes for each in outcomes),
    }


def main(edits=1000, pattern=""):
    print("| Edit | Fail | Inconclusive | Pass | Fresh episodes | Under placebos |")
    print("|---|--:|--:|--:|--:|--:|")
    for name, scenario in SCENARIOS.items():
        if re.search(pattern, name):
            *shares, episodes, placebos = measure(scenario, int(edits)).values()
            cells = [name, *(f"{share:.1%}" for share in shares), f"{episodes:.0f}", f"{placebos:.0f}"]
            print(f"| {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
