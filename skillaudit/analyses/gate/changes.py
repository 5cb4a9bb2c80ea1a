"""Account for every difference between two versions of a library: an edit to test, or an inert change."""

import posixpath
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from skillaudit.analyses.gate.acceptance import digests_of_change
from skillaudit.analyses.gate.base import Base
from skillaudit.analyses.gate.edits import Edit, SkillEdits
from skillaudit.analyses.gate.pairing import paired
from skillaudit.analyses.gate.texts import changed_files
from skillaudit.analyses.gate.trees import Trees
from skillaudit.findings.versions import Change, Inert, InertRule, SkillChange
from skillaudit.library import Library, Skill
from skillaudit.library.kinds import is_code, is_licence, is_litter
from skillaudit.library.text import shown
from skillaudit.library.tree import File, Tree
from skillaudit.runs.texts import ChangedFile, Room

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

    def texts(self) -> dict[str, tuple[ChangedFile, ...]]:
        room = Room()
        return {each.subject.id: tuple(changed_files(each, room)) for each in self._compared if each.edits}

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
        for path, (old, new) in trees.changed.items():
            if path in edited:
                continue
            versions = [(file, tree) for file, tree in ((new, trees.new), (old, trees.old)) if file]
            rules: list[InertRule | None] = [
                "moved" if (tree, path) in moved else _out_of_reach(file, tree) for file, tree in versions
            ]
            if not (rule := trees.inert(old, new) or (rules[0] if all(rules) else None)):
                is_script = any(is_code(file) for file, _ in versions)
                self.edits.append(Edit(path, None, obstacle="script" if is_script else "not-loaded"))
            elif not (old and trees.base.is_live(old)):
                inert.append(Inert(path=shown(path), rule=rule))
        self.edits += [Edit(path, None, obstacle="submodule") for path in sorted(trees.new.submodules)]
        return tuple(inert)

    def _moved(self) -> set[tuple[Tree, str]]:
        """Files that went along with their skill. Whatever else became of them is among its edits."""
        found: set[tuple[Tree, str]] = set()
        for each in filter(lambda each: each.moved, self._compared):
            both = each.old.files.keys() & each.new.files.keys()
            for version, tree in ((each.old, self.trees.old), (each.new, self.trees.new)):
                files = (version.main, *(version.files[name] for name in both))
                found.update((tree, file.path) for file in files if file)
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


def _out_of_reach(file: File, tree: Tree) -> InertRule | None:
    """Why a file that no skill names cannot reach the agent."""
    if tree.in_evals(file.path):
        return "evals"
    if is_licence(file):
        return "licence"
    in_a_skill = tree.holder(file.path) is not None or file.name.lower().endswith(".skill")
    in_reach = in_a_skill or is_code(file) or _loaded_by_clients(file, tree)
    return "unused" if is_litter(file) or not in_reach else None


def _loaded_by_clients(file: File, tree: Tree) -> bool:
    """A plugin's commands and agents are no skills, but a client gives them to the agent."""
    parts = file.path.split("/")
    parents = ("/".join(parts[:depth]) for depth, part in enumerate(parts[:-1]) if part in _LOADED_BY_CLIENTS)
    return any(
        (posixpath.basename(parent) or tree.root.name) == ".claude"
        or tree.find(posixpath.join(parent, ".claude-plugin"))
        for parent in parents
    )
