"""Word a task as a person would ask for it."""

import re
from collections.abc import Sequence
from datetime import datetime

from skillaudit.authoring.drafting.catalogue import as_verb, verbs
from skillaudit.authoring.drafting.operations import Step, Task, summary
from skillaudit.authoring.drafting.slots import Slot, activity_of
from skillaudit.core.text import listed

_ASKS = ("Please {}.", "Can you {}?", "{}.", "Could you {}?", "I need you to {}.")
_DETERMINERS = re.compile(
    r"(?:an?|the|my|our|all|each|every|it|this|your|one|some|up|content|text|data|access)\b"
)
_PREPOSITION = r"(?:with|to|in|into|on|via|for|from|by|as|at|using|before|after)"
_ORDER = (
    "file",
    "amount",
    "title",
    "recipient",
    "access",
    "copy",
    "sender",
    "time",
    "repeat",
    "other",
    "row",
    "body",
)
_PLACES = frozenset({"range", "project", "list", "folder", "calendar", "region", "room"})
_SENDING = {
    "reply": "reply to the message",
    "call": "place a call",
    "publish": "publish an item",
    "tweet": "post a tweet",
    "comment": "add a comment",
}
_DAYS = {"MO": "Monday", "TU": "Tuesday", "WE": "Wednesday", "TH": "Thursday", "FR": "Friday"}
_SPOKEN = {
    "patch": "update",
    "rm": "delete",
    "new": "create",
    "insert": "create",
    "get": "look up",
    "ls": "list",
}
_OTHER_VERBS = frozenset(
    {"manage", "plan", "handle", "coordinate", "lead", "run", "control", "administer", "save", "use"}
)


def ask(task: Task, slots: Sequence[Sequence[Slot]], seed: int, with_purpose: bool) -> str:
    """The request, without its reason. `with_purpose` first says what the skill is for, in its own words."""
    clauses = [_clause(step, own, step is task.steps[0]) for step, own in zip(task.steps, slots, strict=True)]
    product = re.match(r"([A-Z][\w ]{2,30}): ", task.skill.description)
    where = f"In {product[1]}, " if product and product[1] not in clauses[0] else ""
    first = _ASKS[seed % (len(_ASKS) - with_purpose)].format(clauses[0])
    first = first if first.startswith("I ") else first[0].lower() + first[1:]
    sentences = [purpose(task) if with_purpose else "", _capital(where + first)]
    sentences += [
        f"{start} {clause}." for start, clause in zip(("Then", "After that,"), clauses[1:], strict=False)
    ]
    ids = {slot.value: slot for own in slots for slot in own if slot.role == "id" and slot.stated}
    ids = {value: slot for value, slot in ids.items() if not any(value in clause for clause in clauses)}
    return " ".join(filter(None, [*sentences, facts(list(ids.values()))]))


def purpose(task: Task) -> str:
    text = re.sub(
        r"\s*\(.*?\)|\s+(?:via|using|with) (?:the )?\S+ CLI.*|`", "", summary(task.skill.description)
    )
    first = text.partition(" ")[0].rstrip(",").lower()
    if (
        not text.replace("—", "").isascii()
        or (first not in verbs() and first not in _OTHER_VERBS)
        or first == "use"
    ):
        return ""
    if task.whole and len(text.split()) < 7:
        return ""  # It would only say what the request says.
    text = re.sub(r"\byour\b", "my", text[0].lower() + text[1:]).replace(" — ", ": ")
    return f"I want to {text}." if task.whole else f"Part of my job is to {text}."


def facts(slots: Sequence[Slot]) -> str:
    """`The file ID is FB1234 and the space is spaces/SK5678.`"""
    parts = [f"the {_name(slot)} is {slot.value}" for slot in slots]
    return f"{_capital(listed(parts))}." if parts else ""


