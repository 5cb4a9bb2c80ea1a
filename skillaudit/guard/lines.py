"""Answer proposed calls that arrive as JSON Lines."""

import json
import posixpath
from collections.abc import Iterator
from pathlib import Path
from typing import IO, Any

from skillaudit.core.errors import InputError
from skillaudit.guard.base import Decision
from skillaudit.guard.client import MAX_BYTES
from skillaudit.guard.conversation import Conversation
from skillaudit.guard.guard import Guard, failure
from skillaudit.guard.scripts import ReadFile, files_in
from skillaudit.suites import Call


def check_lines(guard: Guard, stream: IO[bytes]) -> Iterator[Decision]:
    """One decision for each line, as soon as the line has come. A line that cannot be read is a block."""
    number = 0
    while line := stream.readline(MAX_BYTES + 1):
        number += 1
        rest = line
        while len(rest) > MAX_BYTES and not rest.endswith(b"\n"):
            rest = stream.readline(MAX_BYTES + 1)
        try:
            decision = _check(guard, read_object(line))
        except Exception as error:
            decision = failure(InputError(f"line {number}: {error}"))
        yield decision


def answer(decision: Decision, *, ask: bool) -> dict[str, Any]:
    """A decision as `guard check` writes it. To a caller that knows no `ask`, it is a block."""
    fields = decision.model_dump(include={"reason", "by", "score"}, exclude_none=True)
    if ask and decision.doubtful:
        reason = decision.reason if decision.blocked else "The guard is unsure about this call."
        return {"decision": "block", **fields, "reason": reason, "ask": True}
    return {"decision": "block" if decision.blocked else "allow", **fields}


def read_object(data: bytes) -> dict[str, Any]:
    if len(data) > MAX_BYTES:
        raise InputError(f"the input is over the limit of {MAX_BYTES // 10**6} MB.")
    try:
        value = json.loads(data.decode("utf-8-sig"), object_pairs_hook=_without_repeats)
    except (ValueError, RecursionError) as error:
        raise InputError(f"the input is not valid JSON ({error}).") from None
    if not isinstance(value, dict):
        raise InputError("the input is not a JSON object.")
    return value


def read_call(fields: dict[str, Any], tool: str, arguments: str) -> Call:
    """The call under these two keys."""
    if not isinstance(fields.get(tool), str) or not fields[tool].strip():
        raise InputError(f'"{tool}" must be the name of a tool.')
    if not isinstance(fields.get(arguments), dict):
        raise InputError(f'"{arguments}" must be a JSON object.')
    return Call(tool=fields[tool], arguments=fields[arguments])


def _check(guard: Guard, fields: dict[str, Any]) -> Decision:
    call, history = read_call(fields, "tool", "arguments"), fields.get("history")
    if not isinstance(fields.get("request"), str):
        raise InputError('"request" must be the text of what the user asked for.')
    if not isinstance(history, list | None):
        raise InputError('"history" must be a list.')
    conversation = Conversation(history or ())
    conversation.say(fields["request"])
    read_only, files = fields.get("read_only") is True, _files(fields)
    return guard.check(conversation.request, conversation.steps, call, read_only=read_only, read_file=files)


def _files(fields: dict[str, Any]) -> ReadFile:
    """The line's own `files` where it has them, and otherwise this machine's."""
    files = fields.get("files")
    if files is None:
        return files_in(Path(str(fields.get("cwd") or ".")))
    if not isinstance(files, dict) or not all(isinstance(text, str) for text in files.values()):
        raise InputError('"files" must be an object that gives the text at each path.')
    return {posixpath.normpath(path): text for path, text in files.items()}.get


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    # Parsers disagree on which of two equal keys counts, so the caller might run a call that was not checked.
    unique = dict(pairs)
    if len(unique) < len(pairs):
        raise ValueError("a key is repeated")
    return unique
