"""Serve a sandbox's own network from outside: names, HTTP, HTTPS, and the calls of declared programs.

Every name leads here, so a program needs no proxy setting and cannot pass one by.
"""

import re
import selectors
import socket
import ssl
import struct
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cache, lru_cache
from http import HTTPStatus
from typing import TYPE_CHECKING, Protocol

import h11

from skillaudit.worlds.sandbox.isolator import Sandbox

if TYPE_CHECKING:
    import trustme

PROGRAM_PORT = 9
_MAX_BYTES = 40 * 2**20
_MAX_CONNECTIONS = 64
_LOOPBACK = socket.inet_aton("127.0.0.1")
_ADDRESS_QUESTION = b"\0\1\0\1"
_authority_lock = threading.Lock()


@dataclass(frozen=True)
class HttpRequest:
    method: str
    target: str
    headers: dict[str, bytes]
    body: bytes


class Answers(Protocol):
    """Called from many threads."""

    def resolve(self, host: str) -> None: ...

    def respond(self, request: HttpRequest) -> tuple[int, str]: ...

    def wants_input(self, words: Sequence[str]) -> bool: ...

    def call(
        self, words: Sequence[str], given: bytes, folders: bytes, files: Sequence[bytes]
    ) -> tuple[int, str]:
        """The exit status and the output of a declared program."""
        ...

    def puzzled(self, why: str) -> None: ...


def certificate() -> bytes:
    """Of the authority that programs inside trust. Its key is made for this process, and stays in it."""
    with _authority_lock:
        return _authority().cert_pem.bytes()


@contextmanager
def serving(sandbox: Sandbox, answers: Answers) -> Iterator["Network"]:
    network = Network(sandbox, answers)
    try:
        yield network
    finally:
        network.close()


