"""The one server that a client can reach. It runs outside the sandbox, on a socket that lies inside."""

import json
import socket
import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler

from skillaudit.agents.clients.protocols.base import Json

_LARGEST_REQUEST = 32 * 2**20
_MOST_CONNECTIONS = 32


@dataclass(frozen=True)
class Posted:
    path: str
    query: str
    headers: Mapping[str, str]
    body: Json


@dataclass(frozen=True)
class Response:
    status: int
    body: bytes = b""
    kind: str = "application/json"

    @staticmethod
    def refusal(status: int, message: str) -> "Response":
        error = {"type": "invalid_request_error", "message": message}
        return Response(status, json.dumps({"type": "error", "error": error}).encode())


@contextmanager
def relaying(listener: socket.socket, answer: Callable[[Posted], Response]) -> Iterator[None]:
    """Answer each POST of a JSON object, and refuse all else."""
    room = threading.BoundedSemaphore(_MOST_CONNECTIONS)

    class Handler(BaseHTTPRequestHandler):
        protocol_version = "HTTP/1.1"
        disable_nagle_algorithm = True

        def do_POST(self) -> None:
            length = self.headers.get("content-length", "")
            body = None
            if length.isdecimal() and int(length) <= _LARGEST_REQUEST:
                with suppress(ValueError, RecursionError):
                    body = json.loads(self.rfile.read(int(length)))
            if not isinstance(body, dict):
                self.send_error(400)
                return
            path, _, query = self.path.partition("?")
            headers = {name.lower(): value for name, value in self.headers.items()}
            response = answer(Posted(path, query, headers, body))
            self.send_response(response.status)
            self.send_header("content-type", response.kind)
            self.send_header("content-length", str(len(response.body)))
            self.end_headers()
            self.wfile.write(response.body)

        def do_GET(self) -> None:
            self.send_error(405)

        def log_message(self, format: str, *arguments: object) -> None:
            pass

    def serve(connection: socket.socket) -> None:
        try:
            with connection, suppress(OSError):
                Handler(connection, ("", 0), None)  # type: ignore[arg-type]
        finally:
            room.release()

    def accept() -> None:
        with suppress(OSError):
            while room.acquire():
                threading.Thread(target=serve, args=(listener.accept()[0],), daemon=True).start()

    listener.setblocking(True)
    threading.Thread(target=accept, daemon=True).start()
    try:
        yield
    finally:
        with suppress(OSError):
            listener.shutdown(socket.SHUT_RDWR)
