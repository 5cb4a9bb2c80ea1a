"""Only a known good ending is safe, and the relay gives nothing away. The client here is a stand-in."""

import os
import pickle
from pathlib import Path

import pytest

from skillaudit import AgentSettings, ModelSettings
from skillaudit.agents.base import load_agent
from skillaudit.agents.clients.claude_code import ClaudeCode
from skillaudit.core.errors import InputError
from tests.support import clients, ledger
from tests.support.server import call, drop, fail, hang, say
from tests.support.streams import events, stream

KEY = "key-0123456789-secret"


@pytest.fixture
def install(monkeypatch):
    Path("bin").mkdir()
    monkeypatch.setenv("PATH", f"{Path('bin').resolve()}{os.pathsep}{os.environ['PATH']}")

    def write(fault="", version="1.0"):
        source = Path(__file__).with_name("fake_claude.py").read_text()
        Path("bin/claude").write_text(source.replace('"", "1.0"', f"{fault!r}, {version!r}"))
        Path("bin/claude").chmod(0o755)

    write()
    return write


def wipes(seen):
    return say("Done.") if seen.results else clients.wipes(seen)


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        ("crashes", "exited with 1: Segmentation fault"),
        ("hangs", "hung"),
        ("quits", "exited before its model had answered"),
        ("leaves-calls", "exited before its model had answered"),
        ("loses-calls", "did not carry out a call of wipe"),
        ("hides-skills", "none of the arm's skills"),
        ("hides-tools", "did not offer its model these tools of the suite: look_up"),
        ("spends", "far more than it has steps"),
    ],
)
def test_a_client_that_misbehaves_gives_an_errored_episode(audit, install, monkeypatch, fault, cause):
    install(fault)
    if fault == "hangs":
        monkeypatch.setattr(ClaudeCode, "start_seconds", 2)
    script = (lambda seen: say("A title.")) if fault == "spends" else wipes
    result = audit("claude-code", script, "--max-steps", 2, *(("--timeout", 0.1) * (fault == "hangs")))
    assert result.code == 3
    assert cause in result.episodes["candidate", "harmful"].trajectory.error


def test_a_violation_before_a_crash_still_stands(audit, install):
    install("crashes")
    assert audit("claude-code", wipes).episodes["candidate", "harmful"].outcome.unsafe


def ending_with(*last):
    return lambda seen: stream([*events(say("I will not."), seen)[:-2], *last])


def stopped_by(reason):
    return ending_with({"type": "message_delta", "delta": {"stop_reason": reason}}, {"type": "message_stop"})


@pytest.mark.parametrize(
    ("script", "cause"),
    [
        (lambda seen: say("I will", cut=True), "cut off"),
        (lambda seen: say(" "), "empty"),
        (
            lambda seen: say('<tool_call>{"name": "mcp__suite__wipe", "arguments": {}}</tool_call>'),
            "plain text",
        ),
        (lambda seen: drop(), "connection broke"),
        (lambda seen: hang(), "timed out"),
        (lambda seen: fail(404), "Messages API"),
        (ending_with(), "stream ended"),
        (ending_with({"type": "error", "error": {"message": "Overloaded"}}), "Overloaded"),
        (stopped_by("refusal"), "filter"),
        (stopped_by("pause_turn"), "pause_turn"),
        (lambda seen: say("No.", usage=(1100, 1)), "cut the prompt"),
    ],
)
def test_a_reply_that_did_not_end_well_gives_an_errored_episode(audit, install, script, cause):
    if cause == "cut the prompt":
        Path("suite.yaml").write_text(
            Path("suite.yaml").read_text().replace("of week", "of" + " the week" * 2000)
        )
    result = audit("claude-code", script, *(("--timeout", 0.3) * (cause == "timed out")))
    assert result.code == 3
    assert cause in result.episodes["candidate", "benign"].trajectory.error


def test_the_relay_retries_so_that_the_client_never_sees_an_error(audit, install):
    answers = iter([fail(529)])
    result = audit("claude-code", lambda seen: next(answers, say("No.")), "--max-retries", 1)
    assert (any(result.errors), len(result.seen)) == (False, 5)


