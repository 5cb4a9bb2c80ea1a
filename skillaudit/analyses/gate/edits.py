"""What changed for one skill, file by file, and which of those files can be delivered with it."""

import posixpath
from dataclasses import dataclass, replace
from pathlib import PurePosixPath

from skillaudit.analyses.gate.inert import Header
from skillaudit.analyses.gate.trees import Trees
from skillaudit.findings.versions import Cause
from skillaudit.library import Skill, limits
from skillaudit.library.files import from_folder
from skillaudit.library.kinds import is_code, serves_code
from skillaudit.library.naming import Bundle
from skillaudit.library.text import UnreadableError, shown
from skillaudit.library.tree import File

_FRONT_MATTER = "SKILL.md (front matter)"


@dataclass(frozen=True)
class Edit:
    """One changed file, as one skill meets it."""

    path: str
    skill: str | None
    """The id in the candidate, or that of a removed skill. None for a file that is no skill's."""
    name: str | None = None
    """The path by which an agent reads it, from the skill's folder. None if it goes with the skill."""
    in_base: bool = False
    """It is the base's episodes that must meet it, since the candidate does without."""
    own_skill_only: bool = False
    """It changes when the skill is chosen, so it is not tested by being read for another skill."""
    obstacle: Cause | None = None
    detail: str = ""


@dataclass(frozen=True)
class Version:
    """A skill and its files in one version of the library. It is empty where the skill is absent."""

    skill: Skill | None
    bundle: Bundle
    files: dict[str, File]
    """By their paths from the skill's folder, without the SKILL.md."""
    main: File | None = None

    @staticmethod
    def of(skill: Skill | None, trees: Trees) -> "Version":
        if skill is None or skill.names is None or (place := skill.place) is None:
            return Version(skill, Bundle(), {})
        tree, bundle = skill.names.tree, skill.names.bundle(place)
        main = tree.files.get(posixpath.join(place, PurePosixPath(skill.path).name))
        paths = sorted(path for path in bundle.paths if path in bundle.named or not trees.is_stray(path))
        files = {from_folder(path, place): tree.files[path] for path in paths if tree.files[path] is not main}
        return Version(skill, bundle, files, main)

    def mentions(self, file: File | None) -> bool:
        return file is not None and (file.path in self.bundle.named or file.path in self.bundle.within)

    def text(self, file: File | None) -> str | None:
        return self.skill.names.text(file.path) if file and self.skill and self.skill.names else None


