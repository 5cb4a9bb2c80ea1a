"""The rules by which an edit to a file cannot change what an agent does."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from skillaudit.findings.versions import InertRule
from skillaudit.library import limits
from skillaudit.library.discovery import is_skill_file
from skillaudit.library.fields import COMMENT, Fields, read_fields
from skillaudit.library.frontmatter import NO, WANTED, YES, Document, parse
from skillaudit.library.kinds import is_markdown
from skillaudit.library.text import UnreadableError
from skillaudit.library.tree import File

_VERSION = re.compile(r"v?\d+(\.\d+){0,3}([-+a-z][\w.+-]{0,20})?")
_LABELS = {
    **dict.fromkeys(("version", "created", "updated", "last-updated", "last_updated", "date"), _VERSION),
    **dict.fromkeys(("license", "licence"), re.compile(r".{0,80}")),
    **dict.fromkeys(("author", "authors", "maintainer"), re.compile(r"\S+( \S+){0,2}( <\S+>)?")),
    **dict.fromkeys(("homepage", "repository"), re.compile(r"https?://\S+")),
}
"""Keys that say whose a skill is and which version, with the values that can say no more than that."""
_DESCRIPTIVE = frozenset(
    {COMMENT, *_LABELS, "argument-hint", "compatibility", "title", "tags", "keywords", "category", "emoji"}
)
_MANIFESTS = frozenset(
    {
        "package.json",
        "plugin.json",
        "marketplace.json",
        "metadata.json",
        "_meta.json",
        "gemini-extension.json",
    }
)
# After a backslash, a space decides whether a shell command goes on.
_TRAILING_SPACE = re.compile(r"(?<![\\ \t])[ \t]+$", re.MULTILINE)
_RUNS_ON_LOAD = re.compile(r"(?<!\S)!`[^`\n]+`|^[ \t]*```!.*?```", re.MULTILINE | re.DOTALL)


@dataclass(frozen=True)
class Header:
    """The parts of a SKILL.md that the agent is not shown as a matter of course."""

    settings: Fields
    """What a client may act on."""
    remarks: Fields
    """What can act only by being read."""
    commands: list[str]
    """Those that Claude Code runs as it loads the skill."""

    @staticmethod
    def of(file: File | None) -> "Header":
        return _header(_document(file) or Document("", "", ""))

    @property
    def text(self) -> str:
        return "\n".join(
            value if path == (COMMENT,) else f"{'.'.join(path)}: {value}"
            for path, values in self.remarks.items()
            for value in values
        )


def inert_edit(old: File, new: File) -> InertRule | None:
    """The rule that makes a difference in content inert, wherever the file lies."""
    try:
        texts = [file.text(limits.SKILL_BYTES) for file in (old, new)]
    except UnreadableError:
        return None
    # Equal as text is not enough, since reading may have replaced bytes that were not.
    if is_markdown(new) and _tidy(texts[0]) == _tidy(texts[1]) and "\ufffd" not in texts[1]:
        return "white-space"
    if is_skill_file(new.name):
        before, after = _document(old), _document(new)
        return "labels" if before and after and _meaning(before) == _meaning(after) else None
    if new.name in _MANIFESTS and (first := _unversioned(texts[0])) and first == _unversioned(texts[1]):
        return "labels"
    if new.name.lower() in ("version", "version.txt") and all(
        _VERSION.fullmatch(each.strip()) for each in texts
    ):
        return "labels"
    return None


def _tidy(text: str) -> str:
    return _TRAILING_SPACE.sub("", text).rstrip("\n")


def _document(file: File | None) -> Document | None:
    try:
        return parse(_tidy(file.text(limits.SKILL_BYTES))) if file else None
    except UnreadableError:
        return None


def _meaning(document: Document) -> object:
    return replace(document, warnings=(), front_matter=""), _header(document)


def _header(document: Document) -> Header:
    header = Header({}, {}, _RUNS_ON_LOAD.findall(document.body))
    for path, values in _unread(read_fields(document.front_matter)):
        # The specification keeps `metadata` for plain notes. Clients put their settings a level below that.
        is_note = len(path) == 2 and path[0] == "metadata"
        key = path[-1].lower() if is_note or len(path) == 1 else ""
        describes = (
            is_note or path[2 if path[0] == "metadata" and len(path) == 3 else 0].lower() in _DESCRIPTIVE
        )
        if any(each.startswith("&") for each in values):
            header.settings[path] = values
        elif not (key in _LABELS and all(_LABELS[key].fullmatch(each) for each in values)):
            (header.remarks if describes else header.settings)[path] = values
    return header


def _unread(fields: Fields) -> Iterator[tuple[tuple[str, ...], list[str]]]:
    """All but what the loader delivers. Of a repeated key it takes the last, and a client may not."""
    keys = [path[0].lower() for path in fields if len(path) == 1]
    for path, values in fields.items():
        key = path[0].lower()
        delivered = key in WANTED and len(path) == 1 and len(values) == 1 and keys.count(key) == 1
        if key in ("disable-model-invocation", "user-invocable"):
            delivered = delivered and values[0].lower() in (*YES, *NO)
        if not delivered and (path, values) != (("metadata",), [""]):
            yield path, values


def _unversioned(text: str) -> object:
    def strip(pairs: list[tuple[str, object]]) -> list[tuple[str, object]]:
        return [each for each in pairs if not (each[0] == "version" and _VERSION.fullmatch(str(each[1])))]

    try:
        whole = json.loads(text)
    except (ValueError, RecursionError):
        return None
    # Only the manifest's own: deeper down, a version may be that of a program which it installs.
    return [strip(list(whole.items()))] if isinstance(whole, dict) else None
