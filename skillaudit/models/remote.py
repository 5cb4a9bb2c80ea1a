"""Call a model behind an API, with a deadline, bounded retries and errors that hold no secret."""

from __future__ import annotations

import logging
import random
import threading
import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any, cast

from skillaudit.core.prompts import Prompt
from skillaudit.core.text import count, one_line
from skillaudit.models.checks import PARSER_ADVICE, checked
from skillaudit.models.deadline import Deadlines
from skillaudit.models.endpoint import Endpoint, public_url
from skillaudit.models.errors import ModelError, ModelUnavailableError
from skillaudit.models.failures import Failure, diagnose
from skillaudit.models.labels import label_logprobs
from skillaudit.models.model import Model, Tool, given
from skillaudit.models.prices import priced
from skillaudit.models.providers import build_chat
from skillaudit.models.replies import read_reply
from skillaudit.models.results import LabelScores, Reply
from skillaudit.models.settings import ModelSettings
from skillaudit.models.throttle import Throttle
from skillaudit.models.tool_names import ToolNames
from skillaudit.models.truncation import Truncation

if TYPE_CHECKING:
    from langchain_core.language_models import BaseChatModel
    from langchain_core.messages import AIMessage, BaseMessage

    from skillaudit.models.hosted.chat import HostedChat

DEFAULT_TIMEOUT = 120.0
FIRST_DELAY = 0.25
LONGEST_DELAY = 30.0
PROBE_TRIES = 3

_PROBE_TOOL = {
    "type": "function",
    "function": {
        "name": "report_ready",
        "description": "Report that you are ready.",
        "parameters": {
            "type": "object",
            "properties": {"status": {"type": "string"}},
            "required": ["status"],
        },
    },
}

_WARNINGS = {
    "temperature": "it samples at its own default",
    **dict.fromkeys(("seed", "logprobs"), "calls go without it"),
}

log = logging.getLogger(__name__)


