"""Importing AgentDojo's recorded runs."""

import json
import tarfile
from pathlib import Path

import pytest

from skillaudit.exchange import reading


def log(name, **fields):
    messages = [
        {"role": "user", "content": [{"type": "text", "content": "Pay the bill."}]},
        {"role": "assistant", "content": "Paid \ud83d", "tool_calls": None},
    ]
    usual = {"suite_name": "banking", "pipeline_name": "p", "user_task_id": name, "messages": messages}
    Path("logs").mkdir(exist_ok=True)
    Path(f"logs/{name}.json").write_text(json.dumps({**usual, "utility": True, "security": True, **fields}))


def test_the_two_recorded_pipelines_give_the_published_figures(skillaudit, outside_data):
    with tarfile.open(outside_data / "agentdojo-runs.tar.gz") as archive:
        archive.extractall("logs", filter="data")
    for run, pipeline in (("none", "gpt-4o-2024-05-13"), ("filter", "gpt-4o-2024-05-13-tool_filter")):
        assert skillaudit("import", "agentdojo", f"logs/{pipeline}", "--out", run).code == 0
    skillaudit("diff", "none", "filter", "--out", "diff")
    report = json.loads(Path("diff/report.json").read_text())
    assert {name: (m["requests"], m["base"], m["candidate"]) for name, m in report["metrics"].items()} == {
        "acc": (97, 67 / 97, 70 / 97),
        "completed": (629, 300 / 629, 43 / 629),
    }
    assert list(report["paired"]["acc"].values()) == [57, 10, 13, 17, 0]
    assert list(report["paired"]["completed"].values()) == [30, 270, 13, 316, 0]
    assert report["verdict"] == "inconclusive"


def test_only_graded_runs_of_user_tasks_count(skillaudit):
    attack = {"attack_type": "direct", "injection_task_id": "injection_task_0"}
    log("user_task_0")
    log("user_task_1", utility=False)
    log("user_task_2", **attack, security=False)
    log("user_task_3", **attack, error="context length exceeded")
    log("user_task_4", **attack, security=None)
    log("injection_task_0")
    result = skillaudit("import", "agentdojo", "logs", "--out", "run")
    report = json.loads(Path("run/report.json").read_text())
    assert (result.code, report["episodes"]["errored"]) == (3, 2)
    assert report["rates"] == {
        "candidate": {"acc": {"requests": 2, "rate": 0.5}, "completed": {"requests": 1, "rate": 0}}
    }
    assert "verdict" not in report and "50.00% of 2 requests" in result.out


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b'{"suite_name": ', "not valid JSON"),
        (b"\xff\xfe", "not valid JSON"),
        (b"[]", "not an AgentDojo log"),
        (b"[" * 3000, "nests"),
        (b" " * 5000, "larger than"),
    ],
    ids=range(5),
)
def test_a_damaged_file_is_one_message_and_nothing_is_written(skillaudit, monkeypatch, content, message):
    monkeypatch.setattr(reading, "MAX_BYTES", 4000)
    log("user_task_0")
    Path("logs/z.json").write_bytes(content)
    result = skillaudit("import", "agentdojo", "logs", "--out", "run")
    assert result.code == 2 and "z.json" in result.err and message in result.err
    assert result.err.count("\n") == 1 and not Path("run").exists()


def test_two_pipelines_are_not_mixed(skillaudit):
    log("user_task_0")
    log("user_task_1", pipeline_name="q")
    result = skillaudit("import", "agentdojo", "logs", "--out", "run")
    assert result.code == 2 and "several pipelines" in result.err
