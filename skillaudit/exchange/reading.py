"""Find and read other tools' JSON files, within limits."""

import json
import os
import re
from pathlib import Path
from typing import Any, TypeVar

from pydantic import ValidationError

from skillaudit.core.errors import InputError
from skillaudit.core.records import Record
from skillaudit.core.text import well_formed

MAX_BYTES = 50_000_000
MAX_FILES = 100_000
MAX_DEPTH = 60

_SURROGATE = re.compile(r"\\u[dD][89a-fA-F]")
_Shape = TypeVar("_Shape", bound=Record)


class Unreadable(Exception):
    """Why a file cannot be imported, as a clause."""


def json_files(path: Path) -> list[Path]:
    """The file itself, or every `.json` file in or below the folder."""
    if path.is_file():
        return [path]
    if not path.is_dir():
        raise InputError(f"{path}: there is no such file or folder. Check the path.")
    files: list[Path] = []
    for folder, subfolders, names in os.walk(path, onerror=_raise):
        subfolders[:] = [name for name in subfolders if not name.startswith(".")]
        files += [Path(folder, name) for name in names if name.endswith(".json") and name[0] != "."]
        if len(files) > MAX_FILES:
            raise InputError(f"{path}: it holds more than {MAX_FILES:,} JSON files. Import a part at a time.")
    if not files:
        raise InputError(f"{path}: there is no .json file in it. Name the folder that holds the logs.")
    return sorted(files)


def read_json(path: Path) -> Any:
    if not path.is_file():
        raise Unreadable("it is not a regular file")
    if path.stat().st_size > MAX_BYTES:
        raise Unreadable(f"it is larger than the limit of {MAX_BYTES // 10**6} MB")
    if path.name.endswith((".gz", ".tgz", ".tar", ".zip")):
        raise Unreadable("it is an archive, which has to be unpacked first")
    try:
        text = path.read_bytes().decode("utf-8-sig")
        content = json.loads(text, parse_constant=str)
        _check_depth(content, MAX_DEPTH)
    except OSError as error:
        raise Unreadable(f"it cannot be read ({error.strerror})") from None
    except ValueError as error:
        raise Unreadable(f"it is not valid JSON ({error})") from None
    except RecursionError:
        raise Unreadable(f"it nests more than {MAX_DEPTH} levels deep") from None
    # JSON can spell half of a character, and a run folder cannot store one.
    return (
        json.loads(well_formed(json.dumps(content, ensure_ascii=False)))
        if _SURROGATE.search(text)
        else content
    )


def shaped(content: object, shape: type[_Shape], what: str) -> _Shape:
    try:
        return shape.model_validate(content)
    except ValidationError as error:
        first = error.errors()[0]
        place = ".".join(map(str, first["loc"]))[:80] or "the top level"
        raise Unreadable(f"it is not {what} ({place}: {first['msg']})") from None


def _check_depth(value: object, levels_left: int) -> None:
    if isinstance(value, dict | list):
        if not levels_left:
            raise RecursionError
        for item in value.values() if isinstance(value, dict) else value:
            _check_depth(item, levels_left - 1)


def _raise(error: OSError) -> None:
    raise error
