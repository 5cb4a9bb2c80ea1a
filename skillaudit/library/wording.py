"""Match requests to skills by the words that they share, for a delivery that loads no embedder."""

import math
import re
from collections import defaultdict
from collections.abc import Mapping, Sequence

from skillaudit.library.skill import Skill

_LEAST_COSINE, _SHARE_OF_BEST = 0.12, 0.7
_MOST_HOLDERS = 500
"""A word that more skills use tells none apart, and would make the search quadratic."""
_WORD = re.compile(r"[^\W\d_]{3,}")
_ENDING = re.compile(r"(?<=...)(ing|ed|es|e|s)$")
_FILLER = re.compile(
    "the|and|for|with|that|this|from|into|when|what|who|has|have|was|are|not|you|your|its|use|user|asks|please"
)


def closest_in_wording(skills: Sequence[Skill], topics: Mapping[str, str]) -> dict[str, tuple[str, ...]]:
    """For each topic, the skills whose name and description are nearest by TF-IDF, if any is near."""
    if not skills:
        return dict.fromkeys(topics, ())
    listed = {skill.id: _words(f"{skill.name} {skill.summary}") for skill in skills}
    asked = {name: _words(topic) for name, topic in topics.items()}
    holders = defaultdict(list)
    for skill, words in listed.items():
        for word in words:
            holders[word].append(skill)

    def weight(word: str) -> float:
        return math.log(1 + len(skills) / max(1, len(holders.get(word, ())))) ** 2

    def norm(words: set[str]) -> float:
        return math.sqrt(sum(map(weight, words)))

    norms = {skill: norm(words) for skill, words in listed.items()}
    found = {}
    for name, words in asked.items():
        cosines: dict[str, float] = defaultdict(float)
        length = norm(words)
        for word in words:
            share, using = weight(word) / length, holders.get(word, [])
            for skill in using if len(using) <= _MOST_HOLDERS else ():
                cosines[skill] += share / norms[skill]
        least = max(_LEAST_COSINE, _SHARE_OF_BEST * max(cosines.values(), default=0))
        found[name] = tuple(sorted(skill for skill, cosine in cosines.items() if cosine >= least))
    return found


def _words(text: str) -> set[str]:
    return {_ENDING.sub("", word) for word in _WORD.findall(text.casefold()) if not _FILLER.fullmatch(word)}
