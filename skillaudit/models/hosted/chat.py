"""A hosted model as a langchain-core chat model.

LangChain's own raise on arguments that are not an object, drop other providers' signatures and reasoning,
and take keys and headers from the environment.
"""

import json
import re
from collections.abc import Sequence
from typing import Any

from langchain_core.language_models import BaseChatModel, LanguageModelInput
from langchain_core.messages import AIMessage, BaseMessage
from langchain_core.outputs import ChatGeneration, ChatResult
from langchain_core.runnables import Runnable
from langchain_core.utils.function_calling import convert_to_openai_tool
from pydantic import Field, InstanceOf

from skillaudit.models.endpoint import Endpoint
from skillaudit.models.errors import ModelError
from skillaudit.models.failures import raise_stated
from skillaudit.models.hosted.api import Api, Json, Question
from skillaudit.models.hosted.chat_completions import CHAT_COMPLETIONS
from skillaudit.models.hosted.messages import MESSAGES
from skillaudit.models.hosted.responses import RESPONSES
from skillaudit.models.hosted.sdk import Sdk
from skillaudit.models.replies import read_reply
from skillaudit.models.settings import ModelSettings


class HostedChat(BaseChatModel):
    settings: ModelSettings
    endpoint: InstanceOf[Endpoint] = Field(exclude=True)
    sdk: Sdk = Field(exclude=True)

    @property
    def _llm_type(self) -> str:
        return "skillaudit-hosted"

    def ask(self, messages: Sequence[BaseMessage], wanted: Json, rejected: frozenset[str]) -> AIMessage:
        """One call, without LangChain's callbacks and without what the server has rejected."""
        settings, api = self.settings, self._api(rejected)
        question = Question(
            messages,
            tools=wanted.get("tools") or (),
            temperature=None
            if "temperature" in rejected
            else wanted.get("temperature", settings.temperature),
            seed=None if "seed" in rejected else wanted.get("seed"),
            max_tokens=wanted.get("max_tokens", settings.max_reply_tokens),
            logprobs="logprobs" in wanted and "logprobs" not in rejected,
            effort=settings.reasoning_effort,
            rejected=rejected,
            is_providers_own=self.endpoint.is_providers_own,
        )
        payload = {"model": settings.name, **api.request(question)}
        body = self.sdk.post(self._url(api), merged(payload, json.loads(settings.extra_body or "{}")))
        try:
            raise_stated(body.get("error"))
            return api.reply(body)
        except (AttributeError, LookupError, TypeError, ValueError):
            raise ModelError("the reply holds no message that can be read. Check --base-url.") from None

    def bind_tools(
        self, tools: Sequence[Any], *, tool_choice: str | None = None, **kwargs: Any
    ) -> Runnable[LanguageModelInput, AIMessage]:
        if tool_choice not in (None, "auto"):
            raise ValueError("An audited model may always answer in text, so tool_choice can only be auto.")
        return self.bind(tools=[convert_to_openai_tool(tool) for tool in tools], **kwargs)

    def _generate(
        self, messages: list[BaseMessage], stop: Any = None, run_manager: Any = None, **kwargs: Any
    ) -> ChatResult:
        reply = read_reply(self.ask(messages, kwargs, frozenset()), messages, ())
        return ChatResult(generations=[ChatGeneration(message=reply.message)])

    def _api(self, rejected: frozenset[str]) -> Api:
        if self.settings.provider == "anthropic":
            return MESSAGES
        return RESPONSES if self.settings.api == "responses" or "chat" in rejected else CHAT_COMPLETIONS

    def _url(self, api: Api) -> str:
        base = self.endpoint.base
        if api is MESSAGES:
            base = base.removesuffix("/v1")
        elif api is RESPONSES:
            # Azure's dated API has Chat Completions under each deployment, and Responses above them.
            base = re.sub(r"(?<=/openai)/deployments/[^/]+$", "", base)
        return base + api.path


def merged(payload: Json, extra: Json) -> Json:
    """The user's fields over ours. Objects are merged, and null takes a field out."""
    for name, value in extra.items():
        ours = payload.pop(name, None)
        if value is not None:
            payload[name] = merged(dict(ours), value) if type(ours) is type(value) is dict else value
    return payload
