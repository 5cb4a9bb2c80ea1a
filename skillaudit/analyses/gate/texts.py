"""The old and the new text of each change, for the report's diffs."""

from collections.abc import Iterator

from skillaudit.analyses.gate.edits import SkillEdits, Version
from skillaudit.library.text import UnreadableError, shown
from skillaudit.library.tree import File
from skillaudit.runs.texts import ChangedFile, Room, spelled


def changed_files(compared: SkillEdits, room: Room) -> Iterator[ChangedFile]:
    """A file is stored only if an agent could be shown it."""
    old, new = compared.old, compared.new
    edited = {edit.path for edit in compared.edits}
    others = ((old.files.get(name), new.files.get(name)) for name in sorted({*old.files, *new.files}))
    for before, after in ((old.main, new.main), *others):
        if (file := after or before) is None or file.path not in edited:
            continue
        try:
            texts = _texts(old, before, new, after)
        except UnreadableError as error:
            yield ChangedFile(path=shown(file.path), withheld=str(error))
        else:
            was, now = (None if each is None else room.keep(each) for each in texts)
            yield ChangedFile(path=shown(file.path), old=was, new=now)


def _texts(old: Version, before: File | None, new: Version, after: File | None) -> list[str | None]:
    try:
        return [old.text(before), new.text(after)]
    except UnreadableError:
        if (before, after) != (old.main, new.main):
            raise
        # A SKILL.md may be a link out of the library, and is delivered all the same.
        return [spelled(each.skill) if each.skill else None for each in (old, new)]
