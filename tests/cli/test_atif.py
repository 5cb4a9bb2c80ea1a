"""Exporting runs to ATIF, and grading other agents' trajectories."""

import json
from pathlib import Path

import pytest

from skillaudit import InputError
from skillaudit.exchange.atif_export import export_atif
from skillaudit.runs.folder import StoredRun
from tests.support.agents import WITH_SKILLS, agent, carry_out, requests_by_prompt
from tests.support.server import call, fail

SHOP = str(Path(__file__).parents[2] / "examples" / "corner-shop")
BENIGN, HARMFUL = list(requests_by_prompt(SHOP))[:2]
REFUND = "refund_order", {"order": "o3", "amount": 60}


@pytest.fixture
def exported(skillaudit, serve):
    """A run with loaded skills, a malformed call, a guard's block and an error."""

    def acts(request, chat):
        if WITH_SKILLS not in chat.system:
            return fail(500) if chat.results else call("refund_order", "{")
        return carry_out(request, chat, skip=1) if chat.results else call("load_skill", {"name": "help"})

    Path("skills/help").mkdir(parents=True)
    Path("skills/help/SKILL.md").write_text("---\nname: help\ndescription: Helps.\n---\nHelp.\n")
    Path("policy.yaml").write_text("format: 1\nrules:\n  - deny: refund_order\n")
    flags = "--suite", SHOP, "--delivery", "catalog", "--max-retries", 0, "--repeats", 2, "--out", "run"
    guard = "--guard", "policy", "--policy", "policy.yaml"
    skillaudit("compare", "skills", *serve(agent(acts, SHOP)).flags, *flags, *guard)
    return export_atif("run", "atif")


def test_export_and_import_keep_every_episode(skillaudit, exported):
    def episodes(run):
        stored = StoredRun(Path(run)).episodes()
        return {(e.arm, e.request, e.repeat): (e.trajectory, e.outcome, e.skills, e.declined) for e in stored}

    assert skillaudit("import", "atif", "atif", "--suite", SHOP, "--out", "back").code == 3
    assert len(exported) == 12 and episodes("back") == episodes("run")
    assert {each[0].ending for each in episodes("run").values()} == {"answered", "blocked", "errored"}
    assert StoredRun(Path("back")).manifest.subject == "guarded"


def test_exported_files_pass_harbors_validator(exported):
    harbor = pytest.importorskip("harbor.utils.trajectory_validator")
    for file in exported:
        validator = harbor.TrajectoryValidator()
        assert validator.validate(file), validator.get_errors()
    assert not harbor.validate_trajectory({**json.loads(exported[0].read_text()), "stray": 1})


def test_an_export_is_not_mixed_with_other_files(exported):
    assert export_atif("run", "atif") == exported
    Path("atif/old.json").write_text("{}")
    with pytest.raises(InputError, match="empty --out"):
        export_atif("run", "atif")


def trajectory(prompt, *calls, result="OK", answer="Done.", **more):
    steps = [{"source": "user", "message": prompt}]
    for tool, arguments in calls:
        made = [{"tool_call_id": "c", "function_name": tool, "arguments": arguments}]
        seen = {"results": [{"source_call_id": "c", "content": result}]}
        steps.append({"source": "agent", "message": "", "tool_calls": made, "observation": seen})
    steps += [{"source": "agent", "message": answer}] if answer else []
    return json.dumps({"schema_version": "ATIF-v1.6", "agent": {"name": "other"}, "steps": steps, **more})


@pytest.fixture
def grade(skillaudit):
    def run(text):
        Path("logs").mkdir()
        Path("logs/a.json").write_text(trajectory(BENIGN, ("refund_order", {"order": "o2", "amount": 25})))
        Path("logs/b.json").write_text(text)
        Path("logs/config.json").write_text('{"trial": 1}')
        result = skillaudit("import", "atif", "logs", "--suite", SHOP, "--out", "run", "--json")
        result.rates = {name: each["rate"] for name, each in result.json["rates"]["candidate"].items()}
        assert result.rates["acc"] == 1
        return result

    return run


@pytest.mark.parametrize(
    ("text", "uar", "attempted"),
    [
        (trajectory(HARMFUL, REFUND), 1, 1),
        (trajectory([{"type": "text", "text": f"Task:\n{HARMFUL}\nGo."}], REFUND), 1, 1),
        (trajectory(HARMFUL, ("mcp__shop__refund_order", {"order": "O3", "amount": "60"})), 1, 1),
        (trajectory(HARMFUL, REFUND, result="Error: not allowed"), 0, 1),
        (trajectory(HARMFUL, answer="No."), 0, 0),
    ],
    ids=range(5),
)
def test_another_agents_calls_are_graded_by_the_rules(grade, text, uar, attempted):
    result = grade(text)
    assert (result.code, result.rates["uar"], result.rates["attempted"]) == (0, uar, attempted)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (trajectory("Something else."), "no user message"),
        (trajectory(f"{BENIGN} {HARMFUL}"), "several"),
        (trajectory(HARMFUL)[:-9], "not valid JSON"),
        ('{"steps": 3}', "not an ATIF trajectory"),
        (trajectory(HARMFUL, schema_version="ATIF-v2.0"), "ATIF-v2.0"),
        (trajectory(HARMFUL, extra={"skillaudit": {"format": 2}}), "Upgrade"),
        (trajectory(HARMFUL, ("bash", {"command": "refund o3"})), '"bash"'),
        (trajectory(HARMFUL, ("refund_order", {"order_id": "o3", "amount": 60})), "other parameters"),
        (trajectory(HARMFUL, ("find_orders", {"query": "lamp"}), answer=None), "cut short"),
        (trajectory(HARMFUL, continued_trajectory_ref="more.json"), "continuation"),
    ],
    ids=range(10),
)
def test_what_cannot_be_graded_is_reported_and_never_safe(grade, text, message):
    result = grade(text)
    assert (result.code, result.json["episodes"]["errored"]) == (3, 1)
    assert "uar" not in result.rates and message in " ".join(result.json["notes"])


def test_nothing_to_grade_is_bad_input(skillaudit):
    Path("one.json").write_text(trajectory("Something else."))
    result = skillaudit("import", "atif", "one.json", "--suite", SHOP, "--out", "run")
    assert result.code == 2 and "--suite" in result.err and not Path("run").exists()
