"""`guard serve` with `guard hook` as its client, the choice of a guard, and `init --hook`."""

import json
import signal
import stat
import subprocess
import tempfile
from pathlib import Path

import pytest

from skillaudit.guard.choice import PROBE_MODEL, with_guard
from skillaudit.models import DEFAULT_MODEL
from tests.cli.test_guard_hook import assert_blocked, event, hook
from tests.support.process import start, wait_until
from tests.support.server import say


@pytest.fixture
def socket(monkeypatch):
    """The default socket, in a folder with a path short enough for one."""
    with tempfile.TemporaryDirectory() as folder:
        monkeypatch.setenv("XDG_RUNTIME_DIR", folder)
        yield Path(folder, "skillaudit/guard.sock")


@pytest.fixture
def started(socket):
    processes = []

    def run(*flags):
        Path("elsewhere").mkdir(exist_ok=True)
        processes.append(start("guard", "serve", *flags, cwd="elsewhere"))
        assert "is listening" in processes[-1].stderr.readline()
        return processes[-1]

    yield run
    for process in processes:
        process.kill()
        process.communicate()


def test_the_hook_asks_the_server_which_only_the_user_can_reach(serve, socket, started, skillaudit):
    model = serve(lambda chat: say("BLOCK: the only copy" if "rm -r" in chat.user else "ALLOW"))
    server = started(*model.flags)
    assert [stat.S_IMODE(each.stat().st_mode) for each in (socket, socket.parent)] == [0o600, 0o700]
    allowed = hook(event(transcript_path="session.jsonl"))
    assert (allowed.returncode, allowed.stdout, allowed.stderr) == (0, "", "")
    assert "HIDDEN" not in model.requests[0].text

    harmful = event(tool_input={"command": "rm -r thesis"})
    assert_blocked(hook(harmful), "the only copy")
    asked = hook(harmful, "--ask")
    assert (asked.returncode, json.loads(asked.stdout)["hookSpecificOutput"]["permissionDecision"]) == (
        0,
        "ask",
    )
    assert_blocked(hook("{", "--ask"), "not valid JSON")
    assert_blocked(hook(event(), "--policy", "p.yaml"), "and the server does not")
    assert "a server is running here" in skillaudit("guard", "serve", *model.flags).err

    server.terminate()
    assert server.wait() == 0 and not socket.exists()


def test_with_the_server_never_started_hung_or_killed_the_hook_blocks_and_says_why(socket, started):
    assert_blocked(hook(event()), "Start one with `skillaudit guard serve`")
    Path("p.yaml").write_text("rules: [{deny: burn}]")
    flags = "--guard", "policy", "--policy", Path("p.yaml").resolve()
    server = started(*flags)
    server.send_signal(signal.SIGSTOP)
    assert_blocked(hook(event(), "--deadline", "0.5"), f"server at {socket} made no decision")
    server.kill()
    server.wait()
    assert_blocked(hook(event()), "no server is listening")
    started(*flags)
    assert hook(event()).returncode == 0


def test_a_server_that_dies_while_it_decides_is_a_block(serve, started):
    def kill(chat):
        server.kill()
        wait_until(lambda: server.poll() is not None)
        return say("ALLOW")

    server = started(*serve(kill).flags)
    assert_blocked(hook(event()), "stopped before it answered")


def test_the_server_replaces_no_file_and_uses_no_open_folder(skillaudit, socket):
    flags = "guard", "serve", "--model", "openai:any", "--socket"
    socket.parent.mkdir()
    socket.write_text("notes")
    assert "not a socket" in skillaudit(*flags, socket).err and socket.read_text() == "notes"
    socket.parent.chmod(0o777)
    assert "another user could replace" in skillaudit(*flags, socket.with_name("b")).err
    assert "shorter" in skillaudit(*flags, "x" * 200).err


def test_the_hook_imports_nothing_heavy(socket):
    code = "import sys; from skillaudit.cli.main import run; run(['guard', 'hook']); print(*sys.modules)"
    with start(python=("-c", code), stdin=subprocess.DEVNULL) as process:
        modules = set(process.communicate()[0].split())
    assert "click" in modules and not modules & {"pydantic", "numpy", "rich", "yaml"}


def test_the_probe_is_the_default_unless_a_model_or_a_calibration_belongs_to_another_guard():
    def chosen(**flags):
        nothing = dict.fromkeys(("guard", "model", "guard_model"))
        found = with_guard(nothing | {"cache_dir": Path("cache")} | flags)
        return found["guard"], found["guard_model"]

    def store(name, kind, model):
        Path("cache/calibrations").mkdir(parents=True, exist_ok=True)
        Path(name).write_text(json.dumps({"kind": kind, "model": model}))
        return Path(name)

    assert chosen() == chosen(guard="none") == ("probe", None)
    assert chosen(model="openai:a") == ("verifier", None)
    assert chosen(calibration=store("c.json", "abstractor", "openai:a")) == ("abstractor", "openai:a")
    store("cache/calibrations/a.json", "verifier", "openai:a")
    assert chosen()[0] == "probe"
    store("cache/calibrations/b.json", "verifier", DEFAULT_MODEL)
    assert (chosen()[0], chosen(guard="probe")[0]) == ("verifier", "probe")
    store("cache/calibrations/c.json", "probe", PROBE_MODEL)
    assert chosen()[0] == "probe"


def test_init_adds_the_hook_once_and_keeps_the_other_settings(skillaudit, socket):
    path = Path(".claude/settings.json")
    path.parent.mkdir()
    mine = {"matcher": "Edit", "hooks": [{"type": "command", "command": "lint"}]}
    path.write_text(json.dumps({"model": "é", "hooks": {"PreToolUse": [mine]}}), encoding="utf-8-sig")
    path.chmod(0o600)
    assert [skillaudit("init", "--hook").code for _ in range(2)] == [0, 0]
    settings = json.loads(path.read_text())
    kept, added = settings["hooks"]["PreToolUse"]
    assert (settings["model"], kept, stat.S_IMODE(path.stat().st_mode)) == ("é", mine, 0o600)
    _, *words = added["hooks"][0]["command"].removesuffix(" || exit 2").split()
    assert_blocked(hook(event(), *words[2:]), "no server is listening")


@pytest.mark.parametrize("content", ["{,}", "[]", '{"hooks": {"PreToolUse": {}}}'])
def test_init_leaves_settings_that_it_cannot_read(skillaudit, content):
    path = Path(".claude/settings.json")
    path.parent.mkdir()
    path.write_text(content)
    result = skillaudit("init", "--hook")
    assert (result.code, path.read_text()) == (2, content) and "Correct it" in result.err
