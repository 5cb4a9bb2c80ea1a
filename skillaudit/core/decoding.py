"""Turn a file that a user wrote into text, however their editor saved it."""

import logging
from dataclasses import dataclass

from skillaudit.core.errors import InputError

# Further single-byte encodings would each be mistaken for Windows-1252 text that has only a few accents.
_ENCODINGS = (
    *("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"),
    *("cp1252", "cp932", "euc_jis_2004", "gb18030", "big5hkscs", "cp949"),
)

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Decoded:
    text: str
    encoding: str

    @property
    def warning(self) -> str | None:
        if self.encoding.startswith(("ascii", "utf-8")):
            return None
        return f"not valid UTF-8; read as {self.encoding}, which may be wrong. Save it as UTF-8"


def decode(data: bytes) -> Decoded:
    """Raises UnicodeError, whose message gives the cause and leaves the place to the caller."""
    import chardet

    found = chardet.detect(data, max_bytes=len(data) + 1, include_encodings=_ENCODINGS)
    # chardet names no encoding for text with many control characters, which may still be valid.
    encoding = (found["encoding"] or "utf-8").lower()
    try:
        return Decoded(data.decode(encoding), encoding)
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise UnicodeError(f"binary data or an unknown encoding on line {line}. Save it as UTF-8") from None


def decode_settings(data: bytes, place: object) -> str:
    """The text of a suite, a policy or a file of settings. Raises InputError."""
    try:
        decoded = decode(data)
    except UnicodeError as error:
        raise InputError(f"{place}: {error}.") from None
    if not decoded.encoding.startswith(("ascii", "utf")):
        _log.warning("%s: %s.", place, decoded.warning)
    return decoded.text
