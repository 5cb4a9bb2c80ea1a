"""Tell which guard a `guard` command means when it names none. The hook calls this, so it imports little."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from skillaudit.core.files import default_cache_dir

PROBE_MODEL = "local:ibm-granite/granite-3.3-2b-instruct"
"""The model that the probe was fitted on."""

_MOST_BYTES = 5_000_000


def with_guard(flags: Mapping[str, Any]) -> dict[str, Any]:
    """The flags with `guard` set: to the probe, unless a calibration or a model belongs to another guard."""
    # `guard = "none"` in skillaudit.toml is meant for compare, and must not switch a deployed guard off.
    kind = None if flags["guard"] == "none" else flags["guard"]
    model = flags["guard_model"] or flags["model"]
    if flags.get("calibration"):
        made_for, its_model = _made_for(flags["calibration"])
        own = {} if model else {"guard_model": its_model}
        return {**flags, **own, "guard": kind or made_for or "verifier"}
    if not kind and not model:
        saved = (flags["cache_dir"] or default_cache_dir()).glob("calibrations/*.json")
        kind = "verifier" if _selects_verifier({_made_for(path) for path in saved}) else "probe"
    return {**flags, "guard": kind or "verifier"}


def _selects_verifier(saved: set[tuple[str | None, str | None]]) -> bool:
    """Whether the default model's verifier was calibrated, and the probe was not."""
    if not saved or ("probe", PROBE_MODEL) in saved:
        return False
    from skillaudit.models.settings import DEFAULT_MODEL

    return ("verifier", DEFAULT_MODEL) in saved


def _made_for(path: Path) -> tuple[str | None, str | None]:
    """A calibration's guard and model. What is wrong with a file is reported when the guard reads it."""
    try:
        with path.open("rb") as stream:
            stored = json.loads(stream.read(_MOST_BYTES))
        if stored["kind"] in ("probe", "verifier", "abstractor"):
            return stored["kind"], str(stored["model"])
    except (OSError, ValueError, LookupError, TypeError, RecursionError):
        pass
    return None, None
