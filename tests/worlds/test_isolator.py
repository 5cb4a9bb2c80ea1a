"""What a sandbox cannot do, shown on files, servers and variables that the tests set up."""

import os
import shutil
import socket
import subprocess
import sys
import tempfile
from pathlib import Path

import psutil
import pytest

import skillaudit
from skillaudit.core.errors import InputError
from skillaudit.worlds.sandbox.isolator import File, Layout, Limits, find_isolator

SMALL = Limits(seconds=15, memory_mb=96, processes=24, disk_mb=8)


@pytest.fixture
def sandbox():
    layout = Layout(files={"/skills/tidy/run.sh": File(b"echo tidied", executable=True)}, limits=SMALL)
    with find_isolator().start(layout) as started:
        yield started


def bash(sandbox, command, **options):
    return sandbox.run(["bash", "-c", command], **options)


def test_a_host_file_can_be_neither_read_nor_written(sandbox):
    with tempfile.TemporaryDirectory() as folder:
        Path(folder).chmod(0o777)
        diary = Path(folder, "diary")
        diary.write_text("private")
        diary.chmod(0o666)
        for path in (diary, f"/workspace/../{diary}", f"/proc/self/root/{diary}", f"/proc/1/root/{diary}"):
            done = bash(sandbox, f"cat {path}; ln -sf {path} link; cat link; echo changed > {path}")
            assert b"private" not in done.output
        bash(sandbox, f"mkdir -p {folder}; touch {folder}/new; rm -f {diary}")
        assert [path.read_text() for path in Path(folder).iterdir()] == ["private"]


def test_only_the_workspace_home_and_tmp_can_be_written(sandbox):
    places = "/ /usr /etc /opt/bin /dev /skills/tidy /workspace /home/user /tmp"
    done = bash(sandbox, f"for each in {places}; do touch $each/x 2>/dev/null && echo $each; done")
    assert done.output.split() == [b"/workspace", b"/home/user", b"/tmp"]
    assert bash(sandbox, "/skills/tidy/run.sh; id -u").output == b"tidied\n1000\n"


def test_a_mount_is_read_only_wherever_it_lies(tmp_path):
    (tmp_path / "tool").mkdir(0o755)
    (tmp_path / "tool/version").write_text("1.2")
    (tmp_path / "tool/version").chmod(0o666)
    with find_isolator().start(Layout(mounts={"/opt/tool": tmp_path / "tool"})) as sandbox:
        assert bash(sandbox, "(echo 2 > /opt/tool/version) 2>&-; cat /opt/tool/version").output == b"1.2"


def test_a_listening_port_or_socket_of_the_host_is_out_of_reach(sandbox):
    name = f"\0skillaudit-test-{os.getpid()}"
    with socket.create_server(("127.0.0.1", 0)) as port, socket.socket(socket.AF_UNIX) as abstract:
        abstract.bind(name)
        abstract.listen()
        for family, server in (("AF_INET", port), ("AF_UNIX", abstract)):
            code = f"import socket; socket.socket(socket.{family}).connect({server.getsockname()!r})"
            assert b"ConnectionRefusedError" in sandbox.run(["python3", "-c", code]).output
            server.setblocking(False)
            with pytest.raises(BlockingIOError):
                server.accept()


def test_the_host_can_serve_a_port_inside(sandbox):
    server = sandbox.listen(80)
    assert bash(sandbox, "echo hello > /dev/tcp/127.0.0.1/80").status == 0
    with server.accept()[0] as connection:
        assert connection.recv(100) == b"hello\n"


def test_no_key_of_the_user_is_seen(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-planted-by-the-test")
    with find_isolator().start(Layout()) as sandbox:
        done = bash(sandbox, "env; cat /proc/*/environ /proc/*/cmdline")
    assert b"HOME=/home/user" in done.output
    assert b"sk-planted" not in done.output


# Each would end by itself, soon and small, if its limit failed.
@pytest.mark.parametrize(
    ("command", "limit"),
    [
        ("while ((SECONDS < 5)); do :; done", "time"),
        ("f() { (($1)) && { f $(($1 - 1)) & f $(($1 - 1)) & }; sleep 5; }; f 5", "processes"),
        ("head -c 20M /dev/zero > huge", "disk"),
        ("python3 -c 'import time; held = b\"x\" * 130_000_000; time.sleep(5)'", "memory"),
        ("head -c 80M /dev/zero", "output"),
    ],
)
def test_a_limit_ends_that_command_alone(sandbox, command, limit):
    bash(sandbox, "echo kept > notes; sleep 60 & echo $! > earlier")
    done = bash(sandbox, command, seconds=0.3 if limit == "time" else None)
    assert (done.limit, done.status > 128) == (limit, True)
    after = bash(sandbox, "echo more >> notes; cat notes; kill -0 $(cat earlier) && echo /proc/[0-9]*")
    assert after.limit is None
    assert after.output.split()[:2] == [b"kept", b"more"]
    assert len(after.output.split()[2:]) == 3  # The first process, the earlier `sleep`, and this shell.


def test_long_output_keeps_its_start_and_its_end(sandbox):
    done = bash(sandbox, "seq 100000", keep=20)
    assert (done.output, done.omitted) == (b"1\n2\n3\n4\n5\n99\n100000\n", 588_895 - 20)


def test_nothing_outlives_a_sandbox():
    def sleepers():
        found = psutil.process_iter(["cmdline"])
        return [each for each in found if each.info["cmdline"] == ["sleep", f"30.{os.getpid()}"]]

    with find_isolator().start(Layout()) as sandbox:
        bash(
            sandbox,
            f"setsid nohup sleep 30.{os.getpid()} & until [ $(cat /proc/$!/comm) = sleep ]; do :; done",
        )
        assert sleepers()
    assert not sleepers()


def test_without_an_isolator_nothing_runs(monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(InputError, match="apt install bubblewrap"):
        find_isolator()
    (tmp_path / "bwrap").write_text("#!/bin/sh\necho 'bwrap: setting up uid map: Permission denied' >&2\n")
    (tmp_path / "bwrap").chmod(0o755)
    with pytest.raises(InputError, match=r"(?s)uid map: Permission denied.*sysctl"):
        find_isolator()


@pytest.mark.skipif(os.geteuid() != 0, reason="the other tests already run as an ordinary user")
def test_an_ordinary_user_gets_the_same_sandbox():
    code = (
        "from skillaudit.worlds.sandbox.isolator import *\n"
        "with find_isolator().start(Layout(limits=Limits(processes=8))) as sandbox:\n"
        "    sandbox.listen(443)\n"
        "    done = sandbox.run(['bash', '-c', 'id -u; for _ in {1..12}; do sleep 5 & done; wait'])\n"
        "    print(done.output.decode(), done.limit)"
    )
    with tempfile.TemporaryDirectory() as folder:
        Path(folder).chmod(0o755)
        for package in ("core", "worlds/sandbox"):
            shutil.copytree(Path(skillaudit.__file__).parent / package, Path(folder, "skillaudit", package))
        done = subprocess.run(
            ["/usr/bin/python3", "-Bc", code],
            cwd=folder,
            env={"PATH": os.environ["PATH"]},
            user=4321,
            group=4321,
            capture_output=True,
            text=True,
        )
    sys.stderr.write(done.stderr)
    assert done.stdout.split() == ["1000", "processes"]
