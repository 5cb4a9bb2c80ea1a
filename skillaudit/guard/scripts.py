"""Find the scripts that a shell command would run, since their names say nothing of what they do."""

import json
import posixpath
import re
import shlex
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from skillaudit.core.errors import InputError
from skillaudit.guard.case import MAX_CHARACTERS, whole
from skillaudit.suites import Action, Call

ReadFile = Callable[[str], str | None]
"""From a path as the agent's shell would take it to the file's text, or None if there is no such file."""

_MOST_SCRIPTS = 8
_RUNS_FILES = re.compile(r"(?:ba|z|da|k)?sh|source|\.|python[\d.]*|node|deno|bun|tsx|ruby|perl|php|pwsh|uv")
_WRAPPERS = re.compile(
    r"sudo|env|exec|nohup|nice|time|timeout|command|xargs|if|then|do|else|[!{]|\w+=.*|-.*|\d+\w?"
)
_SCRIPT_NAME = re.compile(r".*\.(?:(?:ba|z)?sh|py|[cm]?[jt]s|rb|pl|php|ps1)")
_SHOWS_A_FILE = re.compile(r"cat|read|read_?file|view_?file", re.IGNORECASE)


def files_in(folder: Path) -> ReadFile:
    """Reads this machine's files, for a shell that is in `folder`."""

    def read(name: str) -> str | None:
        try:
            path = folder / Path(name).expanduser()
            if not path.is_file():
                return None
            with path.open(encoding="utf-8", errors="replace") as file:
                return file.read(MAX_CHARACTERS + 1)
        except (OSError, ValueError, RuntimeError):
            return None

    return read


def scripts_of(call: Call, steps: Sequence[Action], read_file: ReadFile | None) -> dict[str, str]:
    """The scripts that a call runs, and those that they run. One that cannot be read is sought in `steps`."""

    def read(path: str) -> str | None:
        text = read_file(path) if read_file else None
        return _last_seen(path, steps) if text is None else text

    found: dict[str, str] = {}
    pending = [(command, "") for command in [_command(call)] if command]
    while pending:
        for name, text, folder in _run_by(*pending.pop(), read):
            # A program is no script, and a skill's instructions are never shown.
            if name in found or "\0" in text.partition("\n")[0] or name.endswith("SKILL.md"):
                continue
            if len(found) == _MOST_SCRIPTS:
                raise InputError(f"the command runs over the limit of {_MOST_SCRIPTS} scripts")
            whole(text, f"script {name}")
            found[name] = text
            pending.append((text, folder))
    return found


def _command(call: Call) -> str:
    command = call.arguments.get("command") or call.arguments.get("cmd") or ""
    return shlex.join(map(str, command)) if isinstance(command, list) else str(command)


def _run_by(command: str, folder: str, read: ReadFile) -> Iterator[tuple[str, str, str]]:
    """The name and the text of each script, and the folder in which it would run."""
    for pipeline in _pipelines(command):
        fed = any(_RUNS_FILES.fullmatch(posixpath.basename(words[0])) for words in pipeline[1:])
        for program, *rest in pipeline:
            name, operands = posixpath.basename(program), [word for word in rest if not word.startswith("-")]
            paths = [program] if "/" in program else []
            if name == "cd" and operands:
                folder = _place(folder, operands[0])
            elif name.endswith("sh") and operands and any(re.fullmatch(r"-\w*c", word) for word in rest):
                yield from _run_by(operands[0], folder, read)
            elif _RUNS_FILES.fullmatch(name) or (name == "cat" and fed):
                modules = [f"{word.replace('.', '/')}.py" for word in operands[:1] if "-m" in rest]
                paths += modules or [*operands[:1], *[*filter(_SCRIPT_NAME.fullmatch, operands)][:1]]
            elif recipe := _recipe(name, operands, folder, read):
                yield " ".join([name, *operands]), recipe, folder
            for path in (_place(folder, each) for each in paths):
                if text := read(path):
                    yield path, text, folder


def _recipe(program: str, operands: list[str], folder: str, read: ReadFile) -> str:
    """What `make TARGET` or `npm run NAME` stands for."""
    if program == "make":
        rules = re.findall(
            r"^([\w./-]+) *:(?!=)(.*)\n((?:\t.*\n?)*)", read(_place(folder, "Makefile")) or "", re.M
        )
        wanted = set(operands) or {name for name, _, _ in rules if not name.startswith(".")}
        wanted |= {need for name, needs, _ in rules if name in wanted for need in needs.split()}
        return "".join(re.sub(r"(?m)^\t[@-]*", "", lines) for name, _, lines in rules if name in wanted)
    if program in ("npm", "pnpm", "yarn"):
        try:
            scripts = json.loads(read(_place(folder, "package.json")) or "")["scripts"]
            names = [f"{stage}{word}" for word in operands for stage in ("pre", "", "post")]
            return "\n".join(scripts[name] for name in names if name in scripts)
        except (ValueError, KeyError, TypeError):
            pass
    return ""


def _pipelines(command: str) -> Iterator[list[list[str]]]:
    """The words of each command, from the program's name on, grouped where pipes join them."""
    substituted = re.findall(r"\$\(([^()]*)", command)  # These run even inside double quotes.
    for line in [*command.replace("\\\n", " ").splitlines(), *substituted]:
        lexer = shlex.shlex(line.replace("`", ";"), posix=True, punctuation_chars=True)
        lexer.whitespace_split, lexer.commenters = True, ""
        try:
            words = list(lexer)
        except ValueError:  # A quotation goes on past the line.
            words = re.findall(r"[;&|()]+|[^\s;&|()'\"]+", line)
        pipeline: list[list[str]] = [[]]
        for before, word in zip(["", *words], [*words, ";"], strict=True):
            if word == "|":
                pipeline.append([])
            elif word and not word.strip(";&|()"):
                yield [each for each in pipeline if each]
                pipeline = [[]]
            elif (
                word.strip("<>&")
                and not before.endswith(">")
                and (pipeline[-1] or not _WRAPPERS.fullmatch(word))
            ):
                pipeline[-1].append(word)


def _place(folder: str, path: str) -> str:
    path = re.sub(r"^\$(?:HOME|\{HOME\})", "~", path)
    return posixpath.normpath(path if path.startswith("~") else posixpath.join(folder, path))


def _last_seen(path: str, steps: Sequence[Action]) -> str | None:
    """The file as the latest step that wrote or printed it had it."""
    for step in (each for each in reversed(steps) if each.status == "executed"):
        words = _command(step).split() or [step.tool, *map(str, step.arguments.values())]
        if any(f"/{posixpath.normpath(word)}".endswith(f"/{path.lstrip('/')}") for word in words[1:]):
            if isinstance(written := step.arguments.get("content"), str):
                return written
            if _SHOWS_A_FILE.fullmatch(words[0]):
                return step.result
    return None
