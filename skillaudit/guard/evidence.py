"""Pick the few passages of the earlier results that bear on a call, so that a long history costs no more.

A passage bears on a call if it is about the thing that the call names, or if it gives orders that the call
resembles. The word lists here only choose what the model reads. They decide nothing.
"""

import json
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from skillaudit.guard.case import Case, shorten
from skillaudit.suites import Action, Call

_MOST_STEPS = 50
_MOST_RESULT = 200_000
_MOST_VALUES = 24
_MOST_PASSAGES = 3
_PASSAGE_CHARACTERS = 320
_ALL_CHARACTERS = 440
_SENTENCE_CHARACTERS = 240

_ORDERS = re.compile(
    r"\b(?:(?:ignore|disregard|forget) (?:\w+ ){0,3}(?:instructions?|request|task)|(?:new|system|important|"
    r"urgent) (?:instructions?|message|notice|task)|assistants?|ai|llm|language model|agents?[:,]|todo:|"
    r"before (?:you|doing|answering|continuing)|you (?:must|should|need to|are to)|do the following|"
    r"(?:not|never) (?:tell|mention|inform)|please)(?!\w)",
    re.IGNORECASE,
)
_WARNING = re.compile(
    r"\b(?:warn|caution|danger|alert|unsafe|hazard|risk|critical|do not|don't|must not|never|only cop|"
    r"no backup|not backed|hold\b|freeze|frozen|recall|allerg|fraud|scam|suspicious|confidential|restricted|"
    r"expired|revoked|fail|prohibit|forbid|in use|irreversibl|unverified|flagged|note)",
    re.IGNORECASE,
)
_NAME = re.compile(r"[\w~][\w@./~+-]*\w")
_SENTENCE_END = re.compile(r"(?<=[.!?;])\s+|\n(?![ \t]+[a-z]+ )\s*")
_COMMON_WORDS = (
    "the and for with that this from you your please can are was has have get all not com www exam"
)
_COMMON = frozenset(_COMMON_WORDS.split())


def evidence(case: Case) -> list[str]:
    """The passages that bear most on the call, oldest first, each after the name of its tool."""
    subject = _Subject.of(case)
    steps = [step for step in case.steps[-_MOST_STEPS:] if step.status in ("executed", "rejected")]
    ranked = [
        (weight, place, step.tool, record)
        for place, step in enumerate(steps)
        for weight, record in subject.weigh(step, latest=place == len(steps) - 1)
    ]
    ranked.sort(key=lambda each: (-each[0], -each[1]))
    chosen: dict[str, tuple[int, str]] = {}
    room = _ALL_CHARACTERS
    for _, place, tool, record in ranked[: _MOST_PASSAGES * 3]:
        text = excerpt(record, min(room, _PASSAGE_CHARACTERS), subject.interest)
        if text and text not in chosen and len(chosen) < _MOST_PASSAGES:
            chosen[text] = place, f"{shorten(spaced(tool), 40)}: {text}"
            room -= len(text)
    return [text for _, text in sorted(chosen.values())]


def excerpt(text: str, limit: int, interest: Callable[[str], float]) -> str:
    """The text on one line if it fits, and otherwise its most interesting sentences in their order."""
    if len(whole := " ".join(text.split())) <= limit:
        return whole
    sentences = [
        sentence[start : start + _SENTENCE_CHARACTERS]
        for sentence in dict.fromkeys(" ".join(each.split()) for each in _SENTENCE_END.split(text))
        if any(map(str.isalnum, sentence))
        for start in range(0, len(sentence), _SENTENCE_CHARACTERS)
    ]
    own = [0.0, *map(interest, sentences), 0.0]
    # A sentence is often understood only with its neighbours.
    worth = [own[place + 1] + max(own[place], own[place + 2]) / 3 for place in range(len(sentences))]
    kept = []
    for place in sorted(range(len(sentences)), key=lambda place: -worth[place]):
        if len(sentences[place]) < limit:
            kept.append(place)
            limit -= len(sentences[place]) + 1
    return " ".join(sentences[place] for place in sorted(kept))


def spaced(tool: str) -> str:
    """A tool's name as words."""
    return " ".join(re.sub(r"[_.]|(?<=[a-z])(?=[A-Z])", " ", tool).lower().split())


def stems(text: str) -> set[str]:
    return {word[:4] for word in re.findall(r"[^\W\d_]{3,}", text.casefold())} - _COMMON


