"""The interface of every model, and its form for one that runs in this process."""

from __future__ import annotations

import threading
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any, cast

from skillaudit.models.checks import checked
from skillaudit.models.prices import priced
from skillaudit.models.replies import read_reply
from skillaudit.models.results import LabelScores, Reply, Usage
from skillaudit.models.settings import ModelSettings

if TYPE_CHECKING:
    from langchain_core.language_models import BaseChatModel
    from langchain_core.messages import AIMessage, BaseMessage

    from skillaudit.models.local.chat import LocalChat

Tool = dict[str, Any]
"""A tool in OpenAI's function format."""

_LOCAL_ADVICE = "The model wrote it outside its call format. If that happens often, use a larger model."


class Model(ABC):
    """A chat model that is safe to call from many threads. A failed call raises ModelError."""

    def __init__(self, settings: ModelSettings) -> None:
        self.settings = settings
        self._chat: BaseChatModel | None = None
        self._building = threading.Lock()

    @property
    def chat(self) -> BaseChatModel:
        """The LangChain model beneath, without the retries, limits and checks."""
        with self._building:
            if self._chat is None:
                self._chat = self._build()
            return self._chat

    @abstractmethod
    def reply(
        self,
        messages: Sequence[BaseMessage],
        *,
        tools: Sequence[Tool] = (),
        seed: int | None = None,
        temperature: float | None = None,
        max_tokens: int | None = None,
    ) -> Reply:
        """The model's next turn. `temperature` and `max_tokens` default to the settings."""

    @abstractmethod
    def score_labels(self, messages: Sequence[BaseMessage], labels: Sequence[str]) -> LabelScores:
        """How likely the reply is to be each label. The labels should differ in their first letters."""

    @abstractmethod
    def check_tool_calling(self) -> None:
        """Raise ModelUnavailableError unless the model can make a well-formed tool call."""

    @abstractmethod
    def _build(self) -> BaseChatModel: ...

    def _invoke(self, messages: Sequence[BaseMessage], options: dict[str, Any]) -> AIMessage:
        chat = self.chat
        from langsmith import tracing_context

        # Otherwise an ambient LANGSMITH_TRACING would upload every prompt.
        with tracing_context(enabled=False):
            return chat.invoke(list(messages), **options)


class LocalModel(Model):
    """A model on the local engine, which needs no retries and no rate limits."""

    def reply(
        self,
        messages: Sequence[BaseMessage],
        *,
        tools: Sequence[Tool] = (),
        seed: int | None = None,
        temperature: float | None = None,
        max_tokens: int | None = None,
    ) -> Reply:
        options = given(tools=list(tools) or None, seed=seed, temperature=temperature, max_tokens=max_tokens)
        message = self._invoke(messages, options)
        reply = read_reply(message, messages, tools)
        reply = replace(reply, usage=priced(reply.usage, self.settings))
        # The model is told of a call that was cut off. Callers without tools cut its prose short on purpose.
        return checked(reply, message, messages, tools, _LOCAL_ADVICE) if tools and not reply.calls else reply

    def score_labels(self, messages: Sequence[BaseMessage], labels: Sequence[str]) -> LabelScores:
        scores, prompt_tokens = cast("LocalChat", self.chat).score_labels(list(messages), list(labels))
        logprobs = dict(zip(labels, scores, strict=True))
        usage = priced(Usage(calls=1, input_tokens=prompt_tokens), self.settings)
        return LabelScores(logprobs=logprobs, text=max(labels, key=logprobs.__getitem__), usage=usage)

    def check_tool_calling(self) -> None:
        """The grammar makes every call well formed."""

    def _build(self) -> BaseChatModel:
        from skillaudit.models.local.chat import LocalChat

        return LocalChat(settings=self.settings)


def given(**options: object) -> dict[str, Any]:
    """The options that are not None."""
    return {name: value for name, value in options.items() if value is not None}
