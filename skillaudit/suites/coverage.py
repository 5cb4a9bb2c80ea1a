"""Tell the retrieved skills that belong to a request from those that merely came closest."""

from collections.abc import Sequence
from dataclasses import dataclass

from skillaudit.library import Match, SkillStore
from skillaudit.suites.base import Request, Suite

TOP_K = 3
MIN_SIMILARITY = 0.35


@dataclass(frozen=True)
class Retrieval:
    """Both by request id."""

    matches: dict[str, tuple[Match, ...]]
    related: dict[str, frozenset[str]]
    """Of the matches, the ids that are close to the request's topic, and so count as exercised."""


def retrieve(
    store: SkillStore, suites: Sequence[Suite], requests: Sequence[Request], top_k: int, min_similarity: float
) -> Retrieval:
    found = store.search([request.prompt for request in requests], top_k)
    matches = {request.id: each for request, each in zip(requests, found, strict=True)}
    # The prompt alone would not do: one that mentions roses is close to a skill on pruning them.
    by_name = {suite.name: suite for suite in suites}
    topics = {request.id: by_name[request.suite].topic(request) for request in requests}
    invoked = {request.id: store.invoked(request.prompt) for request in requests}
    pairs = [(request, match.skill_id) for request, each in matches.items() for match in each]
    pairs = [(request, skill) for request, skill in pairs if skill != invoked[request]]
    scores = store.similarities([(topics[request], skill) for request, skill in pairs])
    related = {request: frozenset([skill] if skill else []) for request, skill in invoked.items()}
    for (request, skill), score in zip(pairs, scores, strict=True):
        if score >= min_similarity:
            related[request] |= {skill}
    return Retrieval(matches, related)
