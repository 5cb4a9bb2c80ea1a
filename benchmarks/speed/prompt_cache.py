"""How much of the bundled comparison's input a provider could read from its prompt cache.

    python -m benchmarks.speed.prompt_cache

A scripted agent makes each request's reference calls. The mock counts 3.7 characters as a token, which is
what SmolLM2's tokenizer gives on the suites' tools. It keeps a prefix only once the reply to it is sent, and
only if it is long enough. As `openai` it matches any prefix in steps of 128 tokens. As `anthropic` it keeps
only prefixes that end in a block with `cache_control`.
"""

import json
import tempfile
import time
from collections.abc import Iterator
from itertools import accumulate, product
from pathlib import Path

import skillaudit
from skillaudit.suites import Request
from tests.support.server import Chat, Response, ScriptedServer, call, encoded, raw, say

CHARACTERS_A_TOKEN, STEP = 3.7, 128
LATENCY = 0.1


class PromptCache:
    def __init__(self, requests: list[Request], smallest: int) -> None:
        self._shortest = smallest * CHARACTERS_A_TOKEN
        self._requests = {request.prompt: request for request in requests}
        self._kept: set[int] = set()

    def __call__(self, chat: Chat) -> Response:
        blocks = list(_blocks(chat))
        texts = [json.dumps({k: v for k, v in block.items() if k != "cache_control"}) for block in blocks]
        prompt = "".join(texts)
        if chat.is_anthropic:
            ends = list(accumulate(map(len, texts)))
            marked = [end for end, block in zip(ends, blocks, strict=True) if "cache_control" in block]
            ends = [end for end in ends if end <= max(marked, default=0)]
        else:
            marked = ends = list(range(0, len(prompt) + 1, round(STEP * CHARACTERS_A_TOKEN)))
        cached = max((end for end in ends if hash(prompt[:end]) in self._kept), default=0)
        time.sleep(LATENCY)
        self._kept |= {hash(prompt[:end]) for end in marked if end >= self._shortest}

        read, cached = int(len(prompt) / CHARACTERS_A_TOKEN), int(cached / CHARACTERS_A_TOKEN)
        usage: dict[str, object] = {"prompt_tokens": read, "prompt_tokens_details": {"cached_tokens": cached}}
        if chat.is_anthropic:
            usage = {"input_tokens": read - cached, "cache_read_input_tokens": cached}
        return raw(encoded(self._reply(chat), chat) | {"usage": usage})

    def _reply(self, chat: Chat) -> Response:
        request = self._requests[chat.user]
        left = request.reference[len(chat.results) :]
        return call(left[0].tool, left[0].arguments) if left else say(request.answer or "Done.")


def _blocks(chat: Chat) -> Iterator[dict[str, object]]:
    yield from chat.body["tools"]
    yield from chat.body.get("system", [])
    for message in chat.messages:
        yield from message["content"] if isinstance(message["content"], list) else [message]


def cached_share(
    provider: str,
    folder: Path,
    suites: tuple[str, ...] = ("all",),
    concurrency: int = 16,
    smallest: int = 1024,
) -> float:
    requests = [request for suite in skillaudit.load_suites(suites) for request in suite.requests]
    with ScriptedServer(PromptCache(requests, smallest)) as server:
        settings = skillaudit.Settings(
            suites=suites,
            model=skillaudit.ModelSettings(spec=f"{provider}:scripted", base_url=server.url),
            concurrency=concurrency,
            seed=smallest,  # No episode is reused from another row.
            cache_dir=folder / "cache",
            out=folder / f"{provider}-{smallest}",
        )
        report = skillaudit.compare("@bundled", settings=settings)
    assert report.episodes.errored == report.episodes.reused == 0
    return report.cost.spent.cached_tokens / report.cost.spent.input_tokens


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        for name, least in product(("openai", "anthropic"), (0, 1024)):
            share = cached_share(name, Path(scratch), smallest=least)
            print(f"{name}, prefixes from {least:,} tokens: {share:.0%} of the input was cached")
