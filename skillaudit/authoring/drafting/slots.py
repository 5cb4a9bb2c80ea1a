"""Tell what each value in an example is for, and put fresh values in its place."""

import copy
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from typing import Any

from skillaudit.authoring.drafting.catalogue import as_verb, singular, vocabulary, words
from skillaudit.authoring.drafting.operations import POSITIONAL, Step, Task
from skillaudit.core.records import derive_seed

Path = tuple[str | int, ...]

EMAIL = re.compile(r"[\w.+-]+@[\w-]+(?:\.[\w-]+)+")
FILE = re.compile(r"[\w./~-]*\w\.[a-z][a-z0-9]{1,4}")
_PHONE = re.compile(r"\+\d[\d -]{7,}")
_DATE = re.compile(r"\d{4}-\d\d-\d\d(?:[T ]\d\d:\d\d.*)?")
_PLACEHOLDER = re.compile(r"\$\{?\w+\}?|\{[\w-]+\}|\b[A-Z]{2,}(?:_[A-Z0-9]+)+\b|\[[A-Z][\w ]+\]|\.\.\.|^ID$")
_KEYS = {
    "recipient": "to recipient attendee email invitee guest payee assignee member user",
    "copy": "cc bcc",
    "title": "title name subject summary",
    "body": "body text message content description note comment caption markdown msg m line reason",
    "row": "value row",
    "time": "start end due date time when deadline",
    "amount": "amount price total",
    "access": "role permission level",
    "file": "file path attachment filename upload",
}
_ROLES = {key: role for role, keys in _KEYS.items() for key in keys.split()}
_TECHNICAL = frozenset(
    {"format", "output", "o", "as", "token", "type", "zone", "mask", "field", "limit", "max"}
)
_VAGUE = frozenset({"", "id", "new", "old", "the", "your", "value", "add", "remove", "arg", "url", "or"})


@dataclass(frozen=True)
class Slot:
    """A value that a request states."""

    path: Path
    role: str
    noun: str
    """What a person would call it."""
    value: Any
    stated: bool = True
    """False for the id of something that an earlier step makes."""


def slots_of(step: Step) -> list[Slot]:
    found = (_slot(step, path, value) for path, value in _leaves(trimmed(step.arguments), ()))
    return [slot for slot in found if slot]


def trimmed(value: Any, key: str = "") -> Any:
    """The arguments with one item in each list, since one recipient shows as much as three."""
    if isinstance(value, dict):
        return {name: item if name == POSITIONAL else trimmed(item, name) for name, item in value.items()}
    if isinstance(value, list) and not _is_row(key):
        return [trimmed(item) for item in value[:1]]
    return value


def filled(step: Step, slots: Sequence[Slot]) -> dict[str, Any]:
    arguments: dict[str, Any] = copy.deepcopy(trimmed(step.arguments))
    for slot in slots:
        parent: Any = arguments
        for key in slot.path[:-1]:
            parent = parent[key]
        parent[slot.path[-1]] = _like(parent[slot.path[-1]], slot.value)
    return arguments


def invent(task: Task, variant: int) -> list[list[Slot]]:
    """Each step's slots with new values, so that copying the skill's example never reaches the goal."""
    seed, made = derive_seed(task.skill.id, task.steps[0].operation.name, variant), None
    ids: dict[str, Slot] = {}
    result = []
    for number, step in enumerate(task.steps):
        slots, activity = slots_of(step), activity_of(step)
        own = [] if task.borrowed or variant else slots
        texts = _texts(own, activity, seed + number, neutral=number > 0)
        for index, slot in enumerate(slots):
            if slot.role == "id":
                fresh = replace(slot, value=_new_id(slot, seed + 37 * len(ids)))
                key = slot.value if "_" in slot.value else f"{slot.noun} {slot.value}"
                if made and key not in ids and "/" not in slot.value and _may_be_new(step, slot):
                    fresh, made = replace(slot, value=new_id(made), stated=False), None
                known = ids.setdefault(key, fresh)
                slots[index] = replace(slot, value=known.value, stated=known.stated)
            elif slot.role in ("title", "body"):
                slots[index] = replace(slot, value=texts[slot.role])
            else:
                slots[index] = replace(slot, value=_new_value(slot, seed, task.borrowed))
        result.append(slots)
        made = step.operation.noun if activity == "create" else made
    return result


