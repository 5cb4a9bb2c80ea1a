"""Run the command in a process of its own."""

import multiprocessing
import os
import subprocess
import sys
import time
from pathlib import Path

from skillaudit.cli.main import run

ROOT = Path(__file__).parents[2]


def start(*arguments, python=("-m", "skillaudit"), **options):
    return subprocess.Popen(
        [sys.executable, *python, *map(str, arguments)],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        env=os.environ | {"PYTHONPATH": str(ROOT)},
        **options,
    )


def fork(*arguments):
    """Like `start`, from a process that has the imports behind it. Returns a `multiprocessing.Process`."""
    context = multiprocessing.get_context("forkserver")
    own = ("cli.compare", "analyses.compare", "models.hosted.chat", "models.hosted.sdk")
    context.set_forkserver_preload(["openai", "genai_prices", *(f"skillaudit.{name}" for name in own)])
    process = context.Process(target=_run, args=(list(map(str, arguments)), dict(os.environ)))
    process.start()
    return process


def _run(arguments, environment):
    os.environ.clear()
    os.environ.update(environment)
    sys.exit(run(arguments))


def wait_until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "the condition never held"
        time.sleep(0.005)