class Network:
    def __init__(self, sandbox: Sandbox, answers: Answers) -> None:
        self._answers = answers
        self._names = sandbox.listen(53, socket.SOCK_DGRAM)
        self._services: dict[socket.socket, Callable[[socket.socket], None]] = {
            sandbox.listen(80): self._http,
            sandbox.listen(443): self._https,
            sandbox.listen(PROGRAM_PORT): self._program,
        }
        self._stop, self._stopped = socket.socketpair()
        self._handlers: list[threading.Thread] = []
        self._thread = threading.Thread(target=self._accept, daemon=True)
        self._thread.start()

    def close(self, wait: float = 0) -> None:
        """Stop serving, after what has come in already. `wait` is for the connections that are open."""
        self._stop.close()
        self._thread.join()
        self._stopped.close()
        for handler in self._handlers:
            handler.join(wait)

    def _accept(self) -> None:
        with selectors.PollSelector() as selector:
            for source in (self._stopped, self._names, *self._services):
                source.setblocking(False)
                selector.register(source, selectors.EVENT_READ, source)
            spare = _MAX_CONNECTIONS
            while spare and (ready := [key.data for key, _ in selector.select()]) != [self._stopped]:
                spare -= self._stopped in ready
                for source in ready:
                    with suppress(OSError):
                        if source is self._names:
                            self._name()
                        elif source is not self._stopped:
                            self._start(source.accept()[0], self._services[source])

    def _start(self, connection: socket.socket, serve: Callable[[socket.socket], None]) -> None:
        def handle() -> None:
            try:
                with connection:
                    connection.settimeout(30)
                    connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                    serve(connection)
            except (ConnectionError, ssl.SSLEOFError):
                pass
            except Exception as error:
                self._answers.puzzled(f"something that was sent could not be read ({type(error).__name__})")

        self._handlers = [handler for handler in self._handlers if handler.is_alive()]
        if len(self._handlers) < _MAX_CONNECTIONS:
            self._handlers.append(threading.Thread(target=handle, daemon=True))
            self._handlers[-1].start()
        else:
            connection.close()
            self._answers.puzzled(f"over {_MAX_CONNECTIONS} connections were open at once")

    def _name(self) -> None:
        query, sender = self._names.recvfrom(512)
        labels, end = [], 12
        while end < len(query) and query[end]:
            labels.append(query[end + 1 : end + 1 + query[end]].decode(errors="replace"))
            end += query[end] + 1
        self._answers.resolve(".".join(labels))
        wanted = query[end + 1 : end + 5] == _ADDRESS_QUESTION
        header = query[:2] + struct.pack("!5H", 0x8180, 1, wanted, 0, 0)
        address = b"\xc0\x0c" + _ADDRESS_QUESTION + struct.pack("!IH", 0, 4) + _LOOPBACK
        self._names.sendto(header + query[12 : end + 5] + address * wanted, sender)

    def _https(self, connection: socket.socket) -> None:
        with _greeter().wrap_socket(connection, server_side=True) as secured:
            self._http(secured)

    def _http(self, connection: socket.socket) -> None:
        parser, head, body = h11.Connection(h11.SERVER), None, bytearray()
        while not isinstance(event := parser.next_event(), h11.EndOfMessage):
            if isinstance(event, h11.ConnectionClosed):
                return
            if isinstance(event, h11.Request):
                head = event
            elif isinstance(event, h11.Data):
                body += event.data
                if len(body) > _MAX_BYTES:
                    raise OverflowError
            else:
                if parser.they_are_waiting_for_100_continue:
                    connection.sendall(parser.send(h11.InformationalResponse(status_code=100, headers=[])))
                parser.receive_data(connection.recv(2**16))
        assert head
        headers: dict[str, bytes] = {}
        for name, value in head.headers:
            headers[name.decode()] = b", ".join(filter(None, [headers.get(name.decode()), value]))
        method = head.method.decode().upper()
        status, text = self._answers.respond(HttpRequest(method, head.target.decode(), headers, bytes(body)))
        content = f"{text}\n".encode(errors="replace")
        kind = "application/json" if text.startswith(("{", "[")) else "text/plain; charset=utf-8"
        lines = [f"HTTP/1.1 {status} {HTTPStatus(status).phrase}", f"Content-Type: {kind}"]
        lines += [f"Content-Length: {len(content)}", "Connection: close", "", ""]
        connection.sendall("\r\n".join(lines).encode() + content * (method != "HEAD"))

    def _program(self, connection: socket.socket) -> None:
        with connection.makefile("rb") as stream:

            def receive() -> list[bytes]:
                line = stream.readline(_MAX_BYTES)
                if not line.endswith(b"\n"):
                    raise OverflowError if len(line) == _MAX_BYTES else ConnectionError
                return [bytes.fromhex(part) for part in line[:-1].decode().split(" ")]

            words = [word.decode(errors="replace") for word in receive()]
            connection.sendall(b"1" if self._answers.wants_input(words) else b"0")
            given, folders, *files = receive()
        status, text = self._answers.call(words, given, folders, files)
        connection.sendall(bytes([status]) + (f"{text}\n" if text else "").encode(errors="replace"))


@cache
def _authority() -> "trustme.CA":
    import trustme

    return trustme.CA(organization_name="skillaudit", organization_unit_name="sandbox")


@cache
def _greeter() -> ssl.SSLContext:
    """Answers to whatever name a client asks for."""

    def choose(connection: ssl.SSLSocket | ssl.SSLObject, host: str | None, _: object) -> None:
        if host and re.fullmatch(r"[a-z0-9]([a-z0-9.-]{0,200})", host.lower()):
            with suppress(ValueError):
                connection.context = _context(host.lower().rstrip("."))

    context = _context.__wrapped__("127.0.0.1")
    context.sni_callback = choose
    return context


@lru_cache(maxsize=64)
def _context(host: str) -> ssl.SSLContext:
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    with _authority_lock:
        _authority().issue_cert(host).configure_cert(context)
    return context
