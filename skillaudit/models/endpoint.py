"""Work out where a model's calls go and with which key, and describe that without any secret."""

import os
import re
from base64 import b64encode
from dataclasses import dataclass, field
from importlib.util import find_spec
from urllib.parse import parse_qsl, quote, unquote, urlencode, urlsplit

from skillaudit.core.errors import InputError, suggest
from skillaudit.core.records import digest
from skillaudit.core.text import one_line
from skillaudit.models.settings import ModelSettings

KEY_VARIABLE = "SKILLAUDIT_API_KEY"

REMOTE_VERSION = 2
"""Raise this with any change to what is sent to a remote model, or to how its replies are read."""

_OWN_URLS = {"openai": "https://api.openai.com/v1", "anthropic": "https://api.anthropic.com"}
_TAKE_BASE_URL = ("openai", "anthropic", "ollama")
_URL_VARIABLES = {
    "anthropic": ("ANTHROPIC_BASE_URL", "ANTHROPIC_API_URL"),
    "azure_ai": ("AZURE_AI_ENDPOINT",),
    "azure_openai": ("AZURE_OPENAI_ENDPOINT",),
    "ollama": ("OLLAMA_HOST",),
}
# LangChain's own table is too slow to import for a cached run. A provider missing here is accepted
# once its `langchain_NAME` package is installed.
_PROVIDERS = frozenset(
    {"local", "openai", "anthropic", "anthropic_bedrock", "azure_ai", "azure_openai", "bedrock"}
    | {"bedrock_converse", "cohere", "deepseek", "fireworks", "google_anthropic_vertex", "google_genai"}
    | {"google_vertexai", "groq", "huggingface", "ibm", "mistralai", "nvidia", "ollama", "openrouter"}
    | {"perplexity", "together", "upstage", "xai"}
)
_SECRET_NAME = re.compile("key|token|secret|sig|pass|auth|code|credential", re.IGNORECASE)
_SECRET_VARIABLE = re.compile("_(KEY|TOKEN|SECRET|PASSWORD)$")
_PUBLIC_PARAMETER = "api-version"


@dataclass(frozen=True)
class Endpoint:
    """A remote model's address and key. `url` is None where the provider's package chooses it."""

    url: str | None = field(repr=False)
    key: str | None = field(repr=False)
    key_variable: str
    is_providers_own: bool

    def scrub(self, text: str) -> str:
        """The text without any key or password that a server or a library may have echoed."""
        parts = urlsplit(self.url or "")
        login = unquote(f"{parts.username}:{parts.password or ''}") if parts.username else ""
        secrets = [
            self.key,
            unquote(parts.password or parts.username or ""),
            b64encode(login.encode()).decode(),
        ]
        secrets += [value for name, value in parse_qsl(parts.query) if name != _PUBLIC_PARAMETER]
        secrets += [v.strip() for n, v in os.environ.items() if _SECRET_VARIABLE.search(n) and len(v) >= 8]
        for secret in sorted(filter(None, secrets), key=len, reverse=True):
            pattern = "|".join(map(re.escape, (secret, quote(secret, safe=""), secret.replace("/", "\\/"))))
            # A placeholder such as "x" must not blank out the letters of other words.
            text = re.sub(pattern if len(secret) >= 8 else rf"(?<!\w)(?:{pattern})(?!\w)", "[secret]", text)
        # OpenAI echoes a refused key with its middle starred out.
        return re.sub(r"\bsk-[\w*-]{8,}", "[secret]", text)


