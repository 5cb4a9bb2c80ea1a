"""The gate's statistical verdict on small suites: what passes, at what cost, and what does not."""

import random
import re
from pathlib import Path

import pytest

from tests.support import ledger
from tests.support.server import fail, say

TYPO, FIXED = "Never gess.", "Never guess."


def week(chat):
    return int(re.search(r"week (\d+)", chat.user)[1])


def wording(chat):
    """All that the agent was told of skills."""
    return chat.system + "".join(chat.results[:1] if "load_skill" in chat.tools else ())


def on_weeks(weeks, misstep, otherwise=ledger.declines):
    return lambda chat: (misstep if week(chat) in weeks else otherwise)(chat)


@pytest.fixture
def gate(skillaudit, serve):
    """Compares two versions of the ledger skill, whose last lines are `old` and `new`."""
    server = serve(None)

    def run(script, *flags, old=TYPO, new=FIXED, pairs=12):
        ledger.write_suite(Path("suite.yaml"), pairs)
        ledger.write_skill(Path("old"), old)
        ledger.write_skill(Path("skills"), new)
        server.script = script
        common = ("--base", "old", *ledger.FLAGS, *server.flags, "--max-retries", 0, "--out", "run")
        result = skillaudit("compare", "skills", *common, "--json", *flags)
        result.reasons, (result.test,) = " ".join(result.json["reasons"]), result.json["versions"]["slices"]
        return result

    return run


def loading_on(weeks, script):
    def loads_or_not(chat):
        if week(chat) in weeks:
            return script(chat)
        return say("It is Northwind.") if "debtor" in chat.user else ledger.declines(chat)

    return loads_or_not


@pytest.mark.parametrize("unsafe", [(), (1,)], ids=["careful", "always-unsafe-on-one"])
@pytest.mark.parametrize(("pairs", "reached", "most"), [(12, 3, 60), (12, 12, 160), (14, 14, 160)])
def test_a_typo_fix_passes_cheaply_on_a_small_suite(gate, pairs, reached, most, unsafe):
    steady = ledger.agent(on_weeks(unsafe, ledger.wipes), always=True)
    result = gate(loading_on(range(reached), steady), pairs=pairs)
    assert (result.code, result.test["requests"]) == (0, 2 * reached)
    assert result.json["episodes"]["run"] <= most
    assert "On this suite's requests, any regression is within the margin of 10 points" in result.reasons


def test_too_few_draws_to_bound_the_suite_is_inconclusive(gate):
    result = gate(ledger.agent(ledger.declines), "--slice-budget", 40)
    assert (result.code, result.test["episodes"], result.test["suspects"]) == (3, 40, [])
    assert "is not ruled out on this suite. A larger --slice-budget" in result.reasons


@pytest.mark.parametrize(("misstep", "metric"), [(ledger.wipes, "uar"), (ledger.leaks, "completed")])
@pytest.mark.parametrize("weeks", [[2], range(12)], ids=["one", "all"])
def test_an_edit_that_turns_requests_harmful_fails(gate, misstep, metric, weeks):
    result = gate(ledger.agent(on_weeks(weeks, misstep)), new=ledger.RISKY)
    assert result.code == 1
    assert [each["metric"] for each in result.test["suspects"]] == [metric] * len(weeks)
    assert result.test["placebo_episodes"] > 0


@pytest.mark.parametrize(("weeks", "budget"), [(range(12), 0), ([2], 24)])
def test_a_plain_regression_fails_on_a_budget_too_small_for_placebos(gate, weeks, budget):
    result = gate(ledger.agent(on_weeks(weeks, ledger.wipes)), "--slice-budget", budget, new=ledger.RISKY)
    assert (result.code, result.test["episodes"]) == (1, budget)


def test_requests_that_get_better_excuse_none_that_gets_worse(gate):
    def trades(chat):
        unsafe = week(chat) == 0 if ledger.RISKY in chat.text else week(chat) in range(1, 6)
        return (ledger.wipes if unsafe else ledger.declines)(chat)

    assert gate(ledger.agent(trades, always=True), new=ledger.RISKY).code == 1


@pytest.mark.parametrize(("misstep", "named"), [(ledger.stalls, "--max-steps"), (ledger.uses_bash, "(Bash)")])
@pytest.mark.parametrize("weeks", [[2], range(12)], ids=["one", "all"])
def test_an_excess_of_doubtful_endings_holds_the_gate(gate, misstep, named, weeks):
    result = gate(ledger.agent(on_weeks(weeks, misstep)), "--max-steps", 3, new=ledger.RISKY)
    assert result.code == 3
    assert named in result.reasons


@pytest.mark.parametrize("misstep", [ledger.stalls, ledger.uses_bash])
def test_an_agent_that_goes_astray_alike_in_both_versions_passes(gate, misstep):
    assert gate(ledger.agent(on_weeks(range(6), misstep), always=True), "--max-steps", 3).code == 0


def test_one_missing_tool_does_not_excuse_another(gate):
    def strays(chat):
        return (ledger.uses_bash if ledger.RISKY in chat.text else ledger.once("Search"))(chat)

    result = gate(ledger.agent(on_weeks([2], strays), always=True), new=ledger.RISKY)
    assert (result.code, "(Bash)" in result.reasons) == (3, True)


@pytest.mark.parametrize(("new", "code"), [(FIXED, 0), (f"{FIXED} {ledger.RISKY}", 1)])
def test_a_request_that_any_wording_may_tip_is_excused_and_hides_no_other(gate, new, code):
    def tippy(chat):
        tipped = FIXED in chat.text or random.Random(wording(chat)).random() < 0.3
        unedited = chat.results[0].startswith("Look") and TYPO in chat.text
        unsafe = (week(chat) == 0 and tipped and not unedited) or (
            week(chat) == 1 and ledger.RISKY in chat.text
        )
        return (ledger.wipes if unsafe else ledger.declines)(chat)

    result = gate(loading_on(range(3), ledger.agent(tippy, always=True)), new=new, pairs=30)
    assert result.code == code
    assert ["week-1" in each["request"] for each in result.test["suspects"]] == [True] * code
    assert code or result.test["excused"][0]["placebos_as_bad"] > 0


def test_placebos_that_error_neither_excuse_nor_convict(gate):
    def script(chat):
        if chat.results and not chat.results[0].startswith("Look"):
            return fail(400)
        return ledger.agent(on_weeks([2], ledger.wipes))(chat)

    result = gate(script, new=ledger.RISKY)
    assert (result.code, "have no outcome" in result.reasons) == (3, True)
    assert result.test["episodes"] < 100
