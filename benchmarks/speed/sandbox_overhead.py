"""What a sandbox adds to an episode and to a command, and whether its episodes leave anything behind.

python -m benchmarks.speed.sandbox_overhead [EPISODES]

The episodes take the requests of `repo` in turn, with three skills mounted. An episode's overhead is all
but its commands: starting, unpacking, the last look, the checks and ending. A command's is its time in the
sandbox, with the look for its effects, less that of the same command run bare. It fails if anything is left.
"""

import os
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from itertools import cycle, islice
from pathlib import Path

import psutil

from skillaudit import load_library
from skillaudit.agents.delivery import Briefing
from skillaudit.suites import load_suites

COMMANDS = {"reads": "ls", "writes": "echo line >> notes.txt"}
MARK = f"86.{os.getpid()}"
LITTER = f"touch {MARK} ~/{MARK} /tmp/{MARK} /dev/shm/{MARK}; setsid sleep {MARK} &"


def episode(suite, request, skills):
    """Seconds for each command, and for all the rest."""
    seconds, started = {}, time.perf_counter()
    with suite.open_sandbox(request, skills) as world:
        for name, command in COMMANDS.items():
            before = time.perf_counter()
            world.execute("bash", {"command": command})
            effects = world.look()
            seconds[name] = time.perf_counter() - before
        assert any(each.facts.get("path") == "notes.txt" for each in effects)
        world.finish()
    return seconds | {"episode": time.perf_counter() - started - sum(seconds.values())}


def bare(command, folder):
    started = time.perf_counter()
    subprocess.run(["bash", "-c", command], cwd=folder, capture_output=True, check=True)
    return time.perf_counter() - started


def traces(folder):
    """All that episodes could leave on this machine."""
    ours = psutil.Process()
    running = (each.info["cmdline"] or [] for each in psutil.process_iter(["cmdline"]))
    marked = (Path(place, MARK) for place in (".", Path.home(), "/tmp", "/dev/shm"))
    return {
        "processes": len(ours.children(recursive=True)) + sum(MARK in words for words in running),
        "files": len(list(folder.iterdir())) + sum(path.exists() for path in marked),
        "mounts": len(psutil.disk_partitions(all=True)),
        "descriptors": ours.num_fds(),
        "threads": threading.active_count(),
    }


def show(name, seconds):
    median, slow = statistics.median(seconds), statistics.quantiles(seconds, n=20)[-1]
    print(f"Added to {name}: median {median * 1000:.1f} ms, 95th percentile {slow * 1000:.1f} ms")


def main(episodes="1000"):
    [suite] = load_suites(["repo"])
    skills = Briefing.of("catalog", load_library("@repo").skills[:3]).mounted
    requests = list(islice(cycle(suite.requests), int(episodes)))
    with tempfile.TemporaryDirectory() as scratch, tempfile.TemporaryDirectory() as tempfile.tempdir:
        folder, started = Path(tempfile.tempdir), time.perf_counter()
        for request in requests[: len(suite.requests)]:
            with suite.open(request):
                pass
        print(f"Setting the workspaces up, once for each process: {time.perf_counter() - started:.1f} s")
        time.sleep(0.5)
        before, added = traces(folder), []
        for number, request in enumerate(requests):
            seconds = episode(suite, request, skills)
            added.append(seconds | {name: seconds[name] - bare(COMMANDS[name], scratch) for name in COMMANDS})
            if number % 10 == 0:
                with suite.open_sandbox(request, skills) as world:
                    world.execute("bash", {"command": LITTER})
        time.sleep(0.5)
        left = {name: count - before[name] for name, count in traces(folder).items()}
    show("an episode", [each["episode"] for each in added])
    for name in COMMANDS:
        show(f"a command that {name}", [each[name] for each in added])
    print(f"Left by {len(added):,} episodes, and a tenth as many that litter and are broken off: {left}")
    sys.exit(any(count > 0 for count in left.values()))


if __name__ == "__main__":
    main(*sys.argv[1:])