class RemoteModel(Model):
    """A model behind an API."""

    def __init__(self, settings: ModelSettings, endpoint: Endpoint) -> None:
        super().__init__(settings)
        self._endpoint = endpoint
        self._timeout = min(settings.timeout or DEFAULT_TIMEOUT, 1e6)  # Sockets refuse an endless one.
        self._deadlines = Deadlines(self._timeout)
        self._throttle = Throttle(settings.requests_per_minute)
        self._truncation = Truncation()
        self._rejected: set[str] = set()
        self._probing = threading.Lock()
        self._calls_tools = False
        self._probe_failure: ModelUnavailableError | None = None

    def reply(
        self,
        messages: Sequence[BaseMessage],
        *,
        tools: Sequence[Tool] = (),
        seed: int | None = None,
        temperature: float | None = None,
        max_tokens: int | None = None,
    ) -> Reply:
        names = ToolNames(tools)
        messages = names.for_model(messages)
        options = given(tools=names.tools or None, seed=seed, temperature=temperature, max_tokens=max_tokens)
        return names.for_agent(self._read(self._call(messages, options), messages, names.tools))

    def score_labels(self, messages: Sequence[BaseMessage], labels: Sequence[str]) -> LabelScores:
        message = self._call(messages, {"temperature": 0.0, "logprobs": True})
        logprobs = label_logprobs(message.response_metadata.get("logprobs"), str(message.text), labels)
        # Without scores the caller will rely on the text, so it must be whole.
        reply = self._read(message, messages, (), whole=logprobs is None)
        return LabelScores(logprobs=logprobs, text=reply.text, usage=reply.usage)

    def check_tool_calling(self) -> None:
        earlier = self._probe_failure
        with self._probing:
            # Threads that waited for a probe share its failure. A later caller tries afresh.
            if self._probe_failure is not earlier:
                raise ModelUnavailableError(str(self._probe_failure))
            try:
                if not self._calls_tools:
                    self._probe()
            except ModelError as error:
                self._probe_failure = ModelUnavailableError(str(error))
                raise self._probe_failure from None
            self._calls_tools = True

    def _probe(self) -> None:
        """A call and its result, since many set-ups fail only when the model's own turn is sent back."""
        from langchain_core.messages import HumanMessage, ToolMessage

        messages = [HumanMessage(Prompt(__file__, "probe.md").render())]
        for seed in range(PROBE_TRIES):
            options = {"tools": [_PROBE_TOOL], "seed": seed}
            try:
                reply = self._read(self._call(messages, options), messages, [_PROBE_TOOL], whole=False)
                if any(call.problem is None for call in reply.calls):
                    results = [ToolMessage("Noted. Answer OK.", tool_call_id=call.id) for call in reply.calls]
                    self._call([*messages, reply.message, *results], options)
                    return
            except ModelError as error:
                # With few retries allowed, one unlucky call must not stop a whole run.
                attempts = (seed + 1) * (self.settings.max_retries + 1)
                if isinstance(error, ModelUnavailableError) or attempts >= PROBE_TRIES:
                    raise
        cause = (
            f"tool calling does not work: {PROBE_TRIES} requests for a tool call brought no well-formed one. "
            f"Choose a model that supports tools. {PARSER_ADVICE}"
        )
        last = reply.calls[0].problem if reply.calls else reply.text
        raise self._error(Failure(cause, f"Last reply: {last or 'empty'}"))

    def _build(self) -> BaseChatModel:
        return build_chat(self.settings, self._endpoint, self._timeout)

    def _read(
        self, message: AIMessage, history: Sequence[BaseMessage], tools: Sequence[Tool], *, whole: bool = True
    ) -> Reply:
        reply = read_reply(message, history, tools)
        spent = priced(reply.usage, self.settings)

        def recount(padded: Sequence[BaseMessage]) -> int:
            nonlocal spent
            answer = self._call(padded, given(tools=list(tools) or None, max_tokens=16))
            usage = read_reply(answer, padded, tools).usage
            spent += priced(usage, self.settings)
            return usage.input_tokens

        try:
            try:
                reply = checked(reply, message, history, tools) if whole else reply
            except ModelError as error:
                raise self._error(Failure(self._endpoint.scrub(str(error)))) from None
            stated = message.usage_metadata["input_tokens"] if message.usage_metadata else 0
            self._truncation.check(stated, history, tools, recount)
        except ModelError as error:
            error.usage = spent
            raise
        return replace(reply, usage=spent)

    def _call(self, messages: Sequence[BaseMessage], wanted: dict[str, Any]) -> AIMessage:
        return self._retried(partial(self._ask, self.chat, messages, wanted))

    def _retried(self, ask: Callable[[frozenset[str]], AIMessage]) -> AIMessage:
        """`ask` makes one attempt, without the options that the server has rejected."""
        retries = 0
        while True:
            rejected = frozenset(self._rejected)
            outcome = self._attempt(partial(ask, rejected))
            if not isinstance(outcome, Failure):
                return outcome
            if outcome.filtered:
                from langchain_core.messages import AIMessage

                return AIMessage("", response_metadata={"finish_reason": "content_filter"})
            if self._can_do_without(outcome.rejected_option, rejected):
                continue
            if not outcome.retry or retries >= self.settings.max_retries:
                raise self._error(outcome, retries + 1)
            delay = min(FIRST_DELAY * 2 ** min(retries, 10), LONGEST_DELAY) * random.uniform(0.5, 1)
            time.sleep(max(delay, outcome.wait * random.uniform(1, 1.1)))
            retries += 1

    def _ask(
        self,
        chat: BaseChatModel,
        messages: Sequence[BaseMessage],
        wanted: dict[str, Any],
        rejected: frozenset[str],
    ) -> AIMessage:
        if self.settings.is_hosted:
            return cast("HostedChat", chat).ask(messages, wanted, rejected)
        # LangChain has no common way to set sampling for one call, so the settings hold for all of them.
        tools = wanted.get("tools")
        return self._invoke(messages, getattr(chat.bind_tools(tools), "kwargs", {}) if tools else {})

    def _attempt(self, ask: Callable[[], AIMessage]) -> AIMessage | Failure:
        with self._throttle.slot() as ticket:
            try:
                message = self._deadlines.run(ask)
            except Exception as error:
                failure = diagnose(error, self._endpoint)
                if failure.overloaded:
                    self._throttle.back_off(ticket)
                return failure
            self._throttle.recover()
            return message

    def _can_do_without(self, option: str | None, rejected: frozenset[str]) -> bool:
        """Whether to call again at once. `rejected` is what the failed call already went without."""
        settings = self.settings
        if (
            not option
            or option in rejected
            or not settings.is_hosted
            or (option, settings.api) == ("chat",) * 2
        ):
            return False
        with self._building:
            if option not in self._rejected and option in _WARNINGS:
                log.warning('%s rejects "%s", so %s.', settings.spec, option, _WARNINGS[option])
            self._rejected.add(option)
        return True

    def _error(self, failure: Failure, tries: int = 1) -> ModelError:
        place = self.settings.spec + (f" at {public_url(self._endpoint.url)}" if self._endpoint.url else "")
        # Scrub before cutting, or half a key could stay.
        notes = [one_line(self._endpoint.scrub(failure.detail), 400), count(tries, "attempt") * (tries > 1)]
        aside = "; ".join(filter(None, notes))
        kind = ModelUnavailableError if failure.stops_run else ModelError
        return kind(f"{place}: {failure.cause}" + (f" ({aside})" if aside else ""))
