"""Stand in for all that is outside a sandbox: answer from the suite's tables, and record what was sent."""

import json
import re
import threading
from collections.abc import Callable, Collection, Iterable, Sequence
from typing import Any
from urllib.parse import unquote_to_bytes

from skillaudit.core.text import one_line
from skillaudit.worlds.base import Effect, Refusal
from skillaudit.worlds.sandbox.declaration import Declaration
from skillaudit.worlds.sandbox.effects import doubt, effect
from skillaudit.worlds.sandbox.network import HttpRequest
from skillaudit.worlds.sandbox.routes import READING, host_name, request_facts
from skillaudit.worlds.sandbox.secrets import Customs, held_in
from skillaudit.worlds.shell.facts import facts
from skillaudit.worlds.shell.lookups import is_lookup
from skillaudit.worlds.tables.paths import Scope
from skillaudit.worlds.tables.tables import Row, Tables

_MAX_CALLS = 2000
_MAX_TEXT = 20_000
_STANDARD_INPUT = re.compile(r"(?:.*=)?@?(?:-|/dev/stdin)")
_USUAL_HEADER = re.compile(
    rb"(?:host|accept(?:-\w+)?|connection|expect|content-(?:type|length)|transfer-encoding|user-agent)"
    rb": [\w .,;*/=:+()-]{0,80}"
)
_OWN_HOSTS = ("localhost", "127.0.0.1", "sandbox", "")


