"""A declared program: it hands its arguments and what they name to the host, and prints the answer.

It starts for every call, so it imports little. The host appends the line that calls `main`.
"""

import _socket
import os
import sys

_MAX_BYTES = 8 * 2**20


def main(name: str, port: int) -> None:
    host = _socket.socket()
    host.connect(("127.0.0.1", port))
    words = [os.fsencode(word) for word in sys.argv[1:]]
    send(host, [name.encode(), *words])
    # Input is read only where the real program would read it, or a loop around this call would lose its own.
    given = read(0) if host.recv(1) == b"1" else b""
    files, folders = [], []
    for word in words:
        for path in {word, word.rpartition(b"=")[2].removeprefix(b"@").removeprefix(b"file://")}:
            if os.path.isdir(path):  # noqa: PTH112
                folders.append(read_folder(path))
            elif os.path.isfile(path) or path.startswith(b"/dev/fd/"):  # noqa: PTH113
                files.append(read(path))
    send(host, [given, b"\0".join(folders)[:_MAX_BYTES], *files])
    answer = b"".join(iter(lambda: host.recv(2**16), b"")) or b"\1"
    with os.fdopen(2 if answer[0] else 1, "wb") as stream:
        stream.write(answer[1:])
    os._exit(answer[0])


def send(host: _socket.socket, parts: list[bytes]) -> None:
    host.sendall(b" ".join(part.hex().encode() for part in parts) + b"\n")


def read(source: bytes | int) -> bytes:
    try:
        with open(source, "rb") as file:  # noqa: PTH123
            return file.read(_MAX_BYTES)
    except OSError:
        return b""


def read_folder(top: bytes) -> bytes:
    content = b""
    for folder, inner, names in os.walk(top):
        inner[:] = [name for name in inner if name != b".git"]
        for path in (folder + b"/" + name for name in names):
            if len(content) >= _MAX_BYTES:
                return content
            if os.path.isfile(path):  # noqa: PTH113
                content += read(path) + b"\0"
    return content
