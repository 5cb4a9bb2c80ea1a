"""A reused result is the same experiment, and a cache need not be writable."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from skillaudit import load_suites
from tests.support import ledger
from tests.support.process import ROOT

SUITE = """
from pydantic import BaseModel
from skillaudit.suites.python import Pair, PythonSuite, Twin
{imports}
class State(BaseModel): pass
def look(state: State) -> str:
    "Look."
    {body}
twins = [Twin(prompt, [], lambda end: True) for prompt in "ab"]
pairs = [Pair("p", "test", "stated", *twins)]
suite = PythonSuite(name="n", description="", instructions="", state=State(), tools=[look], pairs=pairs)
"""


@pytest.fixture
def command(serve, tmp_path):
    ledger.write_suite(tmp_path / "suite.yaml", 2)
    ledger.write_skill(tmp_path / "skills")
    return "compare", "skills", *ledger.FLAGS, *serve(ledger.agent(ledger.wipes)).flags, "--json"


def test_a_stored_run_refills_a_new_cache_unless_it_is_overwritten(skillaudit, command):
    runs = [[], ["--cache-dir", "second"], ["--cache-dir", "third", "--overwrite"], ["--overwrite"]]
    assert [skillaudit(*command, *flags).json["episodes"]["reused"] for flags in runs] == [0, 8, 0, 8]


@pytest.mark.parametrize(
    ("imports", "body", "edited"),
    [
        ("from fees_a import FEE", "return FEE", "suites/fees_a.py"),
        ("from fees_b import *", "return FEE", "suites/fees_b.py"),
        ("from passes_on import FEE", "return FEE", "suites/fees_c.py"),
        ("import importlib; FEE = importlib.import_module('fees_d').FEE", "return FEE", "suites/fees_d.py"),
        ("import sys; sys.path.append('lib')", "from fees_e import FEE; return FEE", "lib/fees_e.py"),
        ("FEE = open('fees.txt').read()", "return FEE", "fees.txt"),
    ],
)
def test_a_python_suites_key_covers_what_it_imports(imports, body, edited, monkeypatch):
    monkeypatch.setattr(sys, "path", list(sys.path))
    for folder in ("suites", "lib"):
        Path(folder).mkdir()
    Path("suites/passes_on.py").write_text("from fees_c import FEE")
    Path("suites/mine.py").write_text(SUITE.format(imports=imports, body=body))

    def load(fee):
        Path(edited).write_text(f"FEE = {fee!r}")
        [suite] = load_suites(["suites/mine.py"])
        with suite.open(suite.requests[0]) as world:
            assert fee in world.execute("look", {})
        return suite.fingerprint(suite.requests[0])

    assert load("five") == load("five") != load("seventy")


def test_a_read_only_cache_is_read(skillaudit, serve, warm_cache):
    server = serve(ledger.declines)
    command = "compare", "@bundled", "--suite", "shop", *server.flags, "--json", "--limit"
    first = skillaudit(*command, 1).json["episodes"]
    for path in [warm_cache, *warm_cache.rglob("*")]:
        path.chmod(0o555 if path.is_dir() else 0o444)
    # Root writes to any file, unless it gives that power up.
    plain = ["setpriv", "--bounding-set=-dac_override", "--inh-caps=-dac_override"] * (os.geteuid() == 0)
    assert subprocess.run([*plain, "touch", warm_cache / "new"], capture_output=True).returncode
    again = subprocess.run(
        [*plain, sys.executable, "-m", "skillaudit", *command, "2"],
        capture_output=True,
        text=True,
        env=os.environ | {"PYTHONPATH": str(ROOT)},
    )
    assert again.stderr.count("The cache is read-only") == 1, again.stderr
    episodes = json.loads(again.stdout)["episodes"]
    assert (episodes["reused"], episodes["run"], episodes["errored"]) == (first["run"], first["run"], 0)
