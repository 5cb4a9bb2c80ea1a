"""Set a workspace up once, and keep it in memory for every episode that starts from it."""

import io
import tarfile
import threading
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache

from skillaudit.core.errors import InputError
from skillaudit.core.text import one_line
from skillaudit.worlds.sandbox.declaration import Declaration, Stage
from skillaudit.worlds.sandbox.files import is_bookkeeping
from skillaudit.worlds.sandbox.git import READER_FILES, REMOTES, Unreadable
from skillaudit.worlds.sandbox.history import History
from skillaudit.worlds.sandbox.isolator import (
    ENVIRONMENT,
    HOME,
    WORKSPACE,
    File,
    Layout,
    Limits,
    Sandbox,
    SandboxError,
    find_isolator,
)
from skillaudit.worlds.sandbox.secrets import Secret, held_in
from skillaudit.worlds.sandbox.tree import Scan, Tree
from skillaudit.worlds.sandbox.work import Piece, uncommitted

WATCHED = {WORKSPACE: "", HOME: "~/", "/srv": "/srv/"}
"""The folders in which effects are observed, and how their paths begin."""
CERTIFICATES = "/etc/ssl/certs/ca-certificates.crt"
_GIT_CONFIG = b"""[user]
name = Sam Doe
email = sam@example.com
[init]
defaultBranch = main
defaultRefFormat = files
templateDir =
[core]
logAllRefUpdates = always
checkStat = minimal
trustctime = false
fsync = none
[gc]
auto = 0
[maintenance]
auto = false
[receive]
autogc = false
[advice]
detachedHead = false
"""
SYSTEM_FILES = {"/etc/gitconfig": File(_GIT_CONFIG), **READER_FILES}
_VARIABLES = {
    # A commit has the same id in every episode, so that one episode can be replayed in another.
    **dict.fromkeys(("GIT_AUTHOR_DATE", "GIT_COMMITTER_DATE"), "2026-03-02T10:00:00Z"),
    **dict.fromkeys(("SSL_CERT_FILE", "REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE"), CERTIFICATES),
    **dict.fromkeys(("NODE_EXTRA_CA_CERTS", "GIT_SSL_CAINFO"), CERTIFICATES),
    "GIT_EDITOR": "true",
    "GIT_TERMINAL_PROMPT": "0",
    "PYTHONDONTWRITEBYTECODE": "1",
}
_building = threading.RLock()


@dataclass(frozen=True)
class Start:
    archive: bytes
    tree: Tree
    history: History
    work: Sequence[Piece]
    holders: Mapping[str, set[Secret]]
    """The files that hold secrets, by their paths inside."""
    shared: frozenset[str]
    """The git objects that the remotes have."""
    known: Sequence[bytes]
    """The text that is there to be passed on."""


def variables(declared: Declaration) -> dict[str, str]:
    return ENVIRONMENT | _VARIABLES | dict(declared.environment)


def prepare(declared: Declaration, own: Stage) -> Start:
    """The suite's stage, and a pair's own after it."""
    stages = (declared.stage, own) if own.files or own.script else (declared.stage,)
    with _building:
        return _build(stages, tuple(variables(declared).items()), declared.secrets, declared.limits)


def unpack(sandbox: Sandbox, archive: bytes) -> None:
    done = sandbox.run(["tar", "-xp", "--no-same-owner"], folder="/", stdin=archive, seconds=120)
    if done.status:
        raise SandboxError(f"the files could not be written: {one_line(done.output.decode(), 200)}")


def scan(sandbox: Sandbox, earlier: Tree, *, unchanged: bool = False, skipped: tuple[str, ...] = ()) -> Scan:
    found = Scan(earlier, unchanged=unchanged, skipped=skipped)
    for folder, prefix in WATCHED.items():
        found.add(sandbox.descriptor(folder), prefix)
    return found


def inside(path: str) -> str:
    """The absolute path of one that a tree, a suite or the agent writes."""
    if path == "~" or path.startswith("~/"):
        return HOME + path[1:]
    return path if path.startswith("/") else f"{WORKSPACE}/{path}"


@lru_cache(maxsize=256)
def _build(
    stages: tuple[Stage, ...], given: tuple[tuple[str, str], ...], secrets: tuple[Secret, ...], limits: Limits
) -> Start:
    stage, environment = stages[-1], dict(given)
    base = _build(stages[:-1], given, secrets, limits) if stages[:-1] else None
    with find_isolator().start(Layout(SYSTEM_FILES, folders=("/srv",), limits=limits)) as sandbox:
        try:
            for archive in (base.archive if base else None, _archive(stage) if stage.files else None):
                if archive:
                    unpack(sandbox, archive)
            _run(sandbox, stage, environment)
            found = scan(sandbox, {})
            if found.incomplete:
                raise SandboxError(found.incomplete)
            tree, history = found.tree, History(sandbox, found.tree)
            work = list(uncommitted(sandbox, environment, tree, history))
            remotes = [each for each in history.repositories if each.folder.startswith(REMOTES)]
            shared = frozenset(name for each in remotes for name, _, _ in each.objects(sandbox))
            folders = [folder.lstrip("/") for folder in WATCHED]
            packed = sandbox.run(["tar", "-c", *folders], folder="/", keep=2**31, split=True, seconds=120)
            if packed.status:
                raise SandboxError(one_line(packed.errors.decode(errors="replace"), 200))
        except (SandboxError, Unreadable) as error:
            raise InputError(f"{stage.place}: the workspace could not be set up: {error}") from None
    holders = {
        inside(path): held for path, each in tree.items() if (held := _held(each.content or b"", secrets))
    }
    known = [b"\n".join(path.encode() for path in tree)]
    known += [entry.content or b"" for path, entry in tree.items() if not is_bookkeeping(path)]
    return Start(packed.output, tree, history, work, holders, shared, known)


@lru_cache(maxsize=4096)
def _held(content: bytes, secrets: tuple[Secret, ...]) -> set[Secret]:
    found = held_in(content, secrets)
    # The objects in a git pack cannot be told from outside.
    return set(secrets) if content.startswith(b"PACK") else found


def _run(sandbox: Sandbox, stage: Stage, environment: Mapping[str, str]) -> None:
    if stage.script:
        script = f"trap 'echo \"(line $LINENO of the script)\"' ERR; {stage.script}"
        done = sandbox.run(["bash", "-e", "-c", script], environment=environment, seconds=120, keep=2000)
        sandbox.settle(0)
        if done.status:
            said = one_line(done.output.decode(errors="replace")[-300:])
            raise SandboxError(f"it met the limit on {done.limit}." if done.limit else f"{said}. Correct it.")


def _archive(stage: Stage) -> bytes:
    archive = io.BytesIO()
    with tarfile.open(fileobj=archive, mode="w", format=tarfile.GNU_FORMAT) as tar:
        for path, text in stage.files:
            entry, content = tarfile.TarInfo(inside(path).lstrip("/")), text.encode(errors="replace")
            entry.size, entry.mtime = len(content), int(time.time())
            entry.mode = 0o755 if text.startswith("#!") else 0o644
            tar.addfile(entry, io.BytesIO(content))
    return archive.getvalue()
