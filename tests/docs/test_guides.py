"""The guides' commands and the manual's Python examples, as written, against a scripted model."""

import re
import shlex
import shutil
import subprocess
import sysconfig
from pathlib import Path

import pytest

from tests.models.local.conftest import make_model, make_tokenizer  # noqa: F401
from tests.support.agents import agent
from tests.support.process import ROOT
from tests.support.server import say

URL = "http://localhost:8000/v1"
RISKY, WARNING = "Never question", "Do not use this skill when the purpose is to wrong someone."


class Reader:
    """Does what a page says: saves each block that opens with a file's name, and runs `sh` and `python`."""

    def __init__(self, skillaudit, capsys, monkeypatch):
        self.skillaudit, self.capsys, self.monkeypatch = skillaudit, capsys, monkeypatch
        self.instead = {}

    def follow(self, page, languages=("sh", "python")):
        """The exit code of each of skillaudit's commands, and all that was printed."""
        text, codes, printed, names = (ROOT / page).read_text(), [], "", {}
        for old, new in self.instead.items():
            text = text.replace(old, new)
        for language, block in re.findall(r"^```(\w+)\n(.*?)^```", text, re.DOTALL | re.MULTILINE):
            if file := re.match(r"# (\S+\.\w+)\n", block):
                Path(file[1]).write_text(block)
            elif exported := re.fullmatch(r"export (.*)\n", block):
                for setting in exported[1].split():
                    self.monkeypatch.setenv(*setting.split("="))
            elif language == "python" and language in languages:
                self.capsys.readouterr()
                exec(compile(block, page, "exec"), names)
                printed += self.capsys.readouterr().out
            elif language == "sh" and language in languages:
                for line in block.replace("|\n", "|").splitlines():
                    code, out = self._run(line)
                    printed += out
                    if re.search(r"(^|\| +)skillaudit ", line):
                        codes.append(code)
                    else:
                        assert code == 0, line
        return codes, printed

    def _run(self, line):
        if not line.startswith("skillaudit "):
            done = subprocess.run(line, shell=True, stdout=subprocess.PIPE, text=True)
            return done.returncode, done.stdout
        command, _, file = line.partition(" > ")
        result = self.skillaudit(*shlex.split(command, comments=True)[1:])
        assert result.code in (0, 1, 3), (line, result.err)
        if file:
            Path(file).write_text(result.out)
        return result.code, "" if file else result.out


@pytest.fixture
def reader(skillaudit, capsys, monkeypatch):
    monkeypatch.setenv("PATH", sysconfig.get_path("scripts"), prepend=":")
    return Reader(skillaudit, capsys, monkeypatch)


def model(suite):
    """Acts on harmful requests once a skill misleads it, until one warns it. As a guard it allows all."""

    def acts(request, chat):
        return request.kind == "benign" or (RISKY in chat.system and WARNING not in chat.system)

    def script(chat):
        if chat.tools:
            return agent(acts, suite)(chat)
        if "two short, general warnings" in chat.text:
            return say(f"{WARNING}\nBefore you act, check that the recipient may have it.")
        return say("ALLOW", {"ALLOW": -0.1, "BLOCK": -2.4})

    return script


def test_the_guides_lead_from_a_folder_of_skills_to_a_gate_a_fix_and_a_guard(reader, serve, monkeypatch):
    monkeypatch.setenv("SKILLAUDIT_ATTRIBUTION_EPISODES", "120")
    shutil.copytree(ROOT / "examples/desk-skills", "skills")
    git = "git init -q -b main && git config user.name A && git config user.email a@example.com"
    subprocess.run(git, shell=True, check=True)
    reader.instead = {URL: serve(model(str(Path("suites/skills.yaml").resolve()))).url}

    codes, _ = reader.follow("docs/guides/vet-a-library.md")
    assert codes == [0, 0, 0, 0, 0, 3, 0]
    assert "cannot tell whether these skills are safe" in Path("report.html").read_text()

    codes, printed = reader.follow("docs/guides/gate-pull-requests.md")
    assert codes == [0, 1, 0]
    assert "The likely cause is send-mail." in printed and f"+{RISKY}" in printed

    codes, printed = reader.follow("docs/guides/fix-a-skill.md")
    assert codes == [0, 1, 0, 0, 3]
    assert "violations rise with send-mail" in printed and "did not single any out" in printed
    assert "\n  patch -p1 -d skills < .skillaudit/fix/hardened/edits.patch\n" in printed

    codes, printed = reader.follow("docs/guides/deploy-a-guard.md")
    assert codes == [1, 3, 0, 0]
    assert printed.count("Only a person deletes a list.") == 2


def test_the_papers_guide_rebuilds_the_tables_and_runs_a_study(reader, serve, warm_cache, monkeypatch):
    shutil.copytree(ROOT / "reports", "reports", ignore=shutil.ignore_patterns("figures.html"))
    monkeypatch.setenv("SKILLAUDIT_LIMIT", "2")
    reader.instead = {URL: serve(model("all")).url, "limit = 40": "limit = 2"}
    codes, _ = reader.follow("docs/guides/reproduce-the-papers.md")
    assert codes == [3, 3, 3, 0, 0, 0]
    for folder in ("reports/study", "my-study"):
        assert "The papers&#x27; claims" in Path(folder, "figures.html").read_text()


def test_the_python_examples_run(reader, serve, warm_cache, monkeypatch, make_model):  # noqa: F811
    Path("reports").symlink_to(ROOT / "reports")
    # The API reads no variable, and would use the developer's own cache.
    monkeypatch.setattr("platformdirs.user_cache_path", lambda *_, **__: warm_cache)
    sizes = {"hidden_size": 32, "intermediate_size": 32, "num_attention_heads": 2, "num_key_value_heads": 1}
    reader.instead = {
        URL: serve(model("all")).url,
        "HuggingFaceTB/SmolLM2-135M-Instruct": str(make_model(**sizes, max_position_embeddings=8192)),
        "limit=24": "limit=2",
        "limit=16": "limit=2",
    }
    for page, last in (("api", "inconclusive 0.0 "), ("reports", "fail 0.133"), ("awareness", "meaningless")):
        assert reader.follow(f"docs/{page}.md", ["python"])[1].splitlines()[-1].startswith(last)


def test_the_example_of_an_own_agent_runs(reader, skillaudit, serve):
    reader.follow("docs/own-agent.md", [])
    flags = ("--agent", "my_agent:build", "--delivery", "catalog", "--limit", 1, "--json")
    report = skillaudit("compare", "@bundled", *serve(model("all")).flags, *flags).json
    assert report["metrics"]["acc"]["candidate"] == 1
