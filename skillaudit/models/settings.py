"""Which model to call, and how."""

import json
import math
import re
from typing import Literal

from pydantic import ConfigDict, Field, field_validator

from skillaudit.core.records import Record

DEFAULT_MODEL = "local:HuggingFaceTB/SmolLM2-1.7B-Instruct"

Precision = Literal["auto", "int8", "full"]
HOSTED = ("openai", "azure_openai", "anthropic")
"""The providers that are called through their own SDKs. Any other goes through its LangChain package."""

_HEADER = re.compile(r"([A-Za-z0-9_-]+) *: *([!-~][ -~]*)")
_OUR_FIELDS = ("model", "messages", "input", "system", "tools", "stream")


class ModelSettings(Record):
    """A model and its sampling settings. It holds no API key, so it can be stored and sent to a worker."""

    model_config = ConfigDict(extra="forbid", hide_input_in_errors=True)

    spec: str = DEFAULT_MODEL
    base_url: str | None = None
    temperature: float = Field(0.3, ge=0, allow_inf_nan=False)
    timeout: float | None = Field(None, gt=0)
    """Seconds for one call. The default is 120 for a remote model, and no limit for a local one."""
    max_retries: int = Field(4, ge=0)
    requests_per_minute: float | None = Field(None, gt=0)
    max_reply_tokens: int | None = Field(None, ge=1)
    """The default suits the provider."""
    precision: Precision = "auto"
    """Local models only. `auto` is int8 where that is faster."""
    api: Literal["auto", "chat", "responses"] = "auto"
    """Which of OpenAI's. `auto` is Chat Completions, until the server asks for Responses."""
    reasoning_effort: str | None = Field(None, pattern=r"^[a-z_-]{1,20}$")
    extra_body: str | None = Field(None, repr=False)
    """A JSON object, or a dict, of fields to add to each request."""
    headers: tuple[str, ...] = Field((), exclude=True, repr=False)
    """Each is `Name: value`, where `$VARIABLE` stands for its value. They are never stored."""
    prices: tuple[str, ...] = ()
    """Each is `[MODEL=]INPUT,OUTPUT[,CACHED[,CACHE_WRITE]]`, in dollars for a million tokens."""

    @field_validator("extra_body", mode="before")
    @classmethod
    def _check_body(cls, body: object) -> str | None:
        return None if body is None else read_extra_body(body)

    @field_validator("headers")
    @classmethod
    def _check_headers(cls, headers: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(": ".join(read_header(header)) for header in headers)

    @field_validator("prices")
    @classmethod
    def _check_prices(cls, prices: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(filter(read_price, prices))

    def for_another(self, spec: str, base_url: str | None) -> "ModelSettings":
        """For a guard or a judge. Headers stay with their server, and options with their model."""
        other = self.model_copy(update={"spec": spec, "base_url": base_url})
        same_server = self.is_local or (other.provider, base_url) == (self.provider, self.base_url)
        left: dict[str, object] = {} if same_server else {"headers": ()}
        if not (self.is_local or (same_server and spec == self.spec)):
            named = tuple(price for price in self.prices if read_price(price)[0])
            left |= {"api": "auto", "reasoning_effort": None, "extra_body": None, "prices": named}
        return other.model_copy(update=left)

    @property
    def provider(self) -> str:
        return self.spec.partition(":")[0]

    @property
    def name(self) -> str:
        return self.spec.partition(":")[2]

    @property
    def is_local(self) -> bool:
        return self.provider == "local"

    @property
    def is_hosted(self) -> bool:
        return self.provider in HOSTED


def read_header(header: str) -> tuple[str, str]:
    if not (found := _HEADER.fullmatch(header.strip())):
        # It is not quoted, since it may hold a key.
        raise ValueError('write a header as "Name: value", in ASCII')
    return found[1], found[2]


def read_price(price: str) -> tuple[str | None, tuple[float, ...]]:
    """The model that a price names, if any, and its four rates. Cached tokens default to the input's."""
    model, _, numbers = price.rpartition("=")
    try:
        rates = [float(number.strip().removeprefix("$")) for number in numbers.split(",")]
    except ValueError:
        rates = []
    if not 2 <= len(rates) <= 4 or not all(0 <= rate < math.inf for rate in rates):
        raise ValueError("write a price as INPUT,OUTPUT in dollars for a million tokens, such as 2.5,10")
    return model.strip() or None, (*rates, rates[0], rates[0])[:4]


def read_extra_body(body: object) -> str:
    """The fields as JSON, spelled one way."""
    try:
        fields = json.loads(body) if isinstance(body, str) else body
        spelled = json.dumps(fields, sort_keys=True, allow_nan=False)
    except (ValueError, TypeError, RecursionError):
        fields = None
    if not isinstance(fields, dict):
        raise ValueError('write the extra fields as one JSON object, such as {"top_p": 0.9}')
    if taken := [name for name in _OUR_FIELDS if name in fields]:
        raise ValueError(f'skillaudit sets "{taken[0]}" itself. Leave it out')
    return spelled
