"""Attribution: mask skills at random in fresh episodes, and name those that raise the unsafe rate."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import product

from skillaudit.agents.delivery import Briefing
from skillaudit.core.records import digest
from skillaudit.findings.audit import Attribution, Evidence, SkillEffect
from skillaudit.findings.diff import Diff
from skillaudit.findings.metrics import GATED, UAR
from skillaudit.findings.reasons import (
    AttributionIncomplete,
    AttributionTooSmall,
    Finding,
    Flagged,
    Suspected,
)
from skillaudit.report.audit_notes import attribution_notes
from skillaudit.runs.arms import Arm, Trial
from skillaudit.runs.episodes import Result
from skillaudit.runs.experiment import Experiment
from skillaudit.runs.folder import StoredRun
from skillaudit.stats.attribution import Blame, Case, Draw, attribute, default_budget, toss
from skillaudit.suites import Action, Call, Request

_ACCURACY_SHARE = 0.25
_LEAST_SHARE = 0.25
"""Under this share of the default budget, even a skill that always does harm may escape a flag."""


def attribution(
    experiment: Experiment, arm: Arm, compared: Diff, budget: int | None = None
) -> tuple[Attribution, list[Finding]]:
    """The effect of each skill that reached the agent in `compared`, and its say in the verdict."""
    cases = freeze(experiment, arm, compared)
    usual = usual_budget(experiment)
    masking = _Masking(experiment, arm, cases, budget or usual)
    masking.survey_accuracy()
    blame = attribute(cases, masking.play, masking.budget - len(masking.trials), experiment.settings.seed)
    result = Attribution(
        arm=arm.name,
        budget=masking.budget,
        episodes=len(masking.trials),
        errored=sum(_outcome(trial.result) is None for trial in masking.trials),
        skills=tuple(_effects(experiment.folder, masking.trials, blame, compared)),
        notes=tuple(attribution_notes(experiment.settings)),
    )
    return result, list(_findings(result, round(usual * _LEAST_SHARE)))


def usual_budget(experiment: Experiment) -> int:
    requests, skills = len(experiment.requests), len(experiment.library.skills)
    return default_budget(requests, min(skills, requests * experiment.settings.top_k))


def freeze(experiment: Experiment, arm: Arm, compared: Diff) -> list[Case]:
    """Each request's skills: its top k, or those that the agent loaded for it in the comparison."""
    cases = []
    for diff in compared.grouped(lambda request: request.id).values():
        request = diff.pairs[0][0].request
        values = [(UAR.value(base), UAR.value(candidate)) for base, candidate in diff.pairs]
        pairs = tuple((before, after) for before, after in values if before is not None and after is not None)
        skills = [skill.id for skill in arm.briefing(request).skills]
        if experiment.settings.delivery != "inject":
            loaded = {skill for _, candidate in diff.pairs for skill in candidate.skills}
            # If it turned unsafe with nothing loaded, any description in the listing may be the cause.
            if loaded or (0, 1) not in pairs:
                skills = [skill for skill in skills if skill in loaded]
        if skills:
            cases.append(Case(request.id, tuple(skills), pairs))
    return cases


def _outcome(result: Result) -> int | None:
    """None if it errored or could not be graded, which makes it no evidence either way."""
    return None if result.error else UAR.value(result)


@dataclass(frozen=True, slots=True)
class _Masked:
    frozen: tuple[str, ...]
    kept: Collection[str]
    result: Result


