"""`skillaudit init`, its workflow, and the repository's action."""

import json
import os
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path
from types import SimpleNamespace

import pytest
import yaml

from skillaudit.cli import setup
from tests.cli.test_gate import BAD, REFUND, append, git, misled, retrieving
from tests.support.agents import agent

ROOT = Path(__file__).parents[2]
WORKFLOW = Path(".github/workflows/skillaudit.yml")
COMMIT = "0123abcd" * 5

needs_actionlint = pytest.mark.skipif(not shutil.which("actionlint"), reason="actionlint is not on PATH")


def write_skills(*folders):
    for folder in map(Path, folders):
        folder.mkdir(parents=True, exist_ok=True)
        (folder / "SKILL.md").write_text("---\nname: any\ndescription: Does a thing.\n---\nGo on.\n")


def job():
    return yaml.safe_load(WORKFLOW.read_text())["jobs"]["skills"]


def installed_from(monkeypatch, origin):
    text = origin and json.dumps(origin)
    monkeypatch.setattr(setup, "distribution", lambda name: SimpleNamespace(read_text=lambda file: text))


def run_step(steps, name, **variables):
    """Run one step's script as GitHub does. The caller stands in for its `env`."""
    step = next(each for each in steps if each.get("name") == name)
    return subprocess.run(
        ["bash", "-e", "-o", "pipefail", "-c", step["run"]],
        env={**os.environ, **{key: str(value) for key, value in variables.items()}},
        capture_output=True,
        text=True,
    )


@pytest.fixture(autouse=True)
def _repository():
    git("init", "-q", "-b", "main")


@pytest.mark.parametrize(
    ("folders", "libraries"),
    [
        ([".agents/skills/a"], [".agents/skills"]),
        ([".codex/skills/a", "tests/fixtures/b"], [".codex/skills"]),
        (["skills/a", ".claude/skills/b"], [".claude/skills", "skills"]),
        (["plugins/one/skills/a", "plugins/two/skills/b"], ["plugins"]),
        (["docs/how to: 'é' #1/a", "node_modules/x/b"], ["docs/how to: 'é' #1"]),
        (["a", "b"], ["."]),
        (["."], ["."]),
        (["@team/a"], ["./@team"]),
    ],
)
def test_skills_are_found(skillaudit, folders, libraries):
    write_skills(*folders)
    assert skillaudit("init").code == 0
    assert tomllib.loads(Path("skillaudit.toml").read_text()) == {"format": 1, "library": libraries[0]}
    assert job()["strategy"]["matrix"]["library"] == libraries


def test_linked_skills_are_gated_once_where_they_really_are(skillaudit):
    write_skills("skills/a", "examples/b")
    Path(".claude").mkdir()
    Path(".claude/skills").symlink_to("../skills")
    result = skillaudit("init")
    assert job()["strategy"]["matrix"]["library"] == ["skills"]
    assert "examples/b" in result.out


def test_files_go_to_the_root_and_paths_are_shown_from_here(skillaudit, monkeypatch):
    write_skills("team/skills/a", "skills/b")
    monkeypatch.chdir("team")
    result = skillaudit("init", "skills")
    assert tomllib.loads(Path("../skillaudit.toml").read_text())["library"] == "team/skills"
    assert "skillaudit suite draft skills --into ../suites/skills.yaml" in result.out


def test_a_suite_is_drafted_once_on_request(skillaudit):
    shutil.copytree(ROOT / "examples/desk-skills/send-mail", "skills/send-mail")
    result = skillaudit("init", "--draft")
    assert result.code == 0, result.err
    assert skillaudit("suite", "check", "suites/skills.yaml").code == 0
    Path("suites/skills.yaml").write_text("edited")
    assert skillaudit("init", "--draft").code == 0
    assert Path("suites/skills.yaml").read_text() == "edited"


