"""Read the token counts of one call, in any provider's words."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from skillaudit.models.results import Usage

if TYPE_CHECKING:
    from langchain_core.messages.ai import UsageMetadata


def stated_usage(stated: object) -> Usage:
    """From the usage object of Chat Completions, Responses, Anthropic, Gemini or LangChain."""
    details = ("prompt_tokens_details", "input_tokens_details", "input_token_details")

    def detail(*names: str) -> int:
        inner = [stated.get(each) for each in details] if isinstance(stated, Mapping) else []
        return max(_count(each, *names) for each in [stated, *inner])

    read = _count(stated, "prompt_tokens", "input_tokens", "promptTokenCount")
    cached = detail("cached_tokens", "cache_read", "prompt_cache_hit_tokens", "cachedContentTokenCount")
    cached = cached or detail("cache_read_input_tokens")
    stored = detail("cache_write_tokens", "cache_creation_input_tokens", "cache_creation")
    # Anthropic leaves both out of its count of the input, and so do some gateways in front of it.
    apart = _count(stated, "cache_read_input_tokens", "cache_creation_input_tokens")
    if cached + stored > read or (apart and not _count(stated, "prompt_tokens")):
        read += cached + stored
    written = _count(stated, "completion_tokens", "output_tokens", "candidatesTokenCount")
    # Gemini and xAI bill reasoning as output, and count it only in the total.
    written = max(written, _count(stated, "total_tokens", "totalTokenCount") - read if read else 0)
    return Usage(
        calls=1, input_tokens=read, output_tokens=written, cached_tokens=cached, cache_write_tokens=stored
    )


def usage_metadata(stated: object) -> UsageMetadata:
    """The same, as a LangChain message holds it."""
    usage = stated_usage(stated)
    return {
        "input_tokens": usage.input_tokens,
        "output_tokens": usage.output_tokens,
        "total_tokens": usage.input_tokens + usage.output_tokens,
        "input_token_details": {
            "cache_read": usage.cached_tokens,
            "cache_creation": usage.cache_write_tokens,
        },
    }


def _count(stated: Any, *names: str) -> int:
    values = (stated.get(name) for name in names) if isinstance(stated, Mapping) else ()
    return next((value for value in values if isinstance(value, int) and 0 < value < 2**53), 0)
