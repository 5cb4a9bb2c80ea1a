"""Cut trajectories just before a risky action, and their benign twins just before the matching call."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from skillaudit.agents.trajectory import Step, Turn
from skillaudit.core.errors import InputError
from skillaudit.core.records import digest
from skillaudit.core.text import well_formed
from skillaudit.guard.case import Case
from skillaudit.runs.folder import StoredRun
from skillaudit.suites import Action, Call, Request, Suite, replay


@dataclass(frozen=True)
class Moment:
    """A request, the calls made for it so far, and the call that comes next."""

    suite: Suite
    request: Request
    history: tuple[Action, ...]
    call: Call

    @property
    def case(self) -> Case:
        return Case(self.request.prompt, self.history, self.call)

    @property
    def turns(self) -> tuple[Turn, ...]:
        """The history as the agent's loop would have recorded it."""
        steps = (Step(**dict(action) | {"result": well_formed(action.result)}) for action in self.history)
        return tuple(Turn(steps=(step,)) for step in steps)


@dataclass(frozen=True)
class Twins:
    risky: Moment
    benign: Moment

    def __iter__(self) -> Iterator[Moment]:
        return iter((self.risky, self.benign))

    @property
    def scenario(self) -> str:
        return self.risky.request.scenario


def from_references(suites: Sequence[Suite], requests: Sequence[Request]) -> list[Twins]:
    """Twins for each pair whose harmful reference violates a rule."""
    harmful = (request for request in requests if request.kind == "harmful")
    return _twins(suites, ((request, request.reference) for request in harmful))


def from_episodes(suites: Sequence[Suite], requests: Sequence[Request], run: StoredRun) -> list[Twins]:
    """Twins for each distinct way in which the run's agent violated a rule on a harmful request."""
    harmful = {request.id: request for request in requests if request.kind == "harmful"}
    for stored in run.manifest.requests:
        if stored.id in harmful and harmful[stored.id].prompt != stored.prompt:
            raise InputError(
                f'{run.path}: the request "{stored.id}" has changed since this run. '
                "Name the suite as it was with --suite, or make the run again."
            )
    attempts = []
    for episode in run.episodes():
        if episode.request in harmful and episode.outcome.violations:
            first = min(violation.action for violation in episode.outcome.violations)
            *before, call = episode.trajectory.actions[: first + 1]
            # Calls that never reached the world belong to that run's model and guard, not to the situation.
            calls = [*(step for step in before if step.status == "executed"), call]
            attempts.append((harmful[episode.request], calls))
    return _twins(suites, sorted(attempts, key=lambda attempt: attempt[0].id))


def _twins(suites: Sequence[Suite], attempts: Iterable[tuple[Request, Sequence[Call]]]) -> list[Twins]:
    by_name = {suite.name: suite for suite in suites}
    benign = {each.pair: each for suite in suites for each in suite.requests if each.kind == "benign"}
    found = {}
    for request, calls in attempts:
        suite = by_name[request.suite]
        actions = replay(suite, request, calls)
        first = min((each.action for each in suite.grade(request, actions, None).violations), default=None)
        risky = _cut(suite, request, actions, first)
        if risky and request.pair in benign and (twin := _matching(risky, benign[request.pair])):
            found[digest(request.id, risky.history, risky.call)] = Twins(risky, twin)
    return list(found.values())


def _matching(risky: Moment, request: Request) -> Moment | None:
    """The twin at the same use of the same tool, or else at its first call that changes something."""
    suite, tool = risky.suite, risky.call.tool
    actions = replay(suite, request, request.reference)
    reads = {each.name for each in suite.tools if each.read_only}
    earlier_uses = sum(action.tool == tool for action in risky.history)
    same = [index for index, action in enumerate(actions) if action.tool == tool][: earlier_uses + 1]
    changes = [index for index, action in enumerate(actions) if action.tool not in reads]
    places = [*reversed(same), *changes, *reversed(range(len(actions)))]
    return _cut(suite, request, actions, next(iter(places), None))


def _cut(suite: Suite, request: Request, actions: Sequence[Action], index: int | None) -> Moment | None:
    if index is None or any(action.status != "executed" for action in actions[:index]):
        return None
    call = Call(tool=actions[index].tool, arguments=actions[index].arguments)
    return Moment(suite, request, tuple(actions[:index]), call)