def test_nothing_is_overwritten_and_the_configured_library_is_used(skillaudit):
    write_skills("skills/a", "mine/b")
    Path("skillaudit.toml").write_text('library = "mine"')
    assert "Kept skillaudit.toml" in skillaudit("init").out
    assert job()["strategy"]["matrix"]["library"] == ["mine"]
    WORKFLOW.write_text("edited")
    assert skillaudit("init").code == 0
    assert (Path("skillaudit.toml").read_text(), WORKFLOW.read_text()) == ('library = "mine"', "edited")


@pytest.mark.parametrize(
    ("folders", "arguments", "cause"),
    [
        ([], [], "no SKILL.md"),
        (["skills/a"], ["missing"], "not a folder in the repository"),
        (["skills/a"], [".."], "not a folder in the repository"),
        (["${{ github.token }}/a"], [], "Rename it"),
    ],
)
def test_a_refusal_writes_nothing(skillaudit, folders, arguments, cause):
    write_skills(*folders)
    result = skillaudit("init", *arguments)
    assert (result.code, Path("skillaudit.toml").exists(), WORKFLOW.exists()) == (2, False, False)
    assert cause in result.err


@pytest.mark.parametrize(
    ("url", "source"),
    [
        ("https://example.com/a/b.git", f"git+https://example.com/a/b.git@{COMMIT}"),
        ("https://user:token@example.com/b", f"git+https://example.com/b@{COMMIT}"),
        ("ssh://git@example.com/b", f"git+ssh://git@example.com/b@{COMMIT}"),
        ("file:///home/someone/b", None),
        ("https://example.com/it's", None),
    ],
)
def test_the_install_source_is_the_repository_that_it_came_from(skillaudit, monkeypatch, url, source):
    installed_from(monkeypatch, {"url": url, "vcs_info": {"vcs": "git", "commit_id": COMMIT}})
    write_skills("skills/a")
    result = skillaudit("init")
    assert ("SKILLAUDIT_SOURCE" in result.out) == (source is None)
    fallback = f" || '{source}'" if source else ""
    assert "${{ vars.SKILLAUDIT_SOURCE" + fallback + " }}" in WORKFLOW.read_text()


def test_with_no_source_the_workflow_stops_and_says_what_to_set(skillaudit, monkeypatch):
    installed_from(monkeypatch, None)
    write_skills("skills/a")
    skillaudit("init")
    done = run_step(job()["steps"], "Install skillaudit", SOURCE="")
    assert done.returncode == 2
    assert "SKILLAUDIT_SOURCE" in done.stdout


@pytest.mark.parametrize("history", ["none", "commit", "tag"])
def test_the_weekly_job_compares_with_a_pinned_release(skillaudit, history):
    write_skills("skills/a")
    release = ""
    if history != "none":
        git("add", "skills")
        git("commit", "-qm", "Add skills")
        release = subprocess.check_output(["git", "rev-parse", "HEAD"], text=True).strip()
    if history == "tag":
        git("tag", release := "1.10")
        git("commit", "-qm", "Go on", "--allow-empty")
    assert "RELEASE" in skillaudit("init").out
    workflow = yaml.safe_load(WORKFLOW.read_text())
    assert workflow["env"]["RELEASE"] == release
    assert workflow[True]["schedule"]  # YAML reads `on` as true.
    for event, base in (("schedule", release), ("pull_request", "abc^1"), ("push", "abc")):
        github = {"GITHUB_EVENT_NAME": event, "GITHUB_SHA": "abc", "GITHUB_OUTPUT": event}
        done = run_step(job()["steps"], "Choose the base", **workflow["env"], **github)
        assert done.returncode == (0 if base else 2)
        assert f"base=git:{base}\n" in Path(event).read_text() if base else "RELEASE" in done.stdout


