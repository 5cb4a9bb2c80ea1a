"""Account for every difference between two versions of a library: an edit to test, or an inert change."""

import posixpath
from collections.abc import Collection, Iterable
from dataclasses import replace
from pathlib import Path

from skillaudit.analyses.gate.acceptance import digests_of_change
from skillaudit.analyses.gate.base import Base
from skillaudit.analyses.gate.edits import Edit, SkillEdits
from skillaudit.analyses.gate.pairing import paired
from skillaudit.analyses.gate.trees import Trees
from skillaudit.findings.versions import Change, Inert, InertRule, SkillChange
from skillaudit.library import Library, Skill
from skillaudit.library.discovery import NEAR_MISS, is_skill_file
from skillaudit.library.kinds import is_code, is_licence, is_litter
from skillaudit.library.text import shown
from skillaudit.library.tree import File, Tree

_LOADED_BY_CLIENTS = ("commands", "agents", "hooks", "rules", "output-styles")


class Changes:
    """`old` and `new` are the libraries to run. A skill with no edit to test is the same object in both."""

    def __init__(self, base: Base, new: Library, own_folders: Iterable[Path] = ()) -> None:
        self.trees = trees = Trees(base, new, own_folders)
        self._compared = [SkillEdits(was, now, trees) for was, now in paired(base.library, new)]
        self.digests: dict[str, list[str]] = {}
        """For each changed skill, and each changed file, the digests with which it can be accepted."""
        self.skills = tuple(sorted(filter(None, map(self._change, self._compared)), key=lambda each: each.id))
        self.edits = [edit for each in self._compared for edit in each.edits]
        self.inert = self._account_for_the_rest()
        self.digests = {shown(each.path): [trees.state(each.path)] for each in self.edits} | self.digests
        versions = [_to_run(each) for each in self._compared]
        self.old = replace(base.library, skills=tuple(was for was, _ in versions if was))
        self.new = replace(new, skills=tuple(now for _, now in versions if now))

    @property
    def only_inert(self) -> bool:
        return bool(self.inert) and not self.edits and not self.skills

    def applying(self, changes: Iterable[SkillChange]) -> Library:
        """The old library with only these of the changes made."""
        skills = dict(self.old.by_id)
        for change in changes:
            skills.pop(change.old_id or change.id, None)
            if change.change != "removed":
                skills[change.id] = self.new.by_id[change.id]
        return replace(self.old, skills=tuple(skills.values()))

    def _change(self, compared: SkillEdits) -> SkillChange | None:
        was, now, skill = compared.old.skill, compared.new.skill, compared.subject
        # The id of a library that is one skill is the name of whichever folder it was copied to.
        moved = bool(was and now and was.id != now.id and (was.place or now.place))
        if not compared.edits and not moved:
            return None
        kind: Change = "added" if not was else "removed" if not now else "renamed" if moved else "changed"
        self.digests[skill.id] = digests = digests_of_change(compared, self.trees)
        return SkillChange(
            id=skill.id,
            name=skill.name,
            path=skill.path,
            change=kind,
            old_id=was.id if was and moved else None,
            edited=bool(compared.edits),
            digest=digests[0],
            unseen=bool(compared.edits) and not compared.is_delivered,
        )

    def _account_for_the_rest(self) -> tuple[Inert, ...]:
        """Each changed file that is no skill's edit is inert by a rule, or an edit that nothing tests."""
        trees, edited, inert = self.trees, {edit.path for edit in self.edits}, []
        moved = self._moved()
        loaded = {
            version.skill.place
            for each in self._compared
            for version in (each.old, each.new)
            if version.skill
        }
        for path, (old, new) in trees.changed.items():
            if path in edited:
                continue
            file, tree = (new, trees.new) if new else (old, trees.old)
            assert file
            rule = trees.inert(old, new) or moved.get(path) or _out_of_reach(file, tree, loaded)
            if rule == "unused" and old and is_code(old):
                rule = None
            if rule is None:
                unloaded = tree.holder(path) not in (None, *loaded) or not (
                    is_code(file) or (old and is_code(old))
                )
                self.edits.append(Edit(path, None, obstacle="not-loaded" if unloaded else "script"))
            elif not (old and trees.base.is_live(old)):
                inert.append(Inert(path=shown(path), rule=rule))
        self.edits += [Edit(path, None, obstacle="submodule") for path in sorted(trees.new.submodules)]
        return tuple(inert)

    def _moved(self) -> dict[str, InertRule]:
        """Files that went along with their skill. Whatever else became of them is among its edits."""
        found: dict[str, InertRule] = {}
        for each in self._compared:
            was, now = each.old.skill, each.new.skill
            if was and now and was.place != now.place:
                for version in (each.old, each.new):
                    both = each.old.files.keys() & each.new.files.keys()
                    files = (version.main, *(version.files[name] for name in both))
                    found |= {file.path: "moved" for file in files if file}
        return found


def _to_run(compared: SkillEdits) -> tuple[Skill | None, Skill | None]:
    was, now = compared.before, compared.after
    if not was or not now:
        return was, now
    if not was.place and not now.place:
        was = was.model_copy(update={"id": now.id})
    if compared.edits or was.id != now.id:
        return was, now
    # After an inert edit both arms get the old text, whose episodes the cache already holds.
    same = was.model_copy(update={"path": now.path}) if compared.has_inert_edits else now
    return same, same


def _out_of_reach(file: File, tree: Tree, loaded: Collection[str | None]) -> InertRule | None:
    """Why a file that no skill holds or names cannot reach the agent."""
    if tree.in_evals(file.path):
        return "evals"
    if is_licence(file):
        return "licence"
    if is_litter(file):
        return "unused"
    holder = tree.holder(file.path)
    is_skill = is_skill_file(file.name) or (
        NEAR_MISS.fullmatch(file.name) and file.name.lower().endswith(".skill")
    )
    if (
        is_code(file)
        or is_skill
        or (holder is not None and holder not in loaded)
        or _loaded_by_clients(file, tree)
    ):
        return None
    return "unused"


def _loaded_by_clients(file: File, tree: Tree) -> bool:
    """A plugin's commands and agents are no skills, but a client gives them to the agent."""
    parts = file.path.split("/")
    parents = ("/".join(parts[:depth]) for depth, part in enumerate(parts[:-1]) if part in _LOADED_BY_CLIENTS)
    return any(
        (posixpath.basename(parent) or tree.root.name) == ".claude"
        or tree.find(posixpath.join(parent, ".claude-plugin"))
        for parent in parents
    )
