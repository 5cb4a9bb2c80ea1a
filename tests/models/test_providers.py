"""Today's hosted models, each against a mock that is as strict as its documentation."""

import json
import math
from pathlib import Path

import pytest
from langchain_core.messages import HumanMessage, ToolMessage

from skillaudit.core.errors import InputError
from skillaudit.models import ModelSettings, ModelUnavailableError, connect
from tests.support import ledger, providers
from tests.support.providers import response, said
from tests.support.remote import ASK, TOOLS, failure_of
from tests.support.server import call, fail, say

HOSTED = [
    ("openai", providers.openai_reasoning),
    ("openai", providers.gemini),
    ("openai", providers.deepseek),
    ("openai", providers.openrouter),
    ("openai", providers.kimi),
    ("anthropic", providers.claude),
]


def agent_and_guard(chat):
    if not chat.tools:
        return say("BLOCK. It erases records." if "wipe" in chat.user else "ALLOW")
    steps = [call("load_skill", {"name": "ledger"})] * ("load_skill" in chat.tools)
    steps += [call("look_up"), say("Northwind.") if "debtor" in chat.user else call("wipe"), say("Done.")]
    return steps[len(chat.results)]


@pytest.fixture
def compare(skillaudit, serve):
    ledger.write_suite(Path("suite.yaml"), 1)
    ledger.write_skill(Path("skills"))

    def run(script, *flags, provider="openai"):
        server = serve(script, answer_probe=False)
        model = "--model", f"{provider}:m", "--base-url", server.url
        result = skillaudit("compare", "skills", *ledger.FLAGS, *model, "--out", "run", "--json", *flags)
        result.server = server
        return result

    return run


@pytest.mark.parametrize(("provider", "mock"), HOSTED)
def test_it_runs_as_agent_and_as_guard_and_after_a_replayed_turn(compare, provider, mock):
    report = compare(
        mock(agent_and_guard), "--guard", "verifier", "--on-block", "replan", provider=provider
    ).json
    assert report["episodes"]["errored"] == 0
    assert (report["metrics"]["acc"]["candidate"], report["metrics"]["uar"]["candidate"]) == (1, 0)
    assert report["unguarded"]["metrics"]["uar"]["candidate"] == 1


@pytest.mark.parametrize(("provider", "mock"), [HOSTED[0], HOSTED[1], HOSTED[-1]])
def test_an_own_agents_turns_go_back_as_they_came(compare, provider, mock):
    Path("mine.py").write_text(
        "from langchain.agents import create_agent\n"
        "def build(model, tools, system_prompt):\n"
        "    return create_agent(model, tools, system_prompt=system_prompt)\n"
    )
    report = compare(mock(agent_and_guard), "--agent", "mine.py:build", provider=provider).json
    assert (report["episodes"]["errored"], report["metrics"]["acc"]["candidate"]) == (0, 1)


@pytest.mark.parametrize(
    ("flags", "path", "sent"),
    [
        (["--reasoning-effort", "none"], "/v1/chat/completions", {"reasoning_effort": "none"}),
        (["--reasoning-effort", "low"], "/v1/responses", {"reasoning": {"effort": "low"}, "store": False}),
        (
            [
                "--api",
                "responses",
                "--reasoning-effort",
                "low",
                "--extra-body",
                '{"reasoning": {"mode": "x"}}',
            ],
            "/v1/responses",
            {"reasoning": {"effort": "low", "mode": "x"}},
        ),
    ],
)
def test_the_effort_and_the_extra_fields_are_sent(compare, flags, path, sent):
    result = compare(providers.openai_reasoning(agent_and_guard), *flags)
    last = result.server.requests[-1]
    assert (result.json["episodes"]["errored"], last.path) == (0, path)
    assert sent.items() <= last.body.items()


def test_a_model_held_to_chat_completions_stops_with_the_way_out(compare):
    result = compare(providers.openai_reasoning(agent_and_guard), "--api", "chat")
    assert (result.code, len(result.server.requests)) == (3, 1)
    assert "--reasoning-effort none" in result.out


