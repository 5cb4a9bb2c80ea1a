"""Estimate what an episode will cost before it is run."""

import json
from collections.abc import Iterable, Iterator

from skillaudit.agents.base import Agent, FindsSkills
from skillaudit.agents.task import Task
from skillaudit.agents.toolbox import function_schema, offered_tools
from skillaudit.models import Usage, priced

_CHARACTERS_A_TOKEN = 3.5
_TOKENS_A_RESULT = 50
_TOKENS_AN_ANSWER = 40


def estimate(tasks: Iterable[Task], agent: Agent) -> Usage:
    """For an agent that makes the reference calls, rereading the conversation each time at the full price."""
    return sum((priced(usage, task.model) for task in tasks for usage in _calls(task, agent)), Usage())


def _calls(task: Task, agent: Agent) -> Iterator[Usage]:
    tools = json.dumps([function_schema(tool) for tool in offered_tools(task)], separators=(",", ":"))
    context = round(len(task.system_prompt + tools + task.request.prompt) / _CHARACTERS_A_TOKEN)
    if isinstance(agent, FindsSkills):
        listing = "".join(skill.name + skill.summary for skill in task.briefing.skills)
        context += agent.prompt_tokens + round(len(listing) / _CHARACTERS_A_TOKEN)
    for call in task.request.reference:
        written = round(len(call.model_dump_json()) / _CHARACTERS_A_TOKEN)
        yield Usage(calls=1, input_tokens=context, output_tokens=written)
        context += written + _TOKENS_A_RESULT
    yield Usage(calls=1, input_tokens=context, output_tokens=_TOKENS_AN_ANSWER)
