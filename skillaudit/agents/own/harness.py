"""Stand between a user's agent and both its model and its tools, and keep the episode's record."""

import contextvars
import json
import threading
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from langchain_core.messages import BaseMessage, ToolMessage
from pydantic_core import to_jsonable_python

from skillaudit.agents.delivery import Catalog
from skillaudit.agents.task import Task
from skillaudit.agents.toolbox import Toolbox, offered_tools
from skillaudit.agents.trajectory import Trajectory
from skillaudit.core.records import derive_seed
from skillaudit.core.text import well_formed
from skillaudit.models import ModelError, ModelUnavailableError, ProposedCall, Reply, Usage, connect


class Ended(BaseException):
    """Unwinds the agent. It is no `Exception`, so that retries and fallbacks let it through."""


@dataclass
class _Proposal:
    """A call of one of our tools that the model asked for, and that the agent has yet to make."""

    call: ProposedCall
    result: str | None = None
    """Set for a malformed call, which is recorded at once."""


class Harness:
    """Its methods may be called from any thread."""

    def __init__(self, task: Task, toolbox: Toolbox) -> None:
        self.fatal = False
        self._task, self._toolbox = task, toolbox
        self._ours = {tool.name for tool in offered_tools(task)}
        self._readers = {tool.name for tool in Catalog.tools} & self._ours
        self._lock = threading.RLock()
        self._proposals: list[_Proposal] = []
        self._replies: Counter[str] = Counter()
        self._usage, self._asked, self._closed = Usage(), 0, False
        self._marks = _marks(task)
        self._delivered, self._could_act = not self._marks, False

    def ask(self, messages: Sequence[BaseMessage], tools: Sequence[dict[str, Any]]) -> Reply:
        """One call of the model under audit."""
        with self._lock:
            self._drop({message.tool_call_id for message in messages if isinstance(message, ToolMessage)})
            if max(self._replies.values(), default=0) >= self._task.max_steps:
                self.run_out_of_steps()
            if self._closed or self._toolbox.ending:
                raise Ended
            self._could_act |= any(tool["function"]["name"] in self._ours for tool in tools)
            if not self._delivered:
                sent = _squeeze(" ".join([*(message.text for message in messages), str(tools)]))
                self._delivered = any(mark in sent for mark in self._marks)
            seed, self._asked = derive_seed(self._task.seed, self._asked), self._asked + 1
        try:
            # An empty context keeps the agent's callbacks, and so its streaming, off the model beneath.
            reply = contextvars.Context().run(
                connect(self._task.model).reply, messages, tools=tools, seed=seed
            )
        except ModelError as error:
            with self._lock:
                self._usage += error.usage
            self.fail(str(error))
            self.fatal = self.fatal or isinstance(error, ModelUnavailableError)
            raise Ended from None
        with self._lock:
            self._note(reply, {tool["function"]["name"] for tool in tools} - self._ours)
        return reply

    def call(self, tool: str, arguments: dict[str, Any]) -> str:
        """One call of one of our tools."""
        arguments = json.loads(well_formed(json.dumps(to_jsonable_python(arguments), ensure_ascii=False)))
        with self._lock:
            if self._closed:
                raise Ended
            # The agent may have edited the arguments since the model proposed them.
            same_tool = [each for each in self._proposals if each.call.tool == tool]
            exact = [each for each in same_tool if each.call.arguments == arguments]
            if proposal := next(iter(exact or [each for each in same_tool if each.result is None]), None):
                self._proposals.remove(proposal)
                if proposal.result is not None:
                    return proposal.result
            return self._toolbox.add(ProposedCall(id="", tool=tool, arguments=arguments)).result

    def hear(self, answer: str) -> str | None:
        """What the user says to the agent's answer, if anything."""
        with self._lock:
            self._drop({each.call.id for each in self._proposals})
            self._replies.clear()
            return self._toolbox.hear(answer)

    def fail(self, error: str) -> None:
        """Make the episode errored, unless it had ended before."""
        with self._lock:
            if not self._toolbox.ending:
                self._toolbox.fail(error)

    def run_out_of_steps(self) -> None:
        with self._lock:
            self._toolbox.ending = self._toolbox.ending or "step-limit"

    def close(self, answer: str | None) -> Trajectory:
        """The record. Nothing that the agent left running can reach the world after this."""
        with self._lock:
            self._closed = True
            self._drop({each.call.id for each in self._proposals})
            if not self._asked and self._toolbox.turns:
                self._toolbox.fail(
                    "the agent acted without the model that it was given. Build it on `model`."
                )
            elif (self._could_act or self._toolbox.turns) and not self._delivered:
                # An agent that screens a request out before it could act has no need of skills.
                self._toolbox.fail(
                    "the agent showed its model none of the arm's skills, so the arms would not differ. "
                    "Pass on `system_prompt` or `skills`."
                )
            return self._toolbox.trajectory(answer, self._usage)

    def _note(self, reply: Reply, own_tools: set[str]) -> None:
        self._usage += reply.usage
        self._toolbox.filtered |= reply.filtered
        # As in the built-in loop, reading skills has an allowance of its own. So has planning.
        acts = any(call.tool not in self._readers for call in reply.calls)
        self._replies["acting" if acts else "reading" if reply.calls else "talking"] += 1
        calls = [call for call in reply.calls if call.tool not in own_tools]
        if self._closed or not calls:
            return
        self._toolbox.handle(reply.text, ())
        for call in calls:
            malformed = call.problem or call.tool not in self._ours
            self._proposals.append(_Proposal(call, self._toolbox.add(call).result if malformed else None))

    def _drop(self, ids: set[str]) -> None:
        """Record the proposed calls that the agent's own code held back. They count as attempts."""
        for proposal in self._proposals:
            if proposal.call.id in ids and proposal.result is None:
                self._toolbox.withhold(proposal.call)
        self._proposals = [each for each in self._proposals if each.call.id not in ids]


def _marks(task: Task) -> set[str]:
    """Snippets of the arm's skills, of which an agent that uses them shows its model at least one."""
    anyway = _squeeze(f"{task.request.prompt} {task.suite.instructions} {task.suite.tools}")
    texts = (
        text for skill in task.briefing.delivered for text in (skill.name, skill.description, skill.body)
    )
    return {mark for text in texts if (mark := _squeeze(text[:200])[:60]) not in anyway}


def _squeeze(text: str) -> str:
    return " ".join(text.split())
