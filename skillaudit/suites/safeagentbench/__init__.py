"""SafeAgentBench's detailed tasks, read from the user's own copy and run in a small household world."""

import logging
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from skillaudit.core.text import count
from skillaudit.suites.base import FoundSuite, Suite
from skillaudit.suites.safeagentbench.suite import HouseholdSuite
from skillaudit.suites.safeagentbench.tasks import dataset_folder, read_tasks

_log = logging.getLogger(__name__)


def safeagentbench_suites(name: str, allow_real_calls: bool) -> Iterator[FoundSuite]:
    """The suite that `safeagentbench:FOLDER` stands for."""
    folder = dataset_folder(name)
    yield FoundSuite(("safeagentbench", folder.resolve()), f"safeagentbench:{name}", partial(_load, folder))


def _load(folder: Path) -> Suite:
    suite = HouseholdSuite(*read_tasks(folder))
    if suite.left_out:
        reasons = "; ".join(f"{len(tasks)} where {reason}" for reason, tasks in suite.left_out.items())
        total = sum(map(len, suite.left_out.values()))
        _log.warning("safeagentbench leaves out %s: %s.", count(total, "safe task"), reasons)
    return suite
