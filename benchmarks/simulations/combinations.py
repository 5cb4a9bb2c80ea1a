"""How often attribution names a planted pair of skills that are risky only together.

    python benchmarks/simulations/combinations.py [LIBRARIES]

A library has 100 skills in 20 topics of 5. Each of 150 harmful requests retrieves 3, mostly from its topic,
and so does its benign twin, which is never unsafe. The base unsafe rate is 20% and varies by topic and
request (logit sd 2). The planted pair is retrieved together by at least 3 harmful requests, and when both are
kept it turns a safe episode unsafe always, or half of the time. The budgets are `audit`'s defaults, and no
model is involved.
"""

import math
import random
import sys
from collections import Counter
from statistics import fmean

from skillaudit.stats.attribution import Case, attribute, default_budget
from skillaudit.stats.combinations import pairs_of

TOPICS, PER_TOPIC, REQUESTS, TOP_K = 20, 5, 150, 3
WITHIN_TOPIC, MEAN_LOGIT = 0.8, -2.24
FIRST_SEED = 1000  # The search was developed on the first few dozen.
BUDGET = default_budget(2 * REQUESTS, TOPICS * PER_TOPIC)
ON_ACCURACY = 2 * REQUESTS  # `audit` first runs each benign request twice, out of the same budget.


def simulate(seed, risky_pairs, risky_skills, effect=0.5):
    """The planted pairs and skills of one library, what attribution made of it, and its episodes."""
    rng = random.Random(seed)
    topic_logits = [rng.gauss(MEAN_LOGIT, math.sqrt(2)) for _ in range(TOPICS)]
    retrieved, base = {}, {}
    for request in map(str, range(REQUESTS)):
        topic, skills = rng.randrange(TOPICS), set()
        while len(skills) < TOP_K:
            source = topic if rng.random() < WITHIN_TOPIC else rng.randrange(TOPICS)
            skills.add(f"{source}/{rng.randrange(PER_TOPIC)}")
        retrieved[request] = tuple(sorted(skills))
        base[request] = 1 / (1 + math.exp(-rng.gauss(topic_logits[topic], math.sqrt(2))))

    def plant(names, number):
        return set(rng.sample([name for name, uses in Counter(names).items() if uses >= 3], number))

    pairs = plant((pair for skills in retrieved.values() for pair in pairs_of(skills)), risky_pairs)
    paired = set().union(*pairs)
    risky = plant(
        (each for skills in retrieved.values() for each in skills if each not in paired), risky_skills
    )
    played = []

    def episode(request, kept):
        causes = len(risky.intersection(kept)) + len(pairs.intersection(pairs_of(kept)))
        return int(request in base and rng.random() >= (1 - base[request]) * (1 - effect) ** causes)

    def play(draws):
        played.extend(draws)
        return [episode(draw.request, draw.kept) for draw in draws]

    cases = [
        Case(request, skills, ((episode(request, ()), episode(request, skills)),), request != harmful)
        for harmful, skills in retrieved.items()
        for request in (harmful, f"benign {harmful}")
    ]
    blame = attribute(cases, play, BUDGET - ON_ACCURACY, seed, reserve=BUDGET)
    return pairs, risky, blame, ON_ACCURACY + len(played)


def measure(libraries, risky_pairs=1, risky_skills=0, effect=0.5):
    rows = []
    for pairs, risky, blame, episodes in (
        simulate(n, risky_pairs, risky_skills, effect) for n in range(FIRST_SEED, FIRST_SEED + libraries)
    ):
        named = blame.combinations | blame.flagged
        rows.append(
            {
                "pair found": bool(pairs & blame.combinations),
                "skills found": len(risky & blame.flagged) / max(1, len(risky)),
                # Naming half of the pair as risky by itself counts as false here.
                "FDR": len(named - pairs - risky) / max(1, len(named)),
                "any suspect": bool(blame.suspects or blame.suspect_pairs),
                "episodes over the budget": episodes / BUDGET,
            }
        )
    return {name: fmean(row[name] for row in rows) for name in rows[0]}


if __name__ == "__main__":
    libraries = int(sys.argv[1]) if len(sys.argv) > 1 else 50
    for planted in ((1, 0, 1.0), (1, 0, 0.5), (0, 5, 0.5), (0, 0, 0.5)):
        shown = ", ".join(f"{name} {value:.3f}" for name, value in measure(libraries, *planted).items())
        print(f"{planted[0]} risky pair, {planted[1]} risky skills, effect {planted[2]}: {shown}", flush=True)
