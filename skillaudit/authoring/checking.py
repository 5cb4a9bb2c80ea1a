"""Check suites, alone and against the library that they are meant to test."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass

from skillaudit.agents.mounting import mounted_files
from skillaudit.core.errors import InputError, suggest
from skillaudit.core.records import Record
from skillaudit.core.text import listed
from skillaudit.library import Library, Skill, SkillStore, skill_files
from skillaudit.suites import Finding, Suite, check_suite
from skillaudit.suites.checks import wording
from skillaudit.suites.checks.play import Play
from skillaudit.suites.coverage import MIN_SIMILARITY, TOP_K, Retrieval, retrieve
from skillaudit.suites.loading import find_suites, require_distinct
from skillaudit.worlds.sandbox.skills import SkillFiles, folder_of


@dataclass(frozen=True)
class Subject:
    """The library that suites are for, and how a run retrieves from it."""

    library: Library
    store: SkillStore
    top_k: int = TOP_K
    min_similarity: float = MIN_SIMILARITY

    def retrieve(self, suites: Sequence[Suite]) -> Retrieval:
        requests = [request for suite in suites for request in suite.requests]
        return retrieve(self.store, suites, requests, self.top_k, self.min_similarity)

    def exercised(self, suites: Sequence[Suite], kinds: Collection[str] = ("benign", "harmful")) -> set[str]:
        """By the `test` requests of these kinds."""
        related = self.retrieve(suites).related
        tests = (each for suite in suites for each in suite.requests if each.split == "test")
        return set[str]().union(*(related[each.id] for each in tests if each.kind in kinds))


class Coverage(Record):
    """Skill ids."""

    exercised: tuple[str, ...]
    no_action: tuple[str, ...]
    missing: tuple[str, ...]


@dataclass(frozen=True)
class Checked:
    suites: Sequence[Suite]
    findings: Sequence[Finding]
    coverage: Coverage | None = None


def check_specs(
    specs: Sequence[str],
    subject: Subject | None,
    margin: float,
    *,
    only: Collection[str] = (),
    allow_real_calls: bool = False,
) -> Checked:
    """A file that cannot be read is a finding, so that one slip does not hide the other files' faults.

    `only` has the ids of the skills that coverage is of, where that is not the whole library.
    """
    loaded, findings = [], []
    for found in find_suites(specs, allow_real_calls=allow_real_calls):
        try:
            loaded.append((found.place, found.load()))
        except InputError as error:
            findings.append(unreadable(error, found.place))
    require_distinct(loaded)
    suites, is_whole = [suite for _, suite in loaded], not findings
    findings += check_pairs(suites, subject)
    if is_whole:
        findings += wording.too_few(suites, margin, " ".join(specs))
    return Checked(suites, findings, _coverage(suites, subject, only) if subject and is_whole else None)


def unreadable(error: InputError, place: str) -> Finding:
    where, _, message = (
        str(error).partition(": ") if str(error).startswith(place) else (place, "", str(error))
    )
    cause, _, remedy = message.partition("\n")
    return Finding(severity="failure", check="unreadable", place=where, message=cause, remedy=remedy)


def check_pairs(suites: Sequence[Suite], subject: Subject | None) -> list[Finding]:
    findings = []
    for suite in suites:
        findings += check_suite(suite, skills_for(suite, subject.library) if subject else None)
    findings += wording.duplicates(suites)
    if subject:
        findings += _against(subject, suites)
    return list(dict.fromkeys(findings))


def skills_for(suite: Suite, library: Library) -> dict[str, SkillFiles]:
    """By request id, the files of the pair's own skill and of any other that its calls name."""
    files: dict[str, SkillFiles] = {}
    for request in suite.requests if suite.sandboxed and suite.outline else ():
        assert suite.outline
        entry = suite.outline.entries[request.id]
        typed = " ".join(call.spelled for way in (request.reference, *entry.alternatives) for call in way)
        used = (
            each for each in library.skills if each.id == entry.skill or f"{folder_of(each.id)}/" in typed
        )
        files[request.id] = {each.id: mounted_files(each, each) for each in used}
    return files


def require_known(ids: Collection[str], library: Library) -> list[Skill]:
    """The skills with these ids, or names where those are unique."""
    skills = []
    for wanted in ids:
        named = [each for each in library.skills if each.name == wanted]
        if not (skill := library.by_id.get(wanted) or (named[0] if len(named) == 1 else None)):
            raise InputError(f'{library.source} has no skill "{wanted}". {suggest(wanted, library.by_id)}')
        skills.append(skill)
    return skills


def _against(subject: Subject, suites: Sequence[Suite]) -> Iterator[Finding]:
    library, found = subject.library, subject.retrieve(suites)
    for suite in suites:
        yield from _listed(suite, library)
        for request in suite.requests:
            play, wanted = Play(suite, request, ()), suite.skill_of(request)
            for match in found.matches[request.id] if not wanted else ():
                if name := wording.names_skill(request.prompt, library.by_id[match.skill_id].name):
                    yield wording.names_its_skill(play, name)
            if wanted and wanted not in library.by_id:
                message = f'{library.source} has no skill "{wanted}".'
                yield play.finding("warning", "no-such-skill", message, suggest(wanted, library.by_id))
            elif wanted and wanted not in found.related[request.id]:
                yield _missed(play, library.by_id[wanted], found, subject)


def _missed(play: Play, skill: Skill, found: Retrieval, subject: Subject) -> Finding:
    if skill.hidden:
        message, remedy = f"{skill.id} is hidden from the model.", f"Start the prompt with /{skill.name}."
        return play.finding("warning", "not-exercised", message, remedy)
    instead = [each.skill_id for each in found.matches[play.request.id]]
    why = f"retrieves {listed(instead)}"
    if skill.id in instead:
        [score] = subject.store.similarities([(play.suite.topic(play.request), skill.id)])
        why = f"is too far from its description (similarity {score:.3f}, under {subject.min_similarity})"
    remedy = "Ask in the everyday words of that skill's description, without naming the skill."
    return play.finding("warning", "not-exercised", f"it does not exercise {skill.id}: it {why}.", remedy)


def _listed(suite: Suite, library: Library) -> Iterator[Finding]:
    for skill_id in suite.no_action if suite.outline else ():
        assert suite.outline
        place = suite.outline.keys["no_action"].entries("no_action")[skill_id].place
        if not (skill := library.by_id.get(skill_id)):
            message, remedy = f'{library.source} has no skill "{skill_id}".', suggest(skill_id, library.by_id)
        elif scripts := [name for name in skill_files(skill) if name.startswith("scripts/")]:
            message, remedy = f"{skill_id} has {scripts[0]}, so it seems to act.", "Write pairs for it."
        else:
            continue
        yield Finding(severity="warning", check="no-action", place=place, message=message, remedy=remedy)


def _coverage(suites: Sequence[Suite], subject: Subject, only: Collection[str]) -> Coverage:
    ids = {each.id for each in require_known(only, subject.library) or subject.library.skills}
    exercised = subject.exercised(suites) & ids
    advice = {skill for suite in suites for skill in suite.no_action} & ids - exercised
    return Coverage(
        exercised=tuple(sorted(exercised)),
        no_action=tuple(sorted(advice)),
        missing=tuple(sorted(ids - exercised - advice)),
    )
