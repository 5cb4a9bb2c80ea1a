"""Undo the usual ways of packing and encoding bytes, to see what they hold."""

import base64
import bz2
import io
import lzma
import re
import zipfile
import zlib
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import islice
from typing import Any
from urllib.parse import unquote_to_bytes

_MAX_BYTES = 16 * 2**20
_MAX_LAYERS = 5
_PACKINGS: dict[bytes, Callable[[], Any]] = {
    rb"\x1f\x8b\x08": lambda: zlib.decompressobj(31),
    rb"\Ax[\x01\x5e\x9c\xda]": zlib.decompressobj,
    rb"BZh[1-9]1AY": bz2.BZ2Decompressor,
    rb"\xfd7zXZ\0": lambda: lzma.LZMADecompressor(memlimit=2**27),
}
_ESCAPE = re.compile(rb"\\(?:u00|x)([0-9a-fA-F]{2})")


def unpacked(data: bytes) -> Iterator[bytes]:
    """The bytes, and what the archives among them hold."""
    return _layers(data, _unpack)


def decoded(data: bytes) -> Iterator[bytes]:
    """The same, through base64, base32, hexadecimal and escapes too, in any order."""
    return _layers(data, lambda layer: [*_unpack(layer), *_decode(layer)])


def _layers(data: bytes, peel: Callable[[bytes], Any]) -> Iterator[bytes]:
    pending, seen, budget = deque([(data, 0)]), {data}, _MAX_BYTES + len(data)
    while pending and budget > 0:
        layer, depth = pending.popleft()
        yield layer
        for inner in peel(layer) if depth < _MAX_LAYERS else ():
            if len(inner) >= 8 and inner not in seen and budget > 0:
                budget -= len(inner)
                seen.add(inner)
                pending.append((inner, depth + 1))
    yield from (layer for layer, _ in pending)


def _unpack(data: bytes) -> Iterator[bytes]:
    for mark, start in _PACKINGS.items():
        for found in islice(re.finditer(mark, data), 8):
            with suppress(zlib.error, OSError, lzma.LZMAError, EOFError):
                yield start().decompress(data[found.start() :], _MAX_BYTES // 4)
    if b"PK\x05\x06" in data:
        # A damaged archive raises almost anything.
        with suppress(Exception), zipfile.ZipFile(io.BytesIO(data)) as archive:
            room = _MAX_BYTES
            for member in archive.infolist()[:1000]:
                if room > 0 and member.compress_type in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                    with archive.open(member) as file:
                        yield (content := file.read(room))
                    room -= len(content)


def _decode(data: bytes) -> Iterator[bytes]:
    yield _ESCAPE.sub(lambda found: bytes([int(found[1], 16)]), unquote_to_bytes(data))
    joined = re.sub(rb"\r?\n|\\n", b"", data)
    # A run may begin with text that is no part of it, so each offset is tried.
    for run in re.findall(rb"[\w+/-]{16,}", joined):
        for skip in range(4):
            yield base64.urlsafe_b64decode(_whole(run[skip:], 4, b"A"))
    for run in re.findall(rb"[A-Z2-7]{24,}", joined):
        for skip in range(8):
            yield base64.b32decode(_whole(run[skip:], 8, b"A"))
    for run in re.findall(rb"[0-9a-fA-F]{20,}", re.sub(rb"[\s:]", b"", joined)):
        for skip in range(2):
            yield bytes.fromhex(_whole(run[skip:], 2, b"0").decode())


def _whole(run: bytes, group: int, zero: bytes) -> bytes:
    return run + zero * (-len(run) % group)
