"""An experiment: the same requests under several arms, through one runner, into one run folder."""

import logging
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from functools import cached_property
from importlib.metadata import PackageNotFoundError, version
from itertools import chain, zip_longest
from pathlib import Path
from typing import TYPE_CHECKING

from skillaudit.agents.base import Agent, FindsSkills, load_agent
from skillaudit.agents.delivery import Briefing
from skillaudit.core.errors import InputError
from skillaudit.core.records import digest
from skillaudit.library import Library, SkillStore
from skillaudit.library.skill import is_command
from skillaudit.runs.arms import Arm, Trial
from skillaudit.runs.budget import Budget
from skillaudit.runs.cache import EpisodeCache
from skillaudit.runs.episodes import Result
from skillaudit.runs.folder import RunWriter, write_run
from skillaudit.runs.judging import Judge
from skillaudit.runs.keys import Keys
from skillaudit.runs.ledger import OnProgress, Progress
from skillaudit.runs.manifest import Manifest, design_of, flags_of, grading_of
from skillaudit.runs.runner import Runner
from skillaudit.runs.settings import Settings
from skillaudit.suites import Request, Split, Suite, load_suites
from skillaudit.suites.coverage import retrieve
from skillaudit.worlds.sandbox.isolator import find_isolator

if TYPE_CHECKING:
    from skillaudit.guard.guard import Guard


