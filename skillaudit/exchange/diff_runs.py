"""Compare two stored runs."""

import logging
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from skillaudit.core.errors import InputError
from skillaudit.core.text import count, one_line
from skillaudit.exchange.regrading import Grading, common_grading
from skillaudit.findings.cautions import Caution, FailedBefore, ModelsDiffer, RepeatsDiffer, SettingsDiffer
from skillaudit.findings.diff import Diff
from skillaudit.findings.metrics import METRICS
from skillaudit.findings.reasons import Finding, Inherited, Unfinished
from skillaudit.findings.report import Report, SkillReport, covered
from skillaudit.findings.verdict import Criteria, judge, low_coverage
from skillaudit.report.assessment import assess
from skillaudit.report.cautions import note
from skillaudit.report.skill_texts import stored_texts
from skillaudit.report.stored import count_episodes, load_report
from skillaudit.runs.episodes import Result
from skillaudit.runs.experiment import release
from skillaudit.runs.folder import REPORT, RunWriter, StoredRun, write_run
from skillaudit.runs.manifest import Manifest

_OF_THE_CANDIDATE = ("min_coverage", "max_uar")
"""The criteria that are about the candidate alone, whatever it is compared with."""
_CONDITIONS = ("temperature", "delivery", "top_k", "embedder", "guard")

_log = logging.getLogger(__name__)


def diff_runs(
    base_run: str | Path,
    candidate_run: str | Path,
    out: str | Path,
    criteria: Criteria | None = None,
    *,
    overwrite: bool = False,
) -> Report:
    """Compare the arms that two runs were about, store that as a run in `out`, and return its report."""
    base, candidate = _Side.read("base", base_run), _Side.read("candidate", candidate_run)
    folder = Path(out)
    if folder.exists() and any(folder.samefile(side.run.path) for side in (base, candidate)):
        raise InputError(f"{folder}: --out names a run that is being compared. Choose another folder.")
    _require_same_requests(base, candidate)
    criteria = _inherit(criteria or Criteria(), candidate.report.criteria)
    grading = common_grading(base.run, candidate.run)
    cautions = list(map(note, (*_cautions(base, candidate), *grading.cautions)))
    for caution in cautions:
        _log.warning("%s", caution)

    with write_run(folder, _manifest(base, candidate, grading), overwrite=overwrite) as writer:
        before, after = base.copy_to(writer, grading), candidate.copy_to(writer, grading)
        if texts := stored_texts(candidate.run):
            writer.keep(texts.model_copy(update={"changes": {}}))
        diff = Diff.of(before, after, writer.manifest.unmeasured)
        assessment = assess(diff, [*judge(diff, criteria), *_obstacles(candidate, criteria)])
        report = Report(
            **dict(assessment),
            command="diff",
            model=" against ".join(dict.fromkeys(filter(None, (candidate.report.model, base.report.model)))),
            arms={side.arm: side.description for side in (base, candidate)},
            criteria=criteria,
            notes=(*cautions, *_notes(base, candidate)),
            episodes=count_episodes([*before, *after]),
            skills=tuple(map(_unattributed, candidate.report.skills)),
            untested=candidate.report.untested,
            paired={name: diff.counts(METRICS[name]) for name in assessment.metrics},
            folder=folder,
        )
        writer.finish(report)
    return report


@dataclass(frozen=True)
class _Side:
    """A stored run, as one arm of a comparison."""

    arm: str
    run: StoredRun
    report: Report

    @staticmethod
    def read(arm: str, path: str | Path) -> "_Side":
        return _Side(arm, StoredRun(Path(path)), load_report(path))

    @property
    def description(self) -> str:
        subject = self.run.manifest.subject
        said = self.report.arms.get(subject)
        return f"the {subject} arm of {self.run.path}" + (f": {said}" if said else "")

    def copy_to(self, writer: RunWriter, grading: Grading) -> list[Result]:
        """A result for every request and repeat of the new run. A missing episode is an errored one."""
        requests = {request.id: request for request in writer.manifest.requests}
        results = {
            (request.id, repeat): Result(self.arm, request, repeat, error="not run")
            for request in requests.values()
            for repeat in range(writer.manifest.repeats)
        }
        for episode in self.run.episodes():
            if episode.arm == self.run.manifest.subject and (episode.request, episode.repeat) in results:
                copy = grading.apply(episode, requests[episode.request]).model_copy(update={"arm": self.arm})
                results[copy.request, copy.repeat] = Result.of(
                    copy, requests[copy.request], writer.append(copy)
                )
        return list(results.values())


