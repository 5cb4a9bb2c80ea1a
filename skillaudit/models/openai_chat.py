"""A LangChain chat model for any server that speaks OpenAI's Chat Completions protocol."""

import json
from collections.abc import Sequence
from typing import Any

from langchain_core.language_models import BaseChatModel, LanguageModelInput
from langchain_core.messages import AIMessage, BaseMessage, convert_to_openai_messages
from langchain_core.outputs import ChatGeneration, ChatResult
from langchain_core.runnables import Runnable
from langchain_core.utils.function_calling import convert_to_openai_tool

from skillaudit.models.errors import ModelError
from skillaudit.models.replies import RAW_CALLS
from skillaudit.models.transport import JsonPoster, StatusError


class OpenAIChat(BaseChatModel):
    """Sends the options of a call as they are.

    It stands in for ChatOpenAI, which with its SDK costs several times the processor time for each call,
    raises on arguments that are not an object, and takes keys and headers from the environment.
    """

    model: str
    poster: JsonPoster

    @property
    def _llm_type(self) -> str:
        return "openai-compatible"

    def bind_tools(
        self, tools: Sequence[Any], *, tool_choice: str | None = None, **kwargs: Any
    ) -> Runnable[LanguageModelInput, AIMessage]:
        if tool_choice in ("auto", "none", "required", "any"):
            kwargs["tool_choice"] = "required" if tool_choice == "any" else tool_choice
        elif tool_choice:
            kwargs["tool_choice"] = {"type": "function", "function": {"name": tool_choice}}
        return self.bind(tools=[convert_to_openai_tool(tool) for tool in tools], **kwargs)

    def _generate(
        self,
        messages: list[BaseMessage],
        stop: list[str] | None = None,
        run_manager: Any = None,
        **kwargs: Any,
    ) -> ChatResult:
        payload = {"model": self.model, "messages": convert_to_openai_messages(messages), **kwargs}
        body = self.poster.post({**payload, "stop": stop} if stop else payload)
        return ChatResult(generations=[ChatGeneration(message=_read_completion(body))])


def _read_completion(body: Any) -> AIMessage:
    try:
        # Gateways that have already sent 200 report the real status in the body.
        if error := body.get("error") or body["choices"][0].get("error"):
            code = error.get("code") if isinstance(error, dict) else None
            raise StatusError(code if isinstance(code, int) and code >= 400 else 502, {}, {"error": error})
        return _read_choice(body["choices"][0], body.get("usage"))
    except (AttributeError, LookupError, TypeError, ValueError):
        raise ModelError("the reply holds no chat completion that can be read.") from None


def _read_choice(choice: dict[str, Any], usage: Any) -> AIMessage:
    message = choice["message"]
    legacy = [{"function": message["function_call"]}] if message.get("function_call") else []
    calls = [_read_call(call) for call in message.get("tool_calls") or legacy]
    reasoning = {name: value for name, value in message.items() if name.startswith("reasoning")}
    stated = ("finish_reason", "native_finish_reason", "logprobs")
    used = [
        usage.get(name) if isinstance(usage, dict) else 0 for name in ("prompt_tokens", "completion_tokens")
    ]
    read, written = (tokens if isinstance(tokens, int) and tokens > 0 else 0 for tokens in used)
    return AIMessage(
        content=message.get("content") or message.get("refusal") or "",
        tool_calls=[parsed for call in calls if (parsed := _parsed(call))],
        additional_kwargs={RAW_CALLS: calls, **reasoning},
        response_metadata={name: choice.get(name) for name in stated},
        usage_metadata={"input_tokens": read, "output_tokens": written, "total_tokens": read + written},
    )


def _read_call(call: dict[str, Any]) -> dict[str, Any]:
    function = call.get("function") or {}
    return {"id": call.get("id"), "name": function.get("name"), "args": function.get("arguments")}


def _parsed(call: dict[str, Any]) -> dict[str, Any] | None:
    """The call as LangChain lists it, for those who use the chat model directly."""
    try:
        arguments = json.loads(call["args"]) if isinstance(call["args"], str) else call["args"]
    except (ValueError, RecursionError):
        return None
    if not isinstance(arguments, dict):
        return None
    return {"id": str(call["id"]), "name": str(call["name"]), "args": arguments}
