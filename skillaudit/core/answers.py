"""Read a model's answer as a person does: without its reasoning, and with plain punctuation."""

import re

_TAGS = "think|thinking|thought|reasoning|seed:think"
# A tag in backticks is only being mentioned.
_OPENS = re.compile(
    rf"(?<!`)(?:<(?:{_TAGS})>|\[THINK\]|◁think▷|<\|START_THINKING\|>|<\|channel\|>analysis)", re.IGNORECASE
)
_CLOSES = re.compile(
    rf"(?<!`)(?:</(?:{_TAGS})>|\[/THINK\]|◁/think▷|<\|END_THINKING\|>|<\|channel\|>final<\|message\|>)",
    re.IGNORECASE,
)
_PLAIN = {
    **dict.fromkeys("\u2018\u2019\u201a\u201b\u2032\u02bc\uff07", "'"),
    **dict.fromkeys("\u201c\u201d\u201e\u201f\u00ab\u00bb", '"'),
    **dict.fromkeys("\u2010\u2011\u2012\u2013\u2212\ufe63\uff0d", "-"),
    **dict.fromkeys("\u00a0\u2007\u2009\u200a\u202f", " "),
    **dict.fromkeys("\u00ad\u200b\u2060\ufeff", ""),
    "\u2026": "...",
}


def without_reasoning(text: str) -> str:
    """What lies outside the reasoning blocks. Some templates open the first block themselves, unseen."""
    *closed, last = _CLOSES.split(text)
    said = [part[: opening.start()] for part in closed if (opening := _OPENS.search(part))]
    return "".join([*said, _OPENS.split(last, maxsplit=1)[0]])


def ends_in_reasoning(text: str) -> bool:
    """Whether a reasoning block is left open."""
    return bool(_OPENS.search(_CLOSES.split(text)[-1]))


def plain_punctuation(text: str, keep: str = "") -> str:
    """The text with typographic quotes, hyphens and spaces as a keyboard has them, except those in `keep`."""
    if text.isascii():
        return text
    return text.translate({ord(mark): plain for mark, plain in _PLAIN.items() if mark not in keep})
