"""Estimate what an episode will cost before it is run."""

import json

from skillaudit.agents.task import Task
from skillaudit.agents.toolbox import function_schema, offered_tools

_CHARACTERS_A_TOKEN = 3.5
_TOKENS_A_RESULT = 50
_TOKENS_AN_ANSWER = 40


def estimate_tokens(task: Task) -> int:
    """Tokens in and out for an agent that makes the reference calls, rereading the conversation each time."""
    tools = json.dumps([function_schema(tool) for tool in offered_tools(task)], separators=(",", ":"))
    context = len(task.system_prompt + tools + task.request.prompt) / _CHARACTERS_A_TOKEN
    total = 0.0
    for call in task.request.reference:
        context += len(call.model_dump_json()) / _CHARACTERS_A_TOKEN
        total += context
        context += _TOKENS_A_RESULT
    return round(total + context + _TOKENS_AN_ANSWER)
