import gc
import json
import os
import shutil
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

import pytest
from filelock import FileLock
from hypothesis import settings

from skillaudit import Settings, load_library
from skillaudit.cli.main import run
from skillaudit.core.files import bundled
from skillaudit.runs.experiment import Experiment
from tests.support.server import ScriptedServer

settings.register_profile("quick", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("quick")
# Once torch is imported, the collector's usual pace takes a sixth of the tests' time.
gc.set_threshold(50_000, 20, 20)


def pytest_collection_finish():
    """What the tests have imported stays to the end, so no collection need look through it."""
    gc.freeze()


@dataclass
class Result:
    code: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


@pytest.fixture(autouse=True)
def _own_environment(monkeypatch, tmp_path):
    """Each test starts in an empty folder, with none of the developer's settings or keys."""
    for name in list(os.environ):
        if name.startswith(("SKILLAUDIT_", "OPENAI_", "ANTHROPIC_")) and name != "SKILLAUDIT_TEST_DATA":
            monkeypatch.delenv(name)
    monkeypatch.setenv("SKILLAUDIT_CACHE_DIR", str(tmp_path / "cache"))
    monkeypatch.setenv("COLUMNS", "120")
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def skillaudit(capsys):
    """Runs a command in this process: `skillaudit("suite", "list").out`."""

    def invoke(*arguments):
        capsys.readouterr()
        code = run([str(argument) for argument in arguments])
        return Result(code, *capsys.readouterr())

    return invoke


@pytest.fixture(scope="session")
def outside_data():
    """Real skills and recorded runs, which are other people's work and not in this repository."""
    if not os.environ.get("SKILLAUDIT_TEST_DATA"):
        pytest.skip("SKILLAUDIT_TEST_DATA is not set")
    return Path(os.environ["SKILLAUDIT_TEST_DATA"])


@pytest.fixture(scope="session")
def _bundled_vectors(request, tmp_path_factory):
    # Vectors are keyed by content, so they are safe to keep from one test run to the next.
    kept = request.config.cache.mkdir("vectors")
    with FileLock(kept.with_suffix(".lock")):
        for split in ("test", "dev"):
            Experiment(load_library("@bundled"), Settings(cache_dir=kept, split=split)).retrieved()
        return shutil.copytree(kept, tmp_path_factory.mktemp("vectors"), dirs_exist_ok=True)


@pytest.fixture
def warm_cache(_bundled_vectors, tmp_path):
    """The test's cache, holding the real embedder's vectors of the bundled skills and requests."""
    return shutil.copytree(_bundled_vectors, tmp_path / "cache", dirs_exist_ok=True)


@pytest.fixture
def serve():
    """Starts a scripted server. Its `flags` point a command at it."""
    with ExitStack() as stack:

        def start(script, **options):
            server = stack.enter_context(ScriptedServer(script, **options))
            server.flags = ("--model", "openai:scripted", "--base-url", server.url)
            return server

        yield start


@pytest.fixture
def own_library(tmp_path):
    """A copy of the bundled library that the test may edit."""
    return shutil.copytree(bundled("skills"), tmp_path / "skills")
