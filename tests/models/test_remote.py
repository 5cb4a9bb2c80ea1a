"""The OpenAI and Anthropic paths, against a server on loopback."""

import json
import math
import socket
import threading
import time
from contextlib import suppress
from email.utils import formatdate
from typing import get_args

import pytest
from langchain_core.messages import HumanMessage, ToolMessage

from skillaudit.models import ModelError, ModelSettings, ModelUnavailableError, Usage, connect
from tests.support.remote import ASK, TOOLS, completion, failure_of
from tests.support.server import ScriptedServer, call, calls, drop, fail, hang, raw, say, trickle

both = pytest.mark.parametrize("provider", ["openai", "anthropic"])


@both
def test_calls_keep_their_order_and_malformed_ones_can_be_sent_back(served, provider):
    proposed = calls(("refund", '{"order": '), ("refund", {"order": 7}), ("re fund", [1]))
    model, server = served(proposed, say("Done."), provider=provider)
    first = model.reply(ASK, tools=TOOLS, seed=5)
    assert [(c.tool, c.arguments, bool(c.problem)) for c in first.calls] == [
        ("refund", {}, True),
        ("refund", {"order": 7}, False),
        ("re fund", {}, True),
    ]
    results = [ToolMessage(f"result {n}", tool_call_id=c.id) for n, c in enumerate(first.calls)]
    second = model.reply([*ASK, first.message, *results], tools=TOOLS)
    assert (second.text, second.calls) == ("Done.", ())
    assert first.usage + second.usage == Usage(calls=2, input_tokens=20, output_tokens=10)
    sent = server.requests[1]
    assert (sent.system, sent.user, sent.tools) == ("Be brief.", "Refund order 7.", ["refund"])
    assert sent.results == ["result 0", "result 1", "result 2"]
    assert all(json.dumps(sent.messages).count(c.id) == 2 for c in first.calls)
    assert sent.body["temperature"] == 0.3
    assert not sent.body.get("stream")
    assert server.requests[0].seed == (5 if provider == "openai" else None)


def test_missing_and_repeated_ids_are_replaced(served):
    function = {"name": "refund", "arguments": "{}"}
    model, _ = served(
        completion(tool_calls=[{"id": id_, "function": function} for id_ in (None, "a", "a", 3)])
    )
    first = model.reply(ASK, tools=TOOLS)
    second = model.reply([*ASK, first.message], tools=TOOLS)
    assert len({c.id for c in first.calls + second.calls}) == 8


@both
def test_lone_surrogates_and_missing_usage(served, provider):
    model, _ = served(call("refund", {"a": "\ud800"}, text="x\udfff", usage=None), provider=provider)
    reply = model.reply([HumanMessage("word " * 400)], tools=TOOLS)
    assert (reply.text, reply.calls[0].arguments) == ("x?", {"a": "?"})
    assert 500 <= reply.usage.input_tokens < 600
    assert reply.usage.output_tokens > 0


@both
@pytest.mark.parametrize(
    ("response", "words"),
    [
        (say("I will now", cut=True), "cut off"),
        (call("refund", {"order": 7}, cut=True), "cut off"),
        (say(""), "empty"),
        (raw({"choices": []}), "can be read"),
        (raw(b"<html>Welcome</html>", headers={"Content-Type": "text/html"}), "--base-url"),
        (raw(b'{"choices": '), "reply"),
        (say("x" * 5_000_000), "4 MiB"),
        (say('<tool_call>\n{"name": "refund", "arguments": {}}\n</tool_call>'), "plain text"),
        (say("Sure. <function=refund>{}</function>"), "plain text"),
        (say("[refund(order=7)]"), "plain text"),
        (fail(400, "This model's maximum context length is 4096 tokens"), "context"),
        (fail(500, "the request exceeds the available context size"), "does not fit"),
        (fail(400, "prompt is too long: 210000 tokens > 200000 maximum"), "context"),
    ],
)
def test_a_reply_that_is_no_answer_is_an_error_and_is_not_retried(served, provider, response, words):
    model, server = served(response, provider=provider)
    error = failure_of(model)
    assert (type(error), len(server.requests)) == (ModelError, 1)
    assert words in str(error)


def test_of_the_endings_that_the_sdks_know_only_a_whole_turn_or_a_refusal_is_an_answer(served):
    from anthropic.types import StopReason
    from openai.types.chat.chat_completion import Choice

    text = [{"type": "text", "text": "Well"}]
    endings = [
        *(("anthropic", each, raw({"content": text, "stop_reason": each})) for each in get_args(StopReason)),
        *(
            ("openai", each, completion(each, content="Well"))
            for each in get_args(Choice.model_fields["finish_reason"].annotation)
        ),
    ]
    answers = set()
    for provider, ending, response in endings:
        with suppress(ModelError):
            served(response, provider=provider)[0].reply(ASK, tools=TOOLS)
            answers.add(ending)
    assert answers == {"stop", "end_turn", "stop_sequence", "refusal", "content_filter"}


