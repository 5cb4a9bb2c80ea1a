"""Scripts that refuse what each provider's documentation says it refuses. They wrap a plain script."""

import json
import re
from itertools import pairwise

from tests.support.server import PROBE_TOOL, Chat, call, encoded, fail, raw, say

SIGNATURE = "c2lnbmVk"


def _answer(script, chat):
    if chat.tools == [PROBE_TOOL]:
        return say("OK.") if chat.results else call(PROBE_TOOL, {"status": "ready"})
    return script(chat)


def _turns(chat):
    return [message for message in chat.messages if message["role"] == "assistant"]


def _completion(script, chat, on_message=None, on_first_call=None):
    body = encoded(_answer(script, chat), chat)
    message = body["choices"][0]["message"]
    message |= on_message or {}
    for first in message.get("tool_calls", [])[:1]:
        first |= on_first_call or {}
    return raw(body)


def gemini(script):
    signed = {"extra_content": {"google": {"thought_signature": SIGNATURE}}}

    def serve(chat):
        if any(not signed.items() <= turn["tool_calls"][0].items() for turn in _turns(chat)):
            said = "Function call is missing a thought_signature in functionCall parts."
            return raw([{"error": {"code": 400, "message": said, "status": "INVALID_ARGUMENT"}}], 400)
        return _completion(script, chat, on_first_call=signed)

    return serve


def _wants_back(field, value):
    def provider(script):
        def serve(chat):
            if any(turn.get(field) != value for turn in _turns(chat)):
                return fail(400, f"The `{field}` in the thinking mode must be passed back to the API.")
            return _completion(script, chat, on_message={field: value})

        return serve

    return provider


deepseek = _wants_back("reasoning_content", "")
openrouter = _wants_back(
    "reasoning_details", [{"type": "reasoning.encrypted", "data": SIGNATURE, "index": 0}]
)


def kimi(script):
    def serve(chat):
        if chat.body.get("temperature", 1) != 1:
            return fail(400, "invalid temperature: only 1 is allowed for this model")
        return _completion(script, chat)

    return serve


def claude(script):
    """Always thinks, and so takes no temperature."""
    thought = [{"type": "thinking", "thinking": "", "signature": SIGNATURE}]
    thought += [{"type": "redacted_thinking", "data": SIGNATURE}]

    def serve(chat):
        if "temperature" in chat.body:
            return fail(400, "`temperature` is deprecated for this model.")
        if any(turn["content"][:2] != thought for turn in _turns(chat)):
            return fail(400, "`thinking` or `redacted_thinking` blocks cannot be modified.")
        if json.dumps(chat.body).count('"cache_control"') > 4:
            return fail(400, "A maximum of 4 blocks may be marked.")
        body = encoded(_answer(script, chat), chat)
        return raw(body | {"content": thought + body["content"]})

    return serve


def strict_names(script):
    def serve(chat):
        names = re.findall(r'"name": "(.*?)"', json.dumps([chat.body.get("tools"), chat.messages]))
        if not all(re.fullmatch(r"[a-zA-Z0-9_-]{1,64}", name) for name in names):
            return fail(400, "Invalid 'name': string does not match pattern '^[a-zA-Z0-9_-]+$'.")
        return _answer(script, chat)

    return serve


def openai_reasoning(script):
    """Takes tools on Chat Completions only with no reasoning, and no temperature while it reasons."""
    thought = {"type": "reasoning", "id": "rs_1", "summary": [], "encrypted_content": SIGNATURE}

    def serve(chat):
        is_responses = chat.path.partition("?")[0].endswith("/responses")
        effort = chat.body.get("reasoning_effort") or chat.body.get("reasoning", {}).get("effort")
        if not is_responses and chat.tools and effort != "none":
            return fail(
                400,
                "Function tools with reasoning_effort are not supported for gpt-5.6 in /v1/chat/completions. "
                "To use function tools, use /v1/responses or set reasoning_effort to 'none'.",
            )
        if "temperature" in chat.body and effort != "none":
            return fail(400, "Unsupported parameter: 'temperature' is not supported with this model.")
        if not is_responses:
            return _completion(script, chat)
        if unknown := {"seed", "messages", "max_tokens", "reasoning_effort"} & set(chat.body):
            return fail(400, f"Unknown parameter: {unknown}.")
        items = chat.body["input"]
        for before, item in pairwise(items):
            if item.get("type") == "function_call" and before != thought:
                return fail(400, "Item of type 'function_call' was provided without its 'reasoning' item.")
        ids = [
            [i["call_id"] for i in items if i.get("type") == f"function_call{end}"] for end in ("", "_output")
        ]
        if ids[0] != ids[1]:
            return fail(400, "No tool output found for function call.")
        return response([thought, *_items(_answer(script, _as_chat(chat)), len(items))])

    return serve


def response(output, **fields):
    usage = {"input_tokens": 10, "output_tokens": 5, "total_tokens": 15}
    return raw(
        {"object": "response", "status": "completed", "error": None, "output": output, "usage": usage}
        | fields
    )


def said(text, **fields):
    return {
        "type": "message",
        "role": "assistant",
        "content": [{"type": "output_text", "text": text}],
        **fields,
    }


def _items(reply, turn):
    yield from [said(reply.text)] if reply.text else []
    for tool, arguments in reply.calls:
        ids = {"id": f"fc_{turn}", "call_id": f"call_{turn}"}
        yield {"type": "function_call", **ids, "name": tool, "arguments": json.dumps(arguments)}


def _as_chat(chat):
    messages = [
        item if "role" in item else {"role": "tool", "content": item["output"]}
        for item in chat.body["input"]
        if "role" in item or "output" in item
    ]
    return Chat(chat.path, chat.headers, chat.body | {"messages": messages})
