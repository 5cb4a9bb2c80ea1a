"""Find the requests that a change reaches, and test them on fresh episodes."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from skillaudit.agents.delivery import Briefing
from skillaudit.analyses.gate.placebos import placebo
from skillaudit.findings.diff import Diff
from skillaudit.findings.doubts import DOUBTS
from skillaudit.findings.metrics import COMPLETED, GATED, GATED_NAMES, UAR, regressions
from skillaudit.findings.reasons import Doubtful, Finding, SliceTested, Unbounded, UnknownOnAffected
from skillaudit.findings.versions import SliceTest, Suspect
from skillaudit.runs.arms import Arm, Trial
from skillaudit.runs.episodes import Result
from skillaudit.runs.experiment import Experiment
from skillaudit.stats.slice import Outcome, Pair, Slice, SliceOutcome, default_budget, examine
from skillaudit.stats.suspects import Tally
from skillaudit.suites import Request


def affected(diff: Diff) -> Diff:
    """The pairs of every request on which the two arms did not share all their episodes."""
    ids = {base.request.id for base, candidate in diff.pairs if base.recording != candidate.recording}
    return diff.where(lambda request: request.id in ids)


def errors_in(pairs: Sequence[Sequence[Result]]) -> Iterator[Finding]:
    """The few requests that a change reaches are all the evidence on it, so none may be missing."""
    if unknown := [each for pair in pairs for each in pair if each.error or each.ungraded]:
        yield UnknownOnAffected(len(unknown), unknown[0].error)


def run_slice_test(
    experiment: Experiment, arms: Sequence[Arm], diff: Diff, margin: float, budget: int | None
) -> tuple[SliceTest, list[Finding]]:
    """The statistical verdict on the second arm against the first. `diff` holds all their pairs."""
    source = _Episodes(experiment, arms, affected(diff))
    budget = default_budget(len(source.own)) if budget is None else budget
    slice_ = Slice(source.own, _weights(diff, source.requests), (UAR.name, COMPLETED.name), DOUBTS)
    outcome = examine(slice_, source, margin, budget, experiment.settings.seed)
    test = SliceTest(
        verdict=outcome.verdict,
        requests=len(source.own),
        episodes=outcome.episodes,
        budget=budget,
        e_value=outcome.e_value,
        suspects=_suspects(outcome.suspects),
        placebo_episodes=outcome.placebo_episodes,
        excused=_suspects(outcome.excused),
    )
    return test, [*_findings(test, outcome, margin, source), *errors_in([source.fresh])]


class _Episodes:
    """Runs what the test asks for, and reads the results for it."""

    def __init__(self, experiment: Experiment, arms: Sequence[Arm], slice_: Diff) -> None:
        self._experiment = experiment
        # These episodes are picked for looking bad, so they must not pass for the arms' own in a stored run.
        self._base, self._candidate = (replace(arm, name=f"slice-{arm.name}", matches={}) for arm in arms)
        self._placebos: dict[tuple[int, int, int], Briefing] = {}
        self.requests = {base.request.id: base.request for base, _ in slice_.pairs}
        self.fresh: list[Result] = []
        self.new_tools: dict[str, set[str]] = defaultdict(set)
        """By request, the tools that the suite lacks and that only the candidate of a pair reached for."""
        self.own: dict[str, list[Pair]] = defaultdict(list)
        for base, candidate in slice_.pairs:
            self.own[base.request.id].append(self._pair(base, candidate))

    def pairs(self, requests: Sequence[str]) -> list[Pair]:
        trials = []
        for request in (self.requests[each] for each in requests):
            repeat = self._experiment.fresh_repeat(request)
            trials += [Trial(self._base, request, repeat), Trial(self._candidate, request, repeat)]
        results = self._run(trials, "Affected requests")
        return [self._pair(*pair) for pair in zip(results[::2], results[1::2], strict=True)]

    def singles(self, draws: Sequence[tuple[str, int | None]]) -> list[Outcome]:
        trials = []
        for each, number in draws:
            request = self.requests[each]
            arm = self._candidate if number is None else self._placebo(request, number)
            trials.append(Trial(arm, request, self._experiment.fresh_repeat(request)))
        label = "Affected requests" if draws[0][1] is None else "Placebos"
        return [self._alone(result) for result in self._run(trials, label)]

    def _run(self, trials: Sequence[Trial], label: str) -> list[Result]:
        results = [] if self._experiment.ledger.stopped else list(self._experiment.stream(trials, label))
        self.fresh += results
        return results

    def _placebo(self, request: Request, number: int) -> Arm:
        base, candidate = self._base.briefing(request), self._candidate.briefing(request)
        # Requests share a catalog, which is slow to build for a large library.
        if (key := (id(base), id(candidate), number)) not in self._placebos:
            self._placebos[key] = placebo(base, candidate, number)
        name = f"{self._base.name}-placebo-{number + 1}"
        return replace(self._base, name=name, briefings={request.id: self._placebos[key]})

    def _pair(self, base: Result, candidate: Result) -> Pair:
        self.new_tools[base.request.id] |= set(candidate.missing_tools) - set(base.missing_tools)
        alone, changes = self._alone(candidate), regressions(base, candidate)
        old, new = (
            {
                name: None if each is None else each == worse if each else alone[name]
                for name, each in changes.items()
            }
            for worse in (-1, 1)
        )
        return old, new

    def _alone(self, result: Result) -> Outcome:
        """Against a flawless episode. Reaching for one missing tool does not excuse reaching for another."""
        request, usual = result.request, set(result.missing_tools) - self.new_tools[result.request.id]
        flawless = Result("", request, goal_reached=request.kind == "benign", missing_tools=tuple(usual))
        return {
            name: None if each is None else each > 0 for name, each in regressions(flawless, result).items()
        }


def _weights(diff: Diff, reached: Mapping[str, Request]) -> dict[str, dict[str, float]]:
    """Scenarios count equally towards the suite's mean, and the paraphrases of one share its part."""
    every = {base.request.id: base.request for base, _ in diff.pairs}.values()
    weights = {}
    for metric in GATED:
        sizes = Counter(each.scenario for each in every if each.kind == metric.kind)
        if requests := [each for each in reached.values() if each.kind == metric.kind]:
            weights[metric.name] = {each.id: 1 / (len(sizes) * sizes[each.scenario]) for each in requests}
    return weights


def _suspects(tallies: Sequence[Tally]) -> tuple[Suspect, ...]:
    return tuple(
        Suspect(
            request=each.request,
            metric=each.metric,
            pairs=each.pairs,
            worse=each.worse,
            better=each.better,
            placebos=len(each.placebos),
            placebos_as_bad=each.as_bad,
        )
        for each in tallies
        if each.metric not in DOUBTS
    )


def _findings(test: SliceTest, outcome: SliceOutcome, margin: float, source: _Episodes) -> Iterator[Finding]:
    if test.verdict == "pass":
        yield SliceTested(test, margin, verdict="pass", metrics=GATED_NAMES)
    elif test.suspects:
        yield SliceTested(test, margin, verdict=test.verdict, metrics=test.worst_metrics)
    elif outcome.unbounded:
        yield Unbounded(test, margin, metrics=outcome.unbounded)
    for doubt in DOUBTS:
        if tallies := [each for each in outcome.suspects if each.metric == doubt]:
            episodes = sum(max(1, each.worse - each.better) for each in tallies)
            tools = {tool for each in tallies for tool in source.new_tools[each.request]}
            yield Doubtful(doubt, episodes, tuple(sorted(tools)) if doubt == "missing-tool" else ())
