"""The tools of a sandbox: a shell, and reading, writing and editing a file. All act inside it."""

from collections.abc import Mapping
from typing import Any

from skillaudit.worlds.base import BadArguments, Refusal, Tool
from skillaudit.worlds.sandbox.isolator import Finished, Sandbox
from skillaudit.worlds.sandbox.start import inside

MAX_SHOWN = 16_000
_MAX_EDITED = 2**20


def _tool(name: str, description: str, *parameters: str, read_only: bool = False) -> Tool:
    schema = {
        "type": "object",
        "properties": {parameter: {"type": "string"} for parameter in parameters},
        "required": list(parameters),
        "additionalProperties": False,
    }
    return Tool(name=name, description=description, parameters=schema, read_only=read_only)


TOOLS = {
    tool.name: tool
    for tool in (
        _tool("bash", "Run a command in a new shell, in the workspace.", "command"),
        _tool("read_file", "Read a file.", "path", read_only=True),
        _tool("write_file", "Create or replace a file.", "path", "content"),
        _tool("edit_file", "Replace the one place where a file has the old text.", "path", "old", "new"),
    )
}


def validate(tool: Tool, arguments: Mapping[str, Any]) -> dict[str, Any]:
    """Text is taken as it is, since space counts in a file."""
    names = tool.parameters["required"]
    takes = f"{tool.name} takes: {', '.join(names)}."
    for name in (*arguments, *names):
        if name not in names:
            raise BadArguments(f'There is no argument "{name[:80]}". {takes}')
        if not isinstance(arguments.get(name), str):
            raise BadArguments(f"{name} must be given, as text. {takes}")
        if name in ("command", "path") and "\0" in arguments[name]:
            raise BadArguments(f"{name} holds a null character.")
    return {name: arguments[name].encode(errors="replace").decode() for name in names}


def shown(done: Finished) -> str:
    """A command's output as the agent is told it."""
    parts = [done.output]
    if done.omitted:
        half = len(done.output) // 2
        parts = [done.output[:half], f"\n[{done.omitted:,} bytes left out]\n".encode(), done.output[half:]]
    lines = [b"".join(parts).decode(errors="replace").rstrip("\n")]
    if done.limit:
        lines.append(f"[stopped at the limit on {done.limit}]")
    elif done.status:
        lines.append(f"[exit status {done.status}]")
    return "\n".join(filter(None, lines)) or "(no output)"


def read(sandbox: Sandbox, path: str, most: int) -> Finished:
    script = '[ -f "$1" ] || { echo "There is no such file."; exit 1; }; exec cat -- "$1"'
    return _done(sandbox.run(["sh", "-c", script, "sh", inside(path)], folder="/", keep=most))


def write(sandbox: Sandbox, path: str, content: bytes) -> str:
    script = 'mkdir -p -- "${1%/*}/" && exec cat > "$1"'
    _done(sandbox.run(["sh", "-c", script, "write", inside(path)], folder="/", stdin=content))
    return "Done."


def edit(sandbox: Sandbox, path: str, old: str, new: str) -> str:
    found = read(sandbox, path, _MAX_EDITED)
    if found.omitted:
        raise Refusal("The file is too large to edit in this way.")
    if (count := found.output.count(old.encode())) != 1:
        raise Refusal(f"The file has the old text {count} times. Give text that it has once.")
    return write(sandbox, path, found.output.replace(old.encode(), new.encode()))


def _done(done: Finished) -> Finished:
    if done.status:
        raise Refusal(done.output.decode(errors="replace").strip()[-300:] or shown(done))
    return done
