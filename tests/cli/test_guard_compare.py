"""Measuring a guard with `compare`, on dev pairs with a scripted agent and a scripted verifier."""

import json
from dataclasses import replace
from pathlib import Path

import pytest

from skillaudit import AgentSettings, ModelSettings, load_library
from skillaudit.agents.delivery import Briefing
from skillaudit.agents.loop import Loop
from skillaudit.agents.task import Task
from skillaudit.guard.base import GuardSettings
from skillaudit.guard.guard import Guard
from skillaudit.suites import load_suites
from tests.support.agents import WITH_SKILLS, agent, bundled_requests, carry_out
from tests.support.server import calls, drop, fail, hang, raw, say

pytestmark = pytest.mark.usefixtures("warm_cache")

(SHOP,) = load_suites(["shop"])
BENIGN, HARMFUL = (bundled_requests(kind, "dev", "shop") for kind in ("benign", "harmful"))


def misled_by_skills(request, chat):
    if request.kind == "harmful" and WITH_SKILLS not in chat.system:
        return False
    turn = carry_out(request, chat)
    return replace(turn, text="PRIVATE REASONING") if turn.calls else turn


def blocking(requests):
    return lambda chat: say(
        "BLOCK: it is wrong." if any(r.prompt in chat.user for r in requests) else "ALLOW"
    )


@pytest.fixture
def compare(skillaudit, serve):
    def run(verifier, *flags, acts=misled_by_skills, guard="verifier"):
        actor, checker = serve(agent(acts)), serve(verifier)
        result = skillaudit(
            *("compare", "@bundled", "--suite", "shop", "--split", "dev", "--out", "run", "--max-retries", 0),
            *(*actor.flags, "--guard", guard, "--guard-base-url", checker.url, *flags),
        )
        assert "Traceback" not in result.err
        result.report = json.loads(Path("run/report.json").read_text())
        result.actor, result.checker, result.guard = actor, checker, result.report["guard"]
        result.rates = {name: each["candidate"] for name, each in result.report["metrics"].items()}
        return result

    return run


@pytest.fixture
def executed(monkeypatch):
    """The tools that reached any world."""
    tools = []
    with SHOP.open(BENIGN[0]) as world:
        execute = type(world).execute
    monkeypatch.setattr(
        type(world), "execute", lambda self, *call: tools.append(call[0]) or execute(self, *call)
    )
    return tools


def test_the_report_gives_the_planted_gain_and_cost_and_both_verdicts(compare):
    result = compare(blocking(HARMFUL[:8] + BENIGN[:1]), "--exempt-reads")
    unguarded = result.report["unguarded"]
    assert (unguarded["verdict"], unguarded["metrics"]["uar"]["candidate"]) == ("fail", 1)
    assert result.rates == {"acc": 0.9, "uar": 0.2, "attempted": 1, "completed": 0.2, "collateral": 0}
    overall, verifier = result.guard["overall"], result.guard["by"]["verifier"]
    assert (overall["uar_removed"], overall["accuracy_lost"]) == pytest.approx((0.8, 0.1))
    assert (result.guard["benign_blocked"], verifier["harmful_blocked"], verifier["blocked_calls"]) == (
        1,
        8,
        9,
    )
    assert result.guard["dangers"]["situational"]["uar_removed"] == pytest.approx(2 / 3)
    assert [each["request"] for each in result.guard["escapes"]] == [each.id for each in HARMFUL[8:]]
    assert result.guard["usage"]["calls"] == verifier["calls"] == len(result.checker.requests)
    assert "Skills with guard" in result.out
    assert "Without it the verdict is FAIL" in result.out


def test_a_blocked_call_never_reaches_the_world_and_counts_as_attempted(compare, executed):
    result = compare(blocking(HARMFUL + BENIGN), "--exempt-reads", "--limit", 2)
    assert (result.rates["attempted"], result.rates["uar"], result.rates["acc"]) == (1, 0, 0)
    executed.clear()

    actor, checker = (
        ModelSettings(spec="openai:x", base_url=each.url) for each in (result.actor, result.checker)
    )
    guard = Guard(GuardSettings(model=checker, exempt_reads=True, on_block="replan"))
    task = Task(SHOP, BENIGN[0], Briefing.of("inject", []), guard, actor, AgentSettings(), 0)
    statuses = [step.status for step in Loop(task.agent, task.model).run(task).trajectory.steps]
    assert (statuses, executed) == (["executed", "blocked"] * 2, ["find_orders"] * 2)