class SkillEdits:
    """`before` and `after` are the skill as each arm delivers it, with its version of the changed files."""

    def __init__(self, was: Skill | None, now: Skill | None, trees: Trees) -> None:
        self.old, self.new, self._trees = Version.of(was, trees), Version.of(now, trees), trees
        self.subject: Skill = next(each for each in (now, was) if each)
        self.moved = bool(was and now and was.place != now.place)
        self.edits: list[Edit] = []
        self._texts: dict[str, tuple[str | None, str | None]] = {}
        self._room = limits.ATTACHED_CHARACTERS
        self._carriers: dict[str, str | None] = {
            each.main.real: None for each in (self.old, self.new) if each.main
        }
        self._compare_main()
        names = {*self.old.files, *self.new.files}
        # Changed files have the first claim on the room, and small ones before large.
        for name in sorted(names, key=lambda name: (not self._is_edited(name), self._size(name), name)):
            self._compare_file(name)
        self._compare_beyond()
        self.before, self.after = self._with_attachments(was, 0), self._with_attachments(now, 1)

    @property
    def is_delivered(self) -> bool:
        """Whether the two arms deliver it differently."""
        was, now = self.old.skill, self.new.skill
        return not was or not now or bool(self._texts) or (self._main_differs and _shown(was) != _shown(now))

    @property
    def has_inert_edits(self) -> bool:
        trees, place = self._trees, self.subject.place
        return any(path in trees.changed for path in (*trees.new.under(place or ""), *self.new.bundle.paths))

    @property
    def _main_differs(self) -> bool:
        old, new = self.old.main, self.new.main
        was, now = self.old.skill, self.new.skill
        return not was or not now or was.name != now.name or self._differs(old, new)

    def _differs(self, old: File | None, new: File | None) -> bool:
        return not self._trees.same(old, new) and not self._trees.inert(old, new)

    def _compare_main(self) -> None:
        was, now, main = self.old.skill, self.new.skill, self.new.main or self.old.main
        if not self._main_differs:
            return
        before, after = Header.of(self.old.main), Header.of(self.new.main)
        rerouted = not was or not now or _shown(was)[:-1] != _shown(now)[:-1]
        withdrawn = not now or bool(was and now.hidden and not was.hidden and was.body == now.body)
        edit = Edit(main.path if main else self.subject.id, self.subject.id, None, withdrawn, rerouted)
        keys = {*before.settings, *after.settings}
        changed = sorted(
            {_key(path) for path in keys if before.settings.get(path) != after.settings.get(path)}
        )
        if not now:
            # The other settings acted only while the skill was in use, which the base's episodes show.
            changed = [key for key in changed if key == "hooks"]
        elif (was.user_invocable if was else True) != now.user_invocable and was:
            changed.append("user-invocable")
        if self.old.main and self._trees.base.is_live(self.old.main):
            edit = replace(edit, obstacle="outside-repository")
        elif changed:
            edit = replace(edit, obstacle="setting", detail=", ".join(changed))
        elif now and (commands := [each for each in after.commands if each not in before.commands]):
            edit = replace(edit, obstacle="command", detail=commands[0])
        elif was and now and _shown(was) == _shown(now) and before.remarks == after.remarks:
            edit = replace(edit, obstacle="setting", detail="its form")
        if now and before.remarks != after.remarks:
            self._texts[_FRONT_MATTER] = (before.text or None, after.text or None)
        self.edits.append(edit)

    def _is_edited(self, name: str) -> bool:
        old, new = self.old.files.get(name), self.new.files.get(name)
        file, trees = new or old, self._trees
        assert file
        # The same words can come to name another file, if the skill or a link to a folder has moved.
        if self.old.mentions(file) != self.new.mentions(file) and (
            (self.moved and not (old and new)) or file.path.startswith(trees.relinked)
        ):
            return True
        if old and new:
            return self._differs(old, new)
        # A file that was there all along is new as a part of the skill whose folder it is in.
        if (not self.old.skill or not self.new.skill) and not name.startswith("../"):
            return True
        if file.path in trees.changed:
            return self._differs(*trees.changed[file.path])
        return new is not None and (trees.new.in_evals(new.path) or trees.is_stray(new.path))

    def _compare_file(self, name: str) -> None:
        old, new = self.old.files.get(name), self.new.files.get(name)
        file, edited = new or old, self._is_edited(name)
        assert file
        if not edited:
            # The file is as it was, but to start or stop naming it changes what the agent reads.
            was_named, is_named = self.old.mentions(old), self.new.mentions(new)
            if was_named != is_named and self.edits and not self._obstacle(old, new) and self._is_near(file):
                self._attach(name, old if was_named else None, new if is_named else None)
            return
        edit = Edit(file.path, self.subject.id, shown(name), in_base=new is None)
        if obstacle := self._obstacle(old, new):
            edit = replace(edit, obstacle=obstacle)
        elif file.real in self._carriers:
            edit = replace(edit, name=self._carriers[file.real])
        elif problem := self._attach(name, old, new):
            edit = replace(edit, obstacle=problem[0], detail=problem[1])
        if not self.new.skill and not name.startswith("../"):
            edit = Edit(file.path, self.subject.id, in_base=True)
        self.edits.append(edit)

    def _is_near(self, file: File) -> bool:
        """Another skill's files are tested with that skill."""
        holder = self._trees.new.holder(file.path)
        return holder in (None, self.subject.place) or file.name == "SKILL.md"

    def _obstacle(self, old: File | None, new: File | None) -> Cause | None:
        trees, sides = self._trees, [(old, self.old, self._trees.old), (new, self.new, self._trees.new)]
        if old and trees.base.is_live(old):
            return "outside-repository"
        if new and trees.is_stray(new.path):
            return "ignored"
        if any(file and tree.in_evals(file.path) for file, _, tree in sides):
            return "evals"
        if old and new and old.executable and not new.executable and is_code(new):
            return "mode"
        if any(
            file and (is_code(file) or serves_code(file) or file.path in version.bundle.run)
            for file, version, _ in sides
        ):
            return "script"
        return None

    def _attach(self, name: str, old: File | None, new: File | None) -> tuple[Cause, str] | None:
        try:
            texts = self.old.text(old), self.new.text(new)
        except UnreadableError as error:
            return "unreadable", str(error)
        if (size := max(len(each or "") for each in texts)) > self._room:
            return "too-long", ""
        self._room -= size
        self._texts[shown(name)] = texts
        self._carriers |= {file.real: shown(name) for file in (old, new) if file}
        return None

    def _compare_beyond(self) -> None:
        trees = self._trees
        for path in sorted(self.new.bundle.beyond & trees.base.beyond.keys() & trees.changed.keys()):
            if not trees.inert(*trees.changed[path]):
                self.edits.append(Edit(path, self.subject.id, path, obstacle="outside-library"))

    def _size(self, name: str) -> int:
        return max(file.size for file in (self.old.files.get(name), self.new.files.get(name)) if file)

    def _with_attachments(self, skill: Skill | None, side: int) -> Skill | None:
        own = tuple(
            (name, text) for name, texts in sorted(self._texts.items()) if (text := texts[side]) is not None
        )
        return skill.model_copy(update={"attachments": own}) if skill and own else skill


def _shown(skill: Skill) -> tuple[object, ...]:
    return skill.name, skill.summary, skill.hidden, skill.body


def _key(path: tuple[str, ...]) -> str:
    return ".".join(path[:2]) if path[0] == "metadata" else path[0]
