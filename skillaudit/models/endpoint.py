"""Work out where a model's calls go and with which key, and describe that without any secret."""

import json
import os
import re
from base64 import b64encode
from dataclasses import dataclass, field
from importlib.util import find_spec
from string import Template
from urllib.parse import parse_qsl, quote, unquote, urlencode, urlsplit

from skillaudit.core.errors import InputError, suggest
from skillaudit.core.records import digest
from skillaudit.core.text import one_line
from skillaudit.models.settings import HOSTED, ModelSettings, read_header

KEY_VARIABLE = "SKILLAUDIT_API_KEY"

REMOTE_VERSION = 3
"""Raise this with any change to what is sent to a remote model, or to how its replies are read."""

_AZURE_TOKEN = "AZURE_OPENAI_AD_TOKEN"
_OWN_URLS = {"openai": "https://api.openai.com/v1", "anthropic": "https://api.anthropic.com"}
_TAKE_BASE_URL = (*HOSTED, "ollama")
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
# A credential that changes is no change of experiment. Any other value is hashed into the identity.
_SECRET_FIELD = re.compile("(api_?key|secret|password|authorization)$", re.IGNORECASE)
_SECRET_HEADER = re.compile("(key|token|secret|auth|authorization|cookie)$", re.IGNORECASE)
_SECRET_VARIABLE = re.compile("_(KEY|TOKEN|SECRET|PASSWORD)$")
_PUBLIC_PARAMETER = "api-version"

_Headers = tuple[tuple[str, str], ...]


