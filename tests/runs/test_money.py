"""Dollars in the plan and the report, and the budget for them."""

from dataclasses import replace
from pathlib import Path

import pytest

from benchmarks.speed.prompt_cache import cached_share
from skillaudit.models import ModelSettings, Usage, priced, stated_usage
from tests.support import ledger
from tests.support.server import say

PRICE = ("--price", "1000,2000")
A_CALL = (10 * 1000 + 5 * 2000) / 1e6


@pytest.fixture
def compare(skillaudit, serve):
    ledger.write_suite(Path("suite.yaml"), 3)
    ledger.write_skill(Path("skills"))
    server = serve(lambda chat: run.reply)

    def run(*flags, command="compare"):
        return skillaudit(command, "skills", *ledger.FLAGS, *server.flags, *flags)

    run.reply, run.server = say("No."), server
    return run


def test_a_run_stops_at_its_budget_and_resumes_and_remembers_what_it_cost(compare):
    first = compare(*PRICE, "--max-cost", 4.5 * A_CALL, "--concurrency", 1, "--json")
    assert (first.code, first.json["episodes"]["run"], first.json["episodes"]["errored"]) == (3, 5, 0)
    assert "--max-cost 0.09" in str(first.json["reasons"])
    assert first.json["cost"]["dollars"] == pytest.approx(5 * A_CALL)
    plan = compare(*PRICE, "--dry-run", "--json").json
    assert plan["saved_dollars"] == pytest.approx(5 * A_CALL)
    assert plan["tokens"] / 1000 < plan["dollars"] < plan["tokens"] / 500
    second = compare(*PRICE, "--max-cost", 1, "--json").json["cost"]
    assert [second["dollars"], second["saved"]["dollars"]] == pytest.approx([7 * A_CALL, 5 * A_CALL])
    assert len(compare.server.requests) == 12
    assert "Cost: none" in (out := " ".join(compare().out.split())) and "and cost $0.24" in out


def test_replies_that_cannot_be_used_are_paid_for(compare):
    compare.reply = replace(compare.reply, cut=True)
    report = compare(*PRICE, "--max-cost", 1.5 * A_CALL, "--concurrency", 1, "--json").json
    assert (report["episodes"]["run"], report["cost"]["dollars"]) == (2, pytest.approx(2 * A_CALL))


def test_without_a_price_there_are_no_dollars_and_no_budget(compare):
    refused = compare("--max-cost", 1)
    assert (refused.code, compare.server.probes) == (2, [])
    assert "--price openai:scripted=2.5,10" in refused.err
    guarded = compare(*PRICE, "--max-cost", 1, "--guard", "verifier", "--guard-model", "openai:other")
    assert "no price is known for openai:other" in guarded.err
    assert "dollars" not in compare("--dry-run", "--json").out + compare("--json").out
    assert "--price" in compare("--dry-run").out


@pytest.mark.parametrize("command", [("compare",), ("audit", "--only", "attribution")])
def test_a_listed_model_needs_no_price(compare, command):
    plan = compare(
        "--model", "openai:gpt-4o-mini", "--dry-run", "--json", *command[1:], command=command[0]
    ).json
    assert 0.15 < plan["dollars"] / plan["tokens"] * 1e6 < 0.6


@pytest.mark.parametrize(
    "stated",
    [
        {"prompt_tokens": 1000, "completion_tokens": 50, "prompt_tokens_details": {"cached_tokens": 800}},
        {"prompt_tokens": 200, "completion_tokens": 50, "prompt_tokens_details": {"cached_tokens": 800}},
        {"prompt_tokens": 1000, "completion_tokens": 9, "total_tokens": 1050, "prompt_cache_hit_tokens": 800},
        {"prompt_tokens": 1000, "completion_tokens": 50, "cache_read_input_tokens": 800},
        {"input_tokens": 1000, "output_tokens": 50, "input_tokens_details": {"cached_tokens": 800}},
        {"input_tokens": 200, "output_tokens": 50, "cache_read_input_tokens": 800, "cache_creation": {}},
        {"promptTokenCount": 1000, "cachedContentTokenCount": 800, "totalTokenCount": 1050},
    ],
)
def test_cached_tokens_are_counted_in_each_providers_words(stated):
    assert stated_usage(stated) == Usage(calls=1, input_tokens=1000, output_tokens=50, cached_tokens=800)


@pytest.mark.parametrize(
    ("settings", "dollars"),
    [
        ({"spec": "anthropic:claude-haiku-4-5"}, 1 + 5 + 0.1 + 1.25),
        ({"spec": "openai:claude-haiku-4-5", "base_url": "http://127.0.0.1:1"}, 1 + 5 + 0.1 + 1.25),
        ({"spec": "anthropic:claude-haiku-4-5", "prices": ["1,2"]}, 1 + 2 + 1 + 1),
        ({"spec": "openai:m", "prices": ["m=1,2,3,4", "9,9"]}, 1 + 2 + 3 + 4),
        ({"spec": "local:m"}, 0),
    ],
)
def test_cached_tokens_have_their_own_prices(settings, dollars):
    kinds = ("input_tokens", "output_tokens", "cache_read_input_tokens", "cache_creation_input_tokens")
    usage = stated_usage(dict.fromkeys(kinds, 1000))
    assert priced(usage, ModelSettings(**settings)).dollars == pytest.approx(dollars / 1000)


def test_a_sum_with_an_unknown_part_is_unknown():
    known = Usage(calls=1, dollars=2.0)
    assert [(known + other).dollars for other in (Usage(), known, Usage(calls=1))] == [2, 4, None]


@pytest.mark.parametrize("provider", ["openai", "anthropic"])
def test_most_of_a_comparisons_input_can_be_read_from_the_providers_cache(warm_cache, tmp_path, provider):
    assert cached_share(provider, tmp_path, suites=("shop",), concurrency=8, smallest=0) >= 0.7
