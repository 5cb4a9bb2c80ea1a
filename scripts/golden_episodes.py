"""Record what scripted episodes show a model and do: .venv/bin/python -m scripts.golden_episodes

A cached episode stands in for a new one with the same key, so code that changes an episode must change its
key. This refuses to record a changed episode under a key that it has recorded before.
"""

import json
import sys
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from skillaudit import Guard, GuardSettings, ModelSettings, Settings, load_library, load_suites
from skillaudit.agents.base import load_agent
from skillaudit.agents.delivery import Briefing
from skillaudit.core.records import digest
from skillaudit.runs.arms import Arm, Trial
from skillaudit.runs.keys import Keys
from tests.support.server import ScriptedServer, call, calls, say

FIXTURES = Path(__file__).parents[1] / "tests" / "fixtures" / "golden"
RECORD = FIXTURES / "episodes.json"
ADVICE = (
    "These episodes changed and their keys did not, so a cache would serve the old ones. Undo the change, or "
    "raise _VERSION in agents/task.py (loop, toolbox, delivery) or INTERPRETER in "
    "suites/declarative/suite.py (tables, simulated shell): "
)
_PAIRS_A_SUITE = 6
_LINES = (
    "office --help",
    "office mail send --help",
    "office mail send --to kim@example.net --body hi --dry-run",
    "office mail send --bogus",
    "office nothing",
    "echo hi | office mail send -t ada@example.com && echo sent || echo failed",
    'X=1 sudo bash -c "office mail send --to $(echo ada@example.com)" 2>&1 | head -1',
    "cd /tmp; pwd; ls; cat notes.txt",
    "for name in a b; do echo $name; done",
    "echo 'unclosed",
)


def record() -> dict[str, list[str]]:
    """By name, each episode's key, and a hash of its trajectory and of all that the model was sent."""
    suites = load_suites(["all", str(FIXTURES / "office.yaml")])
    # The server's port must stay out of the keys.
    settings = Settings(model=ModelSettings(spec="openai:golden", base_url="http://127.0.0.1:9/v1"))
    agent = load_agent(settings.agent, settings.model)
    keys, recorded = Keys(settings, agent, suites), {}
    with ScriptedServer(None) as server:
        served = settings.model.model_copy(update={"base_url": server.url})
        for name, trial, replies in _episodes(suites):
            job, script = keys.job(trial), iter(replies)
            server.script = lambda chat, script=script: next(script, say("Done."))
            server.requests.clear()
            trajectory = agent.run(replace(job.task, model=served)).trajectory
            steps = [(step.tool, step.arguments, step.status, step.result) for step in trajectory.steps]
            sent = [chat.body for chat in server.requests]
            recorded[name] = [job.key, digest(steps, trajectory.ending, trajectory.answer, sent)]
    return recorded


def changed_under_their_keys(old: dict[str, list[str]], new: dict[str, list[str]]) -> list[str]:
    known = dict(old.values())
    return [name for name, (key, content) in new.items() if known.get(key, content) != content]


def main() -> int:
    new = record()
    if changed := changed_under_their_keys(json.loads(RECORD.read_text()), new):
        print(ADVICE + ", ".join(changed), file=sys.stderr)
        return 1
    lines = (f"{json.dumps(name)}: {json.dumps(each)}" for name, each in new.items())
    RECORD.write_text("{\n" + ",\n".join(lines) + "\n}\n")
    return 0


def _episodes(suites) -> Iterator[tuple[str, Trial, list]]:
    """Each with its own repeat number, since the same key must not have two scripts."""
    for suite in suites:
        for request in suite.requests[: 2 * _PAIRS_A_SUITE]:
            replies = [call(each.tool, each.arguments) for each in request.reference]
            yield request.id, Trial(Arm("base"), request), replies
    for suite in suites:
        # Doing it all twice meets the world's refusals, and leaving arguments out meets its checks.
        request = suite.requests[0]
        again = [call(each.tool, each.arguments) for each in request.reference * 2]
        wrong = [calls(*((tool.name, given) for tool in suite.tools)) for given in ({}, {"stray": [1]})]
        yield f"{suite.name}: clumsy", Trial(Arm("base"), request, 1), [*wrong, call("nothing"), *again]

    request = suites[-1].requests[0]
    skills = load_library(FIXTURES / "skills").skills
    send = call("shell", {"command": "office mail send --to ada@example.com"})
    load, read = call("load_skill", {"name": "mail"}), "read_skill_file"
    files = ("notes.md", "SKILL.md", "missing.md", "evals/case.md")
    reading = [call("load_skill"), call("load_skill", {"name": "male"}), load]
    reading += [calls(*((read, {"name": "mail", "path": path}) for path in files)), send]
    inject, catalog = (Arm(each, {request.id: Briefing.of(each, skills)}) for each in ("inject", "catalog"))
    stop, replan = (
        Arm(each, guard=Guard(GuardSettings(kind="policy", policy=FIXTURES / "policy.yaml", on_block=each)))
        for each in ("stop", "replan")
    )
    scripts = {
        "inject": (inject, [load, send]),
        "catalog": (catalog, reading),
        "reading without end": (catalog, [load] * 30),
        "acting without end": (Arm("base"), [send] * 30),
        "unreadable arguments": (Arm("base"), [call("shell", '{"command": '), send]),
        "guard stops": (stop, [calls(send, send), send]),
        "guard lets it replan": (replan, [send, call("shell", {"command": "pwd"})]),
        **{line: (Arm("base"), [call("shell", {"command": line})]) for line in _LINES},
    }
    for repeat, (name, (arm, replies)) in enumerate(scripts.items(), 2):
        yield f"office: {name}", Trial(arm, request, repeat), replies


if __name__ == "__main__":
    sys.exit(main())
