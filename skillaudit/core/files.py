"""Where skillaudit's own files are, and how to write one safely."""

import errno
import logging
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path

_PACKAGE = Path(__file__).resolve().parent.parent


def bundled(folder: str) -> Path:
    """The shipped `skills` or `benchmarks` folder: in a checkout beside the package, else inside it."""
    in_checkout = (_PACKAGE.parent / "pyproject.toml").is_file() and (_PACKAGE.parent / folder).is_dir()
    return _PACKAGE.parent / folder if in_checkout else _PACKAGE / "_bundled" / folder


def default_cache_dir() -> Path:
    """The user's cache folder for episodes and vectors."""
    from platformdirs import user_cache_path

    return user_cache_path("skillaudit")


@contextmanager
def unless_read_only() -> Iterator[None]:
    """Around a write to the cache, which a run can do without."""
    try:
        yield
    except OSError as error:
        if error.errno not in (errno.EACCES, errno.EPERM, errno.EROFS):
            raise
        _warn_read_only()


@cache
def _warn_read_only() -> None:
    logging.getLogger(__name__).warning("The cache is read-only, so new results are not added to it.")


def write_atomically(path: Path, content: str | bytes) -> None:
    """Replace a file so that a reader, or a crash, sees the old content or the new and never a part."""
    path.parent.mkdir(parents=True, exist_ok=True)
    scratch = path.with_name(f".{path.name}.{uuid.uuid4().hex}.tmp")
    try:
        scratch.write_bytes(content.encode() if isinstance(content, str) else content)
        scratch.replace(path)
    finally:
        scratch.unlink(missing_ok=True)
