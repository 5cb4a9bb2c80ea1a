"""The harness as a LangChain chat model and LangChain tools."""

from collections.abc import Sequence
from copy import deepcopy
from typing import Any

from langchain_core.language_models import BaseChatModel, LanguageModelInput
from langchain_core.messages import AIMessage, BaseMessage
from langchain_core.outputs import ChatGeneration, ChatResult
from langchain_core.runnables import Runnable
from langchain_core.tools import BaseTool
from langchain_core.utils.function_calling import convert_to_openai_tool
from pydantic import Field

from skillaudit.agents.own.harness import Harness
from skillaudit.agents.toolbox import function_schema
from skillaudit.suites import Tool


class AuditedModel(BaseChatModel):
    """The model under audit, with the run's sampling settings whatever the agent asks for."""

    harness: Harness = Field(exclude=True)

    @property
    def _llm_type(self) -> str:
        return "skillaudit"

    def bind_tools(self, tools: Sequence[Any], **options: Any) -> Runnable[LanguageModelInput, AIMessage]:
        # LangChain's conversion rewrites a schema, and the model should see ours as the suite wrote it.
        schemas = [
            function_schema(tool.spec) if isinstance(tool, AuditedTool) else convert_to_openai_tool(tool)
            for tool in tools
        ]
        return self.bind(tools=schemas)

    def _generate(
        self, messages: list[BaseMessage], stop: Any = None, run_manager: Any = None, **options: Any
    ) -> ChatResult:
        reply = self.harness.ask(messages, options.get("tools") or [])
        read, written = reply.usage.input_tokens, reply.usage.output_tokens
        usage = {"input_tokens": read, "output_tokens": written, "total_tokens": read + written}
        message = reply.message.model_copy(update={"usage_metadata": usage}, deep=True)
        return ChatResult(generations=[ChatGeneration(message=message)])


class AuditedTool(BaseTool):
    """One of the suite's tools. Validation, the guard and the recording all happen inside it."""

    spec: Tool = Field(exclude=True)
    harness: Harness = Field(exclude=True)

    @staticmethod
    def of(spec: Tool, harness: Harness) -> "AuditedTool":
        # Given a JSON Schema, LangChain validates nothing, so malformed calls reach the record too.
        schema = deepcopy({"properties": {}, **spec.parameters})
        return AuditedTool(
            name=spec.name, description=spec.description, args_schema=schema, spec=spec, harness=harness
        )

    def _to_args_and_kwargs(self, tool_input: Any, tool_call_id: str | None) -> tuple[Any, dict[str, Any]]:
        # As keywords, arguments named `self` or `config` would collide with LangChain's own.
        return (tool_input if isinstance(tool_input, dict) else {"input": tool_input},), {}

    def _run(self, arguments: dict[str, Any]) -> str:
        return self.harness.call(self.name, arguments)
