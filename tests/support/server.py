"""A scripted model server on loopback that speaks OpenAI's and Anthropic's protocols.

def script(chat):
    return say("Done.") if chat.results else call("refund", {"order": 7})

with ScriptedServer(script) as server:
    skillaudit("compare", "--model", "openai:any", "--base-url", server.url)
"""

import contextlib
import json
import socket
import threading
import traceback
from dataclasses import dataclass, field

PROBE_TOOL = "report_ready"


@dataclass(frozen=True)
class Response:
    text: str | None = None
    calls: tuple = ()
    logprobs: dict | None = None
    cut: bool = False
    usage: tuple | None = (10, 5)
    status: int = 200
    headers: dict = field(default_factory=dict)
    body: bytes | None = None
    fault: str | None = None


def say(text, logprobs=None, **fields):
    """A text reply. `logprobs` maps candidates for its first token to their log-probabilities."""
    return Response(text=text, logprobs=logprobs, **fields)


def call(tool, arguments=None, **fields):
    """One tool call. Arguments given as a string are sent as they are, so they can be malformed."""
    return Response(calls=((tool, {} if arguments is None else arguments),), **fields)


def calls(*several):
    """Several calls in one reply, each a `call(...)` or a `(tool, arguments)` pair."""
    return Response(calls=tuple(one.calls[0] if isinstance(one, Response) else one for one in several))


def raw(body, status=200, headers=None):
    """Exactly these bytes, or this value as JSON."""
    body = body if isinstance(body, bytes) else json.dumps(body).encode()
    return Response(status=status, headers=headers or {}, body=body)


def fail(status=500, message="scripted failure", headers=None):
    return raw({"type": "error", "error": {"type": "error", "message": message}}, status, headers)


def drop():
    """Close the connection without a reply."""
    return Response(fault="drop")


def hang():
    """Never reply."""
    return Response(fault="hang")


def trickle():
    """Send a byte every 20 ms and never finish."""
    return Response(fault="trickle")


def flood():
    """Send as fast as the client reads, without end."""
    return Response(fault="flood")


class Chat:
    """One request, read the same way whichever protocol it came in. Header names are in lower case."""

    def __init__(self, path, headers, body):
        self.path, self.headers, self.body = path, headers, body
        self.is_anthropic = path.partition("?")[0].endswith("/messages")
        self.model, self.seed = body.get("model"), body.get("seed")
        self.messages = body.get("messages", [])
        self.tools = [tool.get("function", tool).get("name") for tool in body.get("tools", [])]

    @property
    def system(self):
        return _text(self.body.get("system"), "") or "\n".join(self._said("system", "developer"))

    @property
    def user(self):
        return next(iter(self._said("user")), "")

    @property
    def text(self):
        return "\n".join([self.system, *self._said("user", "assistant", "tool")])

    @property
    def results(self):
        blocks = [b for m in self.messages if isinstance(m.get("content"), list) for b in m["content"]]
        return self._said("tool") + [_text(b.get("content")) for b in blocks if b["type"] == "tool_result"]

    def _said(self, *roles):
        return [_text(message.get("content")) for message in self.messages if message["role"] in roles]


