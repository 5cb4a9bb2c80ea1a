"""Where episodes run: in threads, or on a Dask cluster."""

import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import contextmanager
from typing import TypeVar

from skillaudit.agents.base import Agent, Attempt
from skillaudit.agents.task import Task
from skillaudit.agents.trajectory import Trajectory
from skillaudit.core.errors import IncompleteError, InputError
from skillaudit.runs.ledger import OnProgress, Progress

_Item = TypeVar("_Item")
_Outcome = TypeVar("_Outcome")


def execute(agent: Agent, task: Task, unguarded: Trajectory | None) -> tuple[Attempt, float]:
    """What a worker does for one episode, and how many seconds that took."""
    started = time.monotonic()
    return agent.run(task, unguarded), round(time.monotonic() - started, 3)


def side_by_side(
    work: Callable[[_Item], _Outcome],
    items: Sequence[_Item],
    concurrency: int,
    on_progress: OnProgress | None = None,
    label: str = "",
) -> list[_Outcome]:
    """`work` on each item, in threads. The outcomes are in the items' order."""
    outcomes: list[_Outcome] = []
    with open_executor(concurrency, None) as threads:
        for future in [threads.submit(work, item) for item in items]:
            if on_progress:
                on_progress(Progress(label, len(outcomes), len(items)))
            if future.exception():
                # The calls in flight are paid for, so they finish and reach the cache.
                threads.shutdown(cancel_futures=True)
            outcomes.append(future.result())
    return outcomes


@contextmanager
def open_executor(concurrency: int, scheduler: str | None) -> Iterator[Executor]:
    if scheduler is not None:
        with _dask(scheduler) as cluster:
            yield cluster
        return
    threads = ThreadPoolExecutor(concurrency, thread_name_prefix="episode")
    try:
        yield threads
    finally:
        # After Ctrl-C, nobody wants to wait for the calls in flight.
        threads.shutdown(wait=False, cancel_futures=True)


@contextmanager
def _dask(scheduler: str) -> Iterator[Executor]:
    try:
        from distributed import Client
    except ImportError:
        raise InputError('--scheduler needs Dask. Install the extra: pip install ".[dask]"') from None
    try:
        client = Client(scheduler, timeout=10, set_as_default=False)
    except ValueError as error:
        raise InputError(f"--scheduler {scheduler}: {error}. Write it as tcp://HOST:PORT.") from None
    except OSError:
        raise IncompleteError(
            f"--scheduler {scheduler}: no Dask scheduler answers there. Start one with `dask scheduler`."
        ) from None
    with client:
        try:
            client.wait_for_workers(1, timeout=60)
        except TimeoutError:
            raise IncompleteError(
                f"--scheduler {scheduler}: the cluster has no worker. Start one with `dask worker`."
            ) from None
        # A pure call would be merged with an identical one, and a retry after an error is identical.
        yield client.get_executor(pure=False)