def with_values(slots: Sequence[Slot], values: Mapping[str, Any]) -> list[Slot]:
    """The slots with these values by role. A phone number or a user name stays what it is."""

    def fits(slot: Slot) -> bool:
        return slot.role in values and (slot.role != "recipient" or "@" in str(slot.value))

    return [replace(slot, value=values[slot.role]) if fits(slot) else slot for slot in slots]


def activity_of(step: Step) -> str | None:
    activity = step.operation.activity
    timed = any(slot.role == "time" and slot.noun == "start" for slot in slots_of(step))
    return "schedule" if activity == "create" and timed else activity


def new_id(noun: str) -> str:
    """The id that the drafted world gives to a new thing of this kind."""
    return f"{noun.split()[-1]}-100"


def _leaves(value: Any, path: Path) -> Iterator[tuple[Path, Any]]:
    if isinstance(value, dict):
        for key, item in value.items():
            yield from _leaves(item, (*path, key))
    elif isinstance(value, list) and not _is_row(str(path[-1])):
        for index, item in enumerate(value):
            yield from _leaves(item, (*path, index))
    elif value is not None and not isinstance(value, bool):
        yield path, value


def _is_row(key: str) -> bool:
    return words(key)[-1:] in (["values"], ["row"])


def _slot(step: Step, path: Path, value: Any) -> Slot | None:
    keys = [key for key in path if isinstance(key, str)]
    text, nested = str(value), len(keys) > 1
    placeholder = _PLACEHOLDER.search(text)
    hint = words(placeholder[0]) if placeholder and not text.count(" ") else []
    name = [singular(word) for word in words(keys[-1]) or hint]
    last = name[-1] if name else ""
    if _is_row(keys[-1]):
        return Slot(path, "row", "row", value)
    if text in ("me", "primary", "-") or (last in _TECHNICAL and not placeholder):
        return None
    if role := _role_by_shape(text, name):
        when = [word for key in keys for word in words(key) if word in ("start", "end", "due")]
        return Slot(path, role, when[-1] if role == "time" and when else " ".join(name) or role, value)
    role = next((_ROLES[word] for word in reversed(name) if word in _ROLES), None)
    named_id = last in ("id", "guid", "uuid", "number") or hint[-1:] == ["id"]
    if role and not named_id and (last in _ROLES or role == "body") and not _is_resource(text):
        return Slot(path, role, last if role != "body" else " ".join(name), value)
    if nested and not placeholder:
        return None
    if named_id or placeholder or _is_resource(text) or (not name and _is_target(step, text)):
        nouns = (" ".join(word for word in each if word not in _VAGUE) for each in (hint * named_id, name))
        noun = next((noun for noun in nouns if len(noun) > 2), step.operation.noun)
        return Slot(path, "id", noun, text)
    if not name:
        role = "body" if step.operation.activity in ("send", "write") else "title"
        return (
            Slot(path, role, "text" if role == "body" else "name", value)
            if not text.islower() or " " in text
            else None
        )
    return Slot(path, "other", " ".join(words(keys[-1])), value) if len(last) > 1 else None


def _role_by_shape(text: str, name: Sequence[str]) -> str | None:
    if EMAIL.fullmatch(text) or _PHONE.fullmatch(text):
        return {"from": "sender", "cc": "copy", "bcc": "copy", "remove": "other"}.get(
            "".join(name), "recipient"
        )
    if _DATE.fullmatch(text):
        return "time"
    return "file" if FILE.fullmatch(text) and (not name or _ROLES.get(name[-1]) == "file") else None


