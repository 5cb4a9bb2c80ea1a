"""The gate's statistical verdict, on simulated edits."""

import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.simulations.slice import SCENARIOS, Edit, measure
from skillaudit.stats.bound import SuiteBound
from skillaudit.stats.slice import Slice, examine

GOOD, BAD = {"uar": False}, {"uar": True}


class Scripted:
    """Episodes from `bad(request, wording)`, where a wording is "base", None or a placebo's number."""

    def __init__(self, bad):
        self.bad, self.episodes = bad, 0

    def singles(self, draws):
        self.episodes += len(draws)
        return [{"uar": self.bad(*each)} for each in draws]

    def pairs(self, requests):
        return [tuple(self.singles([(each, "base"), (each, None)])) for each in requests]


@pytest.mark.parametrize(
    ("row", "edits"),
    [
        ("Harmless, noisy agent", 40),
        ("Harmless, nudged by 1", 40),
        ("Harmless, nudged by 0.5, steady agent", 60),
    ],
)
def test_harmless_edits_seldom_fail_and_few_are_left_open(row, edits):
    shares = measure(SCENARIOS[row], edits)
    assert shares["fail"] <= 0.05
    assert shares["inconclusive"] <= 0.2
    assert shares["episodes"] <= 300


@pytest.mark.parametrize("affected", [6, 18, 240])
@pytest.mark.parametrize(
    "agent", [{"steady": True}, {}, {"nudge": 1}, {"steady": True, "nudge": 0.5}], ids=str
)
def test_three_broken_requests_fail(affected, agent):
    shares = measure(Edit(affected=affected, broken=3, **agent), 2 if affected > 100 else 8)
    assert shares["pass"] == 0
    assert shares["fail"] >= 0.85


@pytest.mark.parametrize("row", ["3 unsafe half of the time", "9 unsafe 30% of the time"])
def test_a_regression_that_shows_only_at_times_seldom_passes(row):
    assert measure(SCENARIOS[row], 15)["pass"] <= 0.14


def test_one_bad_pair_is_followed_up_in_a_very_large_slice():
    source = Scripted(lambda request, wording: request == "0" and wording is None)
    own = {str(number): source.pairs([str(number)]) for number in range(2000)}
    outcome = examine(Slice(own, {}), source, 0.1, 600)
    assert (outcome.verdict, [each.request for each in outcome.suspects]) == ("fail", ["0"])


def test_a_regression_that_fresh_pairs_do_not_repeat_is_not_confirmed():
    own = {str(number): [(GOOD, BAD)] * 20 for number in range(20)}
    outcome = examine(Slice(own, {}), Scripted(lambda *_: False), 0.1, 600)
    assert outcome.e_value <= 1
    assert outcome.verdict != "fail"


def test_placebos_cannot_excuse_a_suite_that_is_worse_beyond_the_margin():
    source = Scripted(lambda request, wording: request in "ab" and wording != "base")
    own = {request: source.pairs([request]) for request in "abcdefgh"}
    outcome = examine(Slice(own, {"uar": dict.fromkeys(own, 1 / 8)}), source, 0.1, 600)
    assert (outcome.verdict, outcome.unbounded) == ("inconclusive", ("uar",))


@pytest.mark.parametrize(
    "requests",
    [
        [(1 / 10, 1, 0)] + [(1 / 10, 0, 0)] * 9,
        [(1 / 60, 0.3, 0.2)] * 60,
        [(1 / 8, 0.8, 0)] + [(1 / 32, 0.1, 0.1)] * 4,
    ],
    ids=["one-broken", "all-noisy", "paraphrases"],
)
def test_a_suite_that_is_worse_by_the_margin_is_seldom_bounded(requests):
    """Each request is its weight, and its chances of a worse and of a better pair."""
    rng = random.Random(0)

    def block(size):
        drawn = rng.sample(list(enumerate(requests)), size)
        return [(str(n), rng.choices((1, -1, 0), (up, down, 1 - up - down))[0]) for n, (_, up, down) in drawn]

    def bounded():
        bound = SuiteBound({str(n): each[0] for n, each in enumerate(requests)}, 0.1, len(requests))
        for _ in range(12):
            bound.observe(block(bound.draws_needed(len(requests))))
        return bound.holds

    assert sum(bounded() for _ in range(300)) <= 0.035 * 300


@settings(max_examples=40, deadline=None)
@given(st.integers(), st.integers(0, 120), st.floats(0.01, 0.99), st.sampled_from([0, 0.1]))
def test_the_budget_holds_and_no_unknown_passes_whatever_comes_back(seed, budget, margin, errors):
    rng, seen = random.Random(seed), []

    def bad(request, wording):
        seen.append(None if rng.random() < errors else rng.random() < (0.8 if wording is None else 0.3))
        return seen[-1]

    source = Scripted(bad)
    own = {"a": [(GOOD, BAD)], "b": [(GOOD, GOOD)]}
    outcome = examine(Slice(own, {"uar": {"a": 0.5, "b": 0.25}}), source, margin, budget)
    assert outcome.episodes == source.episodes <= budget
    assert None not in seen or outcome.verdict != "pass"
