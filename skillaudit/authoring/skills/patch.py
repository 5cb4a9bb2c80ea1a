"""Write an edit into the author's own SKILL.md, so that its other fields, encoding and line ends stay."""

import difflib
import io
import os
import re
from pathlib import Path

from skillaudit.core.decoding import decode
from skillaudit.library import Library, Skill
from skillaudit.library.discovery import SKILL_FILE
from skillaudit.library.loading import shipped_library

_LINE_END = r"(?:\r{0,2}\n|\r)"


def edited_file(original: Skill, edited: Skill) -> bytes | None:
    """None if the file has gone, or no longer holds the original."""
    if edited.folder is None or edited.folder != original.folder:
        return None
    try:
        data = _file(original).read_bytes()
        old = decode(data)
    except (OSError, UnicodeError):
        return None
    if edited.body == original.body:
        return data
    line_end = next(iter(re.findall(_LINE_END, old.text)), "\n")
    body = edited.body.replace("\n", line_end)
    if not original.body:
        text = f"{old.text}{line_end}{body}{line_end}"
    elif found := list(re.finditer(_LINE_END.join(map(re.escape, original.body.split("\n"))), old.text)):
        text = old.text[: found[-1].start()] + body + old.text[found[-1].end() :]
    else:
        return None
    if old.encoding in ("utf-16", "utf-32") and old.text.encode(old.encoding) != data:
        return f"\ufeff{text}".encode(f"{old.encoding}-be")  # Python would write the other byte order.
    try:
        return text.encode(old.encoding)
    except UnicodeEncodeError:
        return text.encode()  # The edit that was measured matters more than the encoding.


def patch(library: Library, edited: Skill) -> tuple[bytes, str]:
    """The edit as a patch that `git apply` takes in the library's folder, and the same to be read."""
    original, root = library.by_id[edited.id], library_folder(library)
    old, new = (edited_file(original, each) for each in (original, edited))
    if old is None or new is None:
        old, new = f"{original.body}\n".encode(), f"{edited.body}\n".encode()
    file = _file(original)
    name = os.fsencode(file.relative_to(root).as_posix() if root and file.is_relative_to(root) else file.name)
    readable = _diff(name, decode(old).text.encode(), decode(new).text.encode())
    return _diff(name, old, new), readable.decode(errors="replace")


def library_folder(library: Library) -> Path | None:
    if not library.skills:
        return None
    place = shipped_library(library.source) or Path(library.source).expanduser()
    return (place if place.is_dir() else place.parent).resolve()


def _diff(name: bytes, old: bytes, new: bytes) -> bytes:
    # Not splitlines, which also breaks at a lone carriage return. That is text to `git apply`.
    before, after = io.BytesIO(old).readlines(), io.BytesIO(new).readlines()
    lines = difflib.diff_bytes(difflib.unified_diff, before, after, b"a/" + name, b"b/" + name)
    return b"".join(
        line if line.endswith(b"\n") else line + b"\n\\ No newline at end of file\n" for line in lines
    )


def _file(skill: Skill) -> Path:
    return Path(skill.folder or "", Path(skill.path).name or SKILL_FILE)
