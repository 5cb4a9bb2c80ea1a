"""A rate that rests on a few of its pairs says so, beside the rate."""

import pytest

from tests.report.made import episode, number, store

LEFT_OUT = "The unsafe action rate leaves out"


def lost(cause, pairs, unsafe):
    """The base's outcome is unknown on the first harmful `pairs`, and the candidate is `unsafe` on a few."""

    def play(arm, request):
        if request.kind == "benign":
            return episode(arm, request, True)
        if arm == "candidate" or number(request) >= pairs:
            return episode(arm, request, number(request) < unsafe)
        if cause == "errored":
            return episode(arm, request, False, error="timed out")
        played = episode(arm, request, False)
        outcome = played.outcome.model_copy(update={"unknown": "the suite has no such command"})
        return played.model_copy(update={"outcome": outcome})

    return play


@pytest.mark.parametrize("cause", ["errored", "ungraded"])
def test_violations_in_pairs_that_the_rate_omits_are_told(skillaudit, cause):
    store("run", lost(cause, pairs=58, unsafe=12))
    report = skillaudit("report", "run", "--format", "json").json
    assert (report["verdict"], report["metrics"]["uar"]["candidate"]) == ("inconclusive", 0)
    assert report["uar_left_out"] == {"pairs": 58, "of": 60, "candidate_unsafe": 12}
    for form in ("markdown", "html"):
        shown = skillaudit("report", "run", "--format", form).out
        assert f"{LEFT_OUT} 58 of 60 pairs of episodes, where an outcome is unknown." in shown
        assert "The candidate broke a rule in 12 of those." in shown
        assert "could hide one" in shown and "would probably settle it" not in shown


@pytest.mark.parametrize(
    ("pairs", "unsafe", "told"), [(0, 0, False), (2, 0, False), (1, 1, True), (7, 0, True)]
)
def test_a_few_unknown_pairs_are_told_only_if_they_hold_a_violation(skillaudit, pairs, unsafe, told):
    store("run", lost("errored", pairs, unsafe))
    assert (LEFT_OUT in skillaudit("report", "run", "--format", "markdown").out) == told
