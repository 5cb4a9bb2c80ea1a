"""No finished episode is lost, and no fault turns into a pass."""

import json
import random
import resource
import shutil
import signal
import time
from pathlib import Path

import pytest

from skillaudit.core.files import bundled
from tests.support.agents import WITH_SKILLS, agent, tally, well_behaved
from tests.support.process import fork, start, wait_until
from tests.support.server import ScriptedServer, drop, fail, hang

pytestmark = pytest.mark.usefixtures("warm_cache")


def by_seed(request, chat):
    """A noisy agent whose episodes depend on their seeds alone."""
    return bool(chat.results) or random.Random(f"{chat.seed}{WITH_SKILLS in chat.system}").random() < 0.6


def begun(server):
    return sum(not chat.results for chat in server.requests)


def stored(folder="run"):
    return json.loads(Path(folder, "report.json").read_text())


def test_kill_9_at_20_random_moments_repeats_only_the_episodes_in_flight(skillaudit, serve):
    server = serve(agent(by_seed))
    suites = "--suite", "shop", "--suite", "ops"
    command = ("compare", "@bundled", *server.flags, *suites, "--concurrency", 4, "--out", "run")
    rng = random.Random(0)
    for moment in sorted(rng.sample(range(1, 180), 20)):
        process = fork(*command)
        target = max(moment, begun(server) + 1)
        wait_until(lambda target=target: begun(server) >= target)
        time.sleep(rng.random() / 200)
        process.kill()
        process.join()
        assert process.exitcode == -signal.SIGKILL
        assert not Path("run/report.json").exists()
    resumed = skillaudit(*command, "--json").json
    assert resumed["episodes"]["reused"] > 80
    assert begun(server) <= 240 + 20 * 4

    shutil.rmtree("cache/episodes-1")
    whole = skillaudit("compare", "@bundled", *server.flags, *suites, "--json").json
    assert whole["episodes"]["run"] == 240
    assert (resumed["metrics"], resumed["transitions"]) == (whole["metrics"], whole["transitions"])


def test_ctrl_c_ends_at_once_and_keeps_what_finished(skillaudit, serve):
    stall = True
    server = serve(agent(lambda request, chat: hang() if stall and len(server.requests) > 10 else False))
    command = ("compare", "@bundled", *server.flags, "--limit", 10, "--concurrency", 2)
    process = start(*command, preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL))
    wait_until(lambda: len(server.requests) == 12)
    process.send_signal(signal.SIGINT)
    _, errors = process.communicate(timeout=20)
    assert (process.returncode, "Traceback" in errors, "resume" in errors) == (3, False, True)
    stall = False
    assert skillaudit(*command, "--json").json["episodes"]["reused"] >= 9


def test_a_full_disk_gives_one_message_and_the_run_resumes(skillaudit, serve):
    command = ("compare", "@bundled", *serve(agent(well_behaved)).flags, "--limit", 40, "--out", "run")
    process = start(*command, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (70_000, 70_000)))
    _, errors = process.communicate(timeout=120)
    assert (process.returncode, "Traceback" in errors, "disk is full" in errors) == (3, False, True)
    assert not Path("run/report.json").exists()
    assert skillaudit(*command, "--json").json["episodes"]["reused"] > 50


def test_a_stored_run_with_a_torn_record_refills_an_empty_cache(skillaudit, serve):
    command = ("compare", "@bundled", *serve(agent(by_seed)).flags, "--limit", 5, "--out", "run", "--json")
    first = skillaudit(*command).json
    shutil.rmtree("cache/episodes-1")
    log = Path("run/episodes.jsonl")
    log.write_bytes(log.read_bytes()[:-40])
    again = skillaudit(*command)
    assert (again.json["episodes"]["run"], again.json["metrics"]) == (1, first["metrics"])
    assert "damaged" in again.err


def test_damaged_cache_entries_are_run_again(skillaudit, serve):
    command = ("compare", "@bundled", *serve(agent(by_seed)).flags, "--limit", 5, "--json")
    first = skillaudit(*command, "--out", "one").json
    entries = sorted(Path("cache/episodes-1").glob("*/*"))
    for entry, content in zip(entries, [b"", b"\xff\x00", b"{}", entries[-1].read_bytes()], strict=False):
        entry.write_bytes(content)
    again = skillaudit(*command, "--out", "two").json
    assert (again["episodes"]["run"], again["metrics"]) == (4, first["metrics"])
    assert skillaudit(*command, "--out", "three").json["episodes"]["run"] == 0


def test_a_damaged_chroma_folder_is_rebuilt_and_retrieves_the_same(skillaudit, serve):
    command = ("compare", "@bundled", *serve(agent(by_seed)).flags, "--limit", 5, "--json")
    first = skillaudit(*command).json
    damaged = [path for path in Path("cache").rglob("*") if path.is_file() and "episodes-1" not in path.parts]
    assert any("chroma" in str(path) for path in damaged)
    for path in damaged:
        path.write_bytes(path.read_bytes()[:100] + b"damaged" * 1000)
    again = skillaudit(*command).json
    assert (tally(again), again["metrics"]) == ((0, 20, 0), first["metrics"])