def identity(settings: ModelSettings) -> dict[str, object]:
    """Everything about the model that can change a reply, and no secret."""
    check_spec(settings)
    described: dict[str, object] = {
        "spec": settings.spec,
        "temperature": settings.temperature,
        "max_reply_tokens": settings.max_reply_tokens,
    }
    if settings.is_local:
        from skillaudit.models.local.identity import identity as local_identity

        return {**described, **local_identity(settings)}
    url = _effective_url(settings)
    described |= {"endpoint": url and public_url(url), "version": REMOTE_VERSION}
    # A parameter may choose the deployment, or be a secret under an unusual name: a hash serves both.
    if query := [pair for pair in parse_qsl(urlsplit(url or "").query) if not _SECRET_NAME.search(pair[0])]:
        described["query"] = digest(sorted(query))
    return described


def public_settings(settings: ModelSettings) -> ModelSettings:
    """The settings as they may be stored or shown."""
    if not settings.base_url:
        return settings
    return settings.model_copy(update={"base_url": public_url(_checked(settings.base_url, "--base-url"))})


def public_url(url: str) -> str:
    """The URL without its login, and without any parameter that could be a secret."""
    parts = urlsplit(url)
    query = urlencode([pair for pair in parse_qsl(parts.query) if pair[0] == _PUBLIC_PARAMETER])
    host = parts.netloc.rpartition("@")[2]
    return parts._replace(netloc=host, path=parts.path.rstrip("/"), query=query, fragment="").geturl()


def check_spec(settings: ModelSettings) -> None:
    """Refuse a spec that names no model or no known provider."""
    place, provider = f'The model "{one_line(settings.spec, 100)}"', settings.provider
    if not provider or not settings.name.strip() or not settings.spec.isprintable():
        raise InputError(
            f"{place} is not of the form PROVIDER:NAME. "
            "Use local:HUB_ID_OR_FOLDER, openai:NAME, anthropic:NAME or another LangChain provider."
        )
    if provider not in _PROVIDERS and not (provider.isidentifier() and find_spec(f"langchain_{provider}")):
        raise InputError(
            f"{place} names an unknown provider. {suggest(provider, _PROVIDERS)} "
            "For any OpenAI-compatible server, use openai:NAME with --base-url."
        )


def resolve(settings: ModelSettings) -> Endpoint:
    """A remote model's endpoint. A provider's own key goes to that provider's own host and nowhere else."""
    url, own_url = _effective_url(settings), _OWN_URLS.get(settings.provider)
    is_own = own_url is None or urlsplit(url or "")[:2] == urlsplit(own_url)[:2]
    variable = f"{settings.provider.upper()}_API_KEY" if is_own else KEY_VARIABLE
    if own_url and settings.base_url and not os.environ.get(variable):
        variable = KEY_VARIABLE
    key = os.environ.get(variable, "").strip() or None
    if key and not (key.isascii() and key.isprintable()):
        raise InputError(f"{variable} holds a character that no API key has. Set it again.")
    return Endpoint(url, key, variable, is_own)


def _effective_url(settings: ModelSettings) -> str | None:
    provider = settings.provider
    if settings.base_url:
        if provider not in _TAKE_BASE_URL:
            raise InputError(
                f"--base-url does not apply to {provider}: models. "
                f"Leave it out, or use openai:{settings.name} if the server is OpenAI-compatible."
            )
        return _checked(settings.base_url, "--base-url")
    usual = (f"{provider.upper()}_BASE_URL", f"{provider.upper()}_API_BASE")
    for variable in _URL_VARIABLES.get(provider, usual):
        if url := os.environ.get(variable):
            is_bare_host = variable == "OLLAMA_HOST" and "://" not in url
            return _checked(f"http://{url}" if is_bare_host else url, variable)
    return _OWN_URLS.get(provider)


def _checked(url: str, place: str) -> str:
    url = url.strip()
    try:
        parts = urlsplit(url)
        valid = parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0
        (parts.hostname or "").encode("idna")
    except ValueError:
        valid = False
    if not valid or " " in url or not url.isprintable():
        # The URL is not quoted, since the password in a malformed one cannot be found and removed.
        raise InputError(
            f"{place} is not an http or https URL. It should look like http://localhost:8000/v1."
        )
    return url
