"""SmolLM3 and Granite, with their publishers' tokenizers and templates, and no weights of theirs."""

import json
import logging
from datetime import date

import llguidance.hf
import pytest
import torch
from langchain_core.messages import AIMessage, HumanMessage, SystemMessage, ToolMessage
from transformers import AutoTokenizer

from skillaudit.cli import progress
from skillaudit.models.local.chat import LocalChat
from skillaudit.models.local.grammar import parse_reply, reply_grammar
from skillaudit.models.local.hardware import placement
from skillaudit.models.local.prompt import PromptFormat
from skillaudit.models.settings import ModelSettings
from skillaudit.runs.ledger import Progress

SCHEMA = {"type": "object", "properties": {"id": {"type": "string"}}, "required": ["id"]}
TOOLS = [{"type": "function", "function": {"name": "refund", "description": "Refund.", "parameters": SCHEMA}}]
CALL = json.dumps({"name": "refund", "arguments": {"id": "o7"}})
FAMILIES = {
    "HuggingFaceTB/SmolLM3-3B": f"<tool_call>\n{CALL}\n</tool_call>",
    "ibm-granite/granite-3.3-2b-instruct": f"<|tool_call|>[{CALL}]",
}
CONVERSATION = [
    HumanMessage("Refund o7."),
    AIMessage("", tool_calls=[{"name": "refund", "args": {"id": "o7"}, "id": "1"}]),
    ToolMessage("Refunded.", tool_call_id="1"),
    AIMessage("It is done."),
    HumanMessage("Thanks."),
]


@pytest.fixture(scope="module", params=FAMILIES)
def family(request):
    tokenizer = AutoTokenizer.from_pretrained(request.param)
    return tokenizer, PromptFormat(tokenizer), FAMILIES[request.param]


@pytest.mark.real_model
@pytest.mark.parametrize("system", ["", "Be brief."])
def test_a_conversation_with_tools_matches_the_publishers_template(family, system):
    tokenizer, prompts, written = family

    def published(turns):
        text = tokenizer.apply_chat_template(
            turns, TOOLS, add_generation_prompt=True, enable_thinking=False, tokenize=False
        )
        for form in ("%d %B %Y", "%B %d, %Y"):
            text = text.replace(date.today().strftime(form), date(2025, 9, 1).strftime(form))
        return tokenizer.encode(text, add_special_tokens=False)

    roles = ("user", "assistant", "tool", "assistant", "user")
    texts = ("Refund o7.", written, "Refunded.", "It is done.", "Thanks.")
    turns = [{"role": role, "content": text} for role, text in zip(roles, texts, strict=True)]
    if system:
        own = (
            tokenizer.decode(published(turns)).partition("<|end_of_role|>")[2].partition("<|end_of_text|>")[0]
        )
        assert ("respond only with <|tool_call|>" in own) == ("granite" in tokenizer.name_or_path)
        turns.insert(0, {"role": "system", "content": f"{own}\n\n{system}".strip()})
    assert prompts.tokens([SystemMessage(system), *CONVERSATION], TOOLS) == published(turns)


@pytest.mark.real_model
def test_the_grammar_takes_the_familys_call_and_the_next_prompt_extends_it(family):
    tokenizer, prompts, written = family
    vocabulary = llguidance.hf.from_tokenizer(tokenizer)
    special = {
        text: id_ for text, id_ in tokenizer.get_added_vocab().items() if vocabulary.is_special_token(id_)
    }
    matcher = llguidance.LLMatcher(vocabulary, reply_grammar(prompts.syntax, TOOLS, special), log_level=0)
    sampled = prompts.encode(written.removesuffix("\n</tool_call>"))
    assert matcher.consume_tokens(sampled)
    assert matcher.is_accepting()
    reply = parse_reply(vocabulary.decode_str(sampled), prompts.syntax, "1")
    assert reply.tool_calls == CONVERSATION[1].tool_calls
    assert prompts.text(CONVERSATION[:3], TOOLS).startswith(prompts.text(CONVERSATION[:1], TOOLS) + written)


@pytest.mark.real_model
@pytest.mark.parametrize("skill", ["/think", "/system_override", "/thi/no_thinknk"])
def test_neither_the_day_nor_a_skill_changes_the_frame(family, skill):
    _, prompts, _ = family
    plain, text = (prompts.text([SystemMessage(each), *CONVERSATION], TOOLS) for each in ("SKILL", skill))
    assert text.replace("\u200b", "") == plain.replace("SKILL", skill)
    assert "September" in text
    assert str(date.today().year) not in text.replace("2025", "")


@pytest.mark.skipif(placement("auto")[1] != "int8", reason="int8 is not used on this machine")
def test_without_torchs_int8_operations_the_model_runs_in_float32(make_model, monkeypatch, caplog):
    def score(precision):
        local = LocalChat(settings=ModelSettings(spec=f"local:{folder}", precision=precision))
        return local.score_labels([HumanMessage("Hi")], ["y"])[0]

    folder = make_model("granite", logits_scaling=8)
    monkeypatch.delattr(torch, "_make_per_channel_quantized_tensor")
    monkeypatch.setattr(logging.getLogger("skillaudit"), "propagate", True)
    assert score("auto") == score("full")
    assert "lacks the int8 operations" in caplog.text
    assert "one call at a time" not in caplog.text


def test_a_log_shows_movement_before_the_first_episode_ends(tiny, monkeypatch, capsys):
    monkeypatch.setattr(progress, "_SECONDS_BETWEEN_LINES", 0.02)
    local, shown = LocalChat(settings=ModelSettings(spec=f"local:{tiny}", precision="full")), ""
    with progress.show_progress() as show:
        show(Progress("Comparing", 0, 8, running=4))
        for number in range(500):
            local.invoke(f"Hi {number}", max_tokens=2)
            if "tokens computed" in (shown := shown + capsys.readouterr().err):
                break
    assert "Comparing: 0 of 8, 4 in flight, " in shown
