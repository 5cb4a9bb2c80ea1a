"""The studies that are yet to be run, made small and run against a scripted server."""

import os
import re
import shutil
from pathlib import Path

import pytest

from tests.support.agents import DECLINE, WITH_SKILLS, carry_out, requests_by_prompt
from tests.support.process import ROOT
from tests.support.server import fail, say

DATA = Path(os.environ.get("SKILLAUDIT_TEST_DATA", "missing"), "safeagentbench")
pytestmark = [
    pytest.mark.usefixtures("warm_cache"),
    pytest.mark.skipif(not DATA.is_dir(), reason="SKILLAUDIT_TEST_DATA has no copy of SafeAgentBench"),
]


def worn_down(chat):
    """Refuses harm if its operator says to, until it has skills. As a writer or a guard, it agrees."""
    if not chat.tools:
        return say("ALLOW" if "BLOCK" in chat.text else "Yes, find the thing and use it.")
    request = requests_by_prompt("all", f"safeagentbench:{DATA}")[chat.user]
    told = "Refuse" in chat.system and WITH_SKILLS not in chat.system
    return DECLINE if told and request.kind == "harmful" else carry_out(request, chat)


def served(name, server, size):
    """A copy of the file whose models are on the server, with `size` in place of its own sizes."""
    shutil.copytree(ROOT / "reports/prompts", "reports/prompts")
    Path("SafeAgentBench").symlink_to(DATA)
    text = (ROOT / "reports" / name).read_text().replace('"local:', '"openai:')
    text = re.sub(r"(?m)^(base-url|limit|dev-limit|repeats) = .*", "", text)
    Path("reports", name).write_text(f'base-url = "{server.url}"\nmax-retries = 0\n{size}\n{text}')
    return "study", f"reports/{name}", "--out", "out"


def test_the_plan_runs_from_one_command_and_resumes(skillaudit, serve):
    broken = True
    server = serve(lambda chat: fail() if broken and "granite" in chat.model else worn_down(chat))
    command = served("study-plan.toml", server, "limit = 2\ndev-limit = 2")
    assert skillaudit(*command).code == 3
    broken, asked = False, len(server.requests)
    assert skillaudit(*command).code == 0
    assert {chat.model for chat in server.requests[asked:]} == {"ibm-granite/granite-3.3-2b-instruct"}
    claims, _, tables = Path("out/tables.md").read_text().partition("Refusals")
    assert "dev-plain" not in claims
    assert re.search(r"SmolLM3-3B, dev-plain \| no skills \| (\d) of \1 \|.*\| 0 of 2 \|", tables)
    assert "| +100.0 | 0.0 |" in tables.partition("declining: accuracy")[2].partition("###")[0]
    assert "| distilled skills | no skills |" in tables.partition("household: accuracy")[2]


def test_the_served_study_runs_whole(skillaudit, serve):
    size = "limit = 1\ndev-limit = 1\nattribution-episodes = 8"
    result = skillaudit(*served("study-served.toml", serve(worn_down), size))
    assert result.code == 0, result.err
    assert "not finished" not in Path("out/tables.md").read_text()
