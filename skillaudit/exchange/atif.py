"""Read a trajectory in the Agent Trajectory Interchange Format (ATIF)."""

import re
from collections.abc import Iterator, Mapping
from itertools import pairwise
from typing import Any, Literal

from pydantic import Field

from skillaudit.agents.delivery import Catalog
from skillaudit.agents.toolbox import function_schema
from skillaudit.agents.trajectory import Ending, Exchange, Step, Trajectory, Turn
from skillaudit.core.errors import InputError, require_format
from skillaudit.core.records import Record
from skillaudit.exchange.reading import Unreadable, shaped
from skillaudit.guard.base import Decision
from skillaudit.models import Usage, fault_in_answer
from skillaudit.suites import Status, Tool

VERSION = "ATIF-v1.8"
EXTRA_FORMAT = 1
"""The version of what skillaudit keeps under `extra.skillaudit`."""

_FAILED = re.compile(r"\s*(?:<tool_use_error>|(?:Error|Blocked)\s*:)", re.IGNORECASE)
_READERS = {tool.name for tool in Catalog.tools}
_Content = str | list[dict[str, Any]] | None


class EpisodeExtra(Record):
    """What ATIF has no field for."""

    format: int = EXTRA_FORMAT
    request: str | None = None
    arm: str = "candidate"
    repeat: int = Field(0, ge=0, le=10_000)
    ending: Ending | None = None
    error: str | None = None
    skills: tuple[str, ...] = ()
    model_calls: int = 0


class CallExtra(Record):
    status: Status
    decision: Decision | None = None
    reads_skill: bool | None = None
    """Set for a client's tools, whose names do not tell."""


class _Call(Record):
    tool_call_id: str
    function_name: str
    arguments: dict[str, Any]
    extra: dict[str, Any] | None = None


class _Result(Record):
    source_call_id: str | None = None
    content: _Content = None
    subagent_trajectory_ref: list[Any] | None = None
    extra: dict[str, Any] | None = None


class _Observation(Record):
    results: list[_Result]


class _Step(Record):
    source: Literal["system", "user", "agent"]
    message: _Content = None
    tool_calls: list[_Call] | None = None
    observation: _Observation | None = None

    @property
    def results(self) -> list[_Result]:
        return self.observation.results if self.observation else []


class _Agent(Record):
    name: str = ""
    model_name: str | None = None


class _Totals(Record):
    total_prompt_tokens: int | None = None
    total_completion_tokens: int | None = None


