"""Notice a prompt that the server cut without saying so. Skills lengthen one arm, so that arm is hit."""

from __future__ import annotations

import secrets
from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING, Any

from skillaudit.models.errors import ModelError

if TYPE_CHECKING:
    from langchain_core.messages import BaseMessage

# No context is smaller. Stubs and proxies state placeholders, so a count below the second limit is believed
# only from a server that has been seen to count.
_SMALLEST_CUT, _SMALLEST_UNPROVEN_CUT = 256, 1025
_MOST_BYTES_A_TOKEN = 6


class Truncation:
    """A count that looks short is only a doubt, since tokenizers differ and some servers omit cached tokens.

    One more call settles it: the same prompt behind fresh padding. A server that cuts cannot count them both.
    """

    def __init__(self) -> None:
        self._believed_from = _SMALLEST_UNPROVEN_CUT
        self._holds = 0
        self._cuts_to: set[int] = set()

    def check(
        self,
        stated: int,
        messages: Sequence[BaseMessage],
        tools: Sequence[Any],
        count: Callable[[Sequence[BaseMessage]], int],
    ) -> None:
        """Raise if the prompt was cut. `count` has the server count other messages."""
        if stated < _SMALLEST_CUT and self._believed_from <= _SMALLEST_CUT:
            return
        least = _least_tokens(messages, tools)
        if least <= stated <= 4 * least + _SMALLEST_CUT:
            self._believed_from = max(min(self._believed_from, stated + 1), _SMALLEST_CUT)
        stalled = self._believed_from < _SMALLEST_UNPROVEN_CUT and stated == _last_count(messages)
        size = max(least, stated)
        if stated < self._believed_from or not (least > stated or stalled) or 1.5 * size <= self._holds:
            return
        if stated not in self._cuts_to:
            if (counted := count(_padded(messages, size * 5 // 4))) >= stated + size:
                self._holds = max(self._holds, counted)
                return
            self._cuts_to.add(stated)
        raise ModelError(
            f"the server cut the prompt to {stated:,} tokens. "
            "Give it a larger context (OLLAMA_CONTEXT_LENGTH for Ollama)."
        )


def _least_tokens(messages: Sequence[BaseMessage], tools: Sequence[Any]) -> int:
    """Fewer tokens than a tokenizer is likely to find. Templates differ in how much of a schema they show."""
    calls = [call["args"] for message in messages for call in getattr(message, "tool_calls", ())]
    text = " ".join([*(str(message.text) for message in messages), *_strings([*calls, *tools])])
    return max(len(text.split()), len(text.encode(errors="replace")) // _MOST_BYTES_A_TOKEN)


def _strings(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict):
        yield from _strings([item for key, item in value.items() if key != "type"])
    elif isinstance(value, list):
        for item in value:
            yield from _strings(item)


def _last_count(messages: Sequence[BaseMessage]) -> int | None:
    """What the server counted for this conversation when it was a turn shorter."""
    usages = (getattr(message, "usage_metadata", None) for message in reversed(messages))
    return next((int(usage["input_tokens"]) for usage in usages if usage), None)


def _padded(messages: Sequence[BaseMessage], words: int) -> list[BaseMessage]:
    first, *rest = messages
    # The random start keeps the prompt out of the server's cache.
    content = f"{secrets.token_hex(8)}{' word' * words}\n\n{first.text}"
    return [first.model_copy(update={"content": content}), *rest]
