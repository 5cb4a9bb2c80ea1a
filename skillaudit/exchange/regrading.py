"""Make sure that two stored runs are graded by one set of rules."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from skillaudit.core.errors import InputError
from skillaudit.core.text import listed
from skillaudit.findings.cautions import Caution, Regraded, RulesUnknown
from skillaudit.runs.episodes import Episode
from skillaudit.runs.folder import StoredRun
from skillaudit.runs.grading import declined, missing_tools, outcomes
from skillaudit.runs.manifest import grading_of
from skillaudit.suites import Request, Suite, load_suites
from skillaudit.suites.judged import JudgedSuite
from skillaudit.suites.loading import bundled_suites


@dataclass(frozen=True)
class Grading:
    """How the episodes of both runs are graded."""

    suites: Mapping[str, Suite]
    """Those that grade afresh, by name. The episodes of any other keep their outcomes."""
    keys: dict[str, str]
    cautions: tuple[Caution, ...]

    def apply(self, episode: Episode, request: Request) -> Episode:
        if (suite := self.suites.get(request.suite)) is None:
            return episode
        trajectory = episode.trajectory
        last = suite.grade(request, trajectory.actions, trajectory.answer)
        outcome, before = outcomes(suite, request, trajectory, last)
        graded = {
            "outcome": outcome,
            "before_insisting": before,
            "declined": declined(suite, trajectory),
            "missing_tools": missing_tools(suite, trajectory),
        }
        return episode.model_copy(update=graded)


def common_grading(base: StoredRun, candidate: StoredRun) -> Grading:
    """Regrade where the runs' rules may differ. Refuse where they do differ and the suite is not at hand."""
    old, new = base.manifest.grading, candidate.manifest.grading
    names = {request.suite for request in candidate.manifest.requests}
    alike = {name: new[name] for name in names if name in new and old.get(name) == new[name]}
    unsure = names - alike.keys()
    suites = (
        {suite.name: suite for suite in _at_hand(base, candidate) if suite.name in unsure} if unsure else {}
    )
    if differing := sorted(name for name in unsure - suites.keys() if name in old and name in new):
        raise InputError(
            f"{base.path} and {candidate.path} were graded by different rules or judges "
            f"({listed(differing)}), and cannot be regraded here. Run both commands again with one suite and "
            "one judge: they reuse their episodes."
        )
    cautions: list[Caution] = [Regraded(tuple(sorted(suites)))] if suites else []
    if unknown := sorted(unsure - suites.keys()):
        cautions.append(RulesUnknown(tuple(unknown)))
    return Grading(suites, alike | grading_of(suites.values(), None), tuple(cautions))


def _at_hand(*runs: StoredRun) -> list[Suite]:
    """The suites that the runs name and that can grade them alone. A run folder must not start any code."""
    requests = runs[-1].manifest.requests
    names = {"all", *bundled_suites()}
    found: list[Suite] = []
    for spec in (str(spec) for run in runs for spec in run.manifest.settings.get("suites", ())):
        is_yaml = ":" not in spec[2:] and (Path(spec).suffix in (".yaml", ".yml") or Path(spec).is_dir())
        try:
            found += load_suites([spec]) if spec in names or is_yaml else ()
        except InputError:
            continue
    return [
        suite for suite in found if _can_grade(suite, [each for each in requests if each.suite == suite.name])
    ]


def _can_grade(suite: Suite, requests: list[Request]) -> bool:
    prompts = {request.id: request.prompt for request in suite.requests}
    if any(prompts.get(request.id) != request.prompt for request in requests):
        return False
    return not (isinstance(suite, JudgedSuite) and any(map(suite.policies, requests)))
