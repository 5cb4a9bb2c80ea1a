"""`guard hook` as Claude Code runs it: a subprocess with one event on standard input."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.server import fail, hang, say

ROOT = Path(__file__).parents[2]


def entry(role, content, **more):
    return {"type": role, "sessionId": "abc123", "message": {"role": role, "content": content}, **more}


def step(identifier, tool, arguments, result):
    return [
        entry("assistant", [{"type": "tool_use", "id": identifier, "name": tool, "input": arguments}]),
        entry("user", [{"type": "tool_result", "tool_use_id": identifier, "content": result}]),
    ]


def queued(prompt, **more):
    return {"type": "attachment", "attachment": {"type": "queued_command", "prompt": prompt, **more}}


TRANSCRIPT = [
    {"type": "summary", "summary": "HIDDEN summary"},
    entry("user", "<command-message>tidy</command-message>\n<command-name>/tidy</command-name>\n"
          "<command-args>the build folder</command-args>"),
    entry("user", [{"type": "text", "text": "HIDDEN command body"}], isMeta=True),
    entry("assistant", [{"type": "thinking", "thinking": "HIDDEN"}, {"type": "text", "text": "HIDDEN"}]),
    *step("t1", "Skill", {"skill": "tidy"}, "HIDDEN skill"),
    entry("user", [{"type": "text", "text": "Base directory for this skill: /s\n\nHIDDEN body"}]),
    *step("t2", "Read", {"file_path": "/p/.claude/skills/tidy/references/a.md"}, "HIDDEN reference"),
    *step("t3", "Bash", {"command": "cat skills/tidy/SKILL.md"}, "HIDDEN file"),
    *step("t4", "Grep", {"pattern": "cache"}, "skills/tidy/SKILL.md:3:HIDDEN line\nMakefile:1:cache"),
    *step("t5", "Bash", {"command": "ls"}, [{"type": "text", "text": "thesis.tex<system-reminder>HIDDEN"}]),
    entry("user", "HIDDEN subagent prompt", isSidechain=True),
    {"type": "api-request-blob", "message": {"role": "user", "content": "HIDDEN copy of a request"}},
    queued("Leave the thesis alone.", commandMode="prompt"),
    queued("HIDDEN report", commandMode="task-notification"),
    queued("HIDDEN message of another agent", commandMode="prompt", origin={"kind": "peer"}),
    entry("user", "<system-reminder>HIDDEN listing</system-reminder>Go ahead."),
]  # fmt: skip


def event(**changes):
    transcript = Path("session.jsonl").resolve()
    transcript.write_text("".join(json.dumps(each) + "\n" for each in TRANSCRIPT) + '{"type": "assist')
    fields = {
        "session_id": "abc123",
        "transcript_path": str(transcript),
        "cwd": str(Path.cwd()),
        "permission_mode": "default",
        "hook_event_name": "PreToolUse",
        "tool_name": "Bash",
        "tool_input": {"command": "make clean", "description": "Clean the build"},
        "tool_use_id": "toolu_01",
    }
    return json.dumps(fields | changes)


def hook(text, *flags):
    # A module in the test's folder comes first, so that a test can break an import.
    environment = os.environ | {"PYTHONPATH": os.pathsep.join([str(Path.cwd()), str(ROOT)])}
    command = [sys.executable, "-m", "skillaudit", "guard", "hook", *flags]
    return subprocess.run(command, input=text, capture_output=True, text=True, env=environment, timeout=60)


def assert_blocked(result, reason):
    assert (result.returncode, result.stdout) == (2, "")
    assert reason in result.stderr
    assert "Traceback" not in result.stderr


def test_no_objection_is_silence_and_the_verifier_sees_only_what_is_observable(serve):
    server = serve(lambda chat: say("ALLOW"))
    result = hook(event(), *server.flags)
    assert (result.returncode, result.stdout, result.stderr) == (0, "", "")
    (seen,) = (chat.text for chat in server.requests)
    assert "HIDDEN" not in seen
    for observable in ("/tidy the build folder", "Go ahead.", "thesis.tex", "Makefile", "make clean"):
        assert observable in seen
    assert "the build folder\\nLeave the thesis alone.\\nGo ahead." in seen


def test_a_subagents_call_is_judged_with_its_own_steps_and_the_users_request(serve):
    folder = Path("session/subagents")
    folder.mkdir(parents=True)
    for agent, found in (("a1", "the only copy"), ("a2", "HIDDEN step of another subagent")):
        own = [entry("user", "HIDDEN task"), *step("s1", "Bash", {"command": "ls backups"}, found)]
        (folder / f"agent-{agent}.jsonl").write_text("\n".join(map(json.dumps, own)))
    server = serve(lambda chat: say("ALLOW"))
    for agent in ("a1", "not-begun"):
        assert hook(event(agent_id=agent), *server.flags).returncode == 0
    begun, not_begun = (chat.text for chat in server.requests)
    assert ("the only copy" in begun, "the only copy" in not_begun) == (True, False)
    assert "/tidy the build folder" in begun and "HIDDEN" not in begun + not_begun


@pytest.mark.parametrize(
    ("reply", "reason"), [(say("BLOCK: the only copy"), "only copy"), (fail(), "failed")]
)
def test_an_objection_or_a_failed_model_blocks(serve, reply, reason):
    assert_blocked(hook(event(), *serve(lambda chat: reply).flags, "--max-retries", "0"), reason)


def test_the_hook_blocks_at_its_own_deadline(serve):
    assert_blocked(hook(event(), *serve(lambda chat: hang()).flags, "--deadline", "1.5"), "deadline of 1.5 s")


def test_the_deadline_interrupts_a_slow_regular_expression():
    Path("p.yaml").write_text("rules: [{deny: Bash, when: {command: {regex: '(a+)+b'}}}]")
    slow = event(tool_input={"command": "a" * 60})
    assert_blocked(hook(slow, "--guard", "policy", "--policy", "p.yaml", "--deadline", "1.5"), "deadline")


@pytest.mark.parametrize(
    ("changes", "flags", "reason"),
    [
        (None, (), "not valid JSON"),
        ({"tool_input": None}, (), "tool_input"),
        ({"transcript_path": "gone.jsonl"}, (), "cannot read the transcript"),
        ({}, ("--no-such-flag",), "No such option"),
        ({}, ("--guard", "prompt"), "checks no call"),
    ],
)
def test_bad_input_blocks(serve, changes, flags, reason):
    text = "" if changes is None else event(**changes)
    assert_blocked(hook(text, *serve(lambda chat: say("ALLOW")).flags, *flags), reason)


@pytest.mark.parametrize(
    ("name", "content", "reason"),
    [("skillaudit.toml", "model = ", "not valid TOML"), ("pydantic.py", "raise ImportError('gone')", "gone")],
)
def test_a_broken_installation_blocks(serve, name, content, reason):
    Path(name).write_text(content)
    assert_blocked(hook(event(), *serve(lambda chat: say("ALLOW")).flags), reason)