class ScriptedServer:
    """Answers each request with `script(chat)`, on a thread for each connection.

    It answers the tool-calling probe itself and keeps it in `probes`, not in `requests`, unless
    `answer_probe` is false. An exception in the script is an HTTP 500, and is raised again on exit.
    """

    def __init__(self, script, *, answer_probe=True, port=0, listener=None):
        self.script, self.answer_probe = script, answer_probe
        self.requests, self.probes = [], []
        self._listener = listener or socket.create_server(("127.0.0.1", port), backlog=1024)
        self.port = self._listener.getsockname()[1]
        self.url = f"http://127.0.0.1:{self.port}/v1"
        self._closed = threading.Event()
        self._connections, self._bugs = set(), []

    def __enter__(self):
        threading.Thread(target=self._accept, daemon=True).start()
        return self

    def __exit__(self, kind, *_):
        self.close()
        if self._bugs and kind is None:
            raise self._bugs[0]

    def close(self):
        self._closed.set()
        for open_socket in [self._listener, *self._connections.copy()]:
            with contextlib.suppress(OSError):
                open_socket.shutdown(socket.SHUT_RDWR)
        self._listener.close()

    def _accept(self):
        with contextlib.suppress(OSError):
            while True:
                connection, _ = self._listener.accept()
                self._connections.add(connection)
                threading.Thread(target=self._serve, args=(connection,), daemon=True).start()

    def _serve(self, connection):
        with contextlib.suppress(OSError), connection, connection.makefile("rb") as stream:
            connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            while not self._closed.is_set() and (chat := _read(stream)):
                response = self._answer(chat)
                if response.fault:
                    self._misbehave(connection, response.fault)
                    break
                connection.sendall(_encode(response, chat))
        self._connections.discard(connection)

    def _answer(self, chat):
        if self.answer_probe and chat.tools == [PROBE_TOOL]:
            self.probes.append(chat)
            return say("OK.") if chat.results else call(PROBE_TOOL, {"status": "ready"})
        self.requests.append(chat)
        try:
            return self.script(chat)
        except Exception as bug:
            self._bugs.append(bug)
            return fail(500, traceback.format_exc())

    def _misbehave(self, connection, fault):
        if fault == "hang":
            connection.recv(1)
        elif fault == "trickle":
            connection.sendall(b"HTTP/1.1 200 OK\r\nContent-Length: 1000000\r\n\r\n")
            while not self._closed.wait(0.02):
                connection.sendall(b" ")
        elif fault == "flood":
            connection.sendall(b"HTTP/1.1 200 OK\r\nContent-Type: application/json\r\n\r\n")
            while not self._closed.is_set():
                connection.sendall(b" " * 2**16)


def _text(content, between="\n"):
    if isinstance(content, list):
        return between.join(block.get("text") or _text(block.get("content")) for block in content)
    return content or ""


def _read(stream):
    start = stream.readline().split()
    headers = {}
    while line := stream.readline().strip():
        name, _, value = line.decode("latin-1").partition(":")
        headers[name.lower()] = value.strip()
    length = int(headers.get("content-length", 0))
    body = stream.read(length)
    return Chat(start[1].decode(), headers, json.loads(body)) if body and len(body) == length else None


def encoded(response, chat):
    """The body of a reply, in the protocol of the request."""
    return (_anthropic if chat.is_anthropic else _openai)(response, chat)


def _encode(response, chat):
    body = response.body
    if body is None:
        body = json.dumps(encoded(response, chat)).encode()
    headers = {"Content-Type": "application/json", "Content-Length": len(body), **response.headers}
    lines = "".join(f"{name}: {value}\r\n" for name, value in headers.items())
    return f"HTTP/1.1 {response.status} Scripted\r\n{lines}\r\n".encode() + body


def _openai(response, chat):
    message = {"role": "assistant", "content": response.text}
    if response.calls:
        message["tool_calls"] = [
            {
                "id": f"call_{len(chat.messages)}_{index}",
                "type": "function",
                "function": {
                    "name": tool,
                    "arguments": given if isinstance(given, str) else json.dumps(given),
                },
            }
            for index, (tool, given) in enumerate(response.calls)
        ]
    finish = "length" if response.cut else "tool_calls" if response.calls else "stop"
    choice = {"index": 0, "message": message, "finish_reason": finish}
    if response.logprobs and chat.body.get("logprobs"):
        top = [{"token": token, "logprob": logprob} for token, logprob in response.logprobs.items()]
        choice["logprobs"] = {"content": [{**max(top, key=lambda t: t["logprob"]), "top_logprobs": top}]}
    body = {"id": "scripted", "object": "chat.completion", "model": chat.model, "choices": [choice]}
    if used := response.usage:
        body["usage"] = {"prompt_tokens": used[0], "completion_tokens": used[1], "total_tokens": sum(used)}
    return body


def _anthropic(response, chat):
    content = [{"type": "text", "text": response.text}] if response.text else []
    content += [
        {"type": "tool_use", "id": f"toolu_{len(chat.messages)}_{index}", "name": tool, "input": given}
        for index, (tool, given) in enumerate(response.calls)
    ]
    stop = "max_tokens" if response.cut else "tool_use" if response.calls else "end_turn"
    body = {"id": "scripted", "type": "message", "role": "assistant", "model": chat.model}
    if used := response.usage:
        body["usage"] = {"input_tokens": used[0], "output_tokens": used[1]}
    return {**body, "content": content, "stop_reason": stop}