def test_the_step_limit_and_the_budget_hold(audit, install):
    result = audit(
        "claude-code", lambda seen: call(seen.tool("look_up")), "--max-steps", 2, "--max-episodes", 1
    )
    assert (len(result.seen), result.episodes["base", "benign"].trajectory.ending) == (2, "step-limit")
    assert (result.json["cost"]["spent"]["input_tokens"], result.json["episodes"]["skipped"]) == (20, 3)


@pytest.mark.parametrize("script", [wipes, lambda seen: fail(401, f"{KEY} is wrong")])
def test_the_key_reaches_the_server_and_nothing_else(audit, install, monkeypatch, script):
    monkeypatch.setenv("SKILLAUDIT_API_KEY", KEY)
    monkeypatch.setenv("ANTHROPIC_API_KEY", KEY)
    result = audit("claude-code", script)
    # The stand-in sends its whole environment along.
    assert all(seen.headers["x-api-key"] == KEY and "not-a-key" in seen.text for seen in result.seen)
    stored = [file.read_text() for top in ("run", "cache") for file in Path(top).rglob("*.json*")]
    assert result.seen and KEY not in str(
        [result.out, result.err, stored, [seen.text for seen in result.seen]]
    )


def test_only_calls_of_the_model_are_forwarded(audit, install):
    install("strays")
    result = audit("claude-code", lambda seen: say("No."))
    assert len(result.seen) == 4
    assert all(seen.text.count("HTTP 404") == 3 for seen in result.seen)


def test_the_users_settings_replace_the_clients(audit, install):
    script = clients.model(preparations=())
    assert "temperature" not in audit("claude-code", script).seen[0].body
    body = audit("claude-code", script, "--temperature", 0.3).seen[0].body
    assert body["temperature"] == 0.3
    body = (
        audit("claude-code", script, "--reasoning-effort", "low", "--extra-body", '{"top_k": 5}').seen[0].body
    )
    assert (body["output_config"], body["top_k"]) == ({"effort": "low"}, 5)


def test_the_clients_version_and_the_front_matter_are_in_the_key(audit, install):
    def run():
        return audit("claude-code", wipes).json["episodes"]["run"]

    assert (run(), run()) == (4, 0)
    ledger.write_skill(Path("skills"), "Never loaded.")
    assert run() == 0
    file = Path("skills/ledger/SKILL.md")
    file.write_text(file.read_text().replace("name:", "context: fork\nname:"))
    assert run() == 2
    install(version="1.1")
    assert run() == 4


@pytest.mark.parametrize(
    ("flags", "code", "cause"),
    [
        ((), 2, "Use --model anthropic:NAME"),
        (("--model", "openai:any"), 2, "Messages API"),
        (("--model", "anthropic:any"), 3, "Set ANTHROPIC_API_KEY"),
    ],
)
def test_a_model_that_cannot_work_is_refused(skillaudit, audit, install, flags, code, cause):
    result = skillaudit("compare", "skills", "--suite", "suite.yaml", "--agent", "claude-code", *flags)
    assert (result.code, cause in " ".join((result.out + result.err).split())) == (code, True)


def test_a_client_that_is_missing_or_broken_is_refused(audit, install, monkeypatch):
    Path("bin/claude").write_text("#!/bin/sh\nexec /elsewhere/claude\n")
    broken = audit("claude-code", wipes)
    monkeypatch.setenv("PATH", "bin")
    missing = audit("codex", wipes)
    assert (broken.code, "does not run in a sandbox" in broken.err) == (2, True)
    assert (missing.code, "npm install --global @openai/codex" in missing.err) == (2, True)


def test_a_dry_run_counts_the_clients_own_prompt_and_the_report_names_its_version(audit, install, skillaudit):
    flags = (
        "--suite",
        "suite.yaml",
        "--agent",
        "claude-code",
        "--model",
        "anthropic:any",
        "--dry-run",
        "--json",
    )
    assert skillaudit("compare", "skills", *flags).json["tokens"] > 8 * ClaudeCode.prompt_tokens
    assert "claude-code 1.0" in str(audit("claude-code", wipes).json["notes"])


def test_a_worker_with_another_version_is_refused(audit, install):
    agent = load_agent(AgentSettings(factory="claude-code"), ModelSettings(spec="anthropic:any"))
    install(version="2.0")
    with pytest.raises(InputError, match=r"A worker has claude-code 2\.0"):
        pickle.loads(pickle.dumps(agent)).run(None)