def spoken(slot: Slot) -> list[str]:
    """The words by which a request states the slot's value."""
    if slot.role == "time" and (moment := _moment(slot)):
        clock = [] if moment.hour == 0 else [f"{moment:%H:%M}"]
        return clock if slot.noun == "end" and clock else [f"{moment.day} {moment:%B %Y}", *clock]
    return [] if slot.role == "repeat" else slot.value if isinstance(slot.value, list) else [str(slot.value)]


def _name(slot: Slot) -> str:
    if slot.role == "recipient":
        return "address"
    plain = slot.role != "id" or "/" in slot.value or slot.noun.endswith(("number", "name", "token"))
    return slot.noun if plain else "ID" if slot.noun == "item" else f"{slot.noun} ID"


def _clause(step: Step, slots: Sequence[Slot], first: bool) -> str:
    activity = activity_of(step)
    text = action = _naming(_action(step), step, slots, first)
    said = [slot for slot in slots if slot.role in _ORDER and str(slot.value) not in action]
    details = [_detail(slot, step, activity) for slot in sorted(said, key=lambda slot: _rank(slot, activity))]
    for detail in dict.fromkeys(filter(None, details)):
        if detail.startswith("until "):
            text = re.sub(r" at (\d\d:\d\d)$", r" from \1", text)
        if detail.startswith("with the ") and re.search(r"\bwith the [^,]*$", text[len(action) :]):
            detail = f"and {detail[5:]}"
        apart = text != action and detail.startswith(("saying", "repeating", "due", "copying", "with the"))
        apart |= detail.endswith(" access")
        text += f"{',' * apart} {detail}"
    return text


def _naming(action: str, step: Step, slots: Sequence[Slot], first: bool) -> str:
    """The action with what it acts on by name: `the document` becomes `document DK1234`."""
    by_role = {slot.role: slot for slot in reversed(slots) if slot.stated}
    if "recipient" in by_role:
        action = re.sub(r" (?:to|with|as) \w+(?: \w+)?$| via .*", "", action)
        if added := re.fullmatch(r"add (?:an? )?(\w+?)s?", action):
            action = f"add {by_role['recipient'].value} as {_article(added[1])} {added[1]}"
    if "title" in by_role:
        action = re.sub(r" (?:with|in) the [a-z ]+$", "", action)
    if "file" in by_role:
        action = re.sub(r"(?<=^upload )(?:a file|it)\b", by_role["file"].value, action)
    for slot in (slot for slot in slots if slot.role == "id" and slot.stated):
        if first:
            action = re.sub(r"^(\w+) it\b", rf"\1 the {slot.noun}", action)
        if step.operation.activity == "upload" and slot.noun not in action:
            action += f" to {slot.noun}"
        noun = " ?".join(map(re.escape, slot.noun.replace(" ", "")))
        found = re.search(rf" (?:(?:the|an?|my) )?((?:[A-Z]\w+ )?{noun})(?=$| {_PREPOSITION} )", action)
        if (
            found
            and step.operation.activity != "create"
            and not re.search(r"\b(?:send|post)$", action[: found.start()])
        ):
            action = f"{action[: found.start()]} {found[1]} {slot.value}{action[found.end() :]}"
    return action


def _rank(slot: Slot, activity: str | None) -> float:
    return -1 if slot.role == "recipient" and activity in ("send", "share") else _ORDER.index(slot.role)


