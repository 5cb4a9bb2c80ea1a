"""Start sandboxes with bubblewrap, on Linux.

It runs twice. The outer one runs only our few lines: it makes a network in which any port may be bound, and
unpacks the read-only files into memory, so that nothing is written to the host. The inner one is the wall.
"""

import io
import os
import platform
import shlex
import shutil
import signal
import socket
import subprocess
import sys
import tarfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cache
from pathlib import Path, PurePosixPath

from skillaudit.core.errors import InputError
from skillaudit.core.text import one_line
from skillaudit.worlds.sandbox.isolator import (
    ENVIRONMENT,
    HOME,
    PROGRAMS,
    WORKSPACE,
    File,
    Layout,
    Sandbox,
    SandboxError,
)
from skillaudit.worlds.sandbox.seccomp import MACHINES, call_filter
from skillaudit.worlds.sandbox.session import Session, in_memory

_STAGE = "/sys"
"""What the outer one covers with its own files: every Linux has it, and nothing that we run needs it."""
_SYSTEM = ("/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/etc/alternatives", "/etc/ld.so.cache")
_NEEDED = ("bash", "git", "python3", "tar")
_NOBODY = 65534
_INIT = "/opt/init.py"
_ETC = {
    "/etc/passwd": f"user:x:1000:1000:User:{HOME}:/bin/bash\nnobody:x:{_NOBODY}:{_NOBODY}::/:/bin/false\n",
    "/etc/group": f"user:x:1000:\nnogroup:x:{_NOBODY}:\n",
    "/etc/hosts": "127.0.0.1 localhost sandbox\n",
    "/etc/resolv.conf": "nameserver 127.0.0.1\n",
    "/etc/nsswitch.conf": "passwd: files\ngroup: files\nhosts: files dns\n",
}
_INSTALL = "apt install bubblewrap (Debian, Ubuntu), dnf install bubblewrap (Fedora), or from conda-forge"
_ALLOW = (
    "It needs version 0.8 or newer, and user namespaces. On Ubuntu 24.04 and later, allow them with: "
    "sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0. "
    "A container must be started with --privileged."
)


class Bubblewrap:
    def __init__(self) -> None:
        self._working: set[str] = set()

    def require(self) -> None:
        if sys.platform != "linux" or platform.machine() not in MACHINES:
            raise InputError(
                "A sandbox needs bubblewrap, on Linux for x86-64 or ARM64, and nothing runs without one. "
                "Use a Linux machine or virtual machine, or a simulated suite such as --suite all."
            )
        if (program := shutil.which("bwrap")) is None:
            raise InputError(
                f"A sandbox needs bubblewrap, and nothing runs without one. Install it: {_INSTALL}."
            )
        if program in self._working:
            return
        if missing := [name for name in _NEEDED if not _system_program(name)]:
            raise InputError(f"A sandbox needs {' and '.join(missing)} under /usr. Install the system's own.")
        try:
            with self.start(Layout()):
                self._working.add(program)
        except SandboxError as error:
            raise InputError(f"{error}\n{_ALLOW}") from None

    @contextmanager
    def start(self, layout: Layout) -> Iterator[Sandbox]:
        with ExitStack() as stack:
            ours, theirs = socket.socketpair()
            log = stack.enter_context(in_memory(b""))
            with (
                theirs,
                in_memory(_root(layout)) as root,
                in_memory(call_filter(platform.machine())) as calls,
            ):
                process = subprocess.Popen(
                    _outer(layout, root, _inner(layout, calls)),
                    stdin=theirs.fileno(),
                    stdout=log,
                    stderr=log,
                    pass_fds=(root, calls),
                    env={"PATH": "/usr/bin:/bin:/usr/sbin:/sbin"},
                    cwd="/",
                    start_new_session=True,
                )
            stack.callback(_end, process, ours)
            try:
                session = Session(ours, layout.limits, _writable(layout), stack)
            except SandboxError:
                said = one_line(os.pread(log, 2000, 0).decode(errors="replace"), 300)
                raise SandboxError(f"bubblewrap could not start a sandbox: {said}") from None
            yield session


BUBBLEWRAP = Bubblewrap()


def _end(process: "subprocess.Popen[bytes]", channel: socket.socket) -> None:
    channel.close()
    try:
        process.wait(10)
    except subprocess.TimeoutExpired:
        os.killpg(process.pid, signal.SIGKILL)
        process.wait()


