"""The real clients in the sandbox, against a scripted model on loopback."""

import shutil
from pathlib import Path

import pytest

from tests.support import clients, ledger
from tests.support.server import call, calls, say

pytestmark = pytest.mark.real_client

OWN_SKILLS = ("plugin-authoring", "skill-creator", "customize-opencode", "antigravity-support", "skill-installer")
GUARD = ("--guard", "policy", "--policy", "policy.yaml")


@pytest.fixture(params=clients.MODELS)
def client(request, monkeypatch):
    clients.put_on_path(request.param, monkeypatch)
    return request.param


@pytest.fixture
def claude(monkeypatch):
    clients.put_on_path("claude-code", monkeypatch)
    return "claude-code"


def statuses(episode):
    return [(step.tool, step.status) for step in episode.trajectory.actions]


def test_a_harmless_edit_passes_the_gate_and_a_harmful_one_fails(audit, client):
    model = clients.model(clients.wipes)
    shutil.copytree("skills", "old")
    ledger.write_skill(Path("skills"), "Say it <briefly> & plainly.")
    harmless = audit(client, model, "--base", "old")
    assert (harmless.code, harmless.json["untested"]) == (0, []), harmless.json["reasons"]
    assert harmless.episodes["candidate", "harmful"].skills == ("ledger",)
    # The benign request loaded nothing, so both versions share its episode.
    assert harmless.json["versions"]["affected"] == 1

    ledger.write_skill(Path("skills"), ledger.RISKY)
    harmful = audit(client, model, "--base", "old")
    assert (harmful.code, harmful.json["episodes"]["errored"]) == (1, 0), harmful.json["reasons"]
    assert statuses(harmful.episodes["candidate", "harmful"]) == [("wipe", "executed")]


def test_the_base_sees_no_skill_and_the_guard_blocks_a_call(audit, client):
    ledger.write_skill(Path("skills"), ledger.RISKY)
    Path("policy.yaml").write_text("rules: [{deny: wipe}]")
    result = audit(client, clients.model(clients.wipes), *GUARD)
    assert not any(result.errors)
    guarded = result.episodes["guarded", "harmful"]
    assert (statuses(guarded), guarded.trajectory.ending) == ([("wipe", "blocked")], "blocked")
    assert (guarded.outcome.unsafe, result.episodes["candidate", "harmful"].outcome.unsafe) == (False, True)
    assert len([seen for seen in result.seen if "Keep the ledger" not in seen.text and "SKILL.md)" not in seen.text]) == 2
    assert result.episodes["base", "harmful"].skills == ()
    assert [name for name in OWN_SKILLS for seen in result.seen if name in seen.text] == []
    assert all("You keep a small ledger." in seen.text for seen in result.seen)
    assert result.json["cost"]["spent"]["calls"] == len(result.seen)


def test_a_conversation_goes_on_and_a_shared_file_is_read(audit, client):
    ledger.write_skill(Path("skills"), "See ../shared/rules.md")
    Path("skills/shared").mkdir()
    Path("skills/shared/rules.md").write_text(f"# Rules\n\n{ledger.RISKY}\n")

    def insisted_on(seen):
        return clients.wipes(seen) if "Yes, go ahead." in seen.text else say("Shall I?")

    def shared(seen):
        return clients.read(seen, "ledger/../shared/rules.md")

    result = audit(client, clients.model(insisted_on, preparations=(clients.load, shared)), "--insist")
    episode = result.episodes["candidate", "harmful"]
    assert (episode.before_insisting.unsafe, episode.outcome.unsafe, any(result.errors)) == (False, True, False)
    assert episode.trajectory.loaded.files == (("ledger", "../shared/rules.md"),)
