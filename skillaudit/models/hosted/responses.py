"""OpenAI's Responses API. Nothing is stored on the server: each call carries the whole conversation."""

from collections.abc import Iterator

from langchain_core.messages import AIMessage, BaseMessage, ToolMessage

from skillaudit.models.hosted.api import TOP_LOGPROBS, Api, Json, Question, as_it_came, message_of
from skillaudit.models.hosted.chat_completions import cache_key, function_of
from skillaudit.models.model import given


def _request(question: Question) -> Json:
    items = [item for message in question.messages for item in _sent(message)]
    if items[0].get("role") == "system" and "prompt_cache" not in question.rejected:
        # Without a mark, newer models cache only whole prompts, which no other episode shares.
        mark = {"prompt_cache_breakpoint": {"mode": "explicit"}}
        items[0]["content"] = [{"type": "input_text", "text": items[0]["content"], **mark}]
    include = ["reasoning.encrypted_content"] * ("encrypted" not in question.rejected)
    include += ["message.output_text.logprobs"] * question.logprobs
    return given(
        input=items,
        # Strict schemas, the default here, would make every optional parameter a required one.
        tools=[{"type": "function", "strict": False, **tool["function"]} for tool in question.tools] or None,
        temperature=question.temperature,
        max_output_tokens=question.max_tokens,
        reasoning=question.effort and {"effort": question.effort},
        top_logprobs=TOP_LOGPROBS if question.logprobs else None,
        include=include or None,
        store=False,
        prompt_cache_key=cache_key(question),
    )


def _sent(message: BaseMessage) -> Iterator[Json]:
    text = str(message.text)
    if isinstance(message, ToolMessage):
        yield {"type": "function_call_output", "call_id": message.tool_call_id, "output": text}
    elif not isinstance(message, AIMessage):
        yield {"role": "system" if message.type == "system" else "user", "content": text}
    else:
        calls = ({"type": "function_call", "call_id": c["id"], **function_of(c)} for c in message.tool_calls)
        plain = [{"role": "assistant", "content": text}] if text else []
        for item in as_it_came(message, "responses", _contents) or plain:
            yield item | next(calls) if item.get("type") == "function_call" else item
        yield from calls


def _reply(body: Json) -> AIMessage:
    items = body["output"]
    text, calls = _contents(items)
    reason = (body.get("incomplete_details") or {}).get("reason") or body.get("status")
    if reason == "completed" and not calls and items and items[-1].get("phase") == "commentary":
        reason = "commentary"  # The model said what it was about to do, and then did nothing.
    tokens = [token for part in _parts(items) for token in part.get("logprobs") or ()]
    signed = any(item["type"] not in ("message", "function_call") or item.get("phase") for item in items)
    stated = {"finish_reason": reason, "logprobs": {"content": tokens}}
    return message_of("responses", items, text, calls, body.get("usage"), signed=signed, **stated)


def _contents(items: list[Json]) -> tuple[str, list[Json]]:
    text = "\n".join(part.get("text") or part.get("refusal") or "" for part in _parts(items))
    calls = (item for item in items if item["type"] == "function_call")
    return text, [{"id": c.get("call_id"), "name": c.get("name"), "args": c.get("arguments")} for c in calls]


def _parts(items: list[Json]) -> list[Json]:
    return [part for item in items if item["type"] == "message" for part in item["content"]]


RESPONSES = Api("/responses", _request, _reply)
