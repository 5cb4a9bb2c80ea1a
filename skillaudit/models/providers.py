"""Build each provider's LangChain model."""

from __future__ import annotations

from typing import TYPE_CHECKING

from skillaudit.core.errors import InputError
from skillaudit.core.text import one_line
from skillaudit.models.endpoint import Endpoint
from skillaudit.models.errors import ModelUnavailableError
from skillaudit.models.model import given
from skillaudit.models.settings import ModelSettings

if TYPE_CHECKING:
    from langchain_core.language_models import BaseChatModel


def build_chat(settings: ModelSettings, endpoint: Endpoint, timeout: float) -> BaseChatModel:
    """The provider's model, with its own retries, cache and streaming off."""
    if not settings.is_hosted:
        return _other(settings, endpoint, timeout)
    if endpoint.is_providers_own and not (endpoint.key or endpoint.headers):
        raise ModelUnavailableError(
            f"{settings.spec}: there is no key. "
            f"Set {endpoint.key_variable}, or name your own server with --base-url."
        )
    from skillaudit.models.hosted.chat import HostedChat
    from skillaudit.models.hosted.sdk import Sdk

    try:
        sdk = Sdk("anthropic" if settings.provider == "anthropic" else "openai", endpoint, timeout)
    except ImportError:
        if settings.provider != "anthropic":
            raise
        raise _missing_extra(settings, "anthropic") from None
    return HostedChat(settings=settings, endpoint=endpoint, sdk=sdk, cache=False)


def _other(settings: ModelSettings, endpoint: Endpoint, timeout: float) -> BaseChatModel:
    try:
        from langchain.chat_models import init_chat_model
    except ImportError:
        raise _missing_extra(settings, "langchain") from None
    options = given(
        temperature=settings.temperature, max_tokens=settings.max_reply_tokens, base_url=settings.base_url
    )
    options |= {"timeout": timeout, "max_retries": 0, "cache": False, "disable_streaming": True}
    try:
        chat: BaseChatModel = init_chat_model(settings.name, model_provider=settings.provider, **options)
        chat.bind_tools([])
    except NotImplementedError:
        raise InputError(
            f"{settings.spec}: this provider's package cannot call tools. Use another."
        ) from None
    except Exception as error:
        # Packages raise what they like for a missing key or setting, and their words name the way out.
        raise InputError(f"{settings.spec}: {one_line(endpoint.scrub(str(error)), 400)}") from None
    return chat


def _missing_extra(settings: ModelSettings, extra: str) -> InputError:
    return InputError(
        f'{settings.spec} needs the {extra} extra. In the skillaudit checkout, run: pip install ".[{extra}]"'
    )