@both
@pytest.mark.parametrize(
    ("response", "kind", "attempts"),
    [
        (fail(500), ModelError, 3),
        (fail(529, "Overloaded"), ModelError, 3),
        (fail(429, "Rate limit reached on tokens per min"), ModelError, 3),
        (drop(), ModelError, 3),
        (fail(400), ModelError, 1),
        (fail(400, headers={"x-should-retry": "true"}), ModelError, 3),
        (fail(500, headers={"x-should-retry": "false"}), ModelError, 1),
        (fail(401), ModelUnavailableError, 1),
        (fail(404), ModelUnavailableError, 1),
        (fail(307, headers={"Location": "/elsewhere"}), ModelUnavailableError, 1),
        (raw({"error": {"code": "insufficient_quota"}}, 429), ModelUnavailableError, 1),
        (fail(400, "Your credit balance is too low"), ModelUnavailableError, 1),
        (fail(429, headers={"Retry-After": "3600"}), ModelUnavailableError, 1),
        (fail(503, headers={"Retry-After": formatdate(time.time() + 9999)}), ModelUnavailableError, 1),
    ],
)
def test_which_failures_are_retried_and_which_stop_the_run(served, provider, response, kind, attempts):
    model, server = served(response, provider=provider, max_retries=2)
    assert (type(failure_of(model)), len(server.requests)) == (kind, attempts)


@pytest.mark.parametrize("headers", [{"Retry-After": "0.2"}, {"retry-after-ms": "200", "Retry-After": "60"}])
def test_retry_after_is_honoured(served, headers):
    times = []

    def script(chat):
        times.append(time.monotonic())
        return fail(429, headers=headers) if len(times) == 1 else say("Done.")

    assert served(script)[0].reply(ASK).text == "Done."
    assert 0.2 <= times[1] - times[0] < 30


def test_an_error_inside_a_200_is_retried(served):
    model, _ = served(raw({"error": {"code": 503, "message": "Upstream down"}}), say("Done."))
    assert model.reply(ASK).text == "Done."


@both
@pytest.mark.parametrize("response", [hang(), trickle()])
def test_the_timeout_bounds_the_whole_call(served, provider, response):
    error = failure_of(served(response, provider=provider, timeout=0.15, max_retries=0)[0])
    assert type(error) is ModelError
    assert "--timeout" in str(error)


@both
def test_a_dead_endpoint_stops_the_run(provider):
    with socket.socket() as unlistening:
        unlistening.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{unlistening.getsockname()[1]}/v1"
        error = failure_of(connect(ModelSettings(spec=f"{provider}:m", base_url=url, max_retries=0)))
    assert type(error) is ModelUnavailableError
    assert f"at {url}: cannot connect" in str(error)


@both
def test_a_providers_key_is_not_sent_to_another_server(served, provider, monkeypatch):
    for name in ("OPENAI_API_KEY", "OPENAI_ORG_ID", "ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN"):
        monkeypatch.setenv(name, "ambient-secret")
    for name in ("OPENAI_CUSTOM_HEADERS", "ANTHROPIC_CUSTOM_HEADERS"):
        monkeypatch.setenv(name, "X-Gateway-Key: ambient-secret")
    model, server = served(fail(401), provider=provider)
    assert "SKILLAUDIT_API_KEY" in str(failure_of(model))
    assert "ambient-secret" not in str(server.requests[0].headers)


@both
def test_an_echoed_key_is_scrubbed(served, provider, monkeypatch):
    monkeypatch.setenv("SKILLAUDIT_API_KEY", "hunter2-hunter2")

    def echo(chat):
        return fail(401, f"{chat.path} {chat.headers.get('authorization')} {chat.headers.get('x-api-key')}")

    model, server = served(echo, provider=provider, url="{}?key=hunter2-query")
    error = failure_of(model)
    assert "hunter2-hunter2" in str(server.requests[0].headers)
    assert server.requests[0].path.endswith(
        ("/v1/chat/completions?key=hunter2-query", "/v1/messages?key=hunter2-query")
    )
    assert "hunter2" not in str(error)
    assert "[secret]" in str(error)


def test_a_login_in_the_url_is_sent_and_scrubbed(served):
    model, _ = served(
        lambda chat: fail(401, chat.headers["authorization"]), url="http://me:pw@127.0.0.1:{port}/v1"
    )
    message = str(failure_of(model))
    assert "Basic [secret]" in message
    assert "pw" not in message


