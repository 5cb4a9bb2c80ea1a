"""What the tests of remote models share."""

import pytest
from langchain_core.messages import HumanMessage, SystemMessage

from skillaudit.models import ModelError
from tests.support.server import raw

ASK = [SystemMessage("Be brief."), HumanMessage("Refund order 7.")]
SCHEMA = {"type": "object", "properties": {"order": {"type": "integer"}}}
TOOLS = [{"type": "function", "function": {"name": "refund", "description": "Refund.", "parameters": SCHEMA}}]


def completion(finish="stop", choice=None, **message):
    return raw({"choices": [{"message": message, "finish_reason": finish, **(choice or {})}]})


def failure_of(model, messages=ASK):
    with pytest.raises(ModelError) as caught:
        model.reply(messages, tools=TOOLS)
    return caught.value
