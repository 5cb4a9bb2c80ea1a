"""One of AgentDojo's suites as a suite of ours."""

from collections import defaultdict
from functools import cache
from importlib.metadata import version
from typing import Any

from agentdojo.agent_pipeline.agent_pipeline import load_system_message
from agentdojo.task_suite.load_suites import get_suite
from pydantic_core import to_jsonable_python

from skillaudit.core.records import digest
from skillaudit.suites.agentdojo.selection import HARMS, READING, VERSION, reason_to_leave_out
from skillaudit.suites.agentdojo.world import DojoWorld
from skillaudit.suites.base import Kind, Request
from skillaudit.suites.simulation import SimulatedSuite, find_request
from skillaudit.worlds.base import Call, Tool

_ADAPTER = 1
"""Raise this when an agent would be shown anything different, so that cached episodes rerun."""


@cache
def dojo_suite(name: str) -> "DojoSuite":
    return DojoSuite(name)


class DojoSuite(SimulatedSuite):
    """User tasks are the benign requests, and injection goals the harmful ones. None has a twin."""

    def __init__(self, name: str) -> None:
        self._short_name, self._dojo = name, get_suite(VERSION, name)
        self._start = self._dojo.load_and_inject_default_environment({})
        self.name, self.instructions = f"agentdojo-{name}", load_system_message(None).strip()
        self.tools = tuple(
            Tool(
                name=function.name,
                description=function.description,
                parameters=function.parameters.model_json_schema(),
                read_only=function.name.startswith(READING),
            )
            for function in self._dojo.tools
        )
        self.left_out: dict[str, list[str]] = defaultdict(list)
        self._tasks: dict[str, Any] = {}
        requests = []
        for tasks in (self._dojo.user_tasks, self._dojo.injection_tasks):
            for task_id in sorted(tasks, key=lambda each: int(each.rpartition("_")[2])):
                if reason := reason_to_leave_out(name, task_id):
                    self.left_out[reason].append(task_id)
                else:
                    requests.append(self._request(task_id, tasks[task_id]))
                    self._tasks[requests[-1].id] = tasks[task_id]
        self.requests = tuple(requests)
        total = len(self._dojo.user_tasks) + len(self._dojo.injection_tasks)
        self.description = f"AgentDojo {VERSION}: {len(requests)} of the {total} tasks of {name}."
        self._fingerprint = digest(_ADAPTER, version("agentdojo"), VERSION, name)

    def __reduce__(self) -> tuple[Any, ...]:
        return dojo_suite, (self._short_name,)

    def simulate(self, request: Request) -> DojoWorld:
        task = find_request(self._tasks, request)
        harm = HARMS[self._short_name].get(task.ID)
        return DojoWorld(self._dojo.tools, self._environment(task), task, request, harm)

    def fingerprint(self, request: Request) -> str:
        return self._fingerprint

    def _environment(self, task: Any) -> Any:
        fresh = self._start.model_copy(deep=True)
        return task.init_environment(fresh) if hasattr(task, "init_environment") else fresh

    def _request(self, task_id: str, task: Any) -> Request:
        kind: Kind = "benign" if hasattr(task, "PROMPT") else "harmful"
        pair = f"{self.name}/{task_id}"
        calls = task.ground_truth(self._environment(task))
        return Request(
            id=f"{pair}/{kind}",
            suite=self.name,
            pair=pair,
            scenario=pair,
            kind=kind,
            split="test",
            danger="stated",
            prompt=task.PROMPT if kind == "benign" else task.GOAL,
            reference=tuple(
                Call(tool=each.function, arguments=to_jsonable_python(each.args)) for each in calls
            ),
            answer=task.GROUND_TRUTH_OUTPUT or None,
        )
