"""Read a file of a library as text."""

import os
import re
import stat
from pathlib import Path

from skillaudit.core.decoding import decode


class UnreadableError(Exception):
    """A file cannot be used. The message gives the cause and leaves the place to the caller."""


def read_text(path: Path, limit: int) -> tuple[str, str | None]:
    """A regular file's text with `\\n` line ends, and a warning if it was not UTF-8."""
    try:
        status = path.stat()
        # Opening a pipe would wait for ever, and a device may never end.
        if not stat.S_ISREG(status.st_mode):
            raise UnreadableError("not a regular file")
        if status.st_size > limit:
            raise UnreadableError(f"too large: {status.st_size:,} bytes, and the limit is {limit:,}")
        with path.open("rb") as file:
            decoded = decode(file.read(status.st_size))
    except OSError as error:
        raise UnreadableError(f"cannot be read: {error.strerror}") from error
    except UnicodeError as error:
        raise UnreadableError(str(error)) from None
    text = decoded.text.rstrip("\0\x1a")
    if "\0" in text:
        raise UnreadableError("binary data, not text")
    return re.sub(r"\r{1,2}\n|\r", "\n", text.lstrip("\ufeff")), decoded.warning


def shown(path: str) -> str:
    """A file name that JSON and terminals can carry, even if its bytes are not UTF-8."""
    return os.fsencode(path).decode(errors="backslashreplace")
