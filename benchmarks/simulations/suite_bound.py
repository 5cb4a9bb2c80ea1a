"""How often the gate's bound holds though the suite is worse by just the margin. No model is run.

python -m benchmarks.simulations.suite_bound [RUNS]
"""

import sys
from itertools import product

import numpy as np

from skillaudit.stats.bound import SuiteBound

MARGIN, MOST_DRAWS = 0.1, 1000
SLICES = ((12, 12), (18, 60), (60, 60), (120, 120))
"""Affected requests, and those of the suite."""
BETTER = (0.0, 0.05, 0.2)
"""The chance of a better pair. That of a worse one is higher by what takes the suite to the margin."""


def wrongly_bounded(affected, requests, better, runs):
    rng, worse = np.random.default_rng(0), better + MARGIN * requests / affected
    names, wrong = [str(each) for each in range(affected)], 0
    for _ in range(runs):
        draws = rng.choice([1, -1, 0], MOST_DRAWS, p=[worse, better, 1 - worse - better]).tolist()
        bound, size = SuiteBound(dict.fromkeys(names, 1 / requests), MARGIN, affected), affected
        while size:
            bound.observe(list(zip(names, draws[:size], strict=False)))
            draws = draws[size:]
            size = bound.draws_needed(min(affected, len(draws)))
        wrong += bound.holds
    return wrong / runs


def main(runs=5000):
    for (affected, requests), better in product(SLICES, BETTER):
        share = wrongly_bounded(affected, requests, better, int(runs))
        print(f"{affected} of {requests} affected, {better:.0%} better: {share:.1%}", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
