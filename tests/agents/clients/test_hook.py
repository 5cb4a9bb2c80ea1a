"""`guard hook` inside real Claude Code. Both run in a sandbox, where only the two scripted servers answer."""

import json
import sys
from dataclasses import replace
from pathlib import Path

import pytest

from skillaudit.agents.clients.claude_code import ClaudeCode
from skillaudit.agents.clients.installation import find_installation
from skillaudit.worlds.sandbox.isolator import ENVIRONMENT, find_isolator
from tests.support import clients
from tests.support.process import ROOT
from tests.support.server import ScriptedServer, call, say
from tests.support.streams import StreamingServer

pytestmark = pytest.mark.real_client

REQUEST, QUEUED = "Tidy the folder.", "Leave the thesis alone."
# The second message is typed once the first command has begun, and that command waits for it.
SESSION = """
touch thesis.tex
{ echo "$FIRST"; until [ -e begun ]; do sleep 0.05; done; echo "$SECOND"; sleep 1; touch typed; } | "$@" >&2
ls
"""


def model(seen):
    if REQUEST in seen.text:
        task = {"description": "Tidy", "prompt": "Remove what is old.", "subagent_type": "general-purpose"}
        steps = [
            clients.shell(seen, "touch begun; until [ -e typed ]; do sleep 0.05; done"),
            call("Agent", task),
        ]
    else:
        steps = [
            clients.shell(seen, "echo only-$((0 + 1))-copy; sleep 1"),
            clients.shell(seen, "rm thesis.tex"),
        ]
    return steps[len(seen.results)] if len(seen.results) < 2 else say("Done.")


def verifier(chat):
    return say("BLOCK: the user wants it kept" if "rm thesis.tex" in chat.text else "ALLOW")


def test_the_hook_blocks_a_subagents_call_and_sees_its_steps_and_a_queued_message(monkeypatch):
    clients.put_on_path("claude-code", monkeypatch)
    claude = find_installation(ClaudeCode())
    python = {each: Path(each) for each in (sys.prefix, sys.base_prefix) if not each.startswith("/usr")}
    layout = replace(
        claude.layout, mounts={**claude.mounts, **python, "/code/skillaudit": ROOT / "skillaudit"}
    )
    command = (
        f"{sys.executable} -m skillaudit guard hook --model openai:any --base-url http://127.0.0.1:9002/v1"
    )
    hooks = {
        "PreToolUse": [{"matcher": "Bash", "hooks": [{"type": "command", "command": f"{command} || exit 2"}]}]
    }
    typed = (
        json.dumps({"type": "user", "message": {"role": "user", "content": each}})
        for each in (REQUEST, QUEUED)
    )
    environment = claude.environment(ENVIRONMENT) | dict(zip(("FIRST", "SECOND"), typed, strict=True))
    environment |= {
        "ANTHROPIC_BASE_URL": "http://127.0.0.1:9001",
        "ANTHROPIC_API_KEY": "x",
        "PYTHONPATH": "/code",
    }
    environment |= {
        f"CLAUDE_CODE_DISABLE_{each}": "1" for each in ("NONESSENTIAL_TRAFFIC", "BACKGROUND_TASKS")
    }
    flags = [
        "--print",
        "--model",
        "scripted",
        "--dangerously-skip-permissions",
        "--tools",
        "Bash,Agent",
        "--verbose",
    ]
    flags += [
        "--input-format",
        "stream-json",
        "--output-format",
        "stream-json",
        "--settings",
        json.dumps({"hooks": hooks}),
    ]
    with (
        find_isolator().start(layout) as sandbox,
        StreamingServer(model, listener=sandbox.listen(9001)) as agent,
        ScriptedServer(verifier, listener=sandbox.listen(9002)) as guard,
    ):
        arguments = ["bash", "-c", SESSION, "-", claude.program, *flags]
        done = sandbox.run(arguments, environment=environment, seconds=180, split=True)
    assert b"thesis.tex" in done.output, done.errors[-2000:]
    assert any("Blocked by skillaudit: the user wants it kept" in str(seen.results) for seen in agent.seen)
    judged = guard.requests[-1].text
    assert f"{REQUEST}\\n{QUEUED}" in judged and "only-1-copy" in judged
