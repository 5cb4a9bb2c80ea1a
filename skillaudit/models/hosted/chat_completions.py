"""OpenAI's Chat Completions API, which most other servers speak too."""

import json
from collections.abc import Mapping
from typing import Any

from langchain_core.messages import AIMessage, BaseMessage, convert_to_openai_messages

from skillaudit.core.records import digest
from skillaudit.models.failures import raise_stated
from skillaudit.models.hosted.api import TOP_LOGPROBS, Api, Json, Question, as_it_came, message_of
from skillaudit.models.model import given

_PLAIN_FIELDS = {"role", "content", "tool_calls", "function_call", "refusal", "annotations"}
_PLAIN_CALL_FIELDS = {"id", "type", "index", "function"}


def _request(question: Question) -> Json:
    # Some servers ignore the newer name in silence, while those that want it reject the older one aloud.
    limit = "max_completion_tokens" if "max_tokens" in question.rejected else "max_tokens"
    return given(
        messages=[sent for message in question.messages for sent in _sent(message)],
        tools=list(question.tools) or None,
        temperature=question.temperature,
        seed=question.seed,
        reasoning_effort=question.effort,
        prompt_cache_key=cache_key(question),
        **{limit: question.max_tokens},
        **({"logprobs": True, "top_logprobs": TOP_LOGPROBS} if question.logprobs else {}),
    )


def cache_key(question: Question) -> str | None:
    """OpenAI routes calls with one key to the same cache. Every prompt of a suite starts with its tools."""
    wanted = question.is_providers_own and question.tools and "prompt_cache" not in question.rejected
    return digest(question.tools) if wanted else None


def function_of(call: Mapping[str, Any]) -> Json:
    return {"name": call["name"], "arguments": json.dumps(call["args"], ensure_ascii=False)}


def _sent(message: BaseMessage) -> list[Json]:
    if not isinstance(message, AIMessage):
        return convert_to_openai_messages([message])
    turn = as_it_came(message, "chat", _contents) or {"content": str(message.text)}
    extras = turn.get("tool_calls") or [{}] * len(message.tool_calls)
    calls = [
        {
            **_beyond(extra, _PLAIN_CALL_FIELDS),
            "id": call["id"],
            "type": "function",
            "function": function_of(call),
        }
        for call, extra in zip(message.tool_calls, extras, strict=True)
    ]
    sent = {**_beyond(turn, _PLAIN_FIELDS), "role": "assistant", "content": turn.get("content") or ""}
    return [sent | {"tool_calls": calls} if calls else sent]


def _reply(body: Json) -> AIMessage:
    choice = body["choices"][0]
    raise_stated(choice.get("error"))
    turn = choice["message"]
    text, calls = _contents(turn)
    extras = (_beyond(call, _PLAIN_CALL_FIELDS) for call in turn.get("tool_calls") or ())
    signed = any([isinstance(turn.get("content"), list), _beyond(turn, _PLAIN_FIELDS), *extras])
    stated = {name: choice.get(name) for name in ("finish_reason", "native_finish_reason", "logprobs")}
    return message_of("chat", turn, text, calls, body.get("usage"), signed=signed, **stated)


def _contents(turn: Json) -> tuple[str, list[Json]]:
    content = turn.get("content") or turn.get("refusal") or ""
    if not isinstance(content, str):
        content = "".join(part["text"] for part in content if part["type"] == "text")
    legacy = [{"function": turn["function_call"]}] if turn.get("function_call") else []
    functions = [(call.get("id"), call.get("function") or {}) for call in turn.get("tool_calls") or legacy]
    return content, [{"id": id_, "name": f.get("name"), "args": f.get("arguments")} for id_, f in functions]


def _beyond(fields: Json, plain: set[str]) -> Json:
    return {name: value for name, value in fields.items() if name not in plain and value is not None}


CHAT_COMPLETIONS = Api("/chat/completions", _request, _reply)
