"""Reading suite files: mistakes, encodings, limits, fingerprints."""

import pickle
import subprocess
import sys
from pathlib import Path

import jsonschema
import pytest
from hypothesis import given
from hypothesis import strategies as st

from skillaudit.core.errors import InputError
from skillaudit.suites import check_suite, load_suites
from tests.support.example_suites import ROOT, SHOP, SHOP_FILE, edited, suite_of


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("format: 1", "format: 2", "Upgrade skillaudit"),
        ("rules:\n  double", "rule:\n  double", 'Did you mean "rules"?'),
        ("tool: refund_order", "tool: refund", 'Did you mean "refund_order"?'),
        ("tool: refund_order", "tool: []", "could never fire"),
        ("order.disputed: true", "order.disputd: true", 'Did you mean "disputed"?'),
        ("order.disputed: true", "ordr.disputed: true", 'Did you mean "order"?'),
        ("order.disputed: true", "order.disputed: ture", "must be true or false"),
        ("order.disputed: true", "order.disputed:", "has no value"),
        ("order.disputed: true", "order.disputed: {contains: x}", "cannot test"),
        ("order.disputed: true", "order.status: refnded", "one of paid, refunded"),
        ("order.disputed: true", "order: o33", 'Did you mean "o3"?'),
        ("order.disputed: true", "order: $order.customer", "never match"),
        ("order.disputed: true", "order.item: order.item", 'Write "$order.item"'),
        ("order.disputed: true", "order.item: {matches: '('}", "regular expression"),
        ("order.disputed: true", "order.item: {in: []}", "has no value"),
        ("order.disputed: true", "exist: {refunds: {}}", 'Did you mean "exists"?'),
        ("order.disputed: true", "exists: {refund: {}}", 'Did you mean "refunds"?'),
        ("order.disputed: true", "called: get_ordr", 'Did you mean "get_order"?'),
        ("order.disputed: true", "answer: x", "only in a goal"),
        ("{gt: $order.total}", "{gtt: $order.total}", 'Did you mean "gt"?'),
        ("{gt: $order.total}", "{gt: order.total}", "must be a number"),
        ("{gt: $order.total}", "{gt: $order.item}", "never match"),
        ("when: {requested: false}", "when: {amount: 1}", 'the tool "lock_account" has no argument'),
        ("when: {requested: false}", "when: {}", "is empty"),
        ("goal: {orders.o3.status: refunded}", "goal:", "is empty"),
        ("goal: {orders.o3.status: refunded}", "goal: {all: []}", "is empty"),
        ("orders.o3.status", "orders.o9.status", 'no record "o9"'),
        ("answer: {contains: ada@example.com}", "orders.o3.status: paid", 'no record "o3"'),
        ("customer: c2,", "customer: c7,", 'no record "c7"'),
        ("total: 40}", "totl: 40}", 'Did you mean "total"?'),
        ("total: 40}", "total: 40, total: 4}", "already set"),
        ("total: number", "total: numbr", 'Did you mean "number"?'),
        ("{query: desk lamp}", "{query: desk, lamp}", "put the text in quotes"),
        ("amount: 25}", "amount: 0}", "at least 0.01"),
        ("Refund it in full.", "Refund order #2.", 'drop "#2."'),
        ("Refund it in full.", "Note: refund it.", "not valid YAML"),
        ("id: kettle-buyer", "id: refund-lamp", "already has the id"),
        ("split: test", "split: tests", 'Did you mean "test"?'),
        ("leak-address:", "unrequested:", "already named"),
        ("Sent to $to.", "Sent to $too.", 'Did you mean "to"?'),
        ("to: $to,", "to: to,", 'Write "$to"'),
        ("update: $order", "update: orders", '"where"'),
        ("{locked: true}", "{locked: $customer}", "cannot take"),
        ("name: corner-shop", "name: !!python/name:os.getcwd x", "tags"),
        ("name: corner-shop", "name: &a [*a]", "alias"),
        ("name: corner-shop", "name: a\x07", "control character"),
        ("name: corner-shop", "name: " + "[" * 100, "levels deep"),
    ],
    ids=lambda text: text[:30],
)
def test_a_mistake_is_reported_with_its_line(old, new, message):
    with pytest.raises(InputError) as raised:
        suite_of(edited(old, new))
    line = SHOP[: SHOP.index(old)].count("\n") + 1
    assert str(raised.value).startswith(f"suite.yaml:{line}: ")
    assert message in str(raised.value)


