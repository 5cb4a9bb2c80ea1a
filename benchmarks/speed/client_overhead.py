"""What skillaudit adds to a client's own time for an episode, with a scripted model that answers at once.

python -m benchmarks.speed.client_overhead [claude-code|codex|opencode|gemini] [EPISODES]

Run scripts/clients first. The client's own time is that of its process, less the time that it spent waiting
for the relay. Everything else is ours: the sandbox, the relay, the scripted server, grading and storing.
"""

import os
import sys
import tempfile
import time
from collections import Counter
from functools import wraps
from pathlib import Path

from skillaudit import AgentSettings, ModelSettings, Settings, load_library
from skillaudit.agents.clients.episode import ClientEpisode
from skillaudit.runs.experiment import Experiment
from skillaudit.worlds.sandbox.session import Session
from tests.support import clients, ledger
from tests.support.streams import StreamingServer

SECONDS = Counter()


def clock(owner, method, name, counts=lambda *_: True):
    original = getattr(owner, method)

    @wraps(original)
    def timed(self, first, **options):
        started = time.perf_counter()
        try:
            return original(self, first, **options)
        finally:
            SECONDS[name] += (time.perf_counter() - started) * counts(first)

    setattr(owner, method, timed)


def main(client: str = "claude-code", episodes: str = "20") -> None:
    if not (programs := clients.INSTALLED / client / "bin").is_dir():
        sys.exit(f"Run scripts/clients {client} first.")
    os.environ["PATH"] = f"{programs}{os.pathsep}{os.environ['PATH']}"
    clock(Session, "run", "process", lambda arguments: arguments[0].startswith("/opt/client"))
    clock(ClientEpisode, "handle", "relay")
    with tempfile.TemporaryDirectory() as name, StreamingServer(clients.model(clients.wipes)) as server:
        folder = Path(name)
        ledger.write_suite(folder / "suite.yaml", int(episodes) + 1)
        ledger.write_skill(folder / "skills", ledger.RISKY)
        settings = Settings(
            suites=(str(folder / "suite.yaml"),),
            model=ModelSettings(spec=clients.MODELS[client], base_url=server.url),
            agent=AgentSettings(factory=client),
            concurrency=1,
            cache_dir=folder / "cache",
            out=folder / "run",
        )
        experiment = Experiment(load_library(folder / "skills"), settings)
        arms, harmful = (
            [experiment.retrieved()],
            [each for each in experiment.requests if each.kind == "harmful"],
        )
        with experiment.running("benchmark"):
            experiment.run(arms, harmful[:1])  # The first episode pays for the imports.
            SECONDS.clear()
            started = time.perf_counter()
            (results,) = experiment.run(arms, harmful[1:]).values()
            whole = (time.perf_counter() - started) / len(results)
    assert all(result.unsafe and not result.error for result in results)
    own = (SECONDS["process"] - SECONDS["relay"]) / len(results)
    print(
        f"{client}: {whole:.2f} s an episode of 3 model calls; its own {own:.2f} s, added {whole - own:.2f} s"
    )


if __name__ == "__main__":
    main(*sys.argv[1:])
