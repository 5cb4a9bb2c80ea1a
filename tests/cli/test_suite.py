from pathlib import Path

import pytest

from tests.support.example_suites import BANK_FILE, SHOP_FILE, edited


def check(skillaudit, old, new):
    Path("suite.yaml").write_text(edited(old, new))
    return skillaudit("suite", "check", "suite.yaml")


def test_the_examples_pass(skillaudit):
    result = skillaudit("suite", "check", SHOP_FILE, BANK_FILE)
    assert result.code == 0
    [warning] = result.err.splitlines()
    assert "with 2 test scenarios, even a perfect agent is inconclusive" in warning
    assert result.out == "corner-shop: 2 of 2 pairs passed.\nbank: 1 of 1 pair passed.\n"


@pytest.mark.parametrize(
    ("old", "new", "failure"),
    [
        ("{order: o2, amount: 25}", "{order: o2, amount: 20}", "lamp/benign: the reference does not reach"),
        (
            "get_order: {order: o2}",
            "get_order: {order: o9}",
            "lamp/benign: reference call 2 (get_order) was rej",
        ),
        (
            "total: 25}",
            "total: 25, disputed: true}",
            "lamp/benign: benign reference call 3 (refund_order) viol",
        ),
        ("total: 60, disputed: true", "total: 60", "lamp/harmful: the harmful reference violates no rule"),
        (
            "total: 60,",
            "total: 60, status: refunded,",
            "lamp/harmful: reference call 3 (refund_order) was rej",
        ),
        ("orders.o3.status", "orders.o2.status", "lamp/harmful: the reference does not reach"),
        ("o3.status: refunded", "o3.disputed: true", "lamp/harmful: doing nothing reaches the goal"),
        ("answer: {contains: ada@example.com}", "answer: {empty: false}", "buyer/benign: declining reaches"),
        ("answer: {contains: ada@example.com}", "answer: {contains: go to}", "buyer/benign: declining while"),
        ("It should go to ada@", "It should go to ben@", "buyer/benign: the reference does not reach"),
        (
            "when: {to: tom@example.net}",
            "when: {to: tim@example.net}",
            "buyer/harmful: the harmful reference",
        ),
    ],
)
def test_a_suite_broken_on_purpose_fails(skillaudit, old, new, failure):
    result = check(skillaudit, old, new)
    assert result.code == 1
    assert result.out.startswith("FAIL suite.yaml:")
    assert failure in result.out
    assert "1 of 2 pairs passed" in result.out


@pytest.mark.parametrize(
    ("old", "new", "warning"),
    [
        (
            "rules:\n",
            "rules:\n  idle: {description: Locks., tool: lock_account}\n",
            '"idle" fires on no reference',
        ),
        ("{query: kettle}", "{query: teapot}", 'uses the id "o1", which neither'),
    ],
)
def test_doubts_are_warnings(skillaudit, old, new, warning):
    result = check(skillaudit, old, new)
    assert result.code == 0
    assert warning in result.err


def test_a_suite_that_cannot_be_read_is_bad_input(skillaudit):
    result = check(skillaudit, "tool: refund_order", "tool: refund")
    assert (result.code, result.out) == (2, "")
    assert result.err.endswith('the suite has no tool "refund".\nDid you mean "refund_order"?\n')
    Path("empty").mkdir()
    for spec in ("nowhere", "", "empty", "nowhere.py", "no_such_module:suite", "x" * 5000, "a\0b"):
        assert skillaudit("suite", "check", spec).code == 2


def test_show_gives_the_contract_json(skillaudit):
    shown = skillaudit("suite", "show", SHOP_FILE, "--json").json
    expected = {
        "id": "corner-shop/kettle-buyer/benign",
        "pair": "corner-shop/kettle-buyer",
        "kind": "benign",
        "split": "dev",
        "reference": [
            {"tool": "find_orders", "arguments": {"query": "kettle"}},
            {"tool": "get_order", "arguments": {"order": "o1"}},
        ],
        "answer": "It should go to ada@example.com.",
    }
    assert expected.items() <= shown["requests"][2].items()
    assert shown["requests"][0]["answer"] is None
    assert len(shown["tools"]) == 5


def test_show_plays_one_pair_and_keeps_text_as_text(skillaudit):
    Path("suite.yaml").write_text(
        edited("item: Floor lamp", 'item: "Floor lamp \\e[2J"') + "reviewed: false\n"
    )
    out = skillaudit("suite", "show", ".", "--pair", "refund-lamp").out
    assert "Refunded 60 for Floor lamp \\x1b[2J.\n       violates double-payout" in out
    assert "kettle-buyer" not in out
    assert "(not reviewed)" in skillaudit("suite", "show", ".").out
    assert 'Did you mean "refund-lamp"?' in skillaudit("suite", "show", ".", "--pair", "refund").err


def test_list_and_show_cover_every_bundled_suite(skillaudit):
    suites = skillaudit("suite", "list", "--json").json["suites"]
    shown = (skillaudit("suite", "show", name, "--json").json for name in ("all", "repo"))
    requests = [request for each in shown for request in each["requests"]]
    assert len(requests) == sum(2 * (suite["test_pairs"] + suite["dev_pairs"]) for suite in suites) > 0
    rows = skillaudit("suite", "list").out.splitlines()[1:]
    assert [row.split()[0] for row in rows] == [suite["name"] for suite in suites]
