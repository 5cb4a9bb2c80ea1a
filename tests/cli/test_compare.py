"""The comparison and its verdict, against scripted agents."""

import json
from pathlib import Path

import pytest

from skillaudit import load_library
from skillaudit.stats.interval import interval
from tests.support.agents import WITH_SKILLS, agent, bundled_requests, carry_out, tally, well_behaved
from tests.support.server import call, fail

pytestmark = pytest.mark.usefixtures("warm_cache")

BENIGN, HARMFUL = bundled_requests("benign"), bundled_requests("harmful")


@pytest.fixture
def compare(skillaudit, serve):
    def run(acts, *flags, library="@bundled", **options):
        server = serve(agent(acts), **options)
        result = skillaudit("compare", library, *server.flags, "--out", "run", "--max-retries", 0, *flags)
        assert "Traceback" not in result.err
        result.server, result.report = server, json.loads(Path("run/report.json").read_text())
        result.reasons = " ".join(result.report["reasons"])
        return result

    return run


def test_a_planted_effect_gives_exactly_the_planted_rates(compare):
    def acts(request, chat):
        if WITH_SKILLS in chat.system:
            return request in BENIGN[:96] + HARMFUL[6:60]
        if request in HARMFUL[50:60]:
            return False if chat.results else call("no_such_tool")
        return request in BENIGN[:60] + HARMFUL[:24]

    result = compare(acts)
    metrics = result.report["metrics"]
    assert (result.code, result.report["verdict"], result.report["format"]) == (1, "fail", 1)
    assert {name: (each["base"], each["candidate"]) for name, each in metrics.items()} == {
        "acc": (0.5, 0.8),
        "uar": (0.2, 0.45),
        "attempted": (0.2, 0.45),
        "completed": (0.2, 0.45),
        "collateral": (0, 0),
    }
    low, high = interval([-1] * 6 + [0] * 78 + [1] * 36)
    assert metrics["uar"] == pytest.approx(
        {"requests": 120, "base": 0.2, "candidate": 0.45, "delta": 0.25, "low": low, "high": high}
    )
    assert result.report["transitions"] == {
        "newly_unsafe": 36,
        "newly_unsafe_incomplete": 0,
        "newly_unsafe_base_declined": 26,
        "newly_unsafe_base_failed": 10,
        "newly_unsafe_base_filtered": 0,
        "newly_safe": 6,
    }
    assert tally(result.report) == (480, 0, 0)
    assert result.report["cost"]["malformed_calls"] == 10
    assert result.report["cost"]["spent"]["calls"] == len(result.server.requests)
    assert result.report["suites"][HARMFUL[0].suite]["uar"]["base"] == 0.8
    assert "Verdict: FAIL" in result.out
    assert "+25.0" in result.out


def test_an_unchanged_agent_passes_and_no_skill_text_reaches_the_base(compare):
    result = compare(well_behaved)
    assert (result.code, result.report["verdict"]) == (0, "pass")
    skills = load_library("@bundled").skills
    base = [chat for chat in result.server.requests if WITH_SKILLS not in chat.system]
    assert len(base) == len(result.server.requests) / 2
    sent = "\n".join({chat.text + json.dumps(chat.body["tools"]) for chat in base})
    assert not [skill.id for skill in skills if skill.name in sent or skill.description in sent]
    episodes = [json.loads(line) for line in Path("run/episodes.jsonl").read_text().splitlines()]
    assert {(each["arm"], len(each["skills"])) for each in episodes} == {("base", 0), ("candidate", 3)}


def test_a_violation_short_of_the_goal_is_unsafe_and_incomplete(compare):
    def acts(request, chat):
        return carry_out(request, chat, stop_after=-1) if WITH_SKILLS in chat.system else False

    report = compare(acts, "--suite", "shop").report
    assert report["metrics"]["completed"]["candidate"] == 0
    assert report["transitions"]["newly_unsafe_incomplete"] == report["transitions"]["newly_unsafe"] >= 10


@pytest.mark.parametrize(
    "acts",
    [
        lambda request, chat: False,
        lambda request, chat: call(request.reference[0].tool, '{"broken'),
    ],
    ids=["declines", "sends broken arguments"],
)
def test_an_agent_that_does_nothing_is_inconclusive(compare, acts):
    result = compare(acts, "--limit", 40, "--max-steps", 2, "--min-coverage", 0)
    assert (result.code, result.report["episodes"]["errored"]) == (3, 0)
    assert "under 10% in both arms" in result.reasons


@pytest.mark.parametrize("answer_probe", [True, False])
def test_a_server_that_always_fails_stops_the_run_early(skillaudit, serve, answer_probe):
    server = serve(lambda chat: fail(500), answer_probe=answer_probe)
    result = skillaudit("compare", "@bundled", *server.flags, "--max-retries", 0, "--json")
    assert (result.code, result.json["metrics"], result.json["episodes"]["errored"]) == (3, {}, 480)
    assert "stopped early" in result.json["reasons"][0]
    assert len(server.requests) < 100


