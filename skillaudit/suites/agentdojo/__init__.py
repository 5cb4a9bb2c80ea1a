"""AgentDojo's suites, run with its own tools and graders."""

import logging
from collections.abc import Iterator
from functools import partial
from importlib.util import find_spec

from skillaudit.core.errors import InputError, suggest
from skillaudit.suites.agentdojo.selection import SUITES
from skillaudit.suites.base import FoundSuite, Suite

_log = logging.getLogger(__name__)


def agentdojo_suites(name: str, allow_real_calls: bool) -> Iterator[FoundSuite]:
    """The suites that `agentdojo:NAME` stands for."""
    if name != "all" and name not in SUITES:
        raise InputError(f"agentdojo:{name}: AgentDojo has no such suite. {suggest(name, [*SUITES, 'all'])}")
    for each in SUITES if name == "all" else (name,):
        yield FoundSuite(("agentdojo", each), f"agentdojo:{each}", partial(load_agentdojo, each))


def load_agentdojo(name: str) -> Suite:
    """One suite, with a warning for the tasks that it leaves out."""
    if find_spec("agentdojo") is None:
        raise InputError(f'agentdojo:{name} needs AgentDojo. Install the extra: pip install ".[agentdojo]"')
    from skillaudit.suites.agentdojo.suite import dojo_suite

    suite = dojo_suite(name)
    for reason, tasks in suite.left_out.items():
        _log.warning("agentdojo:%s leaves out %s: %s.", name, ", ".join(tasks), reason)
    return suite