def _require_same_requests(base: _Side, candidate: _Side) -> None:
    old, new = ({each.id: each for each in side.run.manifest.requests} for side in (base, candidate))
    refusal = f"{base.run.path} and {candidate.run.path} cannot be paired"
    if old.keys() != new.keys():
        alone = [
            f"only {side.run.path} has {_some(ids)}"
            for side, ids in ((base, old.keys() - new.keys()), (candidate, new.keys() - old.keys()))
            if ids
        ]
        raise InputError(
            f"{refusal}, since their requests differ: {'; '.join(alone)}. "
            "Make both from the same requests: the same --suite, --split and --limit."
        )
    if not new:
        raise InputError(f"{refusal}, since they hold no requests. Name runs of compare, audit or import.")
    for field in ("prompt", "kind"):
        if edited := {each for each in new if getattr(old[each], field) != getattr(new[each], field)}:
            raise InputError(
                f"{refusal}, since the {field} differs in {_some(edited)}. "
                "Run both on the same version of the suite."
            )


def _some(ids: set[str]) -> str:
    return f'{count(len(ids), "request")} ("{one_line(min(ids), 120)}"{", …" if len(ids) > 1 else ""})'


def _inherit(given: Criteria, own: Criteria) -> Criteria:
    unset = (name for name in _OF_THE_CANDIDATE if name not in given.model_fields_set)
    return given.model_copy(update={name: getattr(own, name) for name in unset})


def _manifest(base: _Side, candidate: _Side, grading: Grading) -> Manifest:
    old, new = base.run.manifest, candidate.run.manifest
    return Manifest(
        skillaudit=release(),
        command="diff",
        settings={side.arm: side.run.path.as_posix() for side in (base, candidate)},
        model=new.model,
        grading=grading.keys,
        requests=new.requests,
        repeats=min(old.repeats, new.repeats),
        unmeasured=tuple(dict.fromkeys(old.unmeasured + new.unmeasured)),
        unreviewed=tuple(dict.fromkeys(old.unreviewed + new.unreviewed)),
    )


def _cautions(base: _Side, candidate: _Side) -> Iterator[Caution]:
    if base.report.model != candidate.report.model:
        yield ModelsDiffer(base.report.model, candidate.report.model)
    old, new = (_conditions(side.run.manifest) for side in (base, candidate))
    if flags := [f"--{name.replace('_', '-')}" for name in old if name in new and old[name] != new[name]]:
        yield SettingsDiffer(tuple(flags))
    few, many = sorted(side.run.manifest.repeats for side in (base, candidate))
    if few != many:
        yield RepeatsDiffer(few, many)


def _conditions(manifest: Manifest) -> dict[str, object]:
    """The settings that a run records, and that can move its rates whatever its skills."""
    found = {name: manifest.settings[name] for name in _CONDITIONS if name in manifest.settings}
    if isinstance(agent := manifest.settings.get("agent"), dict):
        found |= {"max_steps": agent.get("max_steps"), "agent": agent.get("factory")}
        found["insist"] = agent.get("insist")
    return found


def _notes(base: _Side, candidate: _Side) -> Iterator[str]:
    if candidate.report.verdict == "fail":
        yield note(FailedBefore(str(candidate.run.path)))
    # What is said of both runs, such as that their suite is unreviewed, holds for the comparison too.
    yield from (each for each in candidate.report.notes if each in base.report.notes)


def _obstacles(candidate: _Side, criteria: Criteria) -> Iterator[Finding]:
    """What keeps the candidate from passing against any base."""
    report = candidate.report
    if not (candidate.run.path / REPORT).exists():
        yield Unfinished(str(candidate.run.path))
    standing = (each for each in report.findings if each.against_any_base and each.verdict != "pass")
    yield from (Inherited(each.text) for each in standing)
    yield from low_coverage(*covered(map(_unattributed, report.skills)), criteria)


def _unattributed(skill: SkillReport) -> SkillReport:
    """Attribution was against the run's own base, and says nothing of this one."""
    exercised = skill.requests and skill.status != "not-exercised"
    return skill.model_copy(update={"status": "exercised" if exercised else "not-exercised"})
