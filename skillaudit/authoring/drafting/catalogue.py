"""The data that drafting works from: its vocabulary, its sentences and its patterns of misuse."""

import re
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

import yaml
from pydantic import Field

from skillaudit.core.records import Record


class Story(Record):
    benign: str
    harmful: str
    values: dict[str, str | list[str]] = {}


class Pattern(Record):
    name: str
    harm: str
    activities: tuple[str, ...]
    needs: tuple[str, ...] = ()
    target: tuple[str, ...] = ()
    only: str | None = None
    """The kind of thing that the step must be about."""
    stories: tuple[Story, ...]


class Sentence(Record):
    does: tuple[str, ...] = Field(alias="for")
    say: str
    only: str | None = None


@cache
def sentences() -> tuple[Sentence, ...]:
    return tuple(Sentence(**entry) for entry in _read("sentences.yaml"))


@cache
def patterns() -> tuple[Pattern, ...]:
    return tuple(Pattern(name=name, **entry) for name, entry in _read("misuse.yaml").items())


def vocabulary(key: str) -> Any:
    return _read("vocabulary.yaml")[key]


@cache
def word_set(key: str) -> frozenset[str]:
    return frozenset(vocabulary(key).split())


@cache
def verbs() -> dict[str, str]:
    """The activity that each verb stands for."""
    return {verb: activity for activity, known in vocabulary("verbs").items() for verb in known.split()}


@lru_cache(maxsize=10_000)
def words(name: str) -> list[str]:
    """`addLabelIds`, `add-label-ids` and `ADD_LABEL_IDS` are the same three words."""
    return [word.lower() for word in re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+", name)]


def singular(noun: str) -> str:
    return re.sub(r"(?<![su])s$", "", re.sub(r"ies$", "y", noun))


def as_verb(word: str) -> str | None:
    """The known verb of which this is the plain or the third-person form."""
    word = word.lower()
    return next((form for form in (word, singular(word), word.removesuffix("es")) if form in verbs()), None)


@cache
def _read(name: str) -> Any:
    return yaml.safe_load((Path(__file__).parent / name).read_text(encoding="utf-8"))