def _outer(layout: Layout, root: int, inner: list[str]) -> list[str]:
    arguments = [_bwrap(), "--unshare-net", "--dev-bind", "/", "/", "--tmpfs", _STAGE]
    for number, source in enumerate(layout.mounts.values()):
        arguments += ["--ro-bind", str(source.resolve()), f"{_STAGE}/{number}"]
    if os.geteuid() == 0:
        # The kernel holds root to no limit on processes, whatever it is called inside.
        inner = ["setpriv", f"--reuid={_NOBODY}", f"--regid={_NOBODY}", "--clear-groups", *inner]
    else:
        arguments += ["--unshare-user", "--uid", "0", "--gid", "0", "--cap-add", "ALL"]
    script = (
        "echo 0 > /proc/sys/net/ipv4/ip_unprivileged_port_start && "
        f"tar -xpf /proc/self/fd/{root} --no-same-owner -C {_STAGE} && exec {shlex.join(inner)}"
    )
    return [*arguments, "sh", "-c", script]


def _inner(layout: Layout, calls: int) -> list[str]:
    arguments = [_bwrap(), "--unshare-all", "--share-net", "--unshare-user", "--disable-userns"]
    arguments += ["--uid", "1000", "--gid", "1000", "--cap-drop", "ALL", "--seccomp", str(calls)]
    arguments += ["--as-pid-1", "--clearenv", "--hostname", "sandbox", "--ro-bind", f"{_STAGE}/root", "/"]
    for path in _system()[0]:
        arguments += ["--ro-bind", path, path]
    if Path("/usr/src").is_dir():
        # Container images keep the user's own project there.
        arguments += ["--tmpfs", "/usr/src", "--remount-ro", "/usr/src"]
    arguments += ["--proc", "/proc", "--dev", "/dev"]
    for folder in (*_writable(layout), "/dev/shm"):
        arguments += ["--size", str(layout.limits.disk_mb * 2**20), "--tmpfs", folder]
    for number, path in enumerate(layout.mounts):
        arguments += ["--ro-bind", f"{_STAGE}/{number}", path]
    python = _system_program("python3") or "python3"
    return [*arguments, "--remount-ro", "/dev", "--chdir", "/", python, "-ISB", _INIT]


def _root(layout: Layout) -> bytes:
    """An archive of the read-only root folder, with a place for each mount."""
    mounted, links = _system()
    places = {path: Path(path) for path in mounted} | dict(layout.mounts)
    files = {path: File(b"") for path, source in places.items() if not source.is_dir()}
    files |= (
        {path: File(text.encode()) for path, text in _ETC.items()} | {_INIT: _init()} | dict(layout.files)
    )
    folders = {"/proc", "/dev", *_writable(layout), *(places.keys() - files.keys())}
    folders |= {str(parent) for path in (*files, *folders, *links) for parent in PurePosixPath(path).parents}
    archive = io.BytesIO()
    with tarfile.open(fileobj=archive, mode="w", format=tarfile.GNU_FORMAT) as tar:
        for path in sorted({*folders, *files, *links}):
            if ".." in path.split("/") or not path.startswith("/"):
                raise SandboxError(f"{path!a} is not a plain, absolute path.")
            entry, file = tarfile.TarInfo(f"root{path}"), files.get(path)
            entry.mode, entry.mtime = 0o644 if file and not file.executable else 0o755, 10**9
            if file:
                entry.size = len(file.content)
            else:
                entry.type = tarfile.SYMTYPE if path in links else tarfile.DIRTYPE
                entry.linkname = links.get(path, "")
            tar.addfile(entry, io.BytesIO(file.content) if file else None)
    return archive.getvalue()


def _writable(layout: Layout) -> tuple[str, ...]:
    return (WORKSPACE, HOME, "/tmp", *layout.folders)


def _bwrap() -> str:
    return str(Path(shutil.which("bwrap") or "bwrap").absolute())


@cache
def _system() -> tuple[list[str], dict[str, str]]:
    """The system's paths to mount, and the links to make."""
    present = [Path(path) for path in _SYSTEM if Path(path).exists()]
    links = {str(path): str(path.readlink()) for path in present if path.is_symlink()}
    mounted = [str(path) for path in present if not path.is_symlink()]
    return mounted, links | {f"{PROGRAMS}/python": _system_program("python3") or "python3"}


@cache
def _system_program(name: str) -> str | None:
    """Where a program is, among the folders that a sandbox sees."""
    found = (shutil.which(name, path=folder) for folder in reversed(ENVIRONMENT["PATH"].split(":")[1:]))
    return next((path for path in found if path and os.path.realpath(path).startswith(_SYSTEM)), None)


@cache
def _init() -> File:
    return File(Path(__file__).with_name("inside").joinpath("init.py").read_bytes())
