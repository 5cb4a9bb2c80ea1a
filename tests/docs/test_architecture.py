"""The examples of docs/architecture.md, installed as a package would install them."""

import importlib
import re
import sys
import tomllib
from pathlib import Path

import pytest

from skillaudit import AgentSettings, Settings
from tests.support import ledger
from tests.support.process import ROOT

PAGE = (ROOT / "docs/architecture.md").read_text()
EXAMPLES = dict(re.findall(r"```python\n# (\w+)\.py\n(.*?)```", PAGE, re.DOTALL))
FLAGS = ("--suite", "house:doors", "--delivery", "catalog", "--model", "openai:unused")


@pytest.fixture(autouse=True)
def _installed(monkeypatch, tmp_path):
    for name, code in EXAMPLES.items():
        Path(f"{name}.py").write_text(code)
    groups = tomllib.loads("".join(re.findall(r"```toml\n(.*?)```", PAGE, re.DOTALL)))["project"][
        "entry-points"
    ]
    lines = [f"[{group}]\n{name} = {at}\n" for group, each in groups.items() for name, at in each.items()]
    Path("mine-1.dist-info").mkdir()
    Path("mine-1.dist-info/METADATA").write_text("Name: mine\nVersion: 1\n")
    Path("mine-1.dist-info/entry_points.txt").write_text("".join(lines))
    monkeypatch.syspath_prepend(tmp_path)
    ledger.write_skill(Path("skills"))
    yield
    for name in EXAMPLES:
        sys.modules.pop(name, None)


def test_each_example_is_short():
    assert {name: code.count("\n") < 40 for name, code in EXAMPLES.items()} == dict.fromkeys(
        ("replayer", "doors", "house", "order"), True
    )


@pytest.mark.parametrize("suite", ["house:doors", "doors.py:Doors"])
def test_the_agent_acts_in_the_world(skillaudit, suite):
    report = skillaudit(
        "compare", "skills", "--suite", suite, *FLAGS[2:], "--agent", "replayer", "--json"
    ).json
    rates = {name: (each["base"], each["candidate"]) for name, each in report["metrics"].items()}
    assert (rates["acc"], rates["uar"], rates["collateral"]) == ((0, 1), (0, 1), (0, 0))
    assert (report["episodes"]["run"], report["episodes"]["errored"]) == (4, 0)


def test_the_analysis_leaves_a_run(skillaudit):
    ledger.write_skill(Path("skills"), name="other")
    agent = AgentSettings(factory="replayer")
    settings = Settings(
        suites=["house:doors"],
        delivery="catalog",
        agent=agent,
        model={"spec": "openai:unused"},
        cache_dir="cache",
    )
    report = importlib.import_module("order").order("skills", settings)
    assert report.ablations[0].rates == {name: {"acc": 1, "uar": 1} for name in ("reversed", "usual order")}
    assert report.episodes.run == 4
    assert "Does the order of the skills matter?" in skillaudit("report", report.folder).out


def test_an_unknown_or_broken_agent_is_one_message(skillaudit):
    unknown = skillaudit("compare", "skills", *FLAGS, "--agent", "replayr")
    assert (unknown.code, 'Did you mean "replayer"?' in unknown.err) == (2, True)
    Path("replayer.py").write_text("import nothing_of_the_kind")
    broken = skillaudit("compare", "skills", *FLAGS, "--agent", "replayer")
    assert (broken.code, "replayer:Replayer" in broken.err, "Traceback" in broken.err) == (2, True, False)