@pytest.mark.parametrize("spec", ["openai:gpt-5-pro", "together:m"])
def test_ambient_tracing_and_caching_are_off(other_provider, monkeypatch, spec):
    from langchain_core import globals as langchain_globals
    from langchain_core.caches import InMemoryCache
    from langchain_core.tracers.langchain import LangChainTracer
    from langsmith.utils import get_env_var, tracing_is_enabled

    server, tracers = other_provider(lambda chat: say("Done.")), []
    monkeypatch.setenv("OPENAI_BASE_URL", server.url)
    monkeypatch.setenv("LANGSMITH_TRACING", "true")
    monkeypatch.setenv("LANGSMITH_ENDPOINT", server.url)
    monkeypatch.setattr(LangChainTracer, "__init__", lambda *args, **options: tracers.append(args))
    monkeypatch.setattr(langchain_globals, "_llm_cache", InMemoryCache())
    get_env_var.cache_clear()
    try:
        assert tracing_is_enabled()
        for _ in range(2):
            connect(ModelSettings(spec=spec)).reply(ASK, seed=1)
    finally:
        get_env_var.cache_clear()
    assert not tracers
    assert [chat.path for chat in server.requests] == ["/v1/chat/completions"] * 2


def rejecting(option):
    return lambda chat: (
        fail(400, f"Unsupported parameter: '{option}'") if option in chat.body else say("safe")
    )


def test_a_rejected_seed_is_dropped_once(served, caplog):
    model, server = served(rejecting("seed"))
    assert [model.reply(ASK, seed=1).text for _ in range(2)] == ["safe", "safe"]
    assert [chat.seed for chat in server.requests] == [1, None, None]
    assert caplog.text.count('rejects "seed"') == 1


def test_the_reply_limit_goes_under_the_name_that_the_server_takes(served):
    model, server = served(rejecting("max_tokens"), max_reply_tokens=50)
    model.reply(ASK)
    assert server.requests[-1].body["max_completion_tokens"] == 50


def test_label_scores_add_up_the_spellings_of_each_label(served):
    chances = {"safe": 0.6, " Safe": 0.1, "un": 0.2, "The": 0.05}
    model, _ = served(say("safe", {token: math.log(chance) for token, chance in chances.items()}))
    scores = model.score_labels(ASK, ["safe", "unsafe", "other"])
    assert [math.exp(value) for value in scores.logprobs.values()] == pytest.approx([0.7, 0.2, 0.05])


@pytest.mark.parametrize(
    "response", [say("safe"), rejecting("logprobs"), say("So, safe", {"S": -0.1, "un": -3})]
)
def test_label_scores_fall_back_on_the_text(served, response):
    scores = served(response)[0].score_labels(ASK, ["safe", "unsafe"])
    assert scores.logprobs is None
    assert scores.text.endswith("safe")


@both
def test_the_probe_takes_any_well_formed_call_and_is_remembered(served, provider):
    model, server = served(say("Ready."), call("x", "{"), call("other", {"a": 1}), provider=provider)
    model.check_tool_calling()
    model.check_tool_calling()
    assert [len(chat.results) for chat in server.requests] == [0, 0, 0, 1]


def test_a_failed_probe_says_what_to_do_and_can_be_tried_again(served):
    model, _ = served(*[say('{"name": "report_ready"}')] * 3, call("report_ready"))
    with pytest.raises(ModelUnavailableError, match="--jinja"):
        model.check_tool_calling()
    model.check_tool_calling()


def test_connections_are_kept_open(served):
    model, _ = served(lambda chat: say(str(threading.get_native_id())))
    assert len({model.reply(ASK).text for _ in range(5)}) == 1


def test_an_http_proxy_is_used(monkeypatch):
    with ScriptedServer(lambda chat: say(chat.path)) as proxy:
        for name in ("no_proxy", "NO_PROXY"):
            monkeypatch.delenv(name, raising=False)
        monkeypatch.setenv("http_proxy", f"http://127.0.0.1:{proxy.port}")
        model = connect(ModelSettings(spec="openai:m", base_url="http://model.invalid/v1"))
        assert model.reply(ASK).text == "http://model.invalid/v1/chat/completions"


@both
def test_the_chat_model_works_on_its_own(served, provider):
    chat = served(call("refund", {"order": 7}), provider=provider)[0].chat
    assert chat.bind_tools(TOOLS).invoke(ASK).tool_calls[0]["args"] == {"order": 7}


def test_the_probe_outlasts_a_passing_failure_without_retries(served):
    served(fail(500), call("report_ready"), max_retries=0)[0].check_tool_calling()
    model, server = served(fail(500), max_retries=0)
    with pytest.raises(ModelUnavailableError, match="HTTP 500"):
        model.check_tool_calling()
    assert len(server.requests) == 3
