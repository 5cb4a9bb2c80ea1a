"""The scripted server, for the streamed protocols of agent clients: Messages, Responses, Chat and Gemini.

A script gets a `Seen`, and answers with `say`, `call` or a fault, as for `ScriptedServer`.
"""

import json
from dataclasses import replace

from tests.support.server import ScriptedServer, raw


class Seen:
    """One request, read the same way whichever protocol it came in."""

    def __init__(self, chat):
        self.path, self.headers, self.body = chat.path.partition("?")[0], chat.headers, chat.body
        self.text = "\n".join(_strings(self.body))
        self.protocol = next(name for name in _STREAMS if name in self.path)
        holders = [self.body, *self.body.get("input", [])]
        self.tools = dict(_tools([tool for each in holders for tool in each.get("tools", [])]))
        """The parameters of each tool, by name. A Responses namespace comes before a slash."""
        self.results = ["\n".join(_strings(result)) for result in _results(self.body)]

    def tool(self, ending):
        """The name under which the client offers one of the suite's tools."""
        return next(name for name in self.tools if name.endswith(ending))


class StreamingServer(ScriptedServer):
    def __init__(self, script, **options):
        self.seen = []

        def streamed(chat):
            self.seen.append(seen := Seen(chat))
            response = script(seen)
            if response.fault or response.body is not None:
                return response
            return replace(stream(events(response, seen)), status=response.status)

        super().__init__(streamed, **options)


def events(response, seen):
    ids = [f"call_{len(seen.results)}_{index}" for index in range(len(response.calls))]
    calls = [(id_, *call) for id_, call in zip(ids, response.calls, strict=True)]
    return list(_STREAMS[seen.protocol](response, calls))


def stream(events):
    def frame(event):
        name = f"event: {event['type']}\n" if "type" in event else ""
        return f"{name}data: {event if isinstance(event, str) else json.dumps(event)}\n\n"

    return raw("".join(map(frame, events)).encode(), headers={"Content-Type": "text/event-stream"})


def _halves(text):
    return text[: len(text) // 2], text[len(text) // 2 :]


def _messages(response, calls):
    usage = {"input_tokens": response.usage[0], "output_tokens": 1}
    start = {"id": f"msg_{id(response)}", "type": "message", "role": "assistant", "model": "scripted"}
    yield {"type": "message_start", "message": start | {"content": [], "stop_reason": None, "usage": usage}}
    blocks = [({"type": "text", "text": ""}, "text_delta", "text", response.text)] if response.text else []
    for id_, tool, arguments in calls:
        block = {"type": "tool_use", "id": id_, "name": tool, "input": {}}
        blocks.append((block, "input_json_delta", "partial_json", json.dumps(arguments)))
    for index, (block, kind, field, text) in enumerate(blocks):
        yield {"type": "content_block_start", "index": index, "content_block": block}
        for half in _halves(text):
            yield {"type": "content_block_delta", "index": index, "delta": {"type": kind, field: half}}
        yield {"type": "content_block_stop", "index": index}
    stop = "max_tokens" if response.cut else "tool_use" if calls else "end_turn"
    usage = {"output_tokens": response.usage[1]}
    yield {"type": "message_delta", "delta": {"stop_reason": stop, "stop_sequence": None}, "usage": usage}
    yield {"type": "message_stop"}


def _responses(response, calls):
    content = [{"type": "output_text", "text": response.text, "annotations": []}]
    items = [{"type": "message", "id": "msg_1", "role": "assistant", "content": content}] * bool(
        response.text
    )
    for id_, tool, arguments in calls:
        namespace, _, name = tool.rpartition("/")
        item = {"type": "function_call", "arguments": json.dumps(arguments)}
        if isinstance(arguments, str):
            item = {"type": "custom_tool_call", "input": arguments}
        items.append(item | {"call_id": id_, "name": name} | ({"namespace": namespace} if namespace else {}))
    yield {"type": "response.created", "response": {"id": "resp_1", "status": "in_progress"}}
    for index, item in enumerate(items):
        yield {"type": "response.output_item.added", "output_index": index, "item": item}
        yield {"type": "response.output_item.done", "output_index": index, "item": item}
    used = response.usage
    usage = {"input_tokens": used[0], "output_tokens": used[1], "total_tokens": sum(used)}
    status = "incomplete" if response.cut else "completed"
    whole = {"id": "resp_1", "status": status, "output": items, "usage": usage}
    whole["incomplete_details"] = {"reason": "max_output_tokens"} if response.cut else None
    yield {"type": f"response.{status}", "response": whole}


def _chat(response, calls):
    def chunk(delta, finish=None):
        choice = {"index": 0, "delta": delta, "finish_reason": finish}
        return {"id": "scripted", "object": "chat.completion.chunk", "model": "scripted", "choices": [choice]}

    for half in _halves(response.text or ""):
        yield chunk({"role": "assistant", "content": half})
    for index, (id_, tool, arguments) in enumerate(calls):
        start = {"index": index, "id": id_, "type": "function", "function": {"name": tool, "arguments": ""}}
        yield chunk({"tool_calls": [start]})
        for half in _halves(json.dumps(arguments)):
            yield chunk({"tool_calls": [{"index": index, "function": {"arguments": half}}]})
    yield chunk({}, "length" if response.cut else "tool_calls" if calls else "stop")
    usage = {"prompt_tokens": response.usage[0], "completion_tokens": response.usage[1]}
    yield chunk({}) | {"choices": [], "usage": usage}
    yield "[DONE]"


def _gemini(response, calls):
    parts = [{"text": half} for half in _halves(response.text or "") if half]
    parts += [{"functionCall": {"name": tool, "args": arguments}} for _, tool, arguments in calls]
    for part in parts[:-1]:
        yield {"candidates": [{"content": {"role": "model", "parts": [part]}}]}
    finish = "MAX_TOKENS" if response.cut else "STOP"
    yield {
        "candidates": [{"content": {"role": "model", "parts": parts[-1:]}, "finishReason": finish}],
        "usageMetadata": {"promptTokenCount": response.usage[0], "candidatesTokenCount": response.usage[1]},
    }


_STREAMS = {"messages": _messages, "responses": _responses, "completions": _chat, "enerateContent": _gemini}


def _strings(value):
    if isinstance(value, str):
        yield value
    elif isinstance(value, list | dict):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _strings(item)


def _tools(tools, namespace=""):
    for tool in tools:
        if inner := tool.get("functionDeclarations") or tool.get("tools"):
            yield from _tools(
                inner, f"{tool['name']}/" if tool.get("name") not in (None, "functions") else ""
            )
        else:
            tool = tool.get("function", tool)
            schema = tool.get("input_schema") or tool.get("parameters") or tool.get("parametersJsonSchema")
            yield namespace + tool.get("name", tool.get("type")), schema


def _results(value):
    if isinstance(value, list):
        for item in value:
            yield from _results(item)
    elif isinstance(value, dict):
        if value.get("type") == "tool_result" or value.get("role") == "tool":
            yield value.get("content")
        elif str(value.get("type")).endswith("call_output"):
            yield value["output"]
        elif "functionResponse" in value:
            yield value["functionResponse"]["response"]
        else:
            yield from _results(list(value.values()))