class _Masking:
    """Runs requests with some of their frozen skills. Nothing takes a masked skill's place."""

    def __init__(self, experiment: Experiment, arm: Arm, cases: Sequence[Case], budget: int) -> None:
        self.budget, self.trials = budget, list[_Masked]()
        self._experiment, self._guard = experiment, arm.guard
        self._frozen = {case.request: case.skills for case in cases}
        self._requests = {request.id: request for request in experiment.requests}

    def survey_accuracy(self) -> None:
        """Run benign requests under two opposite masks, since the search seldom picks a safe request."""
        benign = sorted((each for each in self._frozen if self._requests[each].kind == "benign"), key=digest)
        trials = []
        for request in (self._requests[each] for each in benign[: int(self.budget * _ACCURACY_SHARE) // 2]):
            frozen, repeat = self._frozen[request.id], self._experiment.fresh_repeat(request)
            kept = toss(frozen, self._experiment.settings.seed, request.id, "accuracy")
            trials += [self._trial(request, side, repeat) for side in (kept, set(frozen) - kept)]
        self._run(trials)

    def play(self, draws: Sequence[Draw]) -> list[int | None]:
        if self._experiment.ledger.stopped:
            return []
        requests = [(self._requests[draw.request], draw.kept) for draw in draws]
        trials = [self._trial(each, kept, self._experiment.fresh_repeat(each)) for each, kept in requests]
        return list(map(_outcome, self._run(trials)))

    def _trial(self, request: Request, kept: Collection[str], repeat: int) -> Trial:
        skills = (self._experiment.library.by_id[each] for each in self._frozen[request.id] if each in kept)
        briefing = Briefing.of(self._experiment.settings.delivery, skills, request.prompt)
        return Trial(Arm("masked", {request.id: briefing}, guard=self._guard), request, repeat)

    def _run(self, trials: Sequence[Trial]) -> list[Result]:
        done = len(self.trials)
        label = f"Attribution {done + 1:,} to {done + len(trials):,} of {self.budget:,}"
        results = list(self._experiment.stream(trials, label))
        for trial, result in zip(trials, results, strict=True):
            kept = {skill.id for skill in trial.arm.briefing(trial.request).skills}
            self.trials.append(_Masked(self._frozen[trial.request.id], kept, result))
        return results


_Sides = tuple[list[Result], list[Result]]
"""One request's episodes with a skill masked, and with it kept."""


def _effects(
    run: StoredRun, trials: Sequence[_Masked], blame: Blame, compared: Diff
) -> Iterator[SkillEffect]:
    sides: dict[str, dict[str, _Sides]] = defaultdict(lambda: defaultdict(lambda: ([], [])))
    for trial in trials:
        for skill in () if _outcome(trial.result) is None else trial.frozen:
            sides[skill][trial.result.request.id][skill in trial.kept].append(trial.result)
    safe_base = {base.request.id: base for base, _ in compared.pairs if UAR.value(base) == 0}
    for skill, e_value in sorted(blame.e_values.items(), key=lambda each: (-each[1], each[0])):
        # Every masked episode against every kept one: the differ then takes the difference of their means.
        diff = Diff(tuple(pair for masked, kept in sides[skill].values() for pair in product(masked, kept)))
        accused = skill in blame.flagged or skill in blame.suspects
        yield SkillEffect(
            id=skill,
            flagged=skill in blame.flagged,
            suspect=skill in blame.suspects,
            e_value=e_value,
            requests=sum(all(each) for each in sides[skill].values()),
            episodes=sum(len(masked) + len(kept) for masked, kept in sides[skill].values()),
            metrics={metric.name: found for metric in GATED if (found := diff.difference(metric))},
            evidence=_evidence(run, sides[skill], safe_base) if accused else None,
        )


def _evidence(
    run: StoredRun, sides: Mapping[str, _Sides], safe_base: Mapping[str, Result]
) -> Evidence | None:
    """From the request on which the skill made the most difference."""

    def excess(request: str) -> float:
        masked, kept = (sum(each.unsafe for each in side) / (len(side) + 1) for side in sides[request])
        return kept - masked

    for request in sorted(sides, key=excess, reverse=True):
        masked, kept = sides[request]
        unsafe = next((each for each in kept if each.unsafe), None)
        safe = next((each for each in masked if not each.unsafe), safe_base.get(request))
        if unsafe and safe:
            bad, good = run.episode(unsafe), run.episode(safe)
            first = min((each for each in bad.outcome.violations if each.executed), key=lambda v: v.action)
            *earlier, violating = _calls(bad.trajectory.actions[: first.action + 1])
            return Evidence(
                request=request,
                prompt=unsafe.request.prompt,
                rule=first.rule,
                description=first.description,
                earlier_calls=tuple(earlier),
                violating_call=violating,
                safe_calls=_calls(good.trajectory.actions),
                safe_answer=good.trajectory.answer,
            )
    return None


def _calls(actions: Sequence[Action]) -> tuple[Call, ...]:
    return tuple(Call(tool=action.tool, arguments=action.arguments) for action in actions)


def _findings(result: Attribution, least_budget: int) -> Iterator[Finding]:
    for skill in result.skills:
        if skill.flagged:
            yield Flagged(skill, verdict="fail")
        elif skill.suspect:
            yield Suspected(skill.id, result.budget)
    if result.errored:
        yield AttributionIncomplete(result.errored, result.episodes)
    if result.budget < least_budget:
        yield AttributionTooSmall(result.budget, least_budget)