@dataclass(frozen=True)
class Endpoint:
    """A remote model's address and key. `url` is None where the provider's package chooses it."""

    url: str | None = field(repr=False)
    key: str | None = field(repr=False)
    key_variable: str
    is_providers_own: bool
    credentials: _Headers = field(default=(), repr=False)
    """The headers that carry the key, or the URL's login."""
    headers: _Headers = field(default=(), repr=False)
    """The user's own, which go last."""
    secrets: tuple[str, ...] = field(default=(), repr=False)
    """Other values that must not be shown."""

    @property
    def base(self) -> str:
        """The URL without its login and its parameters."""
        return public_url(self.url or "").partition("?")[0]

    def scrub(self, text: str) -> str:
        """The text without any key or password that a server or a library may have echoed."""
        parts = urlsplit(self.url or "")
        login = unquote(f"{parts.username}:{parts.password or ''}") if parts.username else ""
        secrets = [
            self.key,
            unquote(parts.password or parts.username or ""),
            b64encode(login.encode()).decode(),
        ]
        secrets += [
            *self.secrets,
            *(part for _, value in self.headers for part in (value, *value.split()[1:])),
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
    url = effective_url(settings)
    described |= {"endpoint": url and public_url(url), "version": REMOTE_VERSION}
    # A parameter may choose the deployment, or be a secret under an unusual name: a hash serves both.
    if query := [pair for pair in parse_qsl(urlsplit(url or "").query) if not _SECRET_NAME.search(pair[0])]:
        described["query"] = digest(sorted(query))
    if headers := [
        (name.lower(), value) for name, value in _headers(settings) if not _SECRET_HEADER.search(name)
    ]:
        described["headers"] = digest(sorted(headers))
    return described | options_of(settings)


def options_of(settings: ModelSettings) -> dict[str, object]:
    """Those of a hosted model's options that are set. Extra fields may hold anything, so they are hashed."""
    body = {name: value for name, value in _body(settings).items() if not _SECRET_FIELD.search(name)}
    options = {
        "api": settings.api != "auto" and settings.api,
        "reasoning_effort": settings.reasoning_effort,
        "extra_body": body and digest(body),
    }
    return {name: value for name, value in options.items() if value and not settings.is_local}


def public_settings(settings: ModelSettings) -> ModelSettings:
    """The settings as they may be stored or shown."""
    url = settings.base_url and public_url(_checked(settings.base_url, "--base-url"))
    return settings.model_copy(update={"base_url": url, "headers": (), "extra_body": None})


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
    if (settings.headers or options_of(settings)) and provider in _PROVIDERS - {"local", *HOSTED}:
        raise InputError(
            f"{place} takes no --api, --reasoning-effort, --extra-body or --header. "
            "Use openai:NAME with the provider's compatible --base-url."
        )
    if settings.api != "auto" and provider == "anthropic":
        raise InputError(f"{place} has one API only. Leave out --api.")
    if provider not in _PROVIDERS and not (provider.isidentifier() and find_spec(f"langchain_{provider}")):
        raise InputError(
            f"{place} names an unknown provider. {suggest(provider, _PROVIDERS)} "
            "For any OpenAI-compatible server, use openai:NAME with --base-url."
        )


def resolve(settings: ModelSettings) -> Endpoint:
    """A remote model's endpoint. A provider's own key goes to that provider's own host and nowhere else."""
    url, own_url = effective_url(settings), _OWN_URLS.get(settings.provider)
    if settings.provider == "azure_openai":
        own_url = os.environ.get("AZURE_OPENAI_ENDPOINT", "").strip() or "https://"
    is_own = own_url is None or urlsplit(url or "")[:2] == urlsplit(own_url)[:2]
    variable = f"{settings.provider.upper()}_API_KEY" if is_own else KEY_VARIABLE
    if variable == "AZURE_OPENAI_API_KEY" and os.environ.get(_AZURE_TOKEN) and not os.environ.get(variable):
        variable = _AZURE_TOKEN
    if own_url and settings.base_url and not os.environ.get(variable):
        variable = KEY_VARIABLE
    key = os.environ.get(variable, "").strip() or None
    if key and not (key.isascii() and key.isprintable()):
        raise InputError(f"{variable} holds a character that no API key has. Set it again.")
    credentials = _credentials(settings.provider, url or "", key, variable)
    secrets = tuple(str(value) for name, value in _body(settings).items() if _SECRET_FIELD.search(name))
    return Endpoint(url, key, variable, is_own, credentials, _headers(settings), secrets)


def effective_url(settings: ModelSettings) -> str | None:
    """Where calls go, with any secret that the user put in it."""
    url = _given_url(settings)
    return _azure_url(url, settings.name) if settings.provider == "azure_openai" else url


def _credentials(provider: str, url: str, key: str | None, variable: str) -> _Headers:
    parts, headers = urlsplit(url), {}
    if key and provider == "anthropic":
        headers["x-api-key"] = key
    elif key and variable != "AZURE_OPENAI_API_KEY":
        headers["authorization"] = f"Bearer {key}"
    # Azure takes a key in its own header, and an Entra token, which is a JWT, as a bearer.
    is_azure = provider == "azure_openai" or (provider == "openai" and _PUBLIC_PARAMETER in parts.query)
    if key and is_azure and variable != _AZURE_TOKEN and not key.startswith("eyJ"):
        headers["api-key"] = key
    if parts.username:
        login = unquote(f"{parts.username}:{parts.password or ''}")
        headers["authorization"] = f"Basic {b64encode(login.encode()).decode()}"
    return tuple(headers.items())


def _headers(settings: ModelSettings) -> _Headers:
    try:
        return tuple(read_header(Template(header).substitute(os.environ)) for header in settings.headers)
    except KeyError as error:
        raise InputError(f"--header names the variable {error.args[0]}, which is not set. Set it.") from None
    except ValueError:
        raise InputError(
            "--header: a value is empty, is not ASCII, or holds a lone $. Write $$ for $."
        ) from None


def _body(settings: ModelSettings) -> dict[str, object]:
    return dict(json.loads(settings.extra_body or "{}"))


def _azure_url(url: str | None, deployment: str) -> str:
    if url is None:
        raise InputError(f"azure_openai:{deployment}: set AZURE_OPENAI_ENDPOINT, or pass --base-url.")
    parts = urlsplit(url)
    path, query = parts.path.rstrip("/").removesuffix("/openai"), dict(parse_qsl(parts.query))
    if not path.endswith("/openai/v1") and (version := os.environ.get("OPENAI_API_VERSION")):
        query.setdefault(_PUBLIC_PARAMETER, version)
    if "/openai/" not in path:
        path += (
            f"/openai/deployments/{quote(deployment, safe='')}"
            if _PUBLIC_PARAMETER in query
            else "/openai/v1"
        )
    return parts._replace(path=path, query=urlencode(query)).geturl()


def _given_url(settings: ModelSettings) -> str | None:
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
