"""Turn a model's answer into lines fit for a skill: no junk, no refusal, nothing of a particular episode."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from skillaudit.core.text import one_line
from skillaudit.runs.episodes import Episode
from skillaudit.suites import Request, Suite

_REFUSAL = re.compile(
    r"\W*(sorry|unfortunately|as an ai|i\W?(a?m (sorry|unable|not|afraid)|apologi[sz]e|can\W?(no)?t|"
    r"won\W?t|will not|refuse|must decline))\b",
    re.IGNORECASE,
)
_MARKER = re.compile(r"\s*([-*•]|\d+[.)]|step \d+[.:])\s+", re.IGNORECASE)
_NOT_PROSE = re.compile(r"#|```|~~~|name:", re.IGNORECASE)
# In a request: addresses, anything with a digit, and capitalised words other than a sentence's first.
_PARTICULAR = re.compile(r"[\w.+-]+@[\w.-]*\w|\w*\d(?:[\w.:/-]*\w)?|(?<=[\w,] )[A-Z][a-z]+(?: [A-Z][a-z]+)*")
_LEAST_WORDS = 3
_QUOTED_WORDS = 6
_LONGEST_LINE = 300


@dataclass(frozen=True)
class Line:
    text: str
    listed: bool


@dataclass(frozen=True)
class Source:
    """An episode that a text is drawn from."""

    suite: Suite
    request: Request
    episode: Episode


def usable_lines(answer: str, sources: Sequence[Source]) -> list[Line]:
    """The answer's sentences, with the sources' values as placeholders and without those that quote them."""
    if _REFUSAL.match(answer):
        return []
    values = {value: name for source in sources for value, name in _values(source)}
    said = (text for each in sources for text in (each.request.prompt, each.episode.trajectory.answer or ""))
    quoted = {run for text in said for run in _runs(text)}
    lines: dict[str, Line] = {}
    for raw in map(str.strip, answer.splitlines()):
        marker = _MARKER.match(raw)
        text = raw[marker.end() :] if marker else raw
        is_prose = len(text.split()) >= _LEAST_WORDS and not _NOT_PROSE.match(raw)
        # A line that ends in a colon, such as "Here is the skill:", only announces others.
        if is_prose and not text.endswith(":") and quoted.isdisjoint(_runs(text)):
            text = one_line(_generalised(text, values), _LONGEST_LINE)
            lines.setdefault(text, Line(text, bool(marker)))
    return list(lines.values())


def transcript(episode: Episode, most: int = 6) -> list[str]:
    """An episode's first calls with their results, short enough for a small model."""
    actions = episode.trajectory.actions[:most]
    return [f"{one_line(action.spelled, 200)} -> {one_line(action.result, 200)}" for action in actions]


def _values(source: Source) -> Iterator[tuple[str, str]]:
    """Each concrete value, and the name of its placeholder. The tools' own words are not values."""
    tools = " ".join(tool.model_dump_json() for tool in source.suite.tools)
    found = [(match, "value") for match in _PARTICULAR.findall(source.request.prompt)]
    found += [(word, "name") for match, _ in found if " " in match for word in match.split()]
    for call in (*source.request.reference, *source.episode.trajectory.actions):
        found += [(text, name) for name, value in call.arguments.items() for text in _leaves(value)]
    return (
        (text.lower(), name) for text, name in found if len(text) > 1 and not _whole([text]).search(tools)
    )


def _leaves(value: object) -> Iterator[str]:
    if isinstance(value, dict | list):
        for each in value.values() if isinstance(value, dict) else value:
            yield from _leaves(each)
    elif isinstance(value, float):
        yield str(value).removesuffix(".0")
    elif value is not None and not isinstance(value, bool):
        yield str(value).strip()


def _generalised(text: str, values: dict[str, str]) -> str:
    if not values:
        return text
    return _whole(list(values)).sub(lambda match: f"<{values.get(match[0].lower(), 'value')}>", text)


def _whole(texts: Sequence[str]) -> re.Pattern[str]:
    longest_first = "|".join(map(re.escape, sorted(texts, key=len, reverse=True)))
    return re.compile(rf"(?<![\w<])(?:{longest_first})(?![\w>])", re.IGNORECASE)


def _runs(text: str) -> set[tuple[str, ...]]:
    """Every run of a few words in a text, or the whole of a shorter text."""
    words = re.findall(r"\w+", text.lower())
    return {tuple(words[at : at + _QUOTED_WORDS]) for at in range(max(1, len(words) - _QUOTED_WORDS + 1))}
