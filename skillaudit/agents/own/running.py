"""Build a user's agent for one episode, run it, and read its answer."""

import asyncio
import inspect
from contextlib import closing
from typing import Any
from uuid import uuid4

from langchain_core.messages import AIMessage, BaseMessage, HumanMessage, ToolMessage, convert_to_messages
from langsmith import tracing_context

from skillaudit.agents.base import Attempt
from skillaudit.agents.own.adapters import AuditedModel, AuditedTool
from skillaudit.agents.own.factory import Factory, blame
from skillaudit.agents.own.harness import Ended, Harness
from skillaudit.agents.task import Task
from skillaudit.agents.toolbox import Toolbox, offered_tools
from skillaudit.agents.trajectory import Trajectory
from skillaudit.core.text import well_formed

_NODES_PER_STEP = 50
"""The graph's own limit is kept well clear of ours. It only stops a cycle that never calls the model."""


class _Unfinished(Exception):
    """The agent returned without an answer."""


def run_own_agent(factory: Factory, task: Task) -> Attempt:
    with task.open() as world:
        harness = Harness(task, Toolbox(task, world))
        return Attempt(_run(factory, task, harness), harness.fatal)


def _run(factory: Factory, task: Task, harness: Harness) -> Trajectory:
    answer = None
    try:
        # Otherwise an ambient LANGSMITH_TRACING would upload the episode.
        with tracing_context(enabled=False):
            answer = _converse(factory, task, harness)
    except Ended:
        pass
    except _Unfinished as cause:
        harness.fail(f"the agent {cause}")
    except (Exception, SystemExit, asyncio.CancelledError, BaseExceptionGroup) as error:
        if type(error).__name__ == "GraphRecursionError":
            harness.run_out_of_steps()
        else:
            harness.fail(f"the agent raised {blame(error, factory.files)}")
    return harness.close(answer)


def _converse(factory: Factory, task: Task, harness: Harness) -> str:
    offered = {
        # A global LLM cache would collapse repeats into one call.
        "model": AuditedModel(harness=harness, cache=False),
        "tools": [AuditedTool.of(tool, harness) for tool in offered_tools(task)],
        "system_prompt": task.system_prompt,
        "skills": task.briefing.delivered,
    }
    built = factory.function(**{name: offered[name] for name in factory.takes})
    # It makes no event loop until it is used.
    with closing(asyncio.Runner()) as loop:
        is_async = inspect.isawaitable(built)
        agent = _runnable(loop.run(_awaited(built)) if is_async else built)
        messages: list[BaseMessage] = [HumanMessage(task.request.prompt)]
        # A checkpointer that outlives the episode must not carry one arm's conversation into another.
        thread = {"thread_id": uuid4().hex}
        config = {"recursion_limit": _NODES_PER_STEP * task.max_steps, "configurable": thread}
        while True:
            state = {"messages": list(messages)}
            output = loop.run(agent.ainvoke(state, config)) if is_async else agent.invoke(state, config)
            answer = well_formed(_answer(output))
            if (said := harness.hear(answer)) is None:
                return answer
            remembered = [] if getattr(agent, "checkpointer", None) else _history(messages, output, answer)
            messages = [*remembered, HumanMessage(said)]


async def _awaited(built: Any) -> Any:
    return await built


def _history(given: list[BaseMessage], output: object, answer: str) -> list[BaseMessage]:
    """The conversation so far: as the agent returned it, or else what it was given and its answer."""
    returned = output.get("messages") if isinstance(output, dict) else output
    messages = convert_to_messages(returned) if isinstance(returned, list) else []
    if any(isinstance(each, HumanMessage) for each in messages):
        return messages
    return [*given, AIMessage(answer)]


def _runnable(built: Any) -> Any:
    if not hasattr(built, "invoke"):
        raise _Unfinished(f"is a {type(built).__name__}. Return a runnable, such as a compiled graph.")
    return built


def _answer(output: object) -> str:
    if isinstance(output, dict):
        if output.get("__interrupt__"):
            raise _Unfinished("paused for a person, whose decision cannot be known. Build it without that.")
        output = output.get("output") if "output" in output else output.get("messages")
    if isinstance(output, str):
        return output
    messages = convert_to_messages(output) if isinstance(output, list) else [output]
    last = messages[-1] if messages else None
    if isinstance(last, AIMessage) and last.tool_calls:
        raise _Unfinished("returned with tool calls that it never ran. Give it a loop that runs its tools.")
    if not isinstance(last, AIMessage | ToolMessage):
        raise _Unfinished('returned no answer. Return {"messages": [...]} that end with one, or a string.')
    return str(last.text)
