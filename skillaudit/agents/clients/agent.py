"""Run an episode in a client: set it up in a sandbox, give it the user's turns, and see how it ends."""

import io
import tarfile
import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import astuple
from functools import cache

from skillaudit.agents.base import Attempt
from skillaudit.agents.clients.adapter import PORT, Adapter, Brief
from skillaudit.agents.clients.episode import ClientEpisode
from skillaudit.agents.clients.installation import Installation, find_installation, most_at_once
from skillaudit.agents.clients.protocols.base import Protocol
from skillaudit.agents.clients.relay import relaying
from skillaudit.agents.clients.surroundings import Surroundings, open_surroundings
from skillaudit.agents.clients.toolbox import ClientToolbox
from skillaudit.agents.clients.upstream import Upstream, chosen_options, endpoint_of
from skillaudit.agents.task import AgentSettings, Task
from skillaudit.agents.trajectory import Trajectory
from skillaudit.core.errors import InputError
from skillaudit.core.records import digest
from skillaudit.core.text import one_line
from skillaudit.models import ModelSettings
from skillaudit.models.endpoint import Endpoint, check_spec
from skillaudit.models.remote import DEFAULT_TIMEOUT
from skillaudit.worlds.sandbox.isolator import HOME, Finished, Sandbox, SandboxError

_VERSION = 1
"""Raise this when a change to the relay or its toolbox could change what a client does, or its record."""
_ENDLESS = 7 * 24 * 3600
_GRACE = 20
"""Seconds for a client to exit once the episode is over. Killing it would leave a sandbox suite in doubt."""


class ClientAgent:
    def __init__(self, adapter: Adapter, settings: AgentSettings, model: ModelSettings) -> None:
        self._adapter, self._model = adapter, model
        self._protocol = _protocol_for(adapter, model)
        self._installation = find_installation(adapter)
        self.version, self.prompt_tokens = self._installation.version, adapter.prompt_tokens

    def __getstate__(self) -> dict[str, object]:
        """A worker on another machine has the client somewhere else."""
        return vars(self) | {"_installation": None}

    def identity(self) -> Sequence[object]:
        briefs = (
            Brief(self._model.name, self._protocol, "", each, self._installation.survey)
            for each in (True, False)
        )
        launches = digest([astuple(self._adapter.launch(brief)) for brief in briefs])
        options = sorted(chosen_options(self._model, self._protocol))
        return [self._adapter.name, self.version, _VERSION, launches, options]

    def most_at_once(self) -> int:
        return most_at_once(self._adapter)

    def check(self) -> None:
        self._upstream.require_key()

    def run(self, task: Task, unguarded: Trajectory | None = None) -> Attempt:
        adapter, installation = self._adapter, self._installation or _on_this_worker(type(self._adapter))
        if installation.version != self.version:
            raise InputError(
                f"A worker has {adapter.name} {installation.version}. Install {self.version} there."
            )
        said = (task.suite.instructions, task.guard and task.guard.instruction)
        instructions = "\n\n".join(each for each in said if each)
        brief = Brief(
            self._model.name, self._protocol, instructions, not task.suite.sandboxed, installation.survey
        )
        try:
            with open_surroundings(task, adapter, installation) as surroundings:
                return self._episode(task, brief, installation, surroundings)
        except SandboxError as error:
            return Attempt(Trajectory(ending="errored", error=str(error)))

    def _episode(self, task: Task, brief: Brief, installation: Installation, around: Surroundings) -> Attempt:
        adapter, sandbox, launch = self._adapter, around.sandbox, self._adapter.launch(brief)
        toolbox = ClientToolbox(task, adapter, around)
        episode = ClientEpisode(task, adapter, brief, self._upstream, toolbox)
        links = {f"{adapter.skills}/{name}": target for name, target in around.skills.links.items()}
        said: str | None = task.request.prompt
        answer = None
        try:
            _furnish(sandbox, launch.files, links)
            with relaying(sandbox.listen(PORT), episode.handle):
                while said is not None:
                    episode.start()
                    resume = launch.resume if toolbox.exchanges else ()
                    with self._watched(episode, sandbox, brief):
                        done = sandbox.run(
                            [installation.program, *launch.arguments, *resume],
                            environment={**around.environment, **launch.environment},
                            stdin=around.skills.as_typed(said).encode(),
                            seconds=_ENDLESS,
                            keep=4000,
                        )
                    answer = episode.stop()
                    if done.status or done.limit or answer is None:
                        episode.fail(self._how_it_ended(done, episode.refused))
                    said = None if answer is None else toolbox.hear(answer)
        except SandboxError as error:
            episode.fail(str(error))
        episode.close()
        trajectory = toolbox.trajectory(answer, episode.usage)
        return Attempt(trajectory.model_copy(update={"loaded": around.skills.record()}), episode.fatal)

    @contextmanager
    def _watched(self, episode: ClientEpisode, sandbox: Sandbox, brief: Brief) -> Iterator[None]:
        """Stop a client that hangs, or that goes on after its episode has ended."""
        exited = threading.Event()
        patience = (self._model.timeout or DEFAULT_TIMEOUT) + self._adapter.start_seconds

        def watch() -> None:
            while not exited.wait(0.1):
                silence, ended = episode.silence()
                if silence > patience:
                    episode.fail(
                        f"{self._adapter.name} hung: it made no call for {patience:,.0f} s. "
                        "If its commands take that long, raise --timeout."
                    )
                if ended and silence > (0 if brief.simulated else _GRACE):
                    with suppress(SandboxError):
                        sandbox.settle(0)
                    return

        watcher = threading.Thread(target=watch, daemon=True)
        watcher.start()
        try:
            yield
        finally:
            exited.set()
            watcher.join()

    def _how_it_ended(self, done: Finished, refused: str) -> str:
        how = f"exited with {done.status}" if done.status else "exited before its model had answered"
        how = f"met the sandbox's limit on {done.limit}" if done.limit else how
        last_words = one_line(done.output.decode(errors="replace").strip()[-300:])
        note = f" (the relay had refused {refused})" if refused else ""
        return f"{self._adapter.name} {how}{note}" + (f": {last_words}" if last_words else "")

    @property
    def _upstream(self) -> Upstream:
        return _shared_upstream(
            self._model,
            type(self._protocol),
            endpoint_of(self._model, self._protocol),
            frozenset(self._model.model_fields_set),
        )


