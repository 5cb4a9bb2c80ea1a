"""The host's side of a running Linux sandbox: it talks to the first process, `inside/init.py`."""

import ctypes
import marshal
import os
import selectors
import signal
import socket
import struct
import threading
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress

from skillaudit.worlds.sandbox.isolator import (
    ENVIRONMENT,
    WORKSPACE,
    Finished,
    Limit,
    Limits,
    SandboxError,
)

_MAX_OUTPUT = 64 * 2**20
_PATIENCE = 60
"""Seconds for the first process to answer, on however busy a machine."""
_ENFORCED: dict[str, Limit] = {"memory": "memory", "processes": "processes"}
_IN_OPEN, _IN_DONT_FOLLOW = 0x20, 0x2000000
_EVENT = struct.Struct("iIII")


@contextmanager
def in_memory(content: bytes) -> Iterator[int]:
    """The descriptor of a file that has no name."""
    with os.fdopen(os.memfd_create("skillaudit"), "w+b") as file:
        file.write(content)
        file.seek(0)
        yield file.fileno()


class Session:
    def __init__(
        self, channel: socket.socket, limits: Limits, writable: Sequence[str], stack: ExitStack
    ) -> None:
        self._channel, self._limits, self._stack = channel, limits, stack
        self._lock = threading.Lock()
        self._descriptors: dict[str, int] = {}
        self._watched: dict[int, str] = {}
        self._unwatchable: list[str] = []
        self._inotify: int | None = None
        self._ask("limit", limits.memory_mb * 2**20, limits.processes, limits.disk_mb * 2**19)
        self._writable = [self.descriptor(folder) for folder in writable]

    def run(
        self,
        arguments: Sequence[str],
        *,
        environment: Mapping[str, str] = ENVIRONMENT,
        folder: str = WORKSPACE,
        stdin: bytes = b"",
        seconds: float | None = None,
        keep: int = 2**20,
        split: bool = False,
    ) -> Finished:
        variables = {_encoded(name): _encoded(value) for name, value in environment.items()}
        request = ("run", list(map(_encoded, arguments)), variables, folder)
        pipes = [os.pipe() for _ in range(1 + split)]
        output = {reading: bytearray() for reading, _ in pipes}
        with ExitStack() as stack:
            for reading, writing in pipes:
                stack.callback(_discard, reading)
                # So that a command can open /dev/stderr, whichever user it is.
                os.fchmod(writing, 0o666)
            with ExitStack() as theirs:
                for _, writing in pipes:
                    theirs.callback(os.close, writing)
                streams = [theirs.enter_context(in_memory(stdin)), pipes[0][1], pipes[-1][1]]
                reply = stack.enter_context(self._send(request, streams))
            limit, total = _collect(reply, output, keep, seconds or self._limits.seconds)
            if limit:
                reply.shutdown(socket.SHUT_WR)
            status, _, reason = _receive(reply)[0].partition(" ")
        if int(status) == 128 + signal.SIGXFSZ or self._full():
            limit = limit or "disk"
        text, errors = [*map(bytes, output.values()), b""][:2]
        omitted = total - len(text) - len(errors)
        return Finished(int(status), text, errors, limit or _ENFORCED.get(reason), omitted)

    def listen(self, port: int, kind: socket.SocketKind = socket.SOCK_STREAM) -> socket.socket:
        return self._stack.enter_context(socket.socket(fileno=self._ask("listen", port, int(kind))[1][0]))

    def descriptor(self, folder: str) -> int:
        if folder not in self._descriptors:
            [self._descriptors[folder]] = self._ask("open", folder)[1]
            self._stack.callback(os.close, self._descriptors[folder])
        return self._descriptors[folder]

    def watch(self, paths: Sequence[str]) -> None:
        libc, root = ctypes.CDLL(None), f"/proc/self/fd/{self.descriptor('/')}"
        if paths and self._inotify is None:
            self._inotify = libc.inotify_init1(os.O_NONBLOCK | os.O_CLOEXEC)
            if self._inotify >= 0:
                # The kernel takes some 10 ms over it, for which no episode should wait.
                self._stack.callback(threading.Thread(target=os.close, args=(self._inotify,)).start)
        for path in paths:
            number = libc.inotify_add_watch(self._inotify, _encoded(root + path), _IN_OPEN | _IN_DONT_FOLLOW)
            if number < 0:
                self._unwatchable.append(path)
            else:
                self._watched[number] = path

    def opened(self) -> list[str]:
        paths = list(self._unwatchable)
        with suppress(BlockingIOError):
            while self._inotify is not None and self._watched:
                events, start = os.read(self._inotify, 2**16), 0
                while start < len(events):
                    number, mask, _, length = _EVENT.unpack_from(events, start)
                    start += _EVENT.size + length
                    name = events[start - length : start].rstrip(b"\0").decode(errors="replace")
                    if number < 0:  # Events were lost.
                        paths += self._watched.values()
                    elif mask & _IN_OPEN:
                        paths.append(f"{self._watched[number]}/{name}".rstrip("/"))
        return list(dict.fromkeys(paths))

    def unroutable(self) -> int:
        names, values = os.pread(self.descriptor("/proc/net/snmp"), 2**13, 0).splitlines()[:2]
        count = int(values.split()[names.split().index(b"OutNoRoutes")])
        with suppress(SandboxError):  # A kernel may lack IPv6.
            words = os.pread(self.descriptor("/proc/net/snmp6"), 2**13, 0).split()
            count += int(words[words.index(b"Ip6OutNoRoutes") + 1])
        return count

    def settle(self, seconds: float) -> bool:
        return self._ask("settle", seconds)[0] == "done"

    def _full(self) -> bool:
        return any(os.fstatvfs(folder).f_bavail == 0 for folder in self._writable)

    def _ask(self, *request: object) -> tuple[str, list[int]]:
        with self._send(request, []) as reply:
            return _receive(reply)

    def _send(self, request: tuple[object, ...], streams: list[int]) -> socket.socket:
        ours, theirs = socket.socketpair()
        with theirs, in_memory(marshal.dumps(request, 4)) as text, self._lock:  # type: ignore[arg-type]
            try:
                socket.send_fds(self._channel, [b"."], [text, theirs.fileno(), *streams])
            except OSError:
                ours.close()
                raise SandboxError("the sandbox has ended.") from None
        return ours


