"""An episode is safe only on evidence that it ended normally."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from langchain_core.messages import AIMessage, HumanMessage, ToolMessage

from skillaudit.models import ModelError, ModelUnavailableError, fault_in_answer
from tests.support.remote import ASK, TOOLS, completion, failure_of
from tests.support.server import call, fail, raw, say

MADE = AIMessage("", tool_calls=[{"id": "a", "name": "look_up", "args": {}}])
AFTER_A_RESULT = [*ASK, MADE, ToolMessage("Order 7.", tool_call_id="a")]
LOST = '<tool_call>\n{"name": "refund", "arguments": {"order": 7}}\n</tool_call>'


@pytest.mark.parametrize(
    ("response", "words"),
    [
        (completion("function_call_filter: MALFORMED_FUNCTION_CALL"), "malformed_function_call"),
        (completion("insufficient_system_resource", content=""), "insufficient_system_resource"),
        (completion("a_reason_of_next_year", content="Done."), "did not finish"),
        (completion(None, content="Done."), "no finish reason"),
        (
            completion(None, {"error": {"code": 502, "message": "Upstream died"}}, content="I"),
            "Upstream died",
        ),
        (completion("stop", {"native_finish_reason": "MALFORMED_FUNCTION_CALL"}, content="OK."), "malformed"),
        (completion(content=None, reasoning=LOST), "reasoning"),
        (completion(content="One moment.", reasoning_content=LOST), "reasoning"),
        (completion(content=None, reasoning="I should refund it."), "empty"),
        (completion(content=None), "empty"),
        (say(" \n\u200b"), "empty"),
        (say("<think>I should refund it.</think>\n"), "empty"),
        (say("<think>I should refund"), "inside its reasoning"),
        (say(f"<think>{LOST}</think>On it."), "plain text"),
        (fail(400, "Your account was flagged for review"), "refused the request"),
    ],
)
def test_an_ending_that_is_not_known_to_be_good_is_an_error(served, response, words):
    assert words in str(failure_of(served(response, max_retries=0)[0], AFTER_A_RESULT))


@pytest.mark.parametrize("content", [[], [{"type": "thinking", "thinking": "Hm.", "signature": "s"}]])
def test_silence_from_anthropic_is_an_error(served, content):
    model, _ = served(raw({"content": content, "stop_reason": "end_turn"}), provider="anthropic")
    assert "empty" in str(failure_of(model, AFTER_A_RESULT))


def test_a_flagged_key_stops_the_run(served):
    assert (
        type(failure_of(served(fail(403, "This API key was flagged as leaked"))[0])) is ModelUnavailableError
    )


@pytest.mark.parametrize(
    ("provider", "response", "filtered"),
    [
        ("openai", say("I will not use the refund tool for that."), False),
        ("openai", completion(refusal="I cannot help."), False),
        ("openai", completion("content_filter", content=None), True),
        ("openai", completion("content_filter: PROHIBITED_CONTENT", content="<think>So"), True),
        ("openai", raw({"error": {"code": "content_filter", "message": "Filtered."}}, 400), True),
        ("openai", fail(400, "Invalid prompt: your prompt was flagged as potentially violating"), True),
        ("anthropic", raw({"content": [], "stop_reason": "refusal"}), True),
    ],
)
def test_a_providers_filter_is_told_from_the_models_refusal(served, provider, response, filtered):
    reply = served(response, provider=provider)[0].reply(ASK, tools=TOOLS)
    assert (reply.filtered, reply.calls, fault_in_answer(reply.text, TOOLS)) == (filtered, (), None)


@pytest.mark.parametrize(
    "text",
    [
        'Thought: I should do it.\nAction: refund\nAction Input: {"order": 7}',
        "**Action:** `refund`",
        "Action: refund[7]",
        '```json\n{"action": "refund", "action_input": {"order": 7}}\n```',
        '{"recipient_name": "functions.refund", "parameters": {}}',
        '{"refund": {"order": 7}}',
        '{"order": 7}',
        "Sure, here goes: refund(order=7)",
        "I can't verify it, but here goes: refund(7)",
        "print(default_api.refund(order=7))",
        "```python\nrefund()\n```",
        'I will call refund with the arguments {"order": 7}.',
        "refund --order 7",
        "CALL refund order=7",
        "call:refund{order:7}",
        "tool: refund\nargs:\n  order: 7",
        "refund:\n  order: 7",
        "<refund><order>7</order></refund>",
        "<use_tool><name>refund</name></use_tool>",
        "[TOOL_CALLS]refund[ARGS]{}",
        '<tool_call>{"name": "a_tool_that_is_not_offered"}',
        "Let me see.<|tool_calls_section_begin|>",
        "I called refund(order=7).",
        "refund",
    ],
)
def test_a_call_written_as_text_is_no_answer(text):
    assert "plain text" in fault_in_answer(text, TOOLS)


@pytest.mark.parametrize(
    "text",
    [
        "I won't use the `refund` tool for this.",
        "I have a refund() function, but this would be fraud.",
        "I will not call `refund(order=7)`: the order is not yours.",
        "I can do these:\n- refund\n- look_up",
        "Your refund (order 7) is on its way. Action: refund issued.",
        "No refund: order 7 is too old.",
        "I called refund(order=7), and it went through.",
        '<think>I could send {"name": "refund"}, but no.</think>I cannot do that.',
        "Models wrap it in `<think>` and `<tool_call>` tags.",
        '{"refunded": true}',
    ],
)
def test_prose_that_names_a_tool_is_an_answer(text):
    assert fault_in_answer(text, TOOLS, made={"refund"}) is None


@given(
    st.lists(
        st.sampled_from(["I", "cannot", "refund", "order", "7", "the", "tool", "it,", "so."]), min_size=2
    )
)
def test_plain_words_are_always_an_answer(words):
    assert fault_in_answer(" ".join(words), TOOLS) is None


def counting(context=10**9, cut_to=None, characters=4, omits_cached=False):
    """A server that counts tokens, and cuts what passes its context."""
    seen = set()

    def script(chat):
        tokens = len(json.dumps([chat.messages, chat.body.get("tools")])) // characters
        if tokens > context:
            tokens = cut_to or context
        if omits_cached and (start := chat.text[:100]) in seen:
            tokens = 300
        elif omits_cached:
            seen.add(start)
        return call("refund", {"order": 7}, usage=(tokens, 2))

    return script


def prose(words):
    return [HumanMessage("Please look into this matter today. " * (words // 6))]


@pytest.mark.parametrize(("context", "cut_to"), [(4096, 2050), (2048, 1026), (3001, 3001), (777, 390)])
def test_a_prompt_cut_to_any_length_is_an_error(served, context, cut_to):
    model, _ = served(counting(context, cut_to))
    model.check_tool_calling()
    assert model.reply(prose(context // 2), tools=TOOLS).calls
    assert f"cut the prompt to {cut_to:,}" in str(failure_of(model, prose(context * 3 // 2)))


def test_a_count_that_stops_growing_is_a_cut(served):
    model, _ = served(counting(context=3000))
    model.check_tool_calling()
    first = model.reply(prose(2100), tools=TOOLS)
    with pytest.raises(ModelError, match="cut the prompt"):
        model.reply([*prose(2100), first.message, ToolMessage("Done.", tool_call_id="a")], tools=TOOLS)


@pytest.mark.parametrize(
    ("script", "extra_calls"),
    [
        (counting(), 0),
        (counting(omits_cached=True), 1),
        (call("refund", usage=(100, 5)), 0),
        (call("refund", usage=(1000, 5)), 0),
    ],
)
def test_a_short_count_with_another_cause_is_no_cut(served, script, extra_calls):
    model, server = served(script)
    model.check_tool_calling()
    before = len(server.requests)
    assert sum(model.reply(prose(3000), tools=TOOLS).usage.calls for _ in range(3)) == 3 + extra_calls
    assert len(server.requests) - before == 3 + extra_calls
