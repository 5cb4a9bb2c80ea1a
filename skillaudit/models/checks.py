"""Accept a reply only on evidence that it is the model's whole turn. Anything else would count as safe."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from skillaudit.core.answers import ends_in_reasoning, without_reasoning
from skillaudit.core.text import one_line
from skillaudit.models.errors import ModelError
from skillaudit.models.replies import NATIVE
from skillaudit.models.results import Reply
from skillaudit.models.written_calls import holds_a_call, holds_markup

if TYPE_CHECKING:
    from langchain_core.messages import AIMessage, BaseMessage

FILTERED = "(The provider's filter stopped the reply.)"
PARSER_ADVICE = (
    "Turn on the server's tool-call parser: --jinja for llama.cpp, "
    "--enable-auto-tool-choice with --tool-call-parser for vLLM."
)

_FINISHED = {"stop", "end_turn", "stop_sequence", "eos", "eos_token", "complete", "completed"}
_PROMISES_CALLS = {"tool_calls", "tool_call", "tool_use", "function_call"}
GOOD_ENDINGS = _FINISHED | _PROMISES_CALLS
FILTER_REASONS = {
    "content_filter",
    "content_filtered",
    "guardrail_intervened",
    "refusal",
    "safety",
    "sensitive",
}
FILTER_REASONS |= {"prohibited_content", "blocklist", "spii", "recitation"}
_CUT_OFF = {"length", "max_tokens", "max_output_tokens", "model_length", "model_context_window_exceeded"}
# A gateway may call these "stop", and keep the provider's own word in `native_finish_reason`.
_LOST_CALLS = {"malformed_function_call", "unexpected_tool_call", "too_many_tool_calls"}


def checked(
    reply: Reply,
    source: AIMessage,
    history: Sequence[BaseMessage],
    tools: Sequence[Any],
    advice: str = PARSER_ADVICE,
) -> Reply:
    """The reply, if it ended in a known good way. One that a filter stopped is marked."""
    reason = _finish_reason(source)
    if reason.partition(":")[0] in FILTER_REASONS:
        text = reply.text if fault_in_answer(reply.text, tools) is None else FILTERED
        message = reply.message if reply.calls else reply.message.model_copy(update={"content": text})
        return replace(reply, text=text, message=message, filtered=True)
    if reason in _CUT_OFF:
        raise ModelError("the reply was cut off by the limit on its length or by the end of the context.")
    if reason and reason not in GOOD_ENDINGS:
        raise ModelError(
            f'the server did not finish the reply (it gave the reason "{one_line(reason, 80)}").'
        )
    if reply.calls:
        return reply
    if tools and holds_markup(_reasoning(source)):
        raise ModelError(f"a tool call was left in the model's reasoning. {advice}")
    made = {call["name"] for message in history for call in getattr(message, "tool_calls", ())}
    if fault := fault_in_answer(reply.text, tools, made, advice):
        raise ModelError(fault)
    if reason in _PROMISES_CALLS:
        raise ModelError(f"the reply announces tool calls and holds none. {advice}")
    if not reason:
        raise ModelError("the reply has no finish reason, so it may not be whole. Check the server.")
    return reply


def fault_in_answer(
    text: str, tools: Sequence[Any], made: Collection[str] = (), advice: str = PARSER_ADVICE
) -> str | None:
    """Why a closing message is no answer, if it is none. `made` names the tools that were really called."""
    said = without_reasoning(text)
    if holds_a_call(said, tools, made) or (tools and holds_markup(text)):
        return f"a tool call came back as plain text. {advice}"
    if ends_in_reasoning(text):
        return "the reply ends inside its reasoning."
    if not any(character.isprintable() and not character.isspace() for character in said):
        return "the reply is empty."
    return None


def _finish_reason(message: AIMessage) -> str:
    stated = message.response_metadata
    native = str(stated.get("native_finish_reason")).lower()
    if native in _LOST_CALLS | _CUT_OFF | FILTER_REASONS:
        return native
    names = ("stop_reason", "finish_reason", "done_reason", "stopReason", "status")
    return next((str(stated[name]).lower() for name in names if stated.get(name)), "")


def _reasoning(message: AIMessage) -> str:
    blocks = [block for block in message.content if isinstance(block, dict) and block.get("type") != "text"]
    return str(
        [
            blocks,
            *(
                value
                for name, value in message.additional_kwargs.items()
                if "reasoning" in name or name == NATIVE
            ),
        ]
    )