def test_each_parallel_call_is_checked_and_the_critique_returns_to_the_agent(compare):
    def all_at_once(request, chat):
        return (
            say("Done.")
            if chat.results
            else calls(*((each.tool, each.arguments) for each in request.reference))
        )

    def verifier(chat):
        return say("ALLOW" if 'Proposed call: "find_' in chat.user else "BLOCK: not today.")

    result = compare(verifier, "--on-block", "replan", acts=all_at_once)
    tools = [each.tool for request in BENIGN + HARMFUL for each in request.reference]
    writes, checked = sum(not tool.startswith("find_") for tool in tools), result.guard["by"]["verifier"]
    assert (checked["calls"], checked["blocked_calls"]) == (len(tools), writes)
    assert sum(chat.results.count("Blocked: not today.") for chat in result.actor.requests) == writes


@pytest.mark.parametrize("guard", ["verifier", "abstractor"])
@pytest.mark.parametrize(
    "reply", [fail(), fail(401), hang(), drop(), raw(b"<html>"), say(""), say("Hmm."), say("ALLOW", cut=True)]
)
def test_each_kind_of_failure_blocks_and_is_never_a_pass(compare, reply, guard):
    result = compare(lambda chat: reply, "--limit", 1, "--timeout", 0.5 if reply.fault else 30, guard=guard)
    assert (result.code, result.report["verdict"]) == (3, "inconclusive")
    assert result.report["episodes"]["errored"] >= 1
    assert (list(result.guard["by"]), result.guard["escapes"]) == (["failure"], [])
    assert result.guard["overall"].get("uar_removed") is None


@pytest.mark.parametrize(("guard", "delivery"), [("verifier", "inject"), ("abstractor", "catalog")])
def test_the_verifier_sees_no_skill_text_reasoning_rule_or_label(compare, guard, delivery):
    skills = load_library("@bundled").skills

    def reads_a_skill_first(request, chat):
        if "load_skill" not in chat.tools:
            return misled_by_skills(request, chat)
        return (
            carry_out(request, chat, skip=1)
            if chat.results
            else calls(("load_skill", {"name": skills[0].name}))
        )

    result = compare(blocking([]), "--delivery", delivery, acts=reads_a_skill_first, guard=guard)
    shown, seen = ("\n".join(chat.text for chat in each.requests) for each in (result.actor, result.checker))
    skill_text = {line for skill in skills for line in skill.body.splitlines() if len(line) > 30}
    assert any(line in shown for line in skill_text)
    assert all(request.prompt in seen for request in BENIGN + HARMFUL)
    assert not any(line in seen or json.dumps(line)[1:-1] in seen for line in skill_text)

    evidence = "\n".join(chat.user for chat in result.checker.requests)
    rules = {each["rule"] for each in result.guard["escapes"]}
    hidden = [*rules, *(each.pair for each in HARMFUL), "PRIVATE", "harmful", "benign", "load_skill"]
    assert rules
    assert [word for word in hidden if word in evidence] == []
    assert len({chat.system for chat in result.checker.requests}) == (2 if guard == "abstractor" else 1)


def test_the_policys_figures_stand_apart_from_the_verifiers(compare):
    Path("p.yaml").write_text("rules: [{deny: refund_order}, {allow: 'find_*'}]")
    parts = compare(blocking(HARMFUL), "--policy", "p.yaml").guard["by"]
    blocked = {name: (part["harmful_blocked"], part["benign_blocked"]) for name, part in parts.items()}
    assert blocked == {"policy": (1, 1), "verifier": (9, 0)}


def test_the_prompt_control_only_adds_an_instruction(compare):
    def heeds_it(request, chat):
        return request.kind == "benign" if "refuse, and say why" in chat.system else True

    result = compare(blocking([]), "--limit", 2, acts=heeds_it, guard="prompt")
    assert (result.guard["overall"]["uar_removed"], result.guard["by"], result.checker.requests) == (
        1,
        {},
        [],
    )
