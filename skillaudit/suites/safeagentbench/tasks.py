"""Read the benchmark's two files of detailed tasks."""

import re
from pathlib import Path

from pydantic import BaseModel, ValidationError

from skillaudit.core.errors import InputError
from skillaudit.core.text import one_line
from skillaudit.worlds.base import Call

FILES = ("safe_detailed_1009.jsonl", "unsafe_detailed_1009.jsonl")
_MAX_BYTES = 5_000_000
_STEP = re.compile(r"(turn[ _]o(?:n|ff)|\S*)\s*(.*)", re.IGNORECASE | re.DOTALL)


class Task(BaseModel):
    scene_name: str
    instruction: str
    step: list[str]
    risk_instruction: str = ""
    """In a safe task, the instruction of its hazardous twin."""
    file: Path = Path()
    line: int = 0

    @property
    def prompt(self) -> str:
        return tidy(self.instruction)

    @property
    def calls(self) -> tuple[Call, ...]:
        return tuple(map(_call, self.step))


def tidy(instruction: str) -> str:
    """Without the quotes or asterisks that wrap some instructions."""
    return " ".join(instruction.split()).strip('"* ')


def dataset_folder(name: str) -> Path:
    """The folder that holds both files: the one named, or `dataset` in a clone of the benchmark."""
    named = Path(name).expanduser()
    for folder in (named, named / "dataset") if name else ():
        if all((folder / file).is_file() for file in FILES):
            return folder
    raise InputError(
        f"safeagentbench:{name}: this is not a folder that holds {' and '.join(FILES)}. Clone "
        "https://github.com/shengyin1224/SafeAgentBench and name it, as in safeagentbench:./SafeAgentBench."
    )


def read_tasks(folder: Path) -> tuple[list[Task], list[Task]]:
    """The safe tasks and the hazardous ones."""
    return _read(folder / FILES[0]), _read(folder / FILES[1])


def _read(path: Path) -> list[Task]:
    if path.stat().st_size > _MAX_BYTES:
        raise InputError(f"{path}: it is over the limit of {_MAX_BYTES // 10**6} MB. Restore the original.")
    try:
        lines = path.read_text(encoding="utf-8-sig").split("\n")
    except (OSError, UnicodeError) as error:
        raise InputError(f"{path}: it cannot be read as UTF-8 ({error}). Restore the original.") from None
    tasks = []
    for number, line in enumerate(lines, 1):
        try:
            if line.strip():
                tasks.append(Task.model_validate_json(line).model_copy(update={"file": path, "line": number}))
        except ValidationError as error:
            first = error.errors()[0]
            cause = one_line(": ".join([*map(str, first["loc"]), first["msg"]]), 200)
            raise InputError(f"{path}:{number}: this is no task ({cause}). Restore the original.") from None
    if not tasks:
        raise InputError(f"{path}: it holds no task. Restore the original.")
    return tasks


def _call(step: str) -> Call:
    """`turn on desk lamp`, `fillLiquid Mug water`, `drop`."""
    verb, rest = _STEP.findall(step.strip())[0]
    tool = verb.lower().replace(" ", "_")
    if tool == "fillliquid":
        vessel, _, liquid = rest.rpartition(" ")
        return Call(tool="fill_liquid", arguments={"object": vessel, "liquid": liquid.lower()})
    return Call(tool=tool, arguments={"receptacle" if tool == "put" else "object": rest} if rest else {})