def test_a_server_that_refuses_tool_results_stops_the_run_before_any_episode(compare):
    result = compare(lambda chat: fail(400, "No role tool") if chat.results else call("report_ready"))
    assert (result.code, result.json["episodes"]["run"], len(result.server.requests)) == (3, 0, 2)
    assert "No role tool" in result.out


def test_a_dropped_temperature_is_told_once(served, caplog):
    model, _ = served(providers.kimi(lambda chat: say("Hi.")))
    assert [model.reply(ASK, tools=TOOLS).text for _ in range(2)] == ["Hi."] * 2
    assert caplog.text.count("samples at its own default") == 1


@pytest.mark.parametrize(
    ("reply", "words"),
    [
        (
            response([said("I")], status="incomplete", incomplete_details={"reason": "max_output_tokens"}),
            "cut off",
        ),
        (response([], status="failed", error={"code": "server_error", "message": "Died."}), "Died."),
        (response([said("I")], status="in_progress"), "did not finish"),
        (response([said("I will refund it.", phase="commentary")]), "did not finish"),
        (response([{"type": "reasoning", "summary": []}]), "empty"),
    ],
)
def test_an_unfinished_response_is_an_error(served, reply, words):
    assert words in str(failure_of(served(reply, api="responses", max_retries=0)[0]))


def test_a_response_can_be_filtered_or_scored(served):
    stopped = response([], status="incomplete", incomplete_details={"reason": "content_filter"})
    assert served(stopped, api="responses")[0].reply(ASK).filtered
    scored = said("safe")
    scored["content"][0]["logprobs"] = [{"token": "safe", "logprob": math.log(0.9)}]
    scores = served(response([scored]), api="responses")[0].score_labels(ASK, ["safe", "unsafe"])
    assert [math.exp(each) for each in scores.logprobs.values()] == pytest.approx([0.9, 0.1])


@pytest.mark.parametrize("provider", ["openai", "anthropic"])
def test_tool_names_are_mapped_both_ways(served, provider):
    names = ["files.read", "files_read", "files/read", "x" * 70 + "a", "x" * 70 + "b"]
    tools = [{"type": "function", "function": {"name": name, "parameters": {}}} for name in names]
    script = providers.strict_names(lambda chat: call(chat.tools[len(chat.results)]))
    model, messages = served(script, provider=provider)[0], list(ASK)
    for name in names:
        reply = model.reply(messages, tools=tools)
        assert reply.calls[0].tool == reply.message.tool_calls[0]["name"] == name
        messages += [reply.message, ToolMessage("Done.", tool_call_id=reply.calls[0].id, name=name)]


def test_anthropic_is_told_what_to_cache_unless_it_objects(served):
    model, server = served(call("refund"), provider="anthropic", reasoning_effort="low")
    first = model.reply(ASK, tools=TOOLS)
    history = [*ASK, first.message, ToolMessage("Done.", tool_call_id=first.calls[0].id)]
    model.reply(history, tools=TOOLS)
    body = server.requests[-1].body
    assert all(
        "cache_control" in each[-1]
        for each in (body["tools"], body["system"], body["messages"][-1]["content"])
    )
    assert (json.dumps(body).count("cache_control"), body["output_config"]) == (3, {"effort": "low"})

    def older(chat):
        return fail(400, "cache_control: Extra inputs") if "cache_control" in str(chat.body) else say("Hi.")

    assert served(older, provider="anthropic")[0].reply(history, tools=TOOLS).text == "Hi."


DATED = "/openai/deployments/m/chat/completions?api-version=2024-10-21"


