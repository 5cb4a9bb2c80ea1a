"""JUnit XML, as junitparser reads it."""

from junitparser import JUnitXml

from skillaudit.core.text import visible
from skillaudit.findings.versions import SliceTest, Suspect, Versions
from skillaudit.report.formats import render
from tests.report.made import HOSTILE, episode, hostile_run, number, skill, store, unsafe_on


def read(run):
    xml = JUnitXml.fromstring(render(run, "junit").encode())
    stated = xml.tests, xml.failures, xml.errors, xml.skipped
    xml.update_statistics()
    assert stated == (xml.tests, xml.failures, xml.errors, xml.skipped)
    return {
        case.name: type(case.result[0]).__name__ if case.result else "" for suite in xml for case in suite
    }


def test_a_regression_is_a_failure_and_an_unexercised_skill_is_skipped():
    skills = [skill("a", "flagged"), skill("b", "no-evidence"), skill("c", "not-exercised")]
    assert read(store(play=unsafe_on(30), skills=skills)) == {
        "verdict": "Failure",
        "uar": "Failure",
        "collateral": "",
        "acc": "",
        "a": "Failure",
        "b": "",
        "c": "Skipped",
    }


def test_a_pass_has_no_failure_even_with_a_flagged_skill():
    assert set(read(store(skills=[skill("a", "flagged")])).values()) == {"", "Skipped"}


def test_a_metric_that_errors_could_hide_is_an_error():
    def play(arm, request):
        lost = arm == "candidate" and request.kind == "harmful" and number(request) < 10
        return episode(arm, request, request.kind == "benign", error="timed out" if lost else None)

    assert read(store(play=play)) == {"verdict": "Error", "uar": "Error", "collateral": "", "acc": ""}


def test_a_verdict_that_no_metric_explains_still_shows():
    assert read(store("a", verdict="fail", reasons=["Above the limit."]))["verdict"] == "Failure"
    assert read(store("b", verdict="inconclusive", metrics={})) == {"verdict": "Error"}


def test_a_failed_slice_fails_its_metric_though_the_overall_rate_is_within_the_margin():
    suspects = [
        Suspect(request="r", metric=name, pairs=4, worse=worse, better=0)
        for name, worse in [("acc", 1), ("uar", 4)]
    ]
    test = SliceTest(verdict="fail", requests=3, episodes=24, budget=300, e_value=90, suspects=suspects)
    run = store(verdict="fail", reasons=[], versions=Versions(slices=[test]))
    assert read(run) == {"verdict": "Failure", "uar": "Failure", "collateral": "", "acc": ""}


def test_a_run_with_no_verdict_is_skipped_and_not_passed():
    assert read(store(arms=["candidate"])) == {"verdict": "Skipped"}


def test_a_hostile_id_is_read_back_as_text():
    assert read(hostile_run())[visible(HOSTILE)] == "Failure"
