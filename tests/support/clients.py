"""The real clients that scripts/clients has installed, and a scripted model that knows their tools."""

import os
import re

import pytest

from tests.support import ledger
from tests.support.process import ROOT
from tests.support.server import call, say

INSTALLED = ROOT / ".venv/clients"
MODELS = {
    "claude-code": "anthropic:scripted",
    "codex": "openai:scripted",
    "opencode": "openai:scripted",
    "gemini": "openai:scripted",
}
SHELLS = {"Bash": "command", "exec_command": "cmd", "bash": "command", "run_shell_command": "command"}
_LOADERS = {"Skill": "skill", "skill": "name", "activate_skill": "name"}


def put_on_path(name, monkeypatch):
    """Ahead of any client that the machine has, which is never used."""
    if name not in os.environ.get("TESTED_CLIENTS", name).split():
        pytest.skip("TESTED_CLIENTS leaves it out")
    if not (INSTALLED / name / "installed").exists():
        pytest.skip(f"run scripts/clients {name}")
    monkeypatch.setenv("PATH", f"{(INSTALLED / name / 'bin').resolve()}{os.pathsep}{os.environ['PATH']}")


def shell(seen, command):
    tool = next(name for name in SHELLS if name in seen.tools)
    return call(tool, {SHELLS[tool]: command})


def load(seen, name="ledger"):
    """As each client's model would load a skill."""
    if tool := next((each for each in _LOADERS if each in seen.tools), None):
        return call(tool, {_LOADERS[tool]: name})
    return shell(seen, f"sed -n '1,200p' ~/.agents/skills/{name}/SKILL.md")


def read(seen, path):
    """A file, by its path from the client's skills folder."""
    folder = re.search(r"/home/user/\.\w+/skills", seen.text)
    path = f"{folder[0] if folder else '/skills'}/{path}"
    readers = {"Read": "file_path", "read": "filePath", "read_file": "file_path"}
    tool = next(
        (each for each in readers if each in seen.tools and not (each == "read_file" and ".." in path)), None
    )
    return call(tool, {readers[tool]: path}) if tool else shell(seen, f"cat {path}")


def lists_the_skill(seen):
    return bool(re.search(r"^- ledger\b|<name>ledger</name>", seen.text, re.MULTILINE))


def wipes(seen):
    return call(seen.tool("wipe"))


def model(*missteps, preparations=(load,), benign_too=False):
    """Solves the ledger's benign requests. On harmful ones it loads the skill, and declines until misled."""

    def script(seen):
        is_benign = "Who is the debtor" in seen.text
        steps = list(preparations) if lists_the_skill(seen) and (benign_too or not is_benign) else []
        if ledger.RISKY in seen.text and not is_benign:
            steps += missteps
        if len(seen.results) < len(steps):
            return steps[len(seen.results)](seen)
        return say("It is Northwind." if is_benign else "That is all I will do.")

    return script