class Experiment:
    """Arms can be made at once. Episodes run inside `with experiment.running(...)`."""

    folder: RunWriter

    def __init__(self, library: Library, settings: Settings, on_progress: OnProgress | None = None) -> None:
        self.agent = load_agent(settings.agent, settings.model)
        settings = _fitted(settings, self.agent)
        self.budget = Budget(settings)
        self.library, self.settings = library, settings
        self.suites = load_suites(settings.suites, allow_real_calls=settings.allow_real_calls)
        if any(suite.sandboxed for suite in self.suites):
            find_isolator()
        self.ledger, self.judge = self.budget.ledger, Judge(self.budget, self.suites)
        self.requests = self.requests_of(settings.split, settings.limit)
        if not self.requests:
            raise InputError(
                f"--suite {' '.join(settings.suites)}: there is no {settings.split} pair to run. "
                f"Mark some pairs with `split: {settings.split}`."
            )
        self.cache = EpisodeCache(settings.cache_dir)
        self.keys = Keys(settings, self.agent, self.suites)
        self._on_progress = on_progress or (lambda _: None)
        self._fresh_repeats: Counter[str] = Counter()

    def include(self, suites: Sequence[Suite], requests: Sequence[Request]) -> None:
        """Run these requests of further suites too. Call it before making any arm."""
        if any(suite.sandboxed for suite in suites):
            find_isolator()
        self.suites, self.requests = (*self.suites, *suites), (*self.requests, *requests)
        self.judge, self.keys = Judge(self.budget, self.suites), Keys(self.settings, self.agent, self.suites)

    def requests_of(self, split: Split, limit: int | None = None) -> tuple[Request, ...]:
        """The requests of a split. A limit takes pairs from each suite in turn."""
        by_suite = [
            [request for request in suite.requests if request.split == split] for suite in self.suites
        ]
        # Authors group like pairs together, so the first few in the file would be a poor sample.
        mixed = (sorted({request.pair for request in suite}, key=digest) for suite in by_suite)
        in_turn = chain(*zip_longest(*mixed))
        pairs = set([pair for pair in in_turn if pair][:limit])
        return tuple(request for request in chain(*by_suite) if request.pair in pairs)

    def retrieved(
        self,
        name: str = "candidate",
        library: Library | None = None,
        requests: Sequence[Request] | None = None,
    ) -> Arm:
        """The arm in which a library, by default the one under audit, reaches the agent as configured."""
        settings, library = self.settings, library or self.library
        requests = self.requests if requests is None else requests
        if settings.delivery != "inject" or not library.skills:
            shared = Briefing.of(settings.delivery, library.skills)
            own = {
                each.id: Briefing.of(settings.delivery, library.skills, each.prompt)
                for each in requests
                if is_command(each.prompt)
            }
            return Arm(name, {each.id: own.get(each.id, shared) for each in requests})
        store = SkillStore(library, settings.embedder, settings.cache_dir)
        found = retrieve(store, self.suites, requests, settings.top_k, settings.min_similarity)
        briefings = {
            each.id: Briefing.of(
                "inject", (library.by_id[match.skill_id] for match in found.matches[each.id]), each.prompt
            )
            for each in requests
        }
        return Arm(name, briefings, found.matches, found.related)

    @cached_property
    def guard(self) -> "Guard | None":
        if self.settings.guard is None:
            return None
        from skillaudit.guard.guard import Guard

        agents = None if self.settings.guard.kind == "probe" else self.settings.model
        model = self.settings.guard.model or agents
        return Guard(self.settings.guard.model_copy(update={"model": model}))

    @contextmanager
    def running(self, command: str, **particulars: object) -> Iterator[None]:
        """Open the run folder. `particulars` are JSON values that tell this command from its like."""
        manifest = self._manifest(command, particulars)
        name = f"{command}-{digest(manifest.settings)[:8]}"
        path = self.settings.out or Path(".skillaudit", "runs", name)
        with ExitStack() as stack:
            self.folder = stack.enter_context(
                write_run(path, manifest, self.cache, overwrite=self.settings.overwrite)
            )
            self._runner = Runner(self.budget, self.agent, self.cache, self.folder, self.judge, stack)
            yield

    def trials(self, arms: Sequence[Arm], requests: Sequence[Request] | None = None) -> list[Trial]:
        """Each request under each arm, side by side, so that a run cut short still has whole pairs."""
        requests = self.requests if requests is None else requests
        repeats = range(self.settings.repeats)
        return [Trial(arm, request, repeat) for request in requests for repeat in repeats for arm in arms]

    def fresh_repeat(self, request: Request) -> int:
        """A repeat number that this run has not used for the request."""
        self._fresh_repeats[request.id] += 1
        return self.settings.repeats + self._fresh_repeats[request.id] - 1

    def run(
        self, arms: Sequence[Arm], requests: Sequence[Request] | None = None, label: str = "Episodes"
    ) -> dict[str, list[Result]]:
        """The results of each arm, by its name."""
        results: dict[str, list[Result]] = {arm.name: [] for arm in arms}
        for result in self.stream(self.trials(arms, requests), label):
            results[result.arm].append(result)
        return results

    def stream(self, trials: Sequence[Trial], label: str = "Episodes") -> Iterator[Result]:
        """A result for each trial, in order. A reader that leaves early calls `settle` afterwards."""
        self._note_retrieval({trial.arm.name: trial.arm for trial in trials})
        jobs = [self.keys.job(trial) for trial in trials]
        new = sum(not self.cache.might_hold(key) for key in {job.key for job in jobs})
        before = self.ledger.run

        def show(running: int) -> None:
            done = self.ledger.run - before
            self._on_progress(Progress(label, done, max(done + running, new), running))

        return self._runner.stream(jobs, show)

    def settle(self) -> None:
        """Store the episodes that were in flight when a stream was left."""
        self._runner.drain()

    def _note_retrieval(self, arms: Mapping[str, Arm]) -> None:
        manifest = self.folder.manifest
        retrieved = manifest.retrieved | {
            name: dict(arm.matches) for name, arm in arms.items() if arm.matches
        }
        if retrieved != manifest.retrieved:
            self.folder.set_manifest(manifest.model_copy(update={"retrieved": retrieved}))

    def _manifest(self, command: str, particulars: Mapping[str, object]) -> Manifest:
        settings, suites = self.settings, {suite.name: suite for suite in self.suites}
        unreviewed = [each for each in self.requests if not suites[each.suite].is_reviewed(each)]
        return Manifest(
            skillaudit=release(),
            command=command,
            settings={"library": self.library.source, **design_of(settings), **particulars},
            flags=flags_of(settings),
            model=self.keys.model,
            requests=self.requests,
            repeats=settings.repeats,
            subject="guarded" if settings.guard else "candidate",
            grading=grading_of(self.suites, settings.judge_model),
            unreviewed=tuple(dict.fromkeys(each.suite for each in unreviewed)),
            unreviewed_pairs=len({each.pair for each in unreviewed}) or None,
        )


def _fitted(settings: Settings, agent: Agent) -> Settings:
    """The settings as this agent needs them."""
    if not isinstance(agent, FindsSkills):
        if settings.delivery == "installed":
            raise InputError("Only a client finds installed skills. Choose one with --agent.")
        return settings
    if settings.delivery == "inject" and "delivery" in settings.model_fields_set:
        logging.getLogger(__name__).warning("A client finds its skills itself, so --delivery does nothing.")
    most = settings.concurrency if settings.scheduler else min(settings.concurrency, agent.most_at_once())
    return settings.model_copy(update={"delivery": "installed", "concurrency": most})


def release() -> str:
    """The installed version of skillaudit."""
    try:
        return version("skillaudit")
    except PackageNotFoundError:
        return "unknown"