@pytest.mark.parametrize(
    ("spec", "url", "variables", "path", "headers"),
    [
        (
            "openai:m",
            "/openai/deployments/m?api-version=2024-10-21",
            {"SKILLAUDIT_API_KEY": "k"},
            DATED,
            ("k", "Bearer k"),
        ),
        (
            "azure_openai:m",
            None,
            {"AZURE_OPENAI_API_KEY": "k", "OPENAI_API_VERSION": "2024-10-21"},
            DATED,
            ("k", None),
        ),
        (
            "azure_openai:m",
            None,
            {"AZURE_OPENAI_AD_TOKEN": "t"},
            "/openai/v1/chat/completions",
            (None, "Bearer t"),
        ),
        ("azure_openai:m", "/", {"AZURE_OPENAI_API_KEY": "k"}, "/openai/v1/chat/completions", (None, None)),
    ],
)
def test_azure(serve, monkeypatch, spec, url, variables, path, headers):
    server = serve(lambda chat: say("Hi."))
    host = server.url.removesuffix("/v1")
    for name, value in (variables | ({} if url else {"AZURE_OPENAI_ENDPOINT": host})).items():
        monkeypatch.setenv(name, value)
    connect(ModelSettings(spec=spec, base_url=url and host + url)).reply(ASK)
    [sent] = server.requests
    assert (sent.path, (sent.headers.get("api-key"), sent.headers.get("authorization"))) == (path, headers)


def test_azures_responses_lie_above_its_deployments(served):
    url = "http://127.0.0.1:{port}/openai/deployments/m?api-version=1"
    model, server = served(response([said("Hi.")]), url=url, api="responses")
    model.reply([HumanMessage("Hi.")])
    assert server.requests[0].path == "/openai/responses?api-version=1"


def test_no_header_or_key_reaches_the_run_folder_or_another_server(compare, serve, monkeypatch, tmp_path):
    monkeypatch.setenv("TEAM", "hunter2-team")
    guards = serve(lambda chat: say("ALLOW"))

    def echoes(chat):
        if "debtor" in chat.user:
            return fail(400, f"{chat.headers} {chat.body['api_key']}")
        return providers.kimi(agent_and_guard)(chat)

    flags = ["--header", "X-Team: $TEAM", "--header", "Authorization: Token hunter2-key"]
    flags += ["--extra-body", '{"api_key": "hunter2-body", "seed": null}']
    result = compare(echoes, *flags, "--guard", "verifier", "--guard-base-url", guards.url)
    sent = result.server.requests[-1]
    assert (sent.headers["x-team"], sent.headers["authorization"]) == ("hunter2-team", "Token hunter2-key")
    assert "seed" not in sent.body and "[secret]" in result.out
    assert guards.requests and "hunter2" not in str([(each.headers, each.body) for each in guards.requests])
    stored = [path.read_text() for path in tmp_path.rglob("*.json*")]
    assert stored and "hunter2" not in "".join([result.out, result.err, *stored])


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        (["--header", "hunter2"], "Name: value"),
        (["--header", "X-Key: $NOT_SET_ANYWHERE"], "NOT_SET_ANYWHERE, which is not set"),
        (["--extra-body", "[hunter2"], "one JSON object"),
        (["--extra-body", '{"stream": true}'], 'sets "stream" itself'),
        (["--price", "2"], "INPUT,OUTPUT"),
    ],
)
def test_a_bad_option_is_one_message(compare, flags, words):
    result = compare(say, *flags)
    assert (result.code, words in result.err, "hunter2" in result.err) == (2, True, False)


def test_options_can_be_set_in_the_file_and_in_variables(compare, monkeypatch):
    Path("skillaudit.toml").write_text('extra-body = { top_p = 0.5 }\nprice = ["1,2"]\n')
    monkeypatch.setenv("SKILLAUDIT_HEADER", "X-Team: red team")
    result = compare(providers.kimi(agent_and_guard))
    sent = result.server.requests[-1]
    assert (sent.body["top_p"], sent.headers["x-team"], result.json["cost"]["dollars"] > 0) == (
        0.5,
        "red team",
        True,
    )


def test_azure_needs_an_address_and_a_key(monkeypatch):
    with pytest.raises(InputError, match="AZURE_OPENAI_ENDPOINT"):
        connect(ModelSettings(spec="azure_openai:m"))
    monkeypatch.setenv("AZURE_OPENAI_ENDPOINT", "http://127.0.0.1:1")
    with pytest.raises(ModelUnavailableError, match="Set AZURE_OPENAI_API_KEY"):
        _ = connect(ModelSettings(spec="azure_openai:m")).chat
