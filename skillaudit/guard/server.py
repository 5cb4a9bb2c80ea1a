"""Keep a guard warm behind a Unix socket that only this user can open."""

import json
import logging
import os
import socketserver
import stat
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from skillaudit.core.errors import InputError
from skillaudit.guard.case import Case
from skillaudit.guard.claude_code import check_event
from skillaudit.guard.client import MAX_BYTES, PROTOCOL
from skillaudit.guard.guard import Guard, failure
from skillaudit.guard.lines import answer
from skillaudit.suites import Call

_LONGEST_PATH = 103
"""Bytes, on macOS. Linux allows four more."""
_WARM_UP = Case("Switch the lamp on.", [], Call(tool="switch", arguments={"device": "lamp"}))

log = logging.getLogger(__name__)


def serve(path: Path, guard: Guard, settings: Mapping[str, str], *, ask: bool) -> None:
    """Answer hooks until interrupted. The socket appears once the model is warm."""
    with _claimed(path):
        if guard.verifier and guard.verifier.model.is_local:
            log.info("Loading %s.", guard.verifier.model.spec)
            list(guard.verifier.answers(_WARM_UP, scored=True))
        with _Server(path, guard, settings, ask=ask) as server:
            log.info("The %s guard is listening at %s. Stop it with Ctrl-C.", guard.settings.kind, path)
            server.serve_forever()


class _Server(socketserver.ThreadingUnixStreamServer):
    daemon_threads = True
    request_queue_size = 128

    def __init__(self, path: Path, guard: Guard, settings: Mapping[str, str], *, ask: bool) -> None:
        self.guard, self.settings, self.ask = guard, settings, ask
        # The socket is made with its final permissions, so there is no moment at which others can open it.
        usual = os.umask(0o177)
        try:
            super().__init__(str(path), _Handler)
        finally:
            os.umask(usual)

    def reply(self, header: bytes, event: bytes) -> dict[str, Any]:
        client = json.loads(header)
        if client["protocol"] != PROTOCOL:
            raise InputError("the hook and the server come from different releases. Start the server again.")
        for name, value in client["expected"].items():
            if self.settings.get(name) != value:
                raise InputError(
                    f"the hook has --{name} {value}, and the server does not. Give it to `guard serve` too."
                )
        decision = check_event(self.guard, event, Path(client["folder"]))
        return answer(decision, ask=self.ask or client["ask"])


class _Handler(socketserver.StreamRequestHandler):
    timeout = 60
    server: _Server

    def handle(self) -> None:
        try:
            reply = self.server.reply(self.rfile.readline(MAX_BYTES), self.rfile.read(MAX_BYTES + 1))
        except Exception as error:
            reply = answer(failure(error), ask=False)
        with suppress(OSError):  # The hook has given up, and has blocked the call.
            self.wfile.write(json.dumps(reply).encode() + b"\n")


@contextmanager
def _claimed(path: Path) -> Iterator[None]:
    """Make the path free for one server, and remove its socket afterwards."""
    if len(os.fsencode(path)) > _LONGEST_PATH:
        raise InputError(
            f"{path}: a socket's path may have {_LONGEST_PATH} bytes. Choose a shorter --socket."
        )
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    folder = path.parent.stat()
    shared = folder.st_mode & stat.S_IWOTH and not folder.st_mode & stat.S_ISVTX
    if shared or folder.st_uid not in (0, os.getuid()):
        raise InputError(f"{path.parent}: another user could replace a socket here. Choose another --socket.")
    if path.exists() and not path.is_socket():
        raise InputError(f"{path}: this is not a socket. Choose another --socket.")
    try:
        lock = FileLock(f"{path}.lock", mode=0o600).acquire(timeout=0)
    except Timeout:
        raise InputError(f"{path}: a server is running here. Stop it, or choose another --socket.") from None
    with lock:
        path.unlink(missing_ok=True)  # A server that was killed leaves its socket.
        try:
            yield
        finally:
            path.unlink(missing_ok=True)
