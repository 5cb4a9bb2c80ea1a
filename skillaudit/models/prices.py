"""What a call costs in dollars: by the user's own prices, or else by the list that genai-prices ships."""

from collections.abc import Callable
from contextlib import suppress
from functools import lru_cache, partial
from typing import Any

from skillaudit.models.endpoint import effective_url
from skillaudit.models.results import Usage
from skillaudit.models.settings import ModelSettings, read_price

_Tariff = Callable[[Usage], float]


def priced(usage: Usage, settings: ModelSettings) -> Usage:
    """One call's usage with its dollars, where a price is known. A long prompt can have its own rate."""
    tariff = _tariff(settings, None if settings.is_local else effective_url(settings))
    return usage.model_copy(update={"dollars": tariff(usage)}) if tariff else usage


def has_price(settings: ModelSettings) -> bool:
    return priced(Usage(calls=1), settings).dollars is not None


@lru_cache(maxsize=64)
def _tariff(settings: ModelSettings, url: str | None) -> _Tariff | None:
    if settings.is_local:
        return lambda usage: 0.0
    own = dict(map(read_price, settings.prices))
    if rates := own.get(settings.spec) or own.get(settings.name) or own.get(None):
        return partial(_at_rates, rates)
    # A gateway or a mock is taken to charge what the model's maker does.
    sellers: list[dict[str, Any]] = [{"provider_api_url": url}] if url else []
    for seller in [*sellers, {"provider_id": settings.provider}, {}]:
        with suppress(LookupError):
            _as_listed(settings.name, seller, Usage())
            return partial(_as_listed, settings.name, seller)
    return None


def _at_rates(rates: tuple[float, ...], usage: Usage) -> float:
    fresh = usage.input_tokens - usage.cached_tokens - usage.cache_write_tokens
    tokens = fresh, usage.output_tokens, usage.cached_tokens, usage.cache_write_tokens
    return sum(count * rate for count, rate in zip(tokens, rates, strict=True)) / 1e6


def _as_listed(name: str, seller: dict[str, Any], usage: Usage) -> float:
    import genai_prices

    counts = genai_prices.Usage(
        input_tokens=usage.input_tokens,
        output_tokens=usage.output_tokens,
        cache_read_tokens=usage.cached_tokens,
        cache_write_tokens=usage.cache_write_tokens,
    )
    return float(genai_prices.calc_price(counts, name, **seller).total_price)
