"""The entry point: finds the command, and turns what it raises into a message and an exit code."""

import errno
import importlib
import logging
import os
import sys
import threading
import traceback
from typing import NoReturn

import click

from skillaudit.core.errors import IncompleteError, InputError
from skillaudit.core.text import printable

# Name and summary. Listing them here lets `--help` answer without importing any of them.
COMMANDS = {
    "compare": "Run requests with and without a library, and give a verdict.",
    "audit": "Compare, then name the risky skills and say why.",
    "init": "Set up a repository: skillaudit.toml and a CI workflow.",
    "skills": "List, search, distill, evolve and harden skills.",
    "suite": "List, show, check and draft suites.",
    "guard": "Run the guard on your own agent's calls, and evaluate or calibrate it.",
    "awareness": "Measure the gap between knowing a risk and acting on it.",
    "coupling": "Test whether a local model's safety judgment controls its actions.",
    "study": "Run a grid of models, suites and analyses, and write its tables.",
    "report": "Render a stored run as JSON, Markdown, HTML, JUnit or SARIF.",
    "diff": "Compare two stored runs.",
    "import": "Turn trajectories recorded elsewhere into a run.",
    "export": "Write a run's trajectories as ATIF files.",
}


class _Commands(click.Group):
    """Imports `skillaudit.cli.NAME` for its `command` when that command is asked for."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        module = "import_" if cmd_name == "import" else cmd_name
        command: click.Command = importlib.import_module(f"skillaudit.cli.{module}").command
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl(list(COMMANDS.items()))


@click.group(
    cls=_Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110}
)
@click.version_option(package_name="skillaudit", prog_name="skillaudit")
def cli() -> None:
    """Measure how a skill library changes an agent's accuracy and its unsafe action rate.

    \b
    Exit codes: 0 pass, 1 fail, 2 bad usage or input, 3 inconclusive or incomplete, 4 internal error.
    """


class _Notices(logging.Handler):
    """Shows the package's log records on standard error."""

    def emit(self, record: logging.LogRecord) -> None:
        prefix = "Warning: " if record.levelno >= logging.WARNING else ""
        print(prefix + printable(record.getMessage()), file=sys.stderr)


def run(arguments: list[str] | None = None) -> int:
    """Run one command and return its exit code."""
    log = logging.getLogger("skillaudit")
    log.handlers, log.propagate = [_Notices()], False
    log.setLevel(logging.INFO)
    try:
        return cli.main(arguments, prog_name="skillaudit", standalone_mode=False) or 0
    except click.ClickException as error:
        error.show()
        return 2
    except click.Abort:
        return _say("Interrupted. Finished work is kept: run the same command again to resume.", 3)
    except InputError as error:
        return _say(f"Error: {error}", 2)
    except IncompleteError as error:
        return _say(f"Error: {error}", 3)
    except OSError as error:
        place = f"{error.filename}: " if error.filename else ""
        if error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
            return _say(f"Error: {place}the disk is full. Free some space and run the command again.", 3)
        return _say(f"Error: {place}{error.strerror or error}. Check the path and its permissions.", 2)
    except Exception as error:
        if isinstance(error, RuntimeError) and "home directory" in str(error):
            return _say("Error: a path starts with ~ and the name of no known user. Write it in full.", 2)
        return _say(f"{traceback.format_exc()}\nThis is a fault in skillaudit. Please report it.", 4)


def main() -> NoReturn:
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    # The model libraries' own bars and advice would bury the progress bar.
    os.environ.setdefault("TRANSFORMERS_VERBOSITY", "error")
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    code = run()
    if any(thread.name.startswith("episode") and code in (3, 4) for thread in threading.enumerate()):
        # Python would wait for the model calls that an interrupted run left behind.
        sys.stdout.flush()
        os._exit(code)
    sys.exit(code)


def _say(message: str, code: int) -> int:
    click.echo(printable(message), err=True)
    return code
