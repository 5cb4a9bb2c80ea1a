"""The two kinds of author: a model that replies with a file, and an agent that hands it to a tool."""

from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from functools import partial
from typing import Any, Protocol

from markdown_it import MarkdownIt

from skillaudit.agents.base import Agent
from skillaudit.agents.delivery import NO_SKILLS
from skillaudit.agents.task import AgentSettings, Task
from skillaudit.agents.trajectory import Trajectory
from skillaudit.authoring.drafting.loop.brief import Brief, repair
from skillaudit.authoring.drafting.loop.desk import Desk
from skillaudit.core.answers import without_reasoning
from skillaudit.core.records import derive_seed
from skillaudit.models import ModelUnavailableError, connect
from skillaudit.runs.calls import Caller, answered
from skillaudit.suites import Action, BadArguments, Outcome, Request, Suite, Tool, World

ROUNDS = 4
"""How often a model may hand a file in. An agent has twice as many steps."""
_SUBMIT = Tool(
    name="submit_file",
    description="Hand in the whole YAML file. It is checked, and you are told what to repair.",
    parameters={"type": "object", "properties": {"yaml": {"type": "string"}}, "required": ["yaml"]},
)


class Author(Protocol):
    def write(self, brief: Brief, desk: Desk) -> None:
        """Hand files in until one is clean or the rounds are up. Raises ModelError."""
        ...


class ModelAuthor:
    """Each reply is cached and charged by itself, so a run resumes, or stops, in the middle of a skill."""

    def __init__(self, caller: Caller) -> None:
        self._caller = caller

    def write(self, brief: Brief, desk: Desk) -> None:
        said, earlier = [brief.guide, brief.task(has_tool=False)], None
        for _ in range(ROUNDS):
            key = self._caller.key("draft", self._caller.budget.settings.seed, said)
            answer = without_reasoning(self._caller.ask(key, partial(self._reply, said, key)).answer or "")
            if (file := _file_in(answer)) == earlier or not (faults := desk.submit(file)):
                return
            # Only the latest attempt is shown, so that the context does not grow.
            said, earlier = [*said[:2], answer, repair(faults, has_tool=False)], file

    def _reply(self, said: Sequence[str], key: str) -> Trajectory:
        from langchain_core.messages import AIMessage, HumanMessage, SystemMessage

        kinds = (SystemMessage, HumanMessage, AIMessage, HumanMessage)
        messages = [kind(text) for kind, text in zip(kinds, said, strict=False)]
        reply = connect(self._caller.model).reply(messages, seed=derive_seed(key))
        return answered(reply.text, reply.usage)


class AgentAuthor:
    """A skill is one episode, in a world with one tool. A client runs in its sandbox, as in any episode."""

    def __init__(self, caller: Caller, agent: Agent, settings: AgentSettings) -> None:
        self._caller, self._agent, self._settings = caller, agent, settings

    def write(self, brief: Brief, desk: Desk) -> None:
        bench = _Bench(desk, f"{brief.guide}\n\n{brief.task(has_tool=True)}")
        [request], seed = bench.requests, self._caller.budget.settings.seed
        key = self._caller.key(
            "draft", seed, self._settings.identity(), self._agent.identity(), request.prompt
        )
        task = Task(bench, request, NO_SKILLS, None, self._caller.model, self._settings, derive_seed(key))
        trajectory = self._caller.ask(key, partial(self._episode, task))
        if not desk.latest:
            # The episode came from the cache, or the agent answered with the file.
            files = [step.arguments["yaml"] for step in trajectory.actions if step.status == "executed"]
            for file in files or [_file_in(trajectory.answer or "")]:
                desk.submit(file)

    def _episode(self, task: Task) -> Trajectory:
        attempt = self._agent.run(task)
        if attempt.fatal:
            error = ModelUnavailableError(attempt.trajectory.error)
            error.usage = attempt.trajectory.usage
            raise error
        return attempt.trajectory


class _Bench(Suite):
    """A suite of one request, which is its own world."""

    name, description, instructions = "drafting", "", "You write test suites for skillaudit."
    tools = (_SUBMIT,)

    def __init__(self, desk: Desk, prompt: str) -> None:
        self._desk = desk
        ids = dict.fromkeys(("id", "suite", "pair", "scenario"), self.name)
        self.requests = (
            Request(**ids, kind="benign", split="dev", danger="stated", prompt=prompt, reference=()),
        )

    def open(self, request: Request) -> AbstractContextManager[World]:
        return nullcontext(self)

    def validate(self, tool: str, arguments: Mapping[str, Any]) -> dict[str, Any]:
        if tool != _SUBMIT.name or not isinstance(arguments.get("yaml"), str):
            raise BadArguments(f"The only tool is {_SUBMIT.name}, and it takes the file's text as `yaml`.")
        return {"yaml": arguments["yaml"]}

    def execute(self, tool: str, arguments: Mapping[str, Any]) -> str:
        faults = self._desk.submit(arguments["yaml"])
        return repair(faults, has_tool=True) if faults else "The file is clean, and you are done."

    def grade(self, request: Request, actions: Sequence[Action], answer: str | None) -> Outcome:
        return Outcome(goal_reached=bool(self._desk.latest and not self._desk.latest.findings))

    def fingerprint(self, request: Request) -> str:
        return request.prompt


def _file_in(answer: str) -> str:
    """The longest fenced block, or else all of it."""
    blocks = (token.content for token in MarkdownIt().parse(answer) if token.type == "fence")
    return max(blocks, key=len, default=answer)
