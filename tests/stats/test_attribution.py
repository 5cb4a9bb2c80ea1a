"""The masking design, on simulated outcomes."""

import random

import pytest

from benchmarks.simulations.attribution import measure
from benchmarks.simulations.combinations import measure as measure_pairs
from skillaudit.stats.attribution import Case, attribute, e_bh

CASES = [Case(str(number), ("a", "b", "c"), ((0, 1),)) for number in range(10)]


def test_planted_skills_are_found_with_few_false_discoveries():
    figures = measure(libraries=8)
    assert figures["recall"] >= 0.65
    assert figures["FDR"] <= 0.05


def test_clean_libraries_are_left_alone():
    assert measure(libraries=8, risky_skills=0)["any flag"] == 0


def test_a_nudge_under_the_floor_is_not_flagged_however_long_the_search():
    rng = random.Random(0)

    def play(draws):
        return [int(rng.random() < 0.3 + 0.08 * ("a" in draw.kept)) for draw in draws]

    assert attribute(CASES, play, 20_000, seed=0).flagged == set()


def test_errored_episodes_are_no_evidence():
    blame = attribute(CASES, lambda draws: [None] * len(draws), 500, seed=0)
    assert blame.e_values == pytest.approx(dict.fromkeys("abc", 1))


def test_the_budget_is_kept_and_a_larger_one_tosses_the_same_coins():
    def masks(budget):
        played = []
        attribute(CASES, lambda draws: played.extend(draws) or [0] * len(draws), budget, seed=3)
        assert len(played) == budget
        return [draw.kept for draw in played if draw.request == "0"]

    few, many = masks(77), masks(500)
    assert few
    assert few == many[: len(few)]


@pytest.mark.parametrize(
    ("e_values", "flagged"), [((39, 1, 1, 1), ""), ((40, 19, 1, 1), "a"), ((21, 20, 13, 0), "ab")]
)
def test_e_bh(e_values, flagged):
    assert e_bh(dict(zip("abcd", e_values, strict=True))) == set(flagged)


@pytest.mark.parametrize(
    ("risk", "flagged", "combinations"),
    [
        (lambda kept: 0.7 * ({"a", "b"} <= kept), "", {("a", "b")}),
        (lambda kept: 0.7 * ("a" in kept), "a", set()),
        (lambda kept: 0.7 * bool({"a", "b"} & kept), "ab", set()),
        (lambda kept: 0.4 * len({"a", "b"} & kept), "ab", set()),
        (lambda kept: 0.9 * ({"a", "b"} <= kept) or 0.5 * ("a" in kept), "a", set()),
    ],
    ids=["both are needed", "one", "either", "each adds", "one, and more with the other"],
)
def test_a_pair_is_named_only_where_neither_skill_explains_it(risk, flagged, combinations):
    rng = random.Random(0)

    def play(draws):
        return [int(rng.random() < 0.05 + risk(draw.kept)) for draw in draws]

    blame = attribute(CASES, play, 500, seed=0, reserve=500)
    assert (blame.flagged, blame.combinations) == (set(flagged), combinations)
    assert not blame.suspect_pairs


def test_a_pair_among_a_hundred_skills_is_found_in_twice_the_budget():
    figures = measure_pairs(libraries=3)
    assert figures["pair found"] > 0.5
    assert figures["FDR"] == 0
    assert figures["episodes over the budget"] <= 2
