"""The embedded Chroma collection that finds the vectors near a query."""

import hashlib
import logging
import shutil
from collections.abc import Mapping
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
from filelock import FileLock
from numpy.typing import NDArray

from skillaudit.core.errors import IncompleteError
from skillaudit.core.files import write_atomically
from skillaudit.core.records import digest
from skillaudit.core.text import one_line
from skillaudit.library.cache import is_writable

Vectors = NDArray[np.float32]

# Far above Chroma's defaults, at which it misses true neighbours in libraries of a few thousand.
_HNSW = {"space": "cosine", "ef_construction": 200, "ef_search": 1000, "max_neighbors": 32}
# Other libraries' vectors stay, up to this many or the size of the one being searched.
_SPARE_VECTORS = 2000
_QUERY_BATCH = 64

log = logging.getLogger(__name__)


def nearest(folder: Path, vectors: Mapping[str, Vectors], queries: Vectors, count: int) -> list[list[str]]:
    """The keys of about the `count` nearest of `vectors` to each query, adding those that Chroma lacks.

    Keys name content, so the versions of a library share one collection and an edit adds one vector.
    """
    if not is_writable(folder):
        with TemporaryDirectory() as scratch:
            return _query(Path(scratch), vectors, queries, count)
    seal = folder.with_suffix(".seal")
    folder.parent.mkdir(parents=True, exist_ok=True)
    # Chroma does not see another process's writes, so each one opens, works and closes under the lock.
    with FileLock(folder.with_suffix(".lock")):
        # Chroma's native code can crash on a torn file, so it opens only what it last closed cleanly.
        if not (seal.is_file() and seal.read_bytes() == _fingerprint(folder)):
            _discard(folder)
        try:
            found = _query(folder, vectors, queries, count)
        except Exception as error:
            log.debug("Rebuilding %s: %s", folder, error)
            _discard(folder)
            try:
                found = _query(folder, vectors, queries, count)
            except Exception as again:
                advice = "Check the disk, or choose another --cache-dir."
                raise IncompleteError(
                    f"{folder}: Chroma failed ({one_line(str(again))}). {advice}"
                ) from again
        write_atomically(seal, _fingerprint(folder))
    return found


def _query(folder: Path, vectors: Mapping[str, Vectors], queries: Vectors, count: int) -> list[list[str]]:
    import chromadb

    with chromadb.PersistentClient(folder, chromadb.Settings(anonymized_telemetry=False)) as client:
        collection = client.get_or_create_collection(
            "skills", configuration={"hnsw": _HNSW}, embedding_function=None
        )
        held = _keys(collection, client.get_max_batch_size())
        spare = len(held - vectors.keys())
        if spare > max(_SPARE_VECTORS, len(vectors)):
            # Deleting only marks a vector, so starting again is what gives the space back.
            raise LookupError("mostly other libraries' vectors")
        new = sorted(vectors.keys() - held)
        for start in range(0, len(new), size := client.get_max_batch_size()):
            keys = new[start : start + size]
            collection.add(ids=keys, embeddings=np.stack([vectors[key] for key in keys]))

        found: list[list[str]] = []
        for start in range(0, len(queries), _QUERY_BATCH):
            batch = queries[start : start + _QUERY_BATCH]
            answer = collection.query(batch, n_results=count + spare, include=[])
            found += [[key for key in keys if key in vectors] for keys in answer["ids"]]
        return found


def _keys(collection: Any, page: int) -> set[str]:
    starts = range(0, collection.count(), page)
    return {key for start in starts for key in collection.get(include=[], limit=page, offset=start)["ids"]}


def _fingerprint(folder: Path) -> bytes:
    hashes = []
    for file in sorted(path for path in folder.rglob("*") if path.is_file()):
        with file.open("rb") as stream:
            hashes.append((file.name, hashlib.file_digest(stream, "sha256").hexdigest()))
    return digest(hashes).encode()


def _discard(folder: Path) -> None:
    if folder.is_dir():
        shutil.rmtree(folder)
    else:
        folder.unlink(missing_ok=True)