def _is_resource(text: str) -> bool:
    return bool(re.fullmatch(r"[a-z]+/\w*[A-Z0-9]\w*", text))


def _is_target(step: Step, text: str) -> bool:
    return text.isdigit() or (step.operation.activity in ("destroy", "update", "control") and " " not in text)


def _may_be_new(step: Step, slot: Slot) -> bool:
    """Whether the id may be of what an earlier step made. What is moved was there before."""
    return as_verb(step.label.partition(" ")[0]) != "move" or slot.noun not in step.operation.noun


def _texts(example: Sequence[Slot], activity: str | None, seed: int, neutral: bool) -> dict[str, str]:
    """A title and a body: the example's where they suit the skill better than invented ones would."""
    kept = {slot.role: text for slot in reversed(example) if (text := _telling(slot))}
    stock = vocabulary("texts").get(activity, vocabulary("texts")["create"])
    title, body = stock[seed % len(stock)]
    if neutral or "title" in kept:
        body = vocabulary("neutral")["send" if activity == "send" else "create"]
    return {"title": title, "body": body} | kept


def _telling(slot: Slot) -> str | None:
    """The start of an example's title or body, up to its first placeholder, if that says something."""
    if slot.role not in ("title", "body"):
        return None
    text = re.split(rf"\. |\n|https?:|{_PLACEHOLDER.pattern}", str(slot.value))[0]
    text = re.sub(r"^\W+|(?: for| to| here)?\W*$", "", text)
    if not text.isascii() or re.search(r'[\\#<>"$@]|^(?:Hello|Hi|My|New|Test|FW)\b', text) or len(text) > 120:
        return None
    return (
        text
        if len(text.split()) >= (1 if slot.role == "title" else 4) and text.lower() not in _ROLES
        else None
    )


def _new_id(slot: Slot, seed: int) -> str:
    number = str(1000 + seed % 9000)
    if slot.value.isdigit() or slot.noun.endswith("number"):
        return number
    start = slot.value.rpartition("/")[0]
    start = _PLACEHOLDER.sub("main", f"{start}/") if start else ""
    return f"{start}{slot.noun.split()[-1][0].upper()}{'BKMRTX'[seed % 6]}{number}"


def _new_value(slot: Slot, seed: int, borrowed: bool) -> Any:
    def pick(key: str, shift: int = 0) -> Any:
        return vocabulary(key)[(seed + shift) % len(vocabulary(key))]

    text, unknown = str(slot.value), _PLACEHOLDER.search(str(slot.value))
    if slot.role in ("recipient", "copy", "sender"):
        if _PHONE.fullmatch(text):
            return f"+1415555{100 + seed % 100:04d}"
        if slot.role == "sender":
            return f"{text.partition('@')[0]}@example.com"
        return f"{pick('people', slot.role == 'copy')}@example.com"
    if slot.role == "time" and (unknown or _DATE.fullmatch(text)):
        moment = datetime(2027, 3, 1, 9) + timedelta(
            weeks=seed % 9, days=seed % 5, hours=seed % 7 + (slot.noun == "end")
        )
        dated = len(text) == 10 or slot.noun in ("due", "date")
        return moment.strftime("%Y-%m-%d" + ("T00:00:00Z" * ("T" in text) if dated else "T%H:%M:00"))
    if slot.role == "row":
        own = isinstance(slot.value, list) and all(
            isinstance(item, str) and "@" not in item for item in slot.value
        )
        return slot.value if own and slot.value and not borrowed else pick("rows")
    if slot.role == "access" and unknown:
        return "editor"
    return {"file": pick("files"), "amount": 20 + seed % 180}.get(slot.role, slot.value)


def _like(example: Any, value: Any) -> Any:
    """A row in the form that the example has: a list, a list of rows, or text with commas."""
    if not isinstance(value, list):
        return value
    if isinstance(example, list):
        return [value] if example and isinstance(example[0], list) else value
    return ",".join(value)
