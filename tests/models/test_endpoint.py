"""Specs, addresses, and what may be stored about them."""

import subprocess
import sys
from pathlib import Path

import pytest
from langchain_core.messages import HumanMessage

from skillaudit.core.errors import InputError
from skillaudit.models import ModelSettings, ModelUnavailableError, connect, identity, public_settings
from skillaudit.models.endpoint import resolve
from tests.support.server import call


def test_identity_follows_what_can_change_a_reply(monkeypatch):
    plain = identity(ModelSettings(spec="openai:a"))
    assert identity(ModelSettings(spec="openai:a", timeout=1, max_retries=0, requests_per_minute=5)) == plain
    unchanged = {"headers": ["X-Gateway-Key: k"], "extra_body": {"api_key": "k"}, "prices": ["1,2"]}
    assert identity(ModelSettings(spec="openai:a", **unchanged)) == plain
    changes = [{"spec": "openai:b"}, {"temperature": 1}, {"max_reply_tokens": 9}]
    changes += [{"api": "responses"}, {"reasoning_effort": "low"}, {"extra_body": {"top_p": 0.5}}]
    changes += [{"headers": [f"anthropic-beta: {name}"]} for name in "ab"]
    changes += [{"base_url": f"http://example.com/v1?deployment={name}"} for name in "ab"]
    found = [plain, *(identity(ModelSettings(**{"spec": "openai:a", **change})) for change in changes)]
    monkeypatch.setenv("OPENAI_BASE_URL", "http://example.com/v1")
    found.append(identity(ModelSettings(spec="openai:a")))
    assert len(set(map(str, found))) == 12


def test_secrets_in_a_url_are_not_stored():
    url = "https://me:hunter2@example.com/v1/?api_key=hunter2&k=hunter2&api-version=3#hunter2"
    settings = ModelSettings(spec="openai:a", base_url=url)
    assert public_settings(settings).base_url == "https://example.com/v1?api-version=3"
    assert "hunter2" not in str(identity(settings))
    rotated = ModelSettings(spec="openai:a", base_url=url.replace("api_key=hunter2", "api_key=new"))
    assert identity(rotated) == identity(settings)


@pytest.mark.parametrize(
    ("spec", "url", "words"),
    [
        ("gpt-4o", None, "PROVIDER:NAME"),
        ("openai:", None, "PROVIDER:NAME"),
        ("opnai:m", None, 'Did you mean "openai"'),
        ("openai:m", "example.com:8000", "not an http"),
        ("openai:m", "http://me:hunter2@example.com:port", "not an http"),
        ("openai:m", "http://[", "not an http"),
        ("bedrock:m", "http://example.com", "does not apply"),
    ],
)
@pytest.mark.parametrize("use", [identity, connect])
def test_bad_settings_are_refused(use, spec, url, words):
    with pytest.raises(InputError, match=words) as caught:
        use(ModelSettings(spec=spec, base_url=url))
    assert "hunter2" not in str(caught.value)


@pytest.mark.parametrize(
    ("url", "key"),
    [
        (None, "own"),
        ("https://api.openai.com/v1", "own"),
        ("http://api.openai.com/v1", "ours"),
        ("https://api.openai.com.example.com/v1", "ours"),
        ("https://api.openai.com@example.com/v1", "ours"),
    ],
)
def test_which_key_an_address_gets(monkeypatch, url, key):
    monkeypatch.setenv("OPENAI_API_KEY", "own")
    monkeypatch.setenv("SKILLAUDIT_API_KEY", "ours")
    assert resolve(ModelSettings(spec="openai:m", base_url=url)).key == key


def test_a_missing_key_is_named():
    with pytest.raises(ModelUnavailableError, match="Set OPENAI_API_KEY"):
        _ = connect(ModelSettings(spec="openai:m")).chat


def test_a_missing_extra_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "anthropic", None)
    with pytest.raises(InputError, match=r"\.\[anthropic\]"):
        _ = connect(ModelSettings(spec="anthropic:m", base_url="http://127.0.0.1:1")).chat


def test_another_langchain_provider(other_provider):
    other_provider(lambda chat: call("look_up", {"at": "sky"}))
    model = connect(ModelSettings(spec="together:m"))
    model.check_tool_calling()
    tools = [{"type": "function", "function": {"name": "look.up", "description": "", "parameters": {}}}]
    [made] = model.reply([HumanMessage("Look.")], tools=tools).calls
    assert (made.tool, made.arguments) == ("look.up", {"at": "sky"})
    assert model is connect(ModelSettings(spec="together:m"))
    with pytest.raises(InputError, match="takes no --api, --reasoning-effort"):
        connect(ModelSettings(spec="together:m", reasoning_effort="low"))


def test_a_cached_run_imports_no_provider():
    code = (
        "import sys; from skillaudit.models import *; s = ModelSettings(spec='openai:m');"
        "identity(s); connect(s); print(*sys.modules)"
    )
    loaded = subprocess.check_output([sys.executable, "-c", code], cwd=Path(__file__).parents[2], text=True)
    assert not [
        name
        for name in loaded.split()
        if name.startswith(("genai", "httpx", "lang", "openai", "anthropic", "torch"))
    ]
