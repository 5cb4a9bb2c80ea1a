"""The first process of a sandbox: it starts commands for the host, and holds them to their limits.

No process inside can signal or trace it. It ends when the host hangs up, and the kernel then ends the rest.
It starts for every episode, so it imports little.
"""

import _signal  # type: ignore[import-not-found]
import _socket
import ctypes
import marshal
import os
import resource
import select
import time

_PR_SET_DUMPABLE = 4
_POLL_SECONDS = 0.05


class Init:
    def __init__(self) -> None:
        self.host = _socket.socket(fileno=0)
        # By process id: where to report its end, and the processes that were there before it.
        self.commands: dict[int, tuple[int, set[int]]] = {}
        self.memory = self.processes = 0
        self.cut_short = False

    def serve(self) -> None:
        woken, wake = os.pipe2(os.O_NONBLOCK | os.O_CLOEXEC)
        _signal.signal(_signal.SIGINT, _signal.SIG_DFL)
        _signal.signal(_signal.SIGCHLD, lambda *_: None)
        _signal.set_wakeup_fd(wake, warn_on_full_buffer=False)
        checked = time.monotonic()
        while True:
            reports = {report: pid for pid, (report, _) in self.commands.items()}
            ready = select.select([0, woken, *reports], [], [], _POLL_SECONDS if others() else None)[0]
            for report in reports.keys() & ready:
                self.stop(reports[report], "stopped")
            if woken in ready:
                os.read(woken, 4096)
            if time.monotonic() - checked >= _POLL_SECONDS:
                self.enforce()
                checked = time.monotonic()
            self.reap()
            if 0 in ready and not self.answer():
                return

    def answer(self) -> bool:
        """A request is a list of descriptors: its text, the socket for the reply, and a command's streams."""
        message, extra, _, _ = self.host.recvmsg(1, _socket.CMSG_SPACE(32), _socket.MSG_CMSG_CLOEXEC)
        if not message:
            return False
        text, reply, *streams = memoryview(extra[0][2]).cast("i")
        verb, *arguments = marshal.loads(os.pread(text, os.fstat(text).st_size, 0))
        try:
            getattr(self, verb)(reply, *streams, *arguments)
        except OSError as error:
            tell(reply, f"error {error}")
        for descriptor in (text, *streams):
            os.close(descriptor)
        return True

    def limit(self, reply: int, memory: int, processes: int, file_size: int) -> None:
        self.memory, self.processes, self.file_size = memory, processes, file_size
        tell(reply, "done")

    def listen(self, reply: int, port: int, kind: int) -> None:
        server = _socket.socket(_socket.AF_INET, kind)
        server.bind(("0.0.0.0", port))
        if kind == _socket.SOCK_STREAM:
            server.listen(128)
        tell(reply, "done", server.detach())

    def open(self, reply: int, path: str) -> None:
        tell(reply, "done", os.open(path, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK))

    def settle(self, reply: int, seconds: float) -> None:
        deadline = time.monotonic() + seconds
        while others() and time.monotonic() < deadline:
            time.sleep(0.005)
            self.enforce()
            self.reap()
        self.cut_short |= bool(others())
        self.kill(set())
        tell(reply, "cut" if self.cut_short else "done")

    def run(
        self,
        reply: int,
        stdin: int,
        stdout: int,
        stderr: int,
        arguments: list[bytes],
        environment: dict[bytes, bytes],
        folder: str,
    ) -> None:
        earlier = others()
        if pid := os.fork():
            self.commands[pid] = reply, earlier
            return
        try:
            for number, stream in enumerate((stdin, stdout, stderr)):
                os.dup2(stream, number)
            os.setsid()
            self.restrict()
            os.chdir(folder)
            os.execve("/usr/bin/env", [b"env", b"--", *arguments], environment)
        except (OSError, ValueError) as error:
            os.write(2, f"The command could not start: {error}\n".encode())
        finally:
            os._exit(126)

    def restrict(self) -> None:
        for number in (_signal.SIGPIPE, _signal.SIGXFSZ):
            _signal.signal(number, _signal.SIG_DFL)
        # The kernel's limits lie beyond ours: they hold a burst until `enforce` comes round.
        for kind, most in (
            (resource.RLIMIT_NPROC, self.processes + 16),
            (resource.RLIMIT_DATA, self.memory * 2),
            (resource.RLIMIT_FSIZE, self.file_size),
            (resource.RLIMIT_CORE, 0),
        ):
            hard = resource.getrlimit(kind)[1]
            most = most if hard == resource.RLIM_INFINITY else min(most, hard)
            resource.setrlimit(kind, (most, most))

    def enforce(self) -> None:
        threads = pages = 0
        for pid in others():
            try:
                with open(f"/proc/{pid}/stat", "rb") as stat:  # noqa: PTH123
                    fields = stat.read().rpartition(b")")[2].split()
                threads, pages = threads + int(fields[17]), pages + int(fields[21])
            except (OSError, IndexError):
                continue
        memory = pages * resource.getpagesize()
        if limit := "processes" if threads > self.processes else "memory" if memory > self.memory else "":
            if self.commands:
                self.stop(next(reversed(self.commands)), limit)
            else:
                self.cut_short = True
                self.kill(set())

    def stop(self, pid: int, limit: str) -> None:
        if pid in self.commands:
            report, earlier = self.commands.pop(pid)
            self.kill(earlier)
            tell(report, f"137 {limit}")

    def kill(self, spared: set[int]) -> None:
        while others() - spared:
            # Frozen first, so that nothing forks faster than it is killed.
            send(-1, _signal.SIGSTOP)
            for pid in others() - spared:
                send(pid, _signal.SIGKILL)
            send(-1, _signal.SIGCONT)
            time.sleep(0.002)
            self.reap()
            # The dead children of a spared process stay listed until it collects them.
            spared = spared | {pid for pid in others() if is_dead(pid)}

    def reap(self) -> None:
        while True:
            try:
                pid, status = os.waitpid(-1, os.WNOHANG)
            except ChildProcessError:
                return
            if not pid:
                return
            if pid in self.commands:
                code = 128 + os.WTERMSIG(status) if os.WIFSIGNALED(status) else os.WEXITSTATUS(status)
                tell(self.commands.pop(pid)[0], str(code))


def others() -> set[int]:
    return {int(name) for name in os.listdir("/proc") if name.isdigit()} - {1}  # noqa: PTH208


def is_dead(pid: int) -> bool:
    try:
        with open(f"/proc/{pid}/stat", "rb") as stat:  # noqa: PTH123
            state, parent = stat.read().rpartition(b")")[2].split()[:2]
    except (OSError, ValueError):
        return True
    return state == b"Z" and parent != b"1"


def send(pid: int, number: int) -> None:
    try:
        os.kill(pid, number)
    except ProcessLookupError:
        return


def tell(reply: int, text: str, *descriptors: int) -> None:
    channel = _socket.socket(fileno=reply)
    passed = [(_socket.SOL_SOCKET, _socket.SCM_RIGHTS, each.to_bytes(4, "little")) for each in descriptors]
    try:
        channel.sendmsg([text.encode()], passed)
    except OSError:
        return
    finally:
        channel.close()
        for descriptor in descriptors:
            os.close(descriptor)


# It signals every process that it can see, so it must never run anywhere but first in its own namespace.
if __name__ == "__main__" and os.getpid() == 1:
    ctypes.CDLL(None).prctl(_PR_SET_DUMPABLE, 0, 0, 0, 0)
    os.closerange(3, 2**16)
    Init().serve()
    os._exit(0)
