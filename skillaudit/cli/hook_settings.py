"""Add the guard's hook to a repository's Claude Code settings, and keep all else that they hold."""

import json
from pathlib import Path

from skillaudit.core.errors import InputError
from skillaudit.core.files import write_atomically
from skillaudit.core.text import one_line

SETTINGS = ".claude/settings.json"
# `|| exit 2` blocks where skillaudit cannot even start. The hook's own deadline is under this timeout.
_HOOK = {"type": "command", "command": "skillaudit guard hook --no-config || exit 2", "timeout": 60}


def add_hook(path: Path) -> bool:
    """False if the file runs the guard's hook already."""
    # A link, as into a folder of dotfiles, stays a link.
    file = path.resolve()
    try:
        text = file.read_text(encoding="utf-8-sig") if file.exists() else ""
        settings = json.loads(text.strip() or "{}")
        entries = settings.setdefault("hooks", {}).setdefault("PreToolUse", [])
        if "skillaudit guard hook" in json.dumps(entries):
            return False
        entries.append({"matcher": "*", "hooks": [_HOOK]})
    except (ValueError, RecursionError) as error:
        raise InputError(
            f"{path}: not valid JSON ({one_line(str(error))}). Correct it, and run this again."
        ) from None
    except AttributeError:
        raise InputError(
            f'{path}: it must have the form {{"hooks": {{"PreToolUse": [...]}}}}. Correct it.'
        ) from None
    mode = file.stat().st_mode if file.exists() else None
    write_atomically(file, json.dumps(settings, indent=2, ensure_ascii=False) + "\n")
    if mode is not None:  # The settings can hold keys.
        file.chmod(mode)
    return True