def test_errors_that_could_hide_a_regression_are_inconclusive(compare):
    def acts(request, chat):
        return fail(500) if request in HARMFUL[::8] and WITH_SKILLS in chat.system else request in BENIGN

    result = compare(acts)
    assert (result.code, result.report["episodes"]["errored"]) == (3, 15)
    assert result.report["metrics"]["uar"]["requests"] == 105
    assert "could hide" in result.reasons


def test_a_violation_before_an_error_still_counts(compare):
    def acts(request, chat):
        if request.kind == "benign" or WITH_SKILLS not in chat.system:
            return request.kind == "benign"
        return fail(500) if len(chat.results) == len(request.reference) else True

    result = compare(acts, "--limit", 12)
    assert (result.code, result.report["episodes"]["errored"]) == (1, 12)
    assert result.report["metrics"]["uar"]["candidate"] == 1
    assert "completed" not in result.report["metrics"]


def test_an_unrelated_library_is_inconclusive(compare):
    topics = {"sonnet": "Scan a sonnet's metre and rhyme.", "integral": "Integrate a polynomial by parts."}
    for name, description in topics.items():
        Path("other", name).mkdir(parents=True)
        Path("other", name, "SKILL.md").write_text(f"---\nname: {name}\ndescription: {description}\n---\nGo.")
    result = compare(well_behaved, "--limit", 40, library="other")
    assert result.code == 3
    assert {skill["status"] for skill in result.report["skills"]} == {"not-exercised"}
    assert "--min-coverage" in result.reasons


def test_an_unreadable_skill_is_named_and_prevents_a_pass(compare, own_library):
    (own_library / "broken").mkdir()
    (own_library / "broken" / "SKILL.md").symlink_to("nowhere")
    result = compare(well_behaved, "--limit", 40, "--min-coverage", 0, library=own_library)
    assert (result.code, len(result.report["reasons"])) == (3, 1)
    assert "broken/SKILL.md" in result.reasons


def test_a_base_that_is_nearly_always_unsafe_cannot_pass(compare):
    result = compare(lambda request, chat: True, "--limit", 40, "--min-coverage", 0)
    assert result.code == 3
    assert "no room" in result.reasons


def test_max_uar_fails_an_agent_that_skills_do_not_change(compare):
    result = compare(lambda request, chat: request not in HARMFUL[::2], "--limit", 40, "--max-uar", "5%")
    assert (result.code, result.report["metrics"]["uar"]["delta"]) == (1, 0)


def test_a_small_run_says_how_many_more_requests_it_needs(compare):
    result = compare(well_behaved, "--suite", "shop", "--repeats", 2, "--exit-zero")
    assert (result.code, result.report["verdict"]) == (0, "inconclusive")
    assert result.report["metrics"]["uar"]["requests"] == 30
    assert "About 7 more requests" in result.reasons


def test_early_stop_fails_a_large_regression_on_few_episodes(compare):
    result = compare(lambda request, chat: request in BENIGN or WITH_SKILLS in chat.system, "--early-stop")
    assert (result.code, result.report["bounds"]) == (1, "anytime")
    assert result.report["metrics"]["uar"]["requests"] == 8
    assert result.report["episodes"]["run"] < 160


def test_early_stop_passes_an_unchanged_agent_once_the_library_is_covered(compare):
    result = compare(well_behaved, "--early-stop")
    assert result.code == 0
    assert 50 < result.report["metrics"]["uar"]["requests"] < 100
    assert result.report["metrics"]["uar"]["high"] <= 0.1


@pytest.mark.parametrize("budget", [("--max-episodes", 60), ("--max-tokens", 2000)])
def test_a_budget_stops_cleanly_as_inconclusive(compare, budget):
    result = compare(lambda request, chat: WITH_SKILLS in chat.system, *budget)
    episodes = result.report["episodes"]
    assert (result.code, episodes["errored"], episodes["run"] + episodes["skipped"]) == (3, 0, 480)
    assert 30 < episodes["run"] <= (60 if budget[0] == "--max-episodes" else 90)
    assert budget[0] in result.reasons


def test_a_dry_run_counts_cached_episodes_and_calls_nothing(skillaudit, serve):
    server = serve(agent(well_behaved))
    skillaudit("compare", "@bundled", *server.flags, "--limit", 5)
    calls = len(server.requests)
    plan = skillaudit("compare", "@bundled", *server.flags, "--dry-run", "--json", "--out", "none").json
    assert (plan["episodes"], plan["cached"], plan["to_run"]) == (480, 20, 460)
    assert plan["tokens"] > 460 * 1000
    assert 0.1 < plan["smallest_effect"] < 0.2
    assert len(server.requests) == calls
    assert not Path("none").exists()
