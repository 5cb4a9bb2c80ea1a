"""Ask a running `guard serve`. The hook starts afresh for every call, so this imports little.

The client sends one line of JSON about itself and then the hook's event. The server answers with one line.
"""

import json
import os
import socket
from pathlib import Path
from typing import Any

from skillaudit.core.errors import InputError

PROTOCOL = 1
MAX_BYTES = 10_000_000
"""The longest event, and the longest line of `guard check`."""


def default_socket() -> Path:
    if not hasattr(socket, "AF_UNIX"):
        raise InputError("This system has no Unix sockets. Use `skillaudit guard check`, or a served model.")
    runtime = os.environ.get("XDG_RUNTIME_DIR")
    return Path(f"{runtime}/skillaudit" if runtime else f"/tmp/skillaudit-{os.getuid()}") / "guard.sock"


def ask_server(path: Path, event: bytes, expected: dict[str, str], *, ask: bool) -> dict[str, Any]:
    """The server's answer, in the form of `guard check`'s. `expected` holds settings that it must have."""
    header = json.dumps({"protocol": PROTOCOL, "folder": str(Path.cwd()), "expected": expected, "ask": ask})
    try:
        if path.stat().st_uid != os.getuid():
            raise InputError(f"{path} belongs to another user. Choose another --socket.")
        with socket.socket(socket.AF_UNIX) as connection:
            connection.connect(str(path))
            connection.sendall(header.encode() + b"\n" + event)
            connection.shutdown(socket.SHUT_WR)
            answer: dict[str, Any] = json.loads(connection.makefile("rb").readline(MAX_BYTES))
    except (FileNotFoundError, ConnectionRefusedError):
        raise InputError(
            f"no server is listening at {path}. Start one with `skillaudit guard serve`."
        ) from None
    except (ConnectionError, ValueError):
        raise InputError(f"the server at {path} stopped before it answered. Start it again.") from None
    except OSError as error:
        raise InputError(f"cannot reach the server at {path}: {error.strerror or error}.") from None
    return answer
