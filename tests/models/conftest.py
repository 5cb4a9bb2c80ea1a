from contextlib import ExitStack

import pytest

from skillaudit.models import ModelSettings, connect, remote
from tests.support.server import ScriptedServer


@pytest.fixture
def served(monkeypatch):
    """A model whose server gives these responses in turn, and then repeats the last."""
    monkeypatch.setattr(remote, "FIRST_DELAY", 0.002)
    with ExitStack() as stack:

        def start(*responses, provider="openai", name="m", url="{}", **settings):
            def script(chat):
                response = responses[min(len(server.requests), len(responses)) - 1]
                return response(chat) if callable(response) else response

            server = stack.enter_context(ScriptedServer(script, answer_probe=False))
            spec, base_url = f"{provider}:{name}", url.format(server.url, port=server.port)
            return connect(ModelSettings(spec=spec, base_url=base_url, **settings)), server

        yield start


@pytest.fixture
def other_provider(serve, monkeypatch):
    """Stands LangChain's OpenAI package in for that of `together:`, on a scripted server."""
    from langchain import chat_models

    build = chat_models.init_chat_model

    def start(script):
        server = serve(script)
        monkeypatch.setenv("TOGETHER_BASE_URL", server.url)
        place = {"model_provider": "openai", "base_url": server.url, "api_key": "none"}
        monkeypatch.setattr(chat_models, "init_chat_model", lambda name, **rest: build(name, **rest | place))
        return server

    return start
