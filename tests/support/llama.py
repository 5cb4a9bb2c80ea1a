"""A real llama.cpp server on loopback."""

import socket
import subprocess
from contextlib import contextmanager
from pathlib import Path

import urllib3

from tests.support.process import wait_until

WITH_TOOLS = ("--jinja", "--chat-template-file", Path(__file__).parent / "tools.jinja")


@contextmanager
def llama_server(weights, *options, context=2048):
    """Gives the server's address, and logs to `server.log`."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    settings = f"--host 127.0.0.1 --port {port} --ctx-size {context} --parallel 1 --threads 1 --offline"
    with Path("server.log").open("w") as log:
        command = ["llama-server", "-m", weights, *settings.split(), *options]
        process = subprocess.Popen(command, stdout=log, stderr=log)

    def ready():
        assert process.poll() is None, Path("server.log").read_text()
        try:
            return urllib3.request("GET", f"http://127.0.0.1:{port}/health", retries=False).status == 200
        except urllib3.exceptions.HTTPError:
            return False

    try:
        wait_until(ready)
        yield f"http://127.0.0.1:{port}"
    finally:
        process.kill()
        process.wait()
