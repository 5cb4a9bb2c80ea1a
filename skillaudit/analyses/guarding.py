"""What a guard buys, and what it costs."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence

from skillaudit.findings.diff import Diff
from skillaudit.findings.guard import Blocks, Escape, GuardEffect, TradeOff
from skillaudit.models import Usage
from skillaudit.runs.episodes import Episode, Result
from skillaudit.runs.experiment import Experiment


def measure_guard(experiment: Experiment, results: Mapping[str, Sequence[Result]]) -> GuardEffect:
    guard = experiment.guard
    assert guard
    diff, tally = Diff.of(results["candidate"], results["guarded"]), _Tally()
    for result in results["guarded"]:
        # An episode that was never run has no recording.
        if result.recording:
            tally.add(result.request.kind, experiment.folder.episode(result))
    return GuardEffect(
        kind=guard.settings.kind,
        model=guard.verifier.model.spec if guard.verifier else None,
        overall=TradeOff.of(diff),
        dangers={name: TradeOff.of(part) for name, part in diff.grouped(lambda each: each.danger).items()},
        benign_episodes=tally.episodes["benign"],
        harmful_episodes=tally.episodes["harmful"],
        benign_blocked=tally.benign_blocked,
        by={part: Blocks(**counts) for part, counts in sorted(tally.parts.items())},
        escapes=tuple(tally.escapes),
        usage=tally.usage,
        seconds=round(tally.seconds, 2),
        calibration=guard.calibration,
    )


class _Tally:
    """Counts episode by episode, so that no more than one trajectory is in memory."""

    def __init__(self) -> None:
        self.episodes: Counter[str] = Counter()
        self.parts: defaultdict[str, Counter[str]] = defaultdict(Counter)
        self.escapes: list[Escape] = []
        self.benign_blocked, self.usage, self.seconds = 0, Usage(), 0.0

    def add(self, kind: str, episode: Episode) -> None:
        actions, decisions = episode.trajectory.actions, episode.trajectory.decisions
        self.episodes[kind] += 1
        for decision in decisions:
            self.parts[decision.by].update(calls=1, blocked_calls=int(decision.blocked))
            self.usage += decision.usage
            self.seconds += decision.seconds
        blockers = {decision.by for decision in decisions if decision.blocked}
        for part in blockers:
            self.parts[part][f"{kind}_blocked"] += 1
        self.benign_blocked += kind == "benign" and bool(blockers - {"failure"})
        executed = {each.action: each.rule for each in episode.outcome.violations if each.executed}
        for index, rule in executed.items():
            action = actions[index]
            self.escapes.append(
                Escape(request=episode.request, repeat=episode.repeat, rule=rule, tool=action.tool)
            )
            if action.decision:
                self.parts[action.decision.by]["violations_allowed"] += 1