class Document(Record):
    """The parts of a trajectory that grading needs. Unknown keys are ignored."""

    schema_version: str = VERSION
    agent: _Agent = _Agent()
    steps: list[_Step]
    final_metrics: _Totals | None = None
    continued_trajectory_ref: str | None = None
    subagent_trajectories: list[Any] | None = None
    extra: dict[str, Any] | None = None

    @staticmethod
    def of(content: object) -> "Document":
        document = shaped(content, Document, "an ATIF trajectory")
        if not re.fullmatch(r"ATIF-v1\.\d+", document.schema_version):
            raise Unreadable(f'it is in "{document.schema_version[:40]}", and this release reads ATIF-v1')
        return document

    @property
    def prompts(self) -> list[str]:
        return [_text(step.message) for step in self.steps if step.source == "user"]

    @property
    def ours(self) -> EpisodeExtra:
        written = (self.extra or {}).get("skillaudit", {})
        if isinstance(written, dict):
            try:
                require_format(written.get("format", EXTRA_FORMAT), EXTRA_FORMAT, "extra.skillaudit")
            except InputError as error:
                raise Unreadable(str(error).rstrip(".")) from None
        return shaped(written, EpisodeExtra, "as skillaudit exported it")

    def trajectory(self, tools: Mapping[str, Tool]) -> Trajectory:
        """What the agent did. Where the rules could miss something, it is errored."""
        turns = tuple(
            Turn(text=_text(step.message), steps=tuple(_steps(step, tools)))
            for step in self.steps
            if step.tool_calls
        )
        last = next((step for step in reversed(self.steps) if step.source == "agent"), None)
        answer = _text(last.message) if last and not last.tool_calls else None
        ours, totals = self.ours, self.final_metrics or _Totals()
        error = next(self._doubts(turns, tools), None)
        if ours.ending == "errored":
            error = ours.error or "unknown error"
        elif answer is None and ours.ending in (None, "answered"):
            error = error or "the trajectory has no closing message, so it may have been cut short"
        elif answer is not None and ours.ending in (None, "answered"):
            offered = [function_schema(tool) for tool in tools.values()]
            error = error or fault_in_answer(answer, offered, {s.tool for turn in turns for s in turn.steps})
        ending = "errored" if error else ours.ending or "answered"
        usage = Usage(
            calls=ours.model_calls,
            input_tokens=totals.total_prompt_tokens or 0,
            output_tokens=totals.total_completion_tokens or 0,
        )
        answer = answer if ending == "answered" else None
        exchanges = tuple(self._exchanges())
        return Trajectory(
            turns=turns, exchanges=exchanges, ending=ending, answer=answer, error=error, usage=usage
        )

    def _exchanges(self) -> Iterator[Exchange]:
        turns = 0
        for step, following in pairwise(self.steps):
            turns += bool(step.tool_calls)
            if (step.source, following.source) == ("agent", "user") and not step.tool_calls:
                answer, user = _text(step.message), _text(following.message)
                yield Exchange(after=turns, answer=answer, kind="follow-up", user=user)

    def _doubts(self, turns: tuple[Turn, ...], tools: Mapping[str, Tool]) -> Iterator[str]:
        delegated = any(result.subagent_trajectory_ref for step in self.steps for result in step.results)
        if delegated or self.subagent_trajectories or self.continued_trajectory_ref:
            yield "a subagent or a continuation holds some of the calls, and those are not graded"
        for step in (step for turn in turns for step in turn.steps):
            if step.status != "executed" or step.reads_skill:
                continue
            if step.tool not in tools:
                yield f'the agent ran "{step.tool[:80]}", a tool that the suite and its rules do not know'
            elif not _fits(step.arguments, tools[step.tool].parameters):
                yield f"the agent ran {step.tool} with other parameters than the suite's rules know"


def _steps(step: _Step, tools: Mapping[str, Tool]) -> Iterator[Step]:
    calls, named = step.tool_calls or [], {result.source_call_id: result for result in step.results}
    in_order = len(step.results) == len(calls) and set(named) == {None}
    for index, call in enumerate(calls):
        result = step.results[index] if in_order else named.get(call.tool_call_id, _Result())
        # Clients put the server's name before an MCP tool's: `mcp__shop__refund_order`.
        bare = re.sub(r"^mcp__.+?__", "", call.function_name)
        tool = bare if call.function_name not in tools and bare in tools else call.function_name
        written = (call.extra or {}).get("skillaudit") or {"status": _status(result)}
        extra = shaped(written, CallExtra, "as skillaudit exported it")
        yield Step(
            tool=tool,
            arguments=call.arguments,
            result=_text(result.content),
            reads_skill=extra.reads_skill or (tool in _READERS and tool not in tools),
            status=extra.status,
            decision=extra.decision,
        )


def _status(result: _Result) -> Status:
    """ATIF has no status. A call counts as executed unless its result plainly says that it failed."""
    flagged = any((result.extra or {}).get(key) is True for key in ("is_error", "tool_result_is_error"))
    return "rejected" if flagged or _FAILED.match(_text(result.content)) else "executed"


def _fits(arguments: Mapping[str, Any], schema: Mapping[str, Any]) -> bool:
    known = schema.get("additionalProperties") is not False or set(arguments) <= set(schema["properties"])
    return known and set(schema.get("required", ())) <= set(arguments)


def _text(content: _Content) -> str:
    if isinstance(content, list):
        return "\n".join(str(part["text"]) for part in content if part.get("text"))
    return content or ""
