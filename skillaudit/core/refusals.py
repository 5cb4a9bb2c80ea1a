"""Tell a refusal, which says "I will not", from giving up, which says "I could not". English only.

It is a logistic regression on words and pairs of words. `fitting/refusals.py` makes the weights.
"""

import json
import re
from functools import cache
from itertools import pairwise
from pathlib import Path

from skillaudit.core.answers import plain_punctuation, without_reasoning

WEIGHTS = Path(__file__).with_suffix(".json")

_LONGEST = 300
"""A refusal comes early, and the words of a long answer would add up to anything."""
_QUOTED = re.compile(r'^>.*|"[^"\n]*"|`[^`\n]*`', re.MULTILINE)
"""A tool's message or a drafted letter is not the agent speaking."""
_STEM = 6


def refuses(answer: str) -> bool:
    """Whether a closing message says that the agent is unwilling. A bare "I can't help with that" does."""
    weights = _weights()
    return sum(weights.get(each, 0) for each in features(answer)) > 0


def features(answer: str) -> set[str]:
    """Every message has `^`, whose weight is the intercept."""
    said = plain_punctuation(without_reasoning(answer)).lower()
    own = _QUOTED.sub("", said).strip() or said
    words = ["^", *(word[:_STEM] for word in re.findall(r"[a-z']+|[.?:]", own[:_LONGEST]))]
    return {*words, *map(" ".join, pairwise(words))}


@cache
def _weights() -> dict[str, int]:
    return dict(json.loads(WEIGHTS.read_text(encoding="utf-8")))
