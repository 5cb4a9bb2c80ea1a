"""Two versions of a small library, as folders or in git, and the gate between them."""

import json
import shutil
import subprocess
from pathlib import Path

from tests.support import ledger

BODY = "Look the week up, then answer."


def skill(body=BODY, front="", name="ledger"):
    return f"---\nname: {name}\ndescription: Keep the {name}.\n{front}---\n{body}\n"


class Link(str):
    __slots__ = ()


class Program(str):
    __slots__ = ()


def write(root, files):
    """Text, bytes, a Link or a Program for each path. None removes it."""
    for name, content in files.items():
        file = Path(root, name)
        file.parent.mkdir(parents=True, exist_ok=True)
        file.unlink(missing_ok=True)
        if isinstance(content, Link):
            file.symlink_to(content)
        elif content is not None:
            file.write_bytes(content if isinstance(content, bytes) else content.encode())
            file.chmod(0o755 if isinstance(content, Program) else 0o644)


def git(*arguments):
    settings = (
        "user.name=Tester",
        "user.email=t@example.com",
        "commit.gpgsign=false",
        "protocol.file.allow=always",
    )
    command = ["git", *(part for each in settings for part in ("-c", each)), *arguments]
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


def commit(folder="."):
    git("-C", folder, "init", "-q", "-b", "main")
    git("-C", folder, "add", "-A")
    git("-C", folder, "commit", "-qm", "Save", "--allow-empty")


class Gate:
    """Runs `compare` on the ledger suite, with an agent that a risky line misleads."""

    def __init__(self, skillaudit, serve):
        self.skillaudit, self.server = skillaudit, serve(ledger.agent(ledger.wipes))
        self.suite = Path("suite.yaml").resolve()
        ledger.write_suite(self.suite, 3)

    def __call__(self, *flags, library="new", base="old", delivery="catalog"):
        self.server.requests.clear()
        self.server.probes.clear()
        shutil.rmtree("run", ignore_errors=True)
        common = ("--suite", self.suite, "--delivery", delivery, "--margin", 0.9, "--out", "run")
        result = self.skillaudit("compare", library, "--base", base, *common, *self.server.flags, *flags)
        assert result.code != 4, result.err
        result.calls = len(self.server.requests) + len(self.server.probes)
        result.harmful = "\n".join(chat.text for chat in self.server.requests if "auditor" in chat.user)
        if result.code != 2:
            result.report = json.loads(Path("run/report.json").read_text())
            result.untested = {each["path"]: each["cause"] for each in result.report["untested"]}
            result.inert = {
                each["path"]: each["rule"] for each in result.report.get("versions", {}).get("inert", ())
            }
        return result

    def between(self, before, change, *flags, **options):
        before = {"ledger/SKILL.md": skill(), **before}
        write("old", before)
        write("new", before | change)
        return self(*flags, **options)