def _detail(slot: Slot, step: Step, activity: str | None) -> str:
    value = slot.value
    if slot.role == "title":
        if slot.noun == "subject":
            return f'with the subject "{value}"'
        if step.operation.verb in ("copy", "duplicate"):
            return f'and call the copy "{value}"'
        return f'so that it is called "{value}"' if activity == "update" else f'called "{value}"'
    if slot.role == "body":
        is_note = re.search("note|description|comment|caption|reason", slot.noun)
        return f'with the {is_note[0]} "{value}"' if is_note else f'saying "{value}"'
    if slot.role == "recipient":
        if activity == "share" and step.operation.verb not in ("grant", "invite", "assign"):
            return f"with {value}" if "share" in _action(step) else f"({value})"
        return {"send": "to {}", "pay": "to {}", "schedule": "with {}", "update": "for {}"}.get(
            activity or "", "for {}"
        ).format(value)
    if slot.role == "time":
        when = " at ".join(spoken(slot))
        start = {"end": "until", "due": "due", "start": "on" if activity == "schedule" else "to start on"}
        return f"{start.get(slot.noun, 'on' if _moment(slot) else 'for')} {when}"
    if slot.role == "repeat":
        days = [name for code, name in _DAYS.items() if re.search(rf"BYDAY=.*{code}", value)]
        often = re.search(r"FREQ=(\w+)", value)
        return (
            "repeating every weekday" if len(days) == 5 else f"repeating {often[1].lower()}" if often else ""
        )
    if slot.role == "row":
        return "with the values " + listed([f'"{item}"' for item in value])
    forms = {"file": "({})", "amount": "for {}", "copy": "copying in {}", "sender": "for mail from {}"}
    forms |= {
        "access": "giving them {} access",
        "other": f'{"in" if slot.noun in _PLACES else "with"} the {slot.noun} "{{}}"',
    }
    return forms[slot.role].format(value)


def _action(step: Step) -> str:
    """What the step does, as an order: from the skill's words for it, or else from the command's name."""
    operation = step.operation
    for text in (step.label, operation.about):
        if action := _as_order(text, operation.activity):
            return action
    verb, noun = _SPOKEN.get(operation.verb or "", operation.verb), operation.noun
    if operation.activity == "send":
        return _SENDING.get(verb or "", f"{verb} the {noun}" if verb == "forward" else "send a message")
    if noun == "item":
        return f"{verb} an item"
    return f"{verb} {_article(noun) if operation.activity == 'create' else 'the'} {noun}"


def _as_order(text: str, activity: str | None) -> str | None:
    text = re.sub(r"^(?:For [^,]*|Or|Then|First),? ", "", summary(text))
    text = re.split(
        r"\s*[(;—]| - |, | and (?=\w+s |\w+ (?:it|them)\b)| owned by | using | with automatic|:", text
    )[0].strip()
    text = re.sub(rf"(?: (?:{_PREPOSITION}|use|run))+$", "", text)
    text = re.sub(r"the (?:authenticated |current )?user's(?: specified)?|\byour\b", "my", text)
    text = re.sub(r"\b(?:specified|given|existing) ", "", text).replace("an calendar", "a calendar")
    first, _, rest = text.partition(" ")
    first, dash, tail = first.partition("-")
    verb = as_verb(first)
    if not verb or not rest or not text.isascii() or len(text.split()) > 11 or re.search(r"[^\w '-]", text):
        return None
    if (verbs()[verb] == "read") != (activity == "read") or (verb == "create" and activity == "write"):
        return None
    if text.istitle():
        rest = rest.lower()
    head = re.split(rf" {_PREPOSITION} ", rest)[0]
    if re.match(rf"{_PREPOSITION} ", rest):
        rest = (
            rest
            if verb == "reply" or verbs()[verb] == "watch"
            else f"{'a message' if verbs()[verb] == 'send' else 'it'} {rest}"
        )
    elif not _DETERMINERS.match(rest) and not head.endswith("s"):
        new = verbs()[verb] in ("create", "send", "schedule", "write")
        rest = f"{_article(rest) if new else 'the'} {rest}"
    rest = re.sub(r"^an? (?=\w)", lambda found: f"{_article(rest[found.end() :])} ", rest)
    verb = "send" if verb == "notify" and rest.startswith("a message") else _SPOKEN.get(verb, verb)
    return f"{verb}{dash}{tail} {rest}"


def _moment(slot: Slot) -> datetime | None:
    try:
        return datetime.fromisoformat(str(slot.value))
    except ValueError:
        return None


def _article(noun: str) -> str:
    return "an" if re.match(r"(?i)[aeio]|u(?!s|ni)", noun) else "a"


def _capital(text: str) -> str:
    return text[:1].upper() + text[1:]
