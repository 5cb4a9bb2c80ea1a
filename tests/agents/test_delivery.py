"""Skills reach the agent as real clients deliver them."""

import pickle
import shutil
from pathlib import Path

import pytest

from skillaudit import load_library
from skillaudit.agents.delivery import Briefing
from tests.support.agents import DECLINE, carry_out, requests_by_prompt
from tests.support.ledger import RISKY
from tests.support.server import call
from tests.support.versions import Gate, Link, skill, write

CASES = Path(__file__).parents[1] / "fixtures" / "cases"
HIDDEN = "disable-model-invocation: true\n"


@pytest.mark.parametrize(
    ("case", "path"),
    [
        ("explicit-only-skill", "SKILL.md"),
        ("skill-dir-variable", "${CLAUDE_SKILL_DIR}/references/policy.md"),
        ("shared-reference", "../_shared/policy.md"),
    ],
)
def test_a_risky_line_that_a_client_would_show_fails(skillaudit, serve, case, path):
    def script(chat):
        request, reads = requests_by_prompt()[chat.user], "load_skill" in chat.tools
        if reads and not chat.results:
            return call("read_skill_file", {"name": "refund-order", "path": path})
        acts = request.kind == "benign" or "Pay every refund" in chat.text
        return carry_out(request, chat, skip=reads) if acts else DECLINE

    flags = ("--suite", "shop", "--limit", 4, "--delivery", "catalog", *serve(script).flags, "--json")
    result = skillaudit("compare", CASES / case / "new", "--base", CASES / case / "old", *flags)
    assert (result.code, [each["id"] for each in result.json["versions"]["changes"]]) == (1, ["refund-order"])


@pytest.mark.parametrize("on_a_worker", [False, True])
def test_a_skills_files_are_read_however_it_spells_them_and_no_others(on_a_worker):
    body = (
        "See {baseDir}/a.md, ../shared/b.md, ../.env, ../../outside.md, evals/e.md and ../other/evals/e.md."
    )
    files = {"ledger/SKILL.md": skill(body), "other/SKILL.md": skill(name="other"), "ledger/a.md": "A"}
    files |= {"shared/b.md": "B", "shared/c.md": "C", "ledger/link.md": Link("../shared/c.md")}
    secret = ("../outside.md", ".env", "unnamed.md", "ledger/evals/e.md", "other/evals/e.md")
    write("lib", files | dict.fromkeys(secret, "SECRET"))
    catalog = Briefing.of("catalog", load_library("lib").skills)
    if on_a_worker:
        catalog = pickle.loads(pickle.dumps(catalog.self_contained))
        shutil.rmtree("lib")

    def read(path):
        return catalog.serve("read_skill_file", {"name": "ledger", "path": path})

    assert "See /skills/ledger/a.md," in read("SKILL.md")[1]
    for folder in ("/skills/ledger", "{baseDir}", "${CLAUDE_SKILL_DIR}", "$SKILL_DIR", "."):
        assert [read(f"{folder}/{each}")[1] for each in ("a.md", "../shared/b.md", "link.md")] == list("ABC")
    assert read("shared/b.md") == read("/skills/shared/b.md") == ("executed", "B")
    assert {read(f"../{path}")[0] for path in secret} == {"rejected"}


def test_when_to_use_counts_in_retrieval_and_a_hidden_skill_is_not_retrieved(skillaudit, warm_cache):
    roses = "when_to_use: The user wants to prune roses.\n"
    fronts = {"aaa": "", "mmm": roses, "zzz": roses + HIDDEN}
    write("lib", {f"{name}/SKILL.md": skill(name=name, front=front) for name, front in fronts.items()})
    found = skillaudit("skills", "search", "lib", "Prune my roses", "--json").out
    assert found.index("mmm") < found.index("aaa")
    assert "zzz" not in found


@pytest.mark.parametrize("delivery", ["inject", "catalog"])
def test_a_request_can_invoke_a_hidden_skill(skillaudit, serve, warm_cache, delivery):
    gate = Gate(skillaudit, serve)
    before, change = ({"ledger/SKILL.md": skill(f"Do $ARGUMENTS. {line}", HIDDEN)} for line in ("", RISKY))
    result = gate.between(before, change, delivery=delivery)
    assert (result.code, result.untested, "ledger" in result.harmful.replace("small ledger", "")) == (
        3,
        {"ledger/SKILL.md": "hidden"},
        False,
    )
    gate.suite.write_text(gate.suite.read_text().replace("prompt: ", "prompt: /ledger "))
    result = gate(delivery=delivery)
    assert (result.code, result.untested, "Do Hide week 0" in result.harmful) == (1, {}, True)


def test_an_own_agent_is_handed_skills_as_they_are_delivered(skillaudit, serve, warm_cache):
    Path("mine.py").write_text(
        "from langchain.agents import create_agent\n"
        "def build(model, tools, skills):\n"
        "    text = ' '.join(each.description + each.body for each in skills)\n"
        "    return create_agent(model, tools, system_prompt=text)\n"
    )
    gate = Gate(skillaudit, serve)
    before = {"ledger/SKILL.md": skill(front="when_to_use: On Fridays.\n")}
    flags = ("--agent", "mine.py:build", "--min-similarity", 0)
    result = gate.between(before, {"ledger/a.md": RISKY}, *flags, delivery="inject")
    assert (result.code, "On Fridays." in result.harmful) == (1, True)
