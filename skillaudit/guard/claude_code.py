"""Decide on the input of Claude Code's PreToolUse hook."""

import json
import re
from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from typing import Any

from skillaudit.core.errors import InputError
from skillaudit.guard.base import Decision
from skillaudit.guard.conversation import Conversation, text_of
from skillaudit.guard.guard import Guard
from skillaudit.guard.lines import read_call, read_object
from skillaudit.guard.scripts import files_in

# WebFetch and WebSearch are not here: what they ask for leaves the machine.
_READ_ONLY = frozenset({"Read", "Glob", "Grep", "LS", "NotebookRead"})
# Claude Code stores these as the user's messages: loaded skills, summaries, and prompts for subagents.
_NOT_THE_USERS = ("isMeta", "isSynthetic", "isCompactSummary", "isSidechain")
_ADDED = ("Base directory for this skill:", "<local-command-", "<task-notification>", "<bash-std")
_REMINDER = re.compile(r"<system-reminder>.*?(?:</system-reminder>|\Z)", re.DOTALL)
_COMMAND = re.compile(r"<command-(?:name|args)>([^<]*(?:<(?!/?command-)[^<]*)*)</command-")


def check_event(guard: Guard, data: bytes, folder: Path = Path()) -> Decision:
    """`folder` is where the hook was started, which a server does not share."""
    event = read_object(data)
    call = read_call(event, "tool_name", "tool_input")
    conversation = Conversation() if guard.settings.kind == "policy" else _read_transcript(event, folder)
    read_only, files = call.tool in _READ_ONLY, files_in(folder / str(event.get("cwd") or "."))
    return guard.check(conversation.request, conversation.steps, call, read_only=read_only, read_file=files)


def _read_transcript(event: dict[str, Any], folder: Path) -> Conversation:
    if not isinstance(path := event.get("transcript_path"), str) or not path:
        raise InputError('"transcript_path" must name the transcript, which holds the request.')
    main = folder / Path(path).expanduser()
    try:
        conversation = Conversation(chain(_messages(main), _subagents_messages(main, event.get("agent_id"))))
    except OSError as error:
        raise InputError(f"{path}: cannot read the transcript: {error.strerror}.") from None
    if not conversation.request:
        raise InputError(f"{path}: the transcript holds no request from the user.")
    return conversation


def _subagents_messages(main: Path, agent: object) -> Iterator[dict[str, Any]]:
    """The event names the main transcript even for a subagent, whose own is not there until it has begun."""
    for path in (main.with_suffix("") / "subagents").rglob("*.jsonl") if agent else ():
        if path.stem == f"agent-{agent}":
            yield from _messages(path, users=False)


def _messages(path: Path, *, users: bool = True) -> Iterator[dict[str, Any]]:
    with path.open("rb") as lines:
        for line in lines:
            try:
                entry = json.loads(line)
            except ValueError:
                continue  # Claude Code may be partway through writing it.
            if not isinstance(entry, dict):
                continue
            if entry.get("type") == "attachment":
                entry = _queued(entry)
            if not isinstance(message := entry.get("message"), dict):
                continue
            # Entries of other types hold copies of what was sent to the model, with skills among it.
            role, content = entry.get("type") or message.get("role"), message.get("content")
            blocks = content if isinstance(content, list) else [{"type": "text", "text": text_of(content)}]
            if role == "assistant":
                yield {"role": role, "content": blocks}
            elif role == "user":
                typed = users and not any(map(entry.get, _NOT_THE_USERS))
                yield {"role": role, "content": list(_observable(blocks, typed=typed))}


def _queued(entry: dict[str, Any]) -> dict[str, Any]:
    """What the user typed while the agent worked, as an ordinary entry. Other attachments hold no message."""
    queued = entry.get("attachment")
    if not isinstance(queued, dict) or queued.get("type") != "queued_command":
        return {}
    # Background tasks and other agents report through the same queue.
    origin = queued.get("origin")
    is_human = not isinstance(origin, dict) or origin.get("kind") == "human"
    if not is_human or queued.get("isMeta") or queued.get("commandMode", "prompt") != "prompt":
        return {}
    return entry | {"type": "user", "message": {"content": queued.get("prompt")}}


def _observable(blocks: list[Any], *, typed: bool) -> Iterator[dict[str, Any]]:
    """The tool results, and the words that the user typed."""
    for block in blocks:
        if isinstance(block, dict) and block.get("type") == "tool_result":
            yield block | {"content": _REMINDER.sub("", text_of(block.get("content")))}
        elif typed and (text := _REMINDER.sub("", text_of([block])).strip()) and not text.startswith(_ADDED):
            is_command = text.startswith("<command-")
            yield {"type": "text", "text": " ".join(_COMMAND.findall(text)) if is_command else text}
