"""Known risks: what an acceptance covers, and which acceptances still hold."""

from collections.abc import Collection, Iterable, Mapping

from skillaudit.analyses.gate.edits import SkillEdits
from skillaudit.analyses.gate.trees import Trees
from skillaudit.core.records import digest
from skillaudit.findings.versions import Acceptance, Risks
from skillaudit.library import Library, Skill, content_digest
from skillaudit.library.files import digested_files, from_folder


def review(
    acceptances: Iterable[Acceptance], library: Library, changed: Mapping[str, Collection[str]] | None = None
) -> Risks:
    """Sort acceptances into those that still hold and those that lapsed.

    `changed` has the digests that accept each change since a base.
    """
    given = tuple(dict.fromkeys(acceptances))

    def holds(each: Acceptance) -> bool:
        if changed and each.skill in changed:
            return each.digest in changed[each.skill]
        skill = library.by_id.get(each.skill)
        # Where there is a base, it shows that the shared files are as they were.
        return bool(
            skill
            and (
                each.digest == skill_digest(skill)
                or (changed is not None and each.digest == content_digest(skill))
            )
        )

    accepted = tuple(filter(holds, given))
    return Risks(accepted=accepted, lapsed=tuple(each for each in given if each not in accepted))


def skill_digest(skill: Skill) -> str:
    """Names a skill with every file that it uses. With none but its own, that is the digest of its folder."""
    shared = _shared(skill)
    return digest(content_digest(skill), shared) if shared else content_digest(skill)


def digests_of_change(compared: SkillEdits, trees: Trees) -> list[str]:
    """The digests that cover all of a skill's edits, starting with the one to print."""
    skill = compared.subject
    if compared.new.skill is None:
        return [digest("removed", content_digest(skill))]
    own, shared, outside, uncovered = digested_files(skill), _shared(skill), False, {}
    for edit in compared.edits:
        name, (old, new) = (
            from_folder(edit.path, skill.place or ""),
            trees.changed.get(edit.path, (None, None)),
        )
        # The digest of a folder is blind to modes and line ends.
        unseen = old and new and old.portable_content == new.portable_content and not trees.base.is_live(old)
        removed_own = old and not new and not name.startswith("../")
        outside = outside or not (name in own or removed_own)
        if unseen or not (name in own or name in shared or removed_own):
            uncovered[name] = trees.state(edit.path)
    if uncovered:
        return [digest(skill_digest(skill), uncovered)]
    return [skill_digest(skill), *([] if outside else [content_digest(skill)])]


def _shared(skill: Skill) -> dict[str, str]:
    """The content of the files that a skill names, and that the digest of its folder leaves out."""
    if skill.names is None or (place := skill.place) is None:
        return {}
    bundle, files, own = skill.names.bundle(place), skill.names.tree.files, digested_files(skill)
    paths = bundle.named | {path for path in bundle.within if "__pycache__" not in path}
    named = {from_folder(path, place): files[path] for path in paths}
    return {name: file.portable_content for name, file in named.items() if name not in own}
