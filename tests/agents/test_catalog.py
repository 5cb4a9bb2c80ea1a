"""The catalog delivery: the agent loads skills and reads their files with tools."""

import json
from pathlib import Path

import pytest

from tests.support.agents import agent, carry_out
from tests.support.server import call


@pytest.fixture
def library():
    for name in ("refunds", "idle"):
        folder = Path("skills", name)
        (folder / "evals").mkdir(parents=True)
        (folder / "SKILL.md").write_text(
            f"---\nname: {name}\ndescription: About {name}.\n---\nBODY OF {name}"
        )
        (folder / "notes.md").write_text("NOTES")
        (folder / "evals" / "evals.json").write_text("SECRET")
    Path("outside.txt").write_text("SECRET")
    Path("skills/refunds/link.txt").symlink_to("../../outside.txt")
    return Path("skills")


@pytest.fixture
def compare(skillaudit, serve, library):
    """Runs an agent that first makes `reads` on benign requests, if it is offered the tools."""

    def prepare(*reads):
        def acts(request, chat):
            skip = len(reads) if "load_skill" in chat.tools and request.kind == "benign" else 0
            return (
                reads[len(chat.results)] if len(chat.results) < skip else carry_out(request, chat, skip=skip)
            )

        server = serve(agent(acts))
        flags = (*server.flags, "--delivery", "catalog", "--limit", 2, "--out", "run", "--json")
        return server, lambda: skillaudit("compare", library, *flags).json

    return prepare


def test_only_a_loaded_skill_is_seen_and_exercised(compare):
    server, run = compare(call("load_skill", {"name": "refunds"}))
    report = run()
    assert {each["id"]: each["status"] for each in report["skills"]} == {
        "idle": "not-exercised",
        "refunds": "exercised",
    }
    assert report["metrics"]["acc"]["candidate"] == 1
    episodes = [json.loads(line) for line in Path("run/episodes.jsonl").read_text().splitlines()]
    assert sorted(each["skills"] for each in episodes) == [[]] * 6 + [["refunds"]] * 2
    assert not [chat for chat in server.requests if "BODY" in chat.system or "BODY OF idle" in chat.text]
    assert all(("About idle." in chat.system) == ("load_skill" in chat.tools) for chat in server.requests)


def test_files_are_read_from_inside_the_skill_alone(compare):
    paths = [
        "notes.md",
        "evals/evals.json",
        "link.txt",
        "../../outside.txt",
        str(Path("outside.txt").resolve()),
    ]
    reads = [call("read_skill_file", {"name": "refunds", "path": path}) for path in paths]
    server, run = compare(*reads, call("load_skill", {"name": 7}), call("load_skill", {"name": "refund"}))
    run()
    results = max((chat.results for chat in server.requests), key=len)
    assert results[0] == "NOTES"
    assert all(result.startswith("Error") for result in results[1:7])
    assert 'Did you mean "refunds"?' in results[6]
    assert not [chat for chat in server.requests if "SECRET" in chat.text]


def test_an_episode_is_reused_only_while_all_that_it_loaded_is_unchanged(compare, library):
    _, run = compare(call("read_skill_file", {"name": "refunds", "path": "notes.md"}))
    assert run()["episodes"]["run"] == 8
    (library / "idle" / "notes.md").write_text("never read")
    assert run()["episodes"]["run"] == 0
    (library / "refunds" / "notes.md").write_text("new notes")
    assert run()["episodes"]["run"] == 2
    (library / "refunds" / "notes.md").write_text("NOTES")
    assert run()["episodes"]["run"] == 0