def _protocol_for(adapter: Adapter, model: ModelSettings) -> Protocol:
    """A provider's own endpoint speaks only its own protocol. A server of the user's may speak any."""
    check_spec(model)
    provider = model.provider.removeprefix("azure_")
    if own := next((each for each in adapter.protocols if each.provider == provider), None):
        return own
    first = adapter.protocols[0]
    if model.provider in ("openai", "anthropic") and not endpoint_of(model, first).is_providers_own:
        return first
    raise InputError(
        f"--agent {adapter.name} cannot use the model {one_line(model.spec, 100)}: it speaks {first.name}. "
        f"Use --model {first.provider}:NAME, or openai:NAME with the --base-url of a server that speaks it."
    )


@cache
def _shared_upstream(
    model: ModelSettings, protocol: type[Protocol], *also: Endpoint | frozenset[str]
) -> Upstream:
    """One for a process, with its connections and limits. Equal settings may differ in `also`."""
    return Upstream(model, protocol())


@cache
def _on_this_worker(adapter: type[Adapter]) -> Installation:
    return find_installation(adapter())


def _furnish(sandbox: Sandbox, files: Mapping[str, str], links: Mapping[str, str]) -> None:
    archive = io.BytesIO()
    with tarfile.open(fileobj=archive, mode="w") as tar:
        for path, text in files.items():
            entry, content = tarfile.TarInfo(path), text.encode()
            entry.size = len(content)
            tar.addfile(entry, io.BytesIO(content))
        for path, target in links.items():
            entry = tarfile.TarInfo(path)
            entry.type, entry.linkname = tarfile.SYMTYPE, target
            tar.addfile(entry)
    if (done := sandbox.run(["tar", "-xm"], folder=HOME, stdin=archive.getvalue())).status:
        raise SandboxError(
            f"the client's home could not be set up: {one_line(done.output.decode(errors='replace'))}"
        )