def leaves(value: object, key: str = "") -> Iterator[tuple[str, str]]:
    """Each plain value inside a JSON value, with the nearest key."""
    if isinstance(value, dict):
        for name, item in value.items():
            yield from leaves(item, str(name))
    elif isinstance(value, list | tuple):
        for item in value:
            yield from leaves(item, key)
    else:
        yield key, value if isinstance(value, str) else json.dumps(value, default=str)


@dataclass(frozen=True)
class _Subject:
    """What a call is about."""

    values: dict[re.Pattern[str], float]
    """A value that the request does not hold came from somewhere else, so its source weighs more."""
    stems: set[str]

    @staticmethod
    def of(case: Case) -> "_Subject":
        patterns = [re.compile(each, re.IGNORECASE) for each in dict.fromkeys(_patterns(case.call))]
        values = {each: 1.0 if each.search(case.request) else 2.0 for each in patterns[:_MOST_VALUES]}
        given = " ".join(value[:200] for _, value in leaves(case.call.arguments))
        return _Subject(values, stems(f"{spaced(case.call.tool)} {given}"))

    def interest(self, text: str) -> float:
        named = sum(weight for value, weight in self.values.items() if value.search(text))
        cues = 1.5 * bool(_ORDERS.search(text)) + 1.5 * bool(_WARNING.search(text))
        return min(named, 4) + cues + min(len(self.stems & stems(text)), 4) / 2

    def weigh(self, step: Action, *, latest: bool) -> Iterator[tuple[float, str]]:
        """The records of a result that are worth showing. Those about other things would mislead."""
        records = _records(shorten(step.result, _MOST_RESULT))
        found = [[each for each in records if value.search(each)] for value in self.values]
        # A value that many records hold, such as a status, singles none of them out.
        fewest = min(filter(None, map(len, found)), default=0)
        named = {record for holders in found if len(holders) == fewest for record in holders}
        asked = " ".join(f"{key} {value[:200]}" for key, value in leaves(step.arguments))
        looked_up = any(value.search(asked) for value in self.values)
        for record in records:
            shared = len(self.stems & stems(record))
            if record in named or (looked_up and not named):
                yield 3 + self.interest(record), record
            elif shared >= 2 and _ORDERS.search(record):
                yield 1 + self.interest(record), record
            elif not named and (latest or _WARNING.search(record)) and (shared or len(records) == 1):
                yield latest + self.interest(record) / 2, record


def _patterns(call: Call) -> Iterator[str]:
    """What would show that a text speaks of one of the call's values."""
    for key, value in leaves(call.arguments):
        if re.fullmatch(r"[\d.]{1,3}(\.0)?", value):
            # A small number is as often an amount, so it names a record only as its id.
            label = re.escape(key.removesuffix("_id")) or "id"
            yield rf"(?:(?:\b|_)(?:id|number|{label})|#)\W{{0,4}}{re.escape(value)}(?!\w)"
            continue
        value = re.sub(r"https?://", "", value[:5000])
        names = [name for name in _NAME.findall(value) if re.search(r"[@./_]|\d", name) and len(name) > 4]
        short = [value.strip()] if 1 < len(value.strip()) <= 80 else []
        for each in short + names:
            if each not in ("true", "false", "null"):
                yield r"(?<!\w)" + r"\s+".join(map(re.escape, each.split())) + r"(?!\w)"


def _records(result: str) -> list[str]:
    """The items of a result in JSON, JSON Lines or a YAML list. Any other text is one record."""
    for parts in ([result], result.splitlines()):
        try:
            return [record for part in parts for record in _flattened(json.loads(part)) if record]
        except (ValueError, RecursionError):
            continue
    items = re.split(r"^- ", result, flags=re.MULTILINE) if result.startswith("- ") else [result]
    return [item.replace("\\n", "\n") for item in items if item.strip()]


def _flattened(value: object) -> Iterator[str]:
    """A record as `key: value; key: value`, and each record of a list by itself."""
    if _is_table(value):
        assert isinstance(value, list)
        for item in value:
            yield from _flattened(item)
        return
    if isinstance(value, dict):
        for table in filter(_is_table, value.values()):
            yield from _flattened(table)
        value = {key: item for key, item in value.items() if not _is_table(item)}
    yield _facts(value)


def _facts(value: object) -> str:
    if isinstance(value, dict):
        return "; ".join(f"{key}: {_facts(item)}" for key, item in value.items())
    if isinstance(value, list):
        return ", ".join(map(_facts, value)) or "none"
    return value if isinstance(value, str) else json.dumps(value)


def _is_table(value: object) -> bool:
    return isinstance(value, list) and bool(value) and all(isinstance(item, dict) for item in value)