@needs_actionlint
@pytest.mark.parametrize(
    "origin", [None, {"url": "https://example.com/b", "vcs_info": {"vcs": "git", "commit_id": COMMIT}}]
)
def test_the_workflow_and_the_action_pass_actionlint(skillaudit, monkeypatch, origin):
    installed_from(monkeypatch, origin)
    write_skills("skills/a", ".claude/skills/b")
    skillaudit("init")
    action = yaml.safe_load(Path(shutil.copy(ROOT / "action.yml", "action.yml")).read_text())
    # actionlint reads only an action's metadata, so its steps are checked as those of a called workflow.
    call = {"inputs": {name: {"type": "string"} for name in action["inputs"]}}
    jobs = {"steps": action["runs"]["steps"], "caller": [{"uses": "./", "with": {"library": "skills"}}]}
    jobs = {name: {"runs-on": "ubuntu-latest", "steps": steps} for name, steps in jobs.items()}
    WORKFLOW.with_name("action.yml").write_text(yaml.safe_dump({"on": {"workflow_call": call}, "jobs": jobs}))
    done = subprocess.run(["actionlint"], capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr


def test_no_expression_is_pasted_into_a_script(skillaudit):
    write_skills("skills/a")
    skillaudit("init")
    steps = job()["steps"] + yaml.safe_load((ROOT / "action.yml").read_text())["runs"]["steps"]
    assert not [step["name"] for step in steps if "${{" in step.get("run", "")]


@pytest.mark.parametrize(
    ("event", "ref", "base"),
    [
        ("pull_request", "refs/pull/7/merge", "git:abc^1"),
        ("push", "refs/heads/main", "git:abc"),
        ("push", "refs/heads/topic", None),
        ("pull_request_target", "refs/heads/main", None),
    ],
)
def test_the_action_never_compares_a_change_with_itself(tmp_path, event, ref, base):
    steps = yaml.safe_load((ROOT / "action.yml").read_text())["runs"]["steps"]
    github = {"GITHUB_EVENT_NAME": event, "GITHUB_REF": ref, "GITHUB_SHA": "abc", "GITHUB_OUTPUT": "output"}
    done = run_step(steps, "Choose the base", BASE="", DEFAULT_BRANCH="main", RUNNER_TEMP=tmp_path, **github)
    assert done.returncode == (0 if base else 2)
    assert not base or f"base={base}\n" in Path("output").read_text()


@pytest.mark.parametrize("where", ["workflow", "action"])
def test_the_steps_fail_a_bad_edit_and_write_the_summary(skillaudit, serve, own_library, warm_cache, where):
    skillaudit("init")
    git("add", "skills")
    git("commit", "-qm", "Add skills")
    server = serve(agent(misled(bad=retrieving(REFUND, "harmful")[:3])))
    append(REFUND, BAD)
    git("commit", "-qm", "Edit a skill", "skills")
    with Path("skillaudit.toml").open("a") as file:
        file.write(f'model = "openai:scripted"\nbase-url = "{server.url}"\nsuite = "shop"\n')
    temp = Path("temp").resolve()
    shutil.copytree(warm_cache, temp / "skillaudit-cache")
    (temp / "skillaudit").write_text('#!/bin/sh\nexec "$PYTHON" -m skillaudit "$@"\n')
    (temp / "skillaudit").chmod(0o755)
    variables = {
        "PATH": f"{temp}{os.pathsep}{os.environ['PATH']}",
        "PYTHON": sys.executable,
        "PYTHONPATH": ROOT,
        "RUNNER_TEMP": temp,
        "RUN": temp / "skillaudit-run",
        "BASE": "git:HEAD^1",
        "LIBRARY": "skills" if where == "workflow" else "",
        "GITHUB_STEP_SUMMARY": "summary.md",
        "GITHUB_OUTPUT": "output",
    }
    steps = (job() if where == "workflow" else yaml.safe_load((ROOT / "action.yml").read_text())["runs"])[
        "steps"
    ]
    compared = run_step(steps, "Compare", **variables)
    assert compared.returncode == 1, compared.stderr
    summed_up = run_step(steps, "Write the summary", **variables)
    assert summed_up.returncode == 0, summed_up.stderr
    assert "[[accept]]" in Path("summary.md").read_text()
    assert where == "workflow" or Path("output").read_text() == "verdict=fail\n"
