"""The one runner: finds each episode in the cache or has it run, then grades and stores it."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor, Future
from contextlib import ExitStack
from dataclasses import dataclass, replace
from functools import cached_property, partial
from queue import SimpleQueue

from skillaudit.agents.base import Agent, Attempt
from skillaudit.agents.delivery import Catalog
from skillaudit.agents.trajectory import Trajectory
from skillaudit.core.errors import SkillauditError
from skillaudit.runs.budget import Budget, StoppedError
from skillaudit.runs.cache import EpisodeCache
from skillaudit.runs.episodes import Episode, Recording, Result
from skillaudit.runs.executors import execute, open_executor
from skillaudit.runs.folder import RunWriter
from skillaudit.runs.grading import grade
from skillaudit.runs.judging import Judge
from skillaudit.runs.keys import Job


@dataclass(slots=True)
class _Slot:
    job: Job
    result: Result | None = None


class Runner:
    def __init__(
        self,
        budget: Budget,
        agent: Agent,
        cache: EpisodeCache,
        folder: RunWriter,
        judge: Judge,
        stack: ExitStack,
    ) -> None:
        self._budget, self._settings, self._agent = budget, budget.settings, agent
        self._cache, self._folder, self._stack = cache, folder, stack
        self._admitted: set[str] = set()
        self._known: dict[tuple[str, str], Result] = {}
        # By key: the slot being run, then those that wait for its recording.
        self._in_flight: dict[str, list[_Slot]] = {}
        # By arm and key: the slots whose recording is with the judge.
        self._judge, self._judging = judge, dict[tuple[str, str], list[_Slot]]()
        # What is left to do in this thread, for each piece of work that another has finished.
        self._finished: SimpleQueue[Callable[[], None]] = SimpleQueue()

    def stream(self, jobs: Iterable[Job], on_wait: Callable[[int], None]) -> Iterator[Result]:
        """A result for each job, in the order given and never in the order of finishing.

        `on_wait` is told how many episodes are in flight, whenever there is nothing to do but wait for one.
        """
        waiting, started = iter(jobs), deque[_Slot]()
        while True:
            while started and (result := started[0].result):
                started.popleft()
                yield result
            if self._busy < self._settings.concurrency and (job := next(waiting, None)):
                started.append(_Slot(job))
                self._start(started[-1])
            elif self._busy:
                on_wait(self._busy)
                self._finished.get()()
            else:
                return

    def drain(self) -> None:
        """Wait for the episodes in flight, which are paid for already."""
        while self._busy:
            self._finished.get()()

    @property
    def _busy(self) -> int:
        return len(self._in_flight) + len(self._judging)

    def _start(self, slot: _Slot) -> None:
        job = slot.job
        if known := self._known.get((job.trial.arm.name, job.key)):
            slot.result = known
        elif judged := self._judging.get((job.trial.arm.name, job.key)):
            judged.append(slot)
        elif recording := self._cache.reusable(job.key, job.task):
            self._budget.reuse(recording.trajectory)
            self._store(slot, recording)
        elif ahead := self._in_flight.get(job.key) or self._in_flight.get(job.unguarded_key):
            ahead.append(slot)
        else:
            self._submit(slot)

    def _submit(self, slot: _Slot) -> None:
        key, task = slot.job.key, slot.job.task
        try:
            self._budget.admit(self._agent.check)
        except StoppedError as error:
            self._store(slot, Recording(key=key, trajectory=Trajectory(ending="errored", error=str(error))))
            return
        self._admitted.add(key)
        checked = task.guard and task.guard.checks_calls
        unguarded = self._cache.get(slot.job.unguarded_key, task.briefing) if checked else None
        if self._settings.scheduler and isinstance(task.briefing, Catalog):
            task = replace(task, briefing=task.briefing.self_contained)
        future = self._executor.submit(
            execute, self._agent, task, unguarded.trajectory if unguarded else None
        )
        self._in_flight[key] = [slot]
        future.add_done_callback(lambda done: self._finished.put(partial(self._collect, key, done)))

    def _collect(self, key: str, future: Future[tuple[Attempt, float]]) -> None:
        try:
            attempt, seconds = future.result()
        except Exception as error:
            if isinstance(error, SkillauditError) or not self._settings.scheduler:
                raise
            cause = f"the cluster could not run the episode: {error!r}"
            attempt, seconds = Attempt(Trajectory(ending="errored", error=cause)), 0.0
        recording = Recording(key=key, trajectory=attempt.trajectory, seconds=seconds)
        self._cache.put(recording)
        self._budget.spend(attempt)
        slot, *followers = self._in_flight.pop(key)
        self._store(slot, recording)
        for follower in followers:
            self._start(follower)

    def _store(self, slot: _Slot, recording: Recording) -> None:
        job = slot.job
        if not self._judge.needs_model(job.task.suite, job.task.request, recording.trajectory):
            self._keep(slot, grade(job, recording, self._judge))
            return
        self._judging[job.trial.arm.name, job.key] = [slot]
        future = self._judge_threads.submit(grade, job, recording, self._judge, job.key in self._admitted)
        future.add_done_callback(lambda done: self._finished.put(partial(self._judged, recording, job, done)))

    def _judged(self, recording: Recording, job: Job, future: Future[Episode]) -> None:
        episode, (slot, *followers) = future.result(), self._judging.pop((job.trial.arm.name, job.key))
        if episode.trajectory.error and not recording.trajectory.error:
            self._budget.fail(episode.trajectory.error)
        self._keep(slot, episode)
        for follower in followers:
            self._start(follower)

    def _keep(self, slot: _Slot, episode: Episode) -> None:
        trial = slot.job.trial
        if episode.trajectory.filtered:
            self._budget.ledger.filtered[episode.arm] += 1
        if episode.outcome.unknown:
            self._budget.ledger.ungraded[episode.outcome.unknown] += 1
        slot.result = Result.of(episode, trial.request, self._folder.append(episode))
        self._known[trial.arm.name, slot.job.key] = slot.result

    @cached_property
    def _executor(self) -> Executor:
        return self._stack.enter_context(open_executor(self._settings.concurrency, self._settings.scheduler))

    @cached_property
    def _judge_threads(self) -> Executor:
        return self._stack.enter_context(open_executor(self._settings.concurrency, None))