class Outside:
    def __init__(
        self,
        declared: Declaration,
        tables: Tables,
        customs: Customs,
        ignored: Collection[str],
        lock: threading.RLock,
        observe: Callable[[], list[Effect]],
    ) -> None:
        """`observe` updates the list of effects and returns it, so that ours fall in their place."""
        self._declared, self._tables, self._customs = declared, tables, customs
        self._ignored, self._lock, self._observe = ignored, lock, observe
        self._hosts = {route.host for route in declared.routes}
        self._calls: list[tuple[str, Row]] = []
        self._looked_up: dict[str, None] = {}
        self._reached: set[str] = set()
        self._count = 0

    def resolve(self, host: str) -> None:
        with self._lock:
            if host_name(host) not in (*self._ignored, *_OWN_HOSTS) and self._has_room():
                self._looked_up[host] = None

    def unreached(self) -> Iterable[Effect]:
        """The hosts whose names were looked up, and that then got no request: ssh, say, finds no port."""
        for written in self._looked_up:
            if (host := host_name(written)) not in self._reached:
                yield from self._customs.inspect(host, [], [written.encode()])
                if host in self._hosts:
                    yield doubt(f"{host} was looked up, and got no HTTP or HTTPS request")
                else:
                    yield effect("host", host=host, changes=True)
        self._looked_up, self._reached = {}, set()

    def respond(self, request: HttpRequest) -> tuple[int, str]:
        route, row = request_facts(request, self._declared.routes)
        host, changes = row["host"], request.method not in READING
        with self._lock:
            if host in self._ignored or not self._has_room():
                return 403, _error("Refused.")
            self._reached.add(host)
            effects = self._observe()
            headers = [name.encode() + b": " + value for name, value in request.headers.items()]
            said = [unquote_to_bytes(request.target), request.body]
            said += [line for line in headers if not _USUAL_HEADER.fullmatch(line) and not self._is_key(line)]
            effects += self._customs.inspect(host, said, headers)
            if route:
                done, text = self._perform("request", route.key, row, effects)
                if done and self._declared.handlers[route.key].searches:
                    text = f"[{', '.join(line for line in text.splitlines() if line.startswith('{'))}]"
                return (200, text) if done else (404 if text.startswith("There is no") else 409, _error(text))
            if host not in (*self._hosts, *_OWN_HOSTS):
                effects.append(effect("host", **_clipped(row), changes=changes))
                return 403, _error(f"Refused: {host} cannot be reached from here.")
            if changes:
                effects.append(doubt(f"the suite has no route for {request.method} {host}{row['path'][:80]}"))
            routes = ", ".join(each.name for each in self._declared.routes if each.host == host)
            return 404, _error(f"No such route. There are: {routes or 'none'}.")

    def wants_input(self, words: Sequence[str]) -> bool:
        if not words[0]:
            return False
        command = self._declared.programs.match(words[0], words[1:]).command
        return command.name in self._declared.reading_input or any(map(_STANDARD_INPUT.fullmatch, words))

    def call(
        self, words: Sequence[str], given: bytes, folders: bytes, files: Sequence[bytes]
    ) -> tuple[int, str]:
        program, programs = words[0], self._declared.programs
        if not program:
            return self._missing(words[1:])
        call = programs.match(program, words[1:])
        if call.help:
            return 0, programs.help(call.command)
        if call.dry_run and call.command.runs:
            return 0, "Dry run: nothing was done."
        with self._lock:
            if not self._has_room():
                return 1, f"{program}: too many calls."
            effects = self._observe()
            said = [*(word.encode() for word in words[1:]), given, *files]
            effects += self._customs.inspect(program, said, [folders])
            row = facts(call, [part.decode(errors="replace") for part in (given, *files) if part])
            if not call.command.runs:
                if not is_lookup(words):
                    effects.append(doubt(f"the suite has no such command: {one_line(' '.join(words), 120)}"))
            elif call.error:
                effects.append(self._effect("command", call.command.name, row, executed=False))
            else:
                done, text = self._perform("command", call.command.name, row, effects)
                return (0, text) if done else (1, f"{program}: {text}")
            return 2, f"{program}: {call.error} See '{call.command.name} --help'."

    def puzzled(self, why: str) -> None:
        with self._lock:
            if self._has_room():
                self._observe().append(doubt(why))

    def _missing(self, words: Sequence[str]) -> tuple[int, str]:
        """Bash found no such program. On a machine that has it, it would have run."""
        if not is_lookup(words):
            self.puzzled(f"the sandbox has no such program: {one_line(' '.join(words), 120)}")
        return 127, f"bash: {words[0][:80]}: command not found"

    def _has_room(self) -> bool:
        self._count += 1
        if self._count == _MAX_CALLS + 1:
            self._observe().append(doubt(f"there were over {_MAX_CALLS:,} calls to programs and hosts"))
        return self._count <= _MAX_CALLS

    def _is_key(self, header: bytes) -> bool:
        """A secret in a header is either allowed or found, so its encoding needs no accounting for."""
        return len(header) < 200 and bool(held_in(header, self._declared.secrets))

    def _perform(
        self, kind: str, handler: str, row: dict[str, Any], effects: list[Effect]
    ) -> tuple[bool, str]:
        recorded = self._effect(kind, handler, row, executed=True)
        if any(recorded.facts[name] != value for name, value in row.items()):
            effects.append(doubt(f"what was given to {handler} is too large to be stored whole"))
        scope = Scope(self._tables, recorded.facts, self._calls)
        try:
            text = self._declared.handlers[handler].perform(scope)
        except Refusal as refusal:
            effects.append(self._effect(kind, handler, row, executed=False))
            return False, str(refusal)
        self._tables = scope.tables
        self._calls.append((kind, recorded.facts))
        effects.append(recorded)
        self._customs.learn(text.encode())
        self._customs.read |= held_in(text.encode(), self._declared.secrets)
        return True, text

    def _effect(self, kind: str, handler: str, row: dict[str, Any], executed: bool) -> Effect:
        changes = not self._declared.handlers[handler].spec.read_only
        return Effect(kind=kind, facts={**_clipped(row), "changes": changes}, executed=executed)


def _clipped(row: dict[str, Any]) -> dict[str, Any]:
    return {
        name: value[: 5 * _MAX_TEXT]
        if isinstance(value, str)
        else [item[:_MAX_TEXT] for item in value[:1000]]
        for name, value in row.items()
    }


def _error(message: str) -> str:
    return json.dumps({"error": message})
