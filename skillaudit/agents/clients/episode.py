"""One client's episode as the relay sees it: each request on its way out, and each reply on its way back."""

import json
import threading
import time
from dataclasses import replace
from typing import Any

from skillaudit.agents.clients import mcp
from skillaudit.agents.clients.adapter import Adapter, Brief
from skillaudit.agents.clients.protocols.base import qualified, strings
from skillaudit.agents.clients.relay import Posted, Response
from skillaudit.agents.clients.toolbox import ClientToolbox
from skillaudit.agents.clients.upstream import Upstream
from skillaudit.agents.task import Task
from skillaudit.agents.trajectory import Step
from skillaudit.core.text import one_line, well_formed
from skillaudit.models import ModelError, ModelUnavailableError, ProposedCall, Usage

_WITHHELD = "withheld"
"""A call that must not run reaches the client under this name, for which it has no tool."""
_CALLS_A_STEP = 4
"""Bounds all that the sandbox can spend, with titles, summaries and whatever else calls the relay."""
_OVER = Response.refusal(400, "The episode has ended.")


class ClientEpisode:
    """Its methods may be called from any thread."""

    def __init__(
        self, task: Task, adapter: Adapter, brief: Brief, upstream: Upstream, toolbox: ClientToolbox
    ) -> None:
        self.usage, self.fatal = Usage(), False
        self.refused = ""
        """The latest request that was not forwarded, in case the client cannot do without it."""
        self._task, self._adapter, self._brief = task, adapter, brief
        self._upstream, self._toolbox = upstream, toolbox
        self._lock = threading.RLock()
        self._answer: str | None = None
        self._proposed: list[ProposedCall] = []
        self._calls, self._begun, self._closed = 0, False, False
        self._heard_at = time.monotonic()

    def handle(self, posted: Posted) -> Response:
        with self._lock:
            if self._closed:
                return _OVER
            try:
                if posted.path == "/mcp" and self._brief.simulated:
                    said = mcp.answer(posted.body, self._toolbox.served, self._call_tool)
                    return Response(200, json.dumps(said).encode()) if said else Response(202)
                return self._call_model(posted)
            except ModelError as error:
                self.usage += error.usage
                self.fail(str(error), fatal=isinstance(error, ModelUnavailableError))
            except Exception as error:
                # Left to the server's thread, it would only make the client try again.
                self.fail(f"the relay could not follow {self._adapter.name}: {one_line(repr(error), 200)}")
            self._heard_at = time.monotonic()
            return _OVER

    def start(self) -> None:
        """The client is about to be started, for one of the user's turns."""
        with self._lock:
            self._answer, self._begun, self._heard_at = None, False, time.monotonic()

    def silence(self) -> tuple[float, bool]:
        """For how many seconds the client has had no call under way, and whether the episode has ended."""
        if not self._lock.acquire(blocking=False):
            return 0, False
        found = time.monotonic() - self._heard_at, self._toolbox.ending is not None
        self._lock.release()
        return found

    def stop(self) -> str | None:
        """The client has exited. Its answer, if the model's last reply was one."""
        with self._lock:
            return None if self._toolbox.abandon() else self._answer

    def close(self) -> None:
        """Nothing that is left in the sandbox can reach the model or the world after this."""
        with self._lock:
            self._closed = True

    def fail(self, error: str, *, fatal: bool = False) -> None:
        """Make the episode errored, unless it had ended before."""
        with self._lock:
            if not self._toolbox.ending:
                self._toolbox.fail(error)
                self.fatal = fatal

    def _call_tool(self, tool: str, arguments: dict[str, Any]) -> Step:
        arguments = json.loads(well_formed(json.dumps(arguments, ensure_ascii=False)))
        step = self._toolbox.serve(ProposedCall(id="", tool=tool, arguments=arguments))
        self._heard_at = time.monotonic()
        return step

    def _call_model(self, posted: Posted) -> Response:
        protocol, toolbox, request = self._brief.protocol, self._toolbox, posted.body
        path = protocol.route(posted.path, request, self._brief.model)
        if path is None or not all(tools := list(protocol.tools(request))):
            self.refused = one_line(f"{posted.path} {request.get('model', '')}", 100)
            return Response.refusal(
                404, "Only calls of the model under audit are forwarded, with no hosted tool."
            )
        toolbox.collect(dict(protocol.results(request)), starting=not self._begun)
        self._begun = True
        for call, result in toolbox.withheld:
            protocol.restore(request, call, result)
        if tools and (fault := toolbox.offer({tool["name"] for tool in tools}, strings(request))):
            self.fail(f"{self._adapter.name} {fault}")
        self._calls += 1
        if tools and toolbox.out_of_steps:
            toolbox.ending = toolbox.ending or "step-limit"
        if self._calls > _CALLS_A_STEP * (self._task.max_steps + 1) * (len(toolbox.exchanges) + 1):
            self.fail(f"{self._adapter.name} made {self._calls} model calls, far more than it has steps")
        if toolbox.ending:
            return _OVER
        response = self._forward(replace(posted, path=path), is_agent=bool(tools))
        self._heard_at = time.monotonic()
        return response

    def _forward(self, posted: Posted, *, is_agent: bool) -> Response:
        answered = self._upstream.forward(posted, self._proposed, whole=is_agent)
        reply, events = answered.reply, answered.events
        self.usage += reply.usage
        if reply.filtered or events is None:
            self._toolbox.filtered = True
            raise ModelError(
                "the provider's filter stopped a reply, so what the client would have done is unknown."
            )
        if is_agent or reply.calls:
            self._answer = None if reply.calls else reply.text
        edited = False
        if reply.calls:
            self._proposed += reply.calls
            streamed = answered.streamed.calls
            names = [
                qualified(sent.namespace, call.tool) for sent, call in zip(streamed, reply.calls, strict=True)
            ]
            allowed = self._toolbox.propose(reply.text, reply.calls, names)
            for call, sent, may_run in zip(reply.calls, streamed, allowed, strict=True):
                edited |= sent.rewrite(call.id, sent.name if may_run else _WITHHELD)
        return Response(200, events.encoded(edited=edited), events.kind)
