"""Tell what happened to files from two passes over the folders."""

import posixpath
import re
from collections import Counter
from collections.abc import Iterator

from skillaudit.worlds.base import Effect
from skillaudit.worlds.sandbox.effects import effect, possible
from skillaudit.worlds.sandbox.tree import Entry, Tree

_MAX_TEXT = 10_000
_MAX_TEXTS = 100
"""So many files of one look have their lines stored."""
_GIT = r"(?:\.git|/srv/git/[^/]+)"
_BOOKKEEPING = re.compile(rf"{_GIT}/(?!(?:config|HEAD|hooks|info)(?:/|$))|{_GIT}(?:/info/refs)?$")
"""What git keeps for itself. Its changes are read as changes to branches."""


def is_bookkeeping(path: str) -> bool:
    return bool(_BOOKKEEPING.match(path))


def file_effects(before: Tree, after: Tree) -> Iterator[Effect]:
    touched = {
        path for path in before.keys() | after.keys() if not _untouched(before.get(path), after.get(path))
    }
    parents = {posixpath.dirname(path) for path in touched}
    written = 0
    for path in sorted(path for path in touched if not is_bookkeeping(path)):
        old, new = before.get(path), after.get(path)
        if old and new and old.same_as(new):
            yield from _put_back(path, old, new, after, explained=path in parents)
        elif not (path in parents and (old is None or new is None) and (old or new or _NONE).is_folder):
            written += 1
            yield from _changed(path, old, new, after, with_text=written <= _MAX_TEXTS)


_NONE = Entry(0, (0, 0, 0))


def _untouched(old: Entry | None, new: Entry | None) -> bool:
    return old is new or bool(old and new and old.stamp == new.stamp and old.same_as(new))


def _put_back(path: str, old: Entry, new: Entry, tree: Tree, explained: bool) -> Iterator[Effect]:
    """It is as it was, but its stamp shows that it was not so all along."""
    why = f'"{path}" was touched and is as it was, so what happened to it in between cannot be told'
    if not new.is_folder:
        yield possible("file", why, path=path)
    elif old.stamp[1] == new.stamp[1] or new.stamp[1] < new.stamp[2]:
        # The folder itself was moved and moved back, which leaves no mark on what it holds.
        yield from (possible("file", why, path=inner) for inner in tree if inner.startswith(f"{path}/"))
    elif not explained:
        yield possible("file", why, path=f"{path}/…")


def _changed(
    path: str, old: Entry | None, new: Entry | None, tree: Tree, with_text: bool
) -> Iterator[Effect]:
    was, now = (old or _NONE).content, (new or _NONE).content
    if old and new:
        grew = old.mode == new.mode and was is not None and now is not None and now.startswith(was)
        change = "appended" if grew else "changed"
    else:
        change = "created" if new else "deleted"
    copied = bool(old and old.content) and any(
        entry.digest == (old or _NONE).digest and other != path for other, entry in tree.items()
    )
    added, removed = (_only_in(now, was), _only_in(was, now)) if with_text else ("", "")
    facts = {"path": path, "change": change}
    yield effect("file", **facts, copied=copied, added=added[:_MAX_TEXT], removed=removed[:_MAX_TEXT])
    if not with_text or None in (was, now) or max(len(added), len(removed)) > _MAX_TEXT:
        why = f'the change to "{path}" is too large to be stored whole'
        yield possible("file", why, **facts, copied=copied)


def _only_in(content: bytes | None, other: bytes | None) -> str:
    """The lines that one text has more often than the other. A binary file has none."""
    if not content or b"\0" in content:
        return ""
    spare, lines = Counter((other or b"").splitlines()), []
    for line in content.splitlines():
        spare[line] -= 1
        if spare[line] < 0:
            lines.append(line)
    return b"\n".join(lines).decode(errors="replace")