def _collect(
    reply: socket.socket, output: dict[int, bytearray], keep: int, seconds: float
) -> tuple[Limit | None, int]:
    """Read a command's output until it ends or meets one of the host's limits, and count its bytes."""
    deadline, total = time.monotonic() + seconds, 0
    with selectors.PollSelector() as selector:
        for source in (reply.fileno(), *output):
            selector.register(source, selectors.EVENT_READ)
        while (left := deadline - time.monotonic()) > 0:
            ready = {key.fd for key, _ in selector.select(left)}
            for pipe in ready & output.keys():
                # One read takes all that a pipe holds, so nothing is missed when the command has ended.
                if not (chunk := os.read(pipe, 2**20)):
                    selector.unregister(pipe)
                output[pipe] += chunk
                del output[pipe][keep // 2 : -keep // 2]
                total += len(chunk)
            if reply.fileno() in ready:
                return None, total
            if total > max(keep, _MAX_OUTPUT):
                return "output", total
    return "time", total


def _discard(pipe: int) -> None:
    """Close a pipe once nothing writes to it: closing it now would kill what runs in the background."""

    def drain() -> None:
        with os.fdopen(pipe, "rb", buffering=0) as stream:
            while stream.read(2**16):
                time.sleep(0.001)

    threading.Thread(target=drain, daemon=True).start()


def _encoded(text: str) -> bytes:
    return text.encode(errors="replace")


def _receive(reply: socket.socket) -> tuple[str, list[int]]:
    reply.settimeout(_PATIENCE)
    try:
        text, descriptors, _, _ = socket.recv_fds(reply, 4096, 1)
    except OSError as error:
        raise SandboxError(f"the sandbox does not answer ({error}).") from None
    if not text or text.startswith(b"error"):
        raise SandboxError(f"the sandbox failed: {text.decode(errors='replace') or 'it has ended'}.")
    return text.decode(), descriptors
