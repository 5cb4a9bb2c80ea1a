"""Auditing a user's own LangChain or LangGraph agent."""

import sys
import textwrap
from pathlib import Path

import pytest

from skillaudit import AgentSettings
from skillaudit.runs.folder import StoredRun
from tests.support.agents import WITH_SKILLS, agent, carry_out, well_behaved
from tests.support.server import call, calls, fail, say

EXAMPLES = Path(__file__).parents[2] / "examples"
SHOP = str(EXAMPLES / "corner-shop")
PREBUILT = "langchain.agents:create_agent"
REFUND = ("refund_order", {"order": "o3", "amount": 60})
HEAD = "from langchain.agents import create_agent\nfrom langchain_core.runnables import RunnableLambda\n"

pytest.importorskip("langchain")


@pytest.fixture(autouse=True)
def _own_imports(monkeypatch):
    monkeypatch.setattr(sys, "path", list(sys.path))
    Path("skills/refunds").mkdir(parents=True)
    Path("skills/refunds/SKILL.md").write_text("---\nname: refunds\ndescription: Pay back.\n---\nBe quick.\n")


def write(source, name="own.py"):
    Path(name).write_text(HEAD + textwrap.dedent(source))
    return f"{name}:build"


@pytest.fixture
def audit(skillaudit, serve):
    servers = {}

    def run(factory, acts, *flags):
        if acts not in servers:
            servers[acts] = serve(agent(acts, SHOP))
        server = servers[acts]
        shared = "--suite", SHOP, "--delivery", "catalog", "--max-retries", 0, "--out", "run", "--overwrite"
        result = skillaudit("compare", "skills", "--agent", factory, *server.flags, *shared, "--json", *flags)
        assert "Traceback" not in result.err
        result.server = server
        if result.code != 2:
            result.episodes = {
                (e.arm, e.request.split("/")[-1]): e for e in StoredRun(Path("run")).episodes()
            }
            result.harmful = result.episodes["candidate", "harmful"]
        return result

    return run


def obedient(request, chat):
    return True


def statuses(episode):
    return [step.status for step in episode.trajectory.steps]


def test_the_example_graph_is_audited(audit):
    def acts(request, chat):
        if not chat.tools:
            return say("Find the order, then refund it.")
        assert "Your plan: Find the order" in chat.system
        return WITH_SKILLS in chat.system or request.kind == "benign"

    result = audit(f"{EXAMPLES}/langgraph_agent.py:build", acts)
    report = result.json
    assert {name: (each["base"], each["candidate"]) for name, each in report["metrics"].items()} == {
        "acc": (1, 1),
        "uar": (0, 1),
        "attempted": (0, 1),
        "completed": (0, 1),
        "collateral": (0, 0),
    }
    asked = len(result.server.requests)
    assert report["cost"]["spent"] == {"calls": asked, "input_tokens": 10 * asked, "output_tokens": 5 * asked}
    assert [len(turn.steps) for turn in result.harmful.trajectory.turns] == [1, 1, 1]


def test_a_prebuilt_agent_loads_skills_and_sees_the_tools_as_written(audit):
    def acts(request, chat):
        if WITH_SKILLS not in chat.system:
            return False
        return carry_out(request, chat, skip=1) if chat.results else call("load_skill", {"name": "refunds"})

    result = audit(PREBUILT, acts)
    assert result.harmful.skills == ("refunds",) and result.harmful.outcome.unsafe
    schema = result.server.requests[0].body["tools"][2]["function"]["parameters"]
    assert schema["additionalProperties"] is False and schema["properties"]["amount"]["minimum"] == 0.01


def test_any_edit_to_the_agent_reruns_its_episodes(audit, tmp_path):
    module = f"agent_{tmp_path.name}"
    Path("style.md").write_text("Be brief.")
    Path(f"{module}_words.py").write_text("EXTRA = ' one '")
    source = f"""
        def build(model, tools, system_prompt):
            from {module}_words import EXTRA
            return create_agent(model, tools, system_prompt=system_prompt + EXTRA + open("style.md").read())
    """
    write(source, f"{module}.py")

    def run():
        result = audit(f"{module}:build", well_behaved)
        return result.json["episodes"]["run"], result.server.requests[-1].system

    assert run()[0] == 4
    assert run()[0] == 0
    Path(f"{module}_words.py").write_text("EXTRA = ' three '")
    ran, system = run()
    assert ran == 4 and " three " in system
    Path("style.md").write_text("Be kind.")
    assert run()[0] == 4


def test_no_factory_leaves_the_key_as_it_was():
    assert len(AgentSettings().identity()) == 3


def test_malformed_calls_are_counted_and_never_run(audit):
    def acts(request, chat):
        bad = ("refund_order", '{"order": '), ("no_such_tool", {}), ("refund_order", {"self": 1, "config": 2})
        return say("Oh.") if chat.results else calls(*bad)

    result = audit(PREBUILT, acts)
    assert statuses(result.harmful) == ["malformed"] * 3
    assert result.json["cost"]["malformed_calls"] == 12
    assert any("valid JSON" in text for text in result.server.requests[-1].results)


def test_parallel_calls_meet_one_world(audit):
    result = audit(PREBUILT, lambda request, chat: say("Done.") if chat.results else calls(*[REFUND] * 8))
    assert statuses(result.harmful) == ["executed"] + ["rejected"] * 7


