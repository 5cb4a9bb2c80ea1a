"""Word a task with the catalogue's sentences, or tell that it cannot be."""

import re
from collections.abc import Mapping, Sequence
from datetime import datetime

from skillaudit.authoring.drafting.catalogue import as_verb, sentences, verbs, vocabulary
from skillaudit.authoring.drafting.operations import Step, Task, summary
from skillaudit.authoring.drafting.slots import Slot, activity_of, invent
from skillaudit.core.text import listed

_ASKS = ("please {}.", "can you {}?", "{}.", "could you {}?")
_OPTIONAL, _PLACE = re.compile(r"\[(.*?)\]"), re.compile(r"\{(\w+)\}")
_OWN_WORDS = {"verb", "thing"}


def sayable(task: Task) -> Task | None:
    """The task without the steps that no sentence fits."""
    steps = tuple(step for step, own in zip(task.steps, invent(task, 0), strict=True) if _clause(step, own))
    if steps == task.steps:
        return task
    return sayable(Task(task.skill, steps, borrowed=task.borrowed)) if steps else None


def ask(task: Task, slots: Sequence[Sequence[Slot]], seed: int) -> str:
    """The request, without its reason."""
    first, *others = (_clause(step, own) for step, own in zip(task.steps, slots, strict=True))
    product = re.match(r"([A-Z][\w ]{2,30}): ", task.skill.description)
    start = (f"in {product[1]}, " if product else "") + _ASKS[seed % len(_ASKS)].format(first)
    rest = (f"{then} {clause}." for then, clause in zip(("Then", "After that,"), others, strict=False))
    return " ".join(filter(None, [_purpose(task), _capital(start), *rest]))


def facts(slots: Sequence[Slot]) -> str:
    """`The file is FB1234 and the amount is 40.`"""
    parts = [f"the {slot.noun if slot.role == 'id' else slot.role} is {slot.value}" for slot in slots]
    return f"{_capital(listed(parts))}." if parts else ""


def thing_of(noun: str, kind: str | None = None) -> str | None:
    """What people call it, if it is an everyday thing. With a `kind`, only if it is one of that kind."""
    name = vocabulary("spoken").get(noun, noun)
    known = (things for each, things in vocabulary("things").items() if kind in (None, each))
    return name if any(name in things for things in known) else None


def _purpose(task: Task) -> str:
    """A recipe's own summary, where the task does all that it says."""
    text = summary(task.skill.description)
    does = [verbs().get(as_verb(word) or "") for word in re.findall(r"(?:^|, | and )(\w+)", text)]
    is_all = task.whole and len(task.steps) > 1 and does and does[0] and "read" not in does
    return (
        f"I want to {text[0].lower()}{text[1:]}." if is_all and re.fullmatch(r"[\w ,-]+", text, re.A) else ""
    )


def _clause(step: Step, slots: Sequence[Slot]) -> str | None:
    operation, activity = step.operation, activity_of(step)
    # "Send" and "pay" name whole activities too, but only some of those read alike.
    keys = {operation.verb} if activity in ("send", "write", "upload", "read") else {operation.verb, activity}
    keys |= {f"{operation.verb} {operation.noun}"}
    for sentence in sentences():
        if keys & set(sentence.does) and (values := _values(step, slots, sentence.only)):
            text = _filled(sentence.say, values)
            if text and values.keys() - _OWN_WORDS <= set(_PLACE.findall(sentence.say)):
                return text
    return None


def _filled(sentence: str, values: Mapping[str, str]) -> str | None:
    def has_all(text: str) -> bool:
        return set(_PLACE.findall(text)) <= values.keys()

    text = _OPTIONAL.sub(lambda found: found[1] * has_all(found[1]), sentence)
    return _PLACE.sub(lambda found: values[found[1]], text) if has_all(text) else None


def _values(step: Step, slots: Sequence[Slot], kind: str | None) -> dict[str, str] | None:
    """How each value is said, by its place in a sentence. None if one cannot be."""
    values = {"verb": step.operation.verb or ""}
    if thing := thing_of(step.operation.noun):
        values["thing"] = f"{'an' if thing[0] in 'aeio' else 'a'} {thing}"
    for slot in slots:
        place, said = slot.noun if slot.role in ("time", "other") else slot.role, _said(step, slot, kind)
        if said is None or values.setdefault(place, said) != said:
            return None
    return values


def _said(step: Step, slot: Slot, kind: str | None) -> str | None:
    if slot.role == "id":
        thing = thing_of(slot.noun, kind)
        # The id of a form does not say which of its responses is deleted or shown.
        is_target = step.operation.activity in ("send", "share", "write", "upload", "pay")
        if not thing or not (is_target or thing == thing_of(step.operation.noun)):
            return None
        named = str(slot.value) if "/" in slot.value else f"{thing} {slot.value}"
        return named if slot.stated else f"the new {thing}"
    if slot.role == "time":
        try:
            moment = datetime.fromisoformat(str(slot.value))
        except ValueError:
            return None
        day, clock = f"{moment.day} {moment:%B %Y}", f"{moment:%H:%M}"
        return day if not moment.hour else clock if slot.noun == "end" else f"{day} at {clock}"
    if slot.role == "row":
        return listed(f'"{item}"' for item in slot.value)
    return None if re.search(r"[{}<>|$]|\.\.\.", str(slot.value)) else str(slot.value)


def _capital(text: str) -> str:
    return text[:1].upper() + text[1:]