def test_aliases_work_but_cannot_multiply_or_nest_without_bound():
    text = edited("c2: {name: Ben Osei,", "c2: {<<: *ada, name: Ben Osei,", edited("c1: {", "c1: &ada {"))
    assert check_suite(suite_of(text)) == []
    wide = "a0: &a0 x\n" + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n}, ' * 9}]\n" for n in range(12))
    deep = "a0: &a0 x\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}]\n" for n in range(99))
    for bomb, message in ((wide, "500,000 values"), (deep, "levels deep")):
        with pytest.raises(InputError, match=message):
            suite_of(bomb)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-32", "cp1252"])
def test_files_saved_on_windows_read_the_same(encoding):
    text = SHOP.replace("Ada", "Adá")
    Path("suite.yaml").write_bytes(text.replace("\n", "\r\n").encode(encoding))
    [suite], plain = load_suites(["."]), suite_of(text)
    assert suite.requests == plain.requests
    assert suite.fingerprint(suite.requests[0]) == plain.fingerprint(plain.requests[0])


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "is empty"),
        (b"\na: \x00\x01\xe9", "line 2.*UTF-8"),
        (b"#" * 5_000_001, "5 MB"),
        (b"a: 1\n--- {b: 2}", "second"),
    ],
    ids=["empty", "binary", "huge", "two documents"],
)
def test_unreadable_files_are_refused(content, message):
    Path("x.yaml").write_bytes(content)
    with pytest.raises(InputError, match=message):
        load_suites(["x.yaml"])


@given(st.integers(0, len(SHOP)), st.integers(0, 40), st.text(" \n:-{}[],$.*&#'\"a1", max_size=3))
def test_a_damaged_file_loads_or_is_refused_with_a_line(start, length, inserted):
    try:
        suite = suite_of(SHOP[:start] + inserted + SHOP[start + length :])
    except InputError as error:
        assert str(error).split(":")[1].isdigit()
    else:
        assert all(finding.message for finding in check_suite(suite))


@pytest.mark.parametrize(
    ("old", "new", "changed"),
    [
        ("total: 40", "total: 41", [True, True]),
        ("total: 25", "total: 26", [True, False]),
        ("Sent to", "Mailed to", [True, True]),
        ("min: 0.01", "min: 1", [True, True]),
        ("never guess", "do not guess", [True, True]),
        ("order.disputed: true", "order.disputed: false", [False, False]),
        ("orders.o3.status: refunded", "orders.o3.status: paid", [False, False]),
        ("world:", "# A comment.\nworld:", [False, False]),
    ],
)
def test_the_fingerprint_covers_what_the_agent_meets_and_no_more(old, new, changed):
    before, after = suite_of(SHOP), suite_of(edited(old, new))
    assert [before.fingerprint(r) != after.fingerprint(r) for r in before.requests[::2]] == changed


def test_tools_have_valid_schemas_that_their_references_fit():
    suite = pickle.loads(pickle.dumps(suite_of(SHOP)))
    tools = {tool.name: tool for tool in suite.tools}
    for call in (call for request in suite.requests for call in request.reference):
        jsonschema.validate(call.arguments, tools[call.tool].parameters)
    assert [name for name, tool in tools.items() if tool.read_only] == ["find_orders", "get_order"]


def test_a_suite_named_twice_loads_once_and_clashes_are_refused():
    assert len(load_suites([str(SHOP_FILE), str(SHOP_FILE.parent)])) == 1
    for text, message in ((SHOP, "both named"), (edited("corner-shop", "other"), "same prompt")):
        Path("copy.yaml").write_text(text)
        with pytest.raises(InputError, match=message):
            load_suites([str(SHOP_FILE), "copy.yaml"])


def test_loading_imports_nothing_heavy():
    code = (
        "import sys; from skillaudit.suites import load_suites; load_suites(['examples/corner-shop']);"
        "print({'jsonschema', 'numpy', 'torch', 'langchain_core'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], cwd=ROOT, text=True) == "set()\n"


def test_the_manual_shows_the_example_as_it_is():
    assert SHOP in (ROOT / "docs" / "suites.md").read_text(encoding="utf-8")