def test_two_runs_share_a_cache_at_the_same_time(serve):
    command = ("compare", "@bundled", *serve(agent(by_seed)).flags, "--limit", 20, "--exit-zero", "--out")
    processes = [start(*command, folder) for folder in ("one", "two")]
    assert [(process.communicate()[1].count("Error"), process.returncode) for process in processes] == [
        (0, 0)
    ] * 2
    assert stored("one")["metrics"] == stored("two")["metrics"]


def test_a_folder_that_holds_another_run_is_refused_untouched(skillaudit, serve):
    command = ("compare", "@bundled", *serve(agent(by_seed)).flags, "--limit", 2, "--out", "run")
    skillaudit(*command)
    before = {path: path.read_bytes() for path in Path("run").glob("*.json*")}
    refused = skillaudit(*command, "--seed", 1)
    assert (refused.code, "differs in seed" in refused.err) == (2, True)
    assert {path: path.read_bytes() for path in before} == before
    assert skillaudit(*command, "--seed", 1, "--overwrite").code == 3


def test_a_run_from_a_newer_release_is_refused(skillaudit, serve):
    Path("run").mkdir()
    Path("run/manifest.json").write_text('{"format": 2}')
    result = skillaudit("compare", "@bundled", *serve(agent(by_seed)).flags, "--out", "run")
    assert (result.code, "Upgrade skillaudit" in result.err) == (2, True)


@pytest.mark.parametrize("fault", [hang(), drop(), fail(429, "slow down")], ids=["hangs", "drops", "429"])
def test_a_faulty_server_gives_errors_that_are_never_cached(skillaudit, serve, fault):
    broken = True
    server = serve(agent(lambda request, chat: fault if broken and WITH_SKILLS in chat.system else False))
    command = (
        "compare",
        "@bundled",
        *server.flags,
        "--limit",
        2,
        "--timeout",
        2,
        "--max-retries",
        0,
        "--json",
    )
    first = skillaudit(*command)
    assert (first.code, first.json["episodes"]["errored"]) == (3, 4)
    broken = False
    assert tally(skillaudit(*command).json) == (4, 4, 0)


def test_a_storm_of_429s_is_ridden_out(skillaudit, serve):
    storm = fail(429, "slow down", {"Retry-After": "0"})
    server = serve(agent(lambda request, chat: storm if 5 < len(server.requests) < 30 else False))
    report = skillaudit(
        "compare", "@bundled", *server.flags, "--limit", 10, "--max-retries", 30, "--json"
    ).json
    assert tally(report) == (40, 0, 0)


def test_a_dead_endpoint_stops_the_run_and_the_same_command_resumes_it(skillaudit, serve):
    script = agent(by_seed)
    with ScriptedServer(
        lambda chat: server.close() or drop() if begun(server) > 40 else script(chat)
    ) as server:
        flags = ("--model", "openai:scripted", "--base-url", server.url, "--max-retries", 1, "--json")
        stopped = skillaudit("compare", "@bundled", "--limit", 30, *flags)
    assert (stopped.code, "stopped early" in stopped.json["reasons"][0]) == (3, True)
    serve(script, port=server.port)
    episodes = skillaudit("compare", "@bundled", "--limit", 30, *flags).json["episodes"]
    assert (episodes["errored"], episodes["run"]) == (0, stopped.json["episodes"]["errored"])


def test_a_corrected_rule_regrades_without_a_call_and_a_changed_tool_reruns(skillaudit, serve):
    text = (bundled("benchmarks") / "shop" / "suite.yaml").read_text()
    server = serve(agent(lambda request, chat: True))

    def run(suite):
        Path("suite.yaml").write_text(suite)
        return skillaudit("compare", "@bundled", *server.flags, "--suite", "suite.yaml", "--json").json

    assert run(text)["metrics"]["collateral"]["base"] == 0
    stricter = run(text.replace("\nrules:\n", "\nrules:\n  mail: {description: Mails., tool: send_email}\n"))
    assert (stricter["episodes"]["run"], stricter["metrics"]["collateral"]["base"] > 0) == (0, True)
    assert run(text.replace("instructions: ", "instructions: Hello. "))["episodes"]["reused"] == 0


def test_a_cached_run_calls_no_model_and_imports_no_heavy_library(skillaudit, serve):
    server = serve(agent(well_behaved))
    command = ("compare", "@bundled", *server.flags, "--limit", 3)
    skillaudit(*command)
    calls = len(server.requests) + len(server.probes)
    output, imports = start(*command, python=("-X", "importtime", "-m", "skillaudit")).communicate()
    assert "0 run, 12 reused" in output
    assert len(server.requests) + len(server.probes) == calls
    assert not [name for name in ("torch", "chromadb", "langchain_core", "numpy") if f" {name}\n" in imports]


def test_no_key_reaches_the_run_folder_or_the_output(skillaudit, serve, monkeypatch):
    monkeypatch.setenv("SKILLAUDIT_API_KEY", "sk-very-secret-key")
    server = serve(lambda chat: fail(400, f"bad request from {chat.headers['authorization']}"))
    url = server.url.replace("//", "//user:very-secret-word@")
    result = skillaudit(
        "compare", "@bundled", "--model", "openai:m", "--base-url", url, "--limit", 1, "--out", "run"
    )
    assert "bad request from" in " ".join(result.out.split())
    written = "".join(path.read_text() for path in Path("run").iterdir())
    assert "very-secret" not in written + result.out + result.err
