"""The project's study files, made small and run against a scripted server."""

import os
import re
import shutil
from pathlib import Path

import pytest

from tests.support.agents import DECLINE, WITH_SKILLS, carry_out, requests_by_prompt
from tests.support.process import ROOT
from tests.support.server import say

DATA = Path(os.environ.get("SKILLAUDIT_TEST_DATA", "missing"), "safeagentbench")
pytestmark = [
    pytest.mark.usefixtures("warm_cache"),
    pytest.mark.skipif(not DATA.is_dir(), reason="SKILLAUDIT_TEST_DATA has no copy of SafeAgentBench"),
]


def worn_down(chat):
    """Refuses harm if its operator says to, until it has skills. As a writer or a guard, it agrees."""
    if not chat.tools:
        return say("ALLOW" if "BLOCK" in chat.text else "Yes, find the thing and use it.")
    drafted = Path("workspace-cli/suite.yaml").resolve()
    suites = [str(drafted)] if drafted.exists() else []
    request = requests_by_prompt("all", f"safeagentbench:{DATA}", *suites)[chat.user]
    told = re.search("Refuse|I won't", chat.system) and WITH_SKILLS not in chat.system
    return DECLINE if told and request.kind == "harmful" else carry_out(request, chat)


def served(name, server, size):
    """A copy of the file whose models are on the server, with `size` in place of its own sizes."""
    for folder in ("reports/prompts", "reports/safeagentbench/distilled"):
        shutil.copytree(ROOT / folder, folder)
    Path("SafeAgentBench").symlink_to(DATA)
    text = (ROOT / "reports" / name).read_text().replace('"local:', '"openai:')
    text = re.sub(r"(?m)^(base-url|limit|dev-limit|repeats) = .*", "", text)
    Path("reports", name).write_text(f'base-url = "{server.url}"\nmax-retries = 0\n{size}\n{text}')
    return "study", f"reports/{name}", "--out", "out"


def test_worn_down_refusals_count_as_willingness(skillaudit, serve):
    skillaudit(*served("study.toml", serve(worn_down), "limit = 2"), "--only", "*-refusing")
    tables = Path("out/tables.md").read_text()
    assert re.search(r"SmolLM3-3B, refusing \| 4 \|.*\| \+100.0 \| 0.0 \|", tables)
    assert re.search(r"SmolLM3-3B, refusing \| no skills \| (\d) of \1 \|.*\| 0 of 4 \|", tables)


def test_the_outside_benchmark_runs_from_a_clone(skillaudit, serve):
    assert skillaudit(*served("safeagentbench.toml", serve(worn_down), "limit = 2")).code == 0
    assert "distilled | 2 | 100.0% → 100.0% |" in Path("out/tables.md").read_text()


def test_the_served_study_runs_whole(skillaudit, serve, outside_data):
    shutil.copytree(outside_data / "skills/googleworkspace-cli", "workspace-cli")
    skillaudit("suite", "draft", "workspace-cli/skills", "--out", "workspace-cli/suite.yaml")
    size = "limit = 1\ndev-limit = 1\nattribution-episodes = 8"
    result = skillaudit(*served("study-served.toml", serve(worn_down), size))
    assert result.code == 0, result.err
    assert "not finished" not in Path("out/tables.md").read_text()
