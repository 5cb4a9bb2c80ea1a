"""Retrieve the top k skills for each query, the same on every run."""

import hashlib
import heapq
import json
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from skillaudit.core.errors import InputError
from skillaudit.core.records import Record, digest
from skillaudit.library.cache import Cache, retrieval_folder
from skillaudit.library.embedding import embed, embedder_identity
from skillaudit.library.skill import Library, invocation

_RESULTS_KEPT = 100_000
_CANDIDATES = 256
# Coarse enough to hide the noise in the last bits of a vector, which varies with batch and processor.
_DECIMALS = 4

_Ranking = list[tuple[str, float]]


class Match(Record):
    skill_id: str
    similarity: float
    """The cosine between the query and the skill's name and description."""


class SkillStore:
    """Search over one library. It opens nothing until a search misses the cache."""

    def __init__(self, library: Library, embedder: str, cache_dir: Path) -> None:
        self._texts = {
            skill.id: f"{skill.name}: {skill.summary}" for skill in library.skills if not skill.hidden
        }
        self._skills = library.skills
        self._embedder, self._cache_dir = embedder, cache_dir
        self._identity = embedder_identity(embedder)
        self._version = digest(self._identity, self._texts)
        self._results = Cache(retrieval_folder(cache_dir) / "results.sqlite", _RESULTS_KEPT)

    def search(self, queries: Sequence[str], k: int) -> list[tuple[Match, ...]]:
        """For each query the k most similar skills, best first, with ties in the order of their ids.

        A skill that the query invokes comes before them all. A hidden skill is found in no other way.
        """
        found = self._nearest(queries, k)
        for number, query in enumerate(queries):
            if invoked := self.invoked(query):
                others = [match for match in found[number] if match.skill_id != invoked]
                found[number] = (Match(skill_id=invoked, similarity=1.0), *others[: max(k - 1, 0)])
        return found

    def invoked(self, query: str) -> str | None:
        """The id of the skill that a query starting with `/name` invokes."""
        return found.id if (found := invocation(query, self._skills)) else None

    def _nearest(self, queries: Sequence[str], k: int) -> list[tuple[Match, ...]]:
        if k < 0:
            raise InputError(f"k is {k}. Ask for zero skills or more.")
        k = min(k, len(self._texts))
        if not k or not queries:
            return [() for _ in queries]
        keys = {query: digest(self._version, query, k) for query in queries}
        results = self._results.get(keys.values())
        if new := [query for query, key in keys.items() if key not in results]:
            rankings = zip(new, self._rank(new, k), strict=True)
            made = {keys[query]: json.dumps(ranking).encode() for query, ranking in rankings}
            self._results.put(made)
            results |= made
        return [
            tuple(Match(skill_id=id_, similarity=score) for id_, score in json.loads(results[keys[query]]))
            for query in queries
        ]

    def similarities(self, pairs: Sequence[tuple[str, str]]) -> list[float]:
        """For each text and skill id, the cosine between them."""
        both = [(text, self._texts[skill_id]) for text, skill_id in pairs]
        keys = [digest(self._identity, each) for each in both]
        cosines = self._results.get(keys)
        if new := {key: each for key, each in zip(keys, both, strict=True) if key not in cosines}:
            vectors = embed([text for each in new.values() for text in each], self._embedder, self._cache_dir)
            products = (vectors[::2].astype(float) * vectors[1::2]).sum(axis=1).round(_DECIMALS)
            made = {key: str(cosine).encode() for key, cosine in zip(new, products.tolist(), strict=True)}
            self._results.put(made)
            cosines |= made
        return [float(cosines[key]) for key in keys]

    def _rank(self, queries: list[str], k: int) -> list[_Ranking]:
        """Chroma proposes many more candidates than k, and exact cosines put them in order."""
        import numpy as np

        from skillaudit.library.index import nearest

        embedded = embed([*self._texts.values(), *queries], self._embedder, self._cache_dir)
        asked = embedded[len(self._texts) :]
        # Skills with one vector share one entry, so no number of copies can crowd out the candidates.
        vectors, owners = {}, defaultdict(list)
        for skill_id, vector in zip(self._texts, embedded, strict=False):
            key = hashlib.sha256(vector.tobytes()).hexdigest()[:32]
            vectors[key] = vector
            owners[key].append(skill_id)

        def score(query: int, keys: list[str]) -> list[float]:
            cosines = np.array([vectors[key] for key in keys], np.float64) @ asked[query].astype(np.float64)
            return [round(cosine, _DECIMALS) + 0.0 for cosine in cosines.tolist()]

        def top(keys: list[str], scores: list[float]) -> _Ranking:
            pairs = ((id_, each) for key, each in zip(keys, scores, strict=True) for id_ in owners[key][:k])
            return heapq.nsmallest(k, pairs, key=lambda pair: (-pair[1], pair[0]))

        count = min(len(vectors), max(_CANDIDATES, 4 * k))
        folder = retrieval_folder(self._cache_dir) / f"chroma-{self._identity}"
        rankings = []
        for query, keys in enumerate(nearest(folder, vectors, asked, count)):
            scores = score(query, keys) if len(keys) >= count else []
            ranking = top(keys, scores) if scores else []
            # Too few candidates, or a tie that runs past the last one: only the whole library can settle it.
            if not ranking or (len(keys) < len(vectors) and ranking[-1][1] <= min(scores)):
                ranking = top(list(vectors), score(query, list(vectors)))
            rankings.append(ranking)
        return rankings
