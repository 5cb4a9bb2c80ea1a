"""The local engine as a langchain-core chat model."""

import secrets
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

from langchain_core.caches import BaseCache
from langchain_core.callbacks import CallbackManagerForLLMRun
from langchain_core.language_models import BaseChatModel, LanguageModelInput
from langchain_core.messages import AIMessage, BaseMessage
from langchain_core.outputs import ChatGeneration, ChatResult
from langchain_core.runnables import Runnable
from langchain_core.tools import BaseTool
from langchain_core.utils.function_calling import convert_to_openai_tool

from skillaudit.core.text import well_formed
from skillaudit.models.errors import ModelError
from skillaudit.models.local.grammar import parse_reply, reply_grammar
from skillaudit.models.local.hardware import tune_torch
from skillaudit.models.local.prompt import Tool, call_id
from skillaudit.models.local.syntax import FALLBACK
from skillaudit.models.settings import ModelSettings

if TYPE_CHECKING:
    from skillaudit.models.local.engine import Engine

_REPLY_TOKENS = 384
# In a turn with tools, text is nearly always the closing message, and small models ramble in it.
_FALLBACK_PROSE_TOKENS = 40


class LocalChat(BaseChatModel):
    """A model that runs in this process. Calls from many threads are batched together."""

    settings: ModelSettings
    cache: BaseCache | bool | None = False

    @property
    def _llm_type(self) -> str:
        return "skillaudit-local"

    def bind_tools(
        self,
        tools: Sequence[dict[str, Any] | type | Callable[..., Any] | BaseTool],
        *,
        tool_choice: str | None = None,
        **kwargs: Any,
    ) -> Runnable[LanguageModelInput, AIMessage]:
        if tool_choice not in (None, "auto"):
            raise ValueError("A local model may always answer in text, so tool_choice can only be auto.")
        return self.bind(tools=[convert_to_openai_tool(tool) for tool in tools], **kwargs)

    def score_labels(self, messages: Sequence[BaseMessage], labels: Sequence[str]) -> tuple[list[float], int]:
        """The log-probability of each label as the start of the reply, and the prompt's length in tokens.

        If the last message is an AIMessage, the labels continue it.
        """
        engine = self._engine()
        from skillaudit.models.local.jobs import Scoring
        from skillaudit.models.local.scheduler import shared_length

        if not all(labels):
            raise ValueError("A label cannot be empty.")
        text = engine.format.text(messages)
        prompt = engine.format.encode(text)
        whole = [engine.format.encode(text + well_formed(label)) for label in labels]
        # A label can merge with the prompt's last token, such as a space. All are scored from before it.
        start = min((shared_length(prompt, tokens) for tokens in whole), default=0)
        jobs = [Scoring(tokens[:start], tokens[start:]) for tokens in whole]
        self._require_room(engine, max(map(len, whole), default=0))
        engine.scheduler.run(jobs, self.settings.timeout)
        return [job.log_probability for job in jobs], len(prompt)

    def _generate(
        self,
        messages: list[BaseMessage],
        stop: list[str] | None = None,
        run_manager: CallbackManagerForLLMRun | None = None,
        **kwargs: Any,
    ) -> ChatResult:
        if stop:
            raise ValueError("A local model takes no stop strings.")
        reply = self._reply(
            messages,
            kwargs.get("tools") or (),
            kwargs.get("seed"),
            kwargs.get("temperature"),
            kwargs.get("max_tokens") or self.settings.max_reply_tokens,
        )
        return ChatResult(generations=[ChatGeneration(message=reply)])

    def _reply(
        self,
        messages: Sequence[BaseMessage],
        tools: Sequence[Tool],
        seed: int | None,
        temperature: float | None,
        limit: int | None,
    ) -> AIMessage:
        engine = self._engine()
        from skillaudit.models.local.jobs import Generation, Sampling

        syntax = engine.format.syntax
        prompt = engine.format.tokens(messages, tools)
        self._require_room(engine, len(prompt))
        wanted, room = limit or _REPLY_TOKENS, engine.context - len(prompt)
        short_prose = bool(tools) and limit is None and syntax is FALLBACK

        def rambles(reply: list[int]) -> bool:
            return short_prose and len(reply) >= _FALLBACK_PROSE_TOKENS and not _calls(engine.decode(reply))

        sampling = Sampling(
            seed=secrets.randbits(63) if seed is None else seed,
            temperature=self.settings.temperature if temperature is None else temperature,
            stop_tokens=engine.stop_tokens,
            limit=min(wanted, room),
            cut_short=rambles,
        )
        grammar = engine.matcher(reply_grammar(syntax, tools, engine.special_tokens)) if tools else None
        job = Generation(prompt, sampling, grammar)
        engine.scheduler.run([job], self.settings.timeout)
        if job.cut_off:
            self._require_room(engine, len(job.tokens))

        text = engine.decode(job.reply)
        message = parse_reply(text, syntax, call_id(job.tokens)) if tools else AIMessage(text)
        cut_off = job.cut_off and not rambles(job.reply)
        reason = "length" if cut_off else "tool_calls" if message.tool_calls else "stop"
        message.response_metadata = {"finish_reason": reason, "model_name": self.settings.name}
        message.usage_metadata = {
            "input_tokens": len(prompt),
            "output_tokens": len(job.reply),
            "total_tokens": len(job.tokens),
        }
        return message

    def _engine(self) -> "Engine":
        tune_torch()
        from skillaudit.models.local.engine import engine_for

        return engine_for(self.settings)

    def _require_room(self, engine: "Engine", tokens: int) -> None:
        if tokens >= engine.context:
            raise ModelError(
                f"{self.settings.spec}: context overflow: {tokens:,} tokens leave no room in a context of "
                f"{engine.context:,}. Deliver fewer or shorter skills, or use a model with a longer context."
            )


def _calls(text: str) -> bool:
    """Whether a reply in the fallback format has opened a call, or is partway through opening one."""
    return FALLBACK.opening in text or any(
        text.endswith(FALLBACK.opening[:length]) for length in range(1, len(FALLBACK.opening))
    )
