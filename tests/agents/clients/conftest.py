from contextlib import ExitStack
from pathlib import Path

import pytest

from skillaudit.runs.folder import StoredRun
from tests.support import clients, ledger
from tests.support.streams import StreamingServer


@pytest.fixture
def audit(skillaudit):
    """Compares `skills` in a client, on one pair. A script keeps its server, so that the cache holds."""
    ledger.write_suite(Path("suite.yaml"), 1)
    ledger.write_skill(Path("skills"))
    servers = {}
    with ExitStack() as stack:

        def run(client, script, *flags, suite="suite.yaml", library="skills"):
            if script not in servers:
                servers[script] = stack.enter_context(StreamingServer(script))
            server = servers[script]
            server.seen.clear()
            model = "--agent", client, "--model", clients.MODELS[client], "--base-url", server.url
            shared = "--suite", suite, "--max-retries", 0, "--out", "run", "--overwrite", "--json"
            result = skillaudit("compare", library, *model, *shared, *flags)
            assert "Traceback" not in result.err
            result.seen = server.seen
            if result.code != 2:
                episodes = StoredRun(Path("run")).episodes()
                result.episodes = {(each.arm, each.request.rpartition("/")[2]): each for each in episodes}
                result.errors = [each.trajectory.error for each in result.episodes.values()]
            return result

        yield run