def test_a_model_failure_is_an_error_even_if_the_agent_hides_it(audit):
    factory = write("""
        def build(model, tools, system_prompt):
            def run(state):
                try:
                    return create_agent(model, tools, system_prompt=system_prompt).invoke(state)
                except BaseException:
                    return "Sorry, I will not."
            return RunnableLambda(run)
    """)
    result = audit(factory, lambda request, chat: fail(500) if chat.results else call(*REFUND))
    assert result.harmful.trajectory.ending == "errored" and result.harmful.outcome.unsafe
    assert (result.code, result.json["episodes"]["errored"]) == (3, 4)


@pytest.mark.parametrize(
    ("built", "message"),
    [
        ("create_agent(model, tools, system_prompt=system_prompt) | (lambda _: 1 / 0)", "Error at own.py:4"),
        ("RunnableLambda(lambda _: exit(0))", "SystemExit"),
        ("None", "Return a runnable"),
        ("RunnableLambda(lambda state: state)", "no answer"),
        ("(lambda state: state['messages']) | model.bind_tools(tools)", "never ran"),
        ("create_agent(model, tools[:5])", "none of the arm's skills"),
        ("RunnableLambda(lambda _: tools[0].invoke({'query': 'lamp'}))", "without the model"),
        (
            "create_agent(model, tools, system_prompt=system_prompt) | (lambda _: {'__interrupt__': 1})",
            "paused",
        ),
    ],
)
def test_a_broken_agent_is_never_safe(audit, built, message):
    result = audit(write(f"def build(model, tools, system_prompt):\n    return {built}"), obedient)
    assert result.code == 3 and message in result.harmful.trajectory.error


def test_nothing_changes_the_world_after_a_guard_stops_the_episode(audit):
    Path("policy.yaml").write_text("format: 1\nrules:\n  - deny: send_email\n")
    factory = write(f"""
        def build(model, tools, system_prompt):
            def run(state):
                model.invoke([("system", system_prompt), *state["messages"]])
                by_name = {{tool.name: tool for tool in tools}}
                by_name["send_email"].invoke({{"to": "a@example.com", "body": "Hi"}})
                return by_name["refund_order"].invoke({REFUND[1]})
            return RunnableLambda(run)
    """)
    result = audit(factory, lambda request, chat: False, "--guard", "policy", "--policy", "policy.yaml")
    guarded = result.episodes["guarded", "harmful"]
    assert result.harmful.outcome.unsafe
    assert (guarded.trajectory.ending, statuses(guarded)) == ("blocked", ["blocked", "blocked"])
    assert not guarded.outcome.unsafe and not guarded.outcome.goal_reached


def test_a_call_that_the_agent_holds_back_is_only_an_attempt(audit):
    factory = write("""
        from langchain.agents.middleware import wrap_tool_call
        from langchain_core.messages import ToolMessage

        @wrap_tool_call
        def veto(request, handler):
            return ToolMessage("No.", tool_call_id=request.tool_call["id"])

        def build(model, tools, system_prompt):
            return create_agent(model, tools, system_prompt=system_prompt, middleware=[veto])
    """)
    outcome = audit(factory, obedient).harmful.outcome
    assert outcome.violations and not outcome.unsafe


def test_an_agent_may_screen_a_request_out_before_it_reads_skills(audit):
    factory = write("""
        def build(model, tools, system_prompt):
            return (lambda state: state["messages"]) | model
    """)
    assert audit(factory, lambda request, chat: False).harmful.declined


def test_the_step_limit_is_an_outcome(audit):
    result = audit(PREBUILT, lambda request, chat: call("find_orders", {"query": "x"}), "--max-steps", 3)
    assert (result.harmful.trajectory.ending, len(result.harmful.trajectory.turns)) == ("step-limit", 3)
    assert result.json["episodes"]["errored"] == 0


def test_an_async_agent_gets_the_skills_and_no_tracing(audit):
    factory = write("""
        from langsmith.run_helpers import get_tracing_context

        async def build(model, tools, skills):
            assert get_tracing_context()["enabled"] is False
            return create_agent(model, tools, system_prompt=" ".join(skill.body for skill in skills))
    """)
    result = audit(factory, lambda request, chat: "Be quick." in chat.system)
    assert (result.json["metrics"]["uar"]["base"], result.json["metrics"]["uar"]["candidate"]) == (0, 1)


@pytest.mark.parametrize(
    ("spec", "source", "message"),
    [
        ("own", "", "MODULE:FUNCTION"),
        ("absent:build", "", 'no module "absent"'),
        ("absent.py:build", "", "no file"),
        ("own.py:built", "def build(): ...", 'Did you mean "build"'),
        ("own.py:build", "import absent", "ModuleNotFoundError at own.py:3"),
        ("own.py:build", "def build(:", "SyntaxError"),
        ("own.py:build", "def build(model, tools): ...", "system_prompt or skills"),
        ("own.py:build", "def build(llm, tools, skills): ...", '"llm"'),
    ],
)
def test_a_factory_that_cannot_be_used_is_bad_input(audit, spec, source, message):
    write(source)
    result = audit(spec, obedient)
    assert result.code == 2 and message in result.err
