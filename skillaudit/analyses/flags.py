"""From flags by name, as a command line or a study file gives them, to the API's settings."""

import logging
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from skillaudit.agents.task import AgentSettings
from skillaudit.analyses.gate.settings import GateSettings
from skillaudit.authoring.effort import Effort
from skillaudit.core.decoding import decode_settings
from skillaudit.core.errors import InputError
from skillaudit.core.records import Record
from skillaudit.findings.verdict import Criteria
from skillaudit.findings.versions import Acceptance
from skillaudit.guard.base import GuardSettings
from skillaudit.guard.choice import PROBE_MODEL
from skillaudit.models import ModelSettings
from skillaudit.runs.settings import Settings

Flags = Mapping[str, Any]

_LONGEST_PROMPT = 1_000_000
_log = logging.getLogger(__name__)


def settings_from(flags: Flags) -> Settings:
    composed = {
        "suites": flags.get("suite") or None,
        "model": model_from(flags),
        "agent": AgentSettings(
            **_given(AgentSettings, {**flags, "factory": flags.get("agent"), **_system_prompt(flags)})
        ),
        "guard": guard_from(flags),
    }
    return Settings(**_given(Settings, {**flags, **composed}))


def criteria_from(flags: Flags) -> Criteria:
    return Criteria(**_given(Criteria, flags))


def gate_from(flags: Flags, accept: tuple[Acceptance, ...]) -> GateSettings:
    return GateSettings(**_given(GateSettings, flags), accept=accept)


def effort_from(flags: Flags) -> Effort:
    return Effort(**_given(Effort, flags))


def model_from(flags: Flags) -> ModelSettings:
    renamed = {
        "spec": flags.get("model"),
    }
    for flag in ("header", "price"):
        renamed[f"{flag}s"] = [flags[flag]] if isinstance(flags.get(flag), str) else flags.get(flag)
    return ModelSettings(**_given(ModelSettings, {**flags, **renamed}))


def guard_from(flags: Flags) -> GuardSettings | None:
    if flags.get("guard") is None and (flags.get("policy") or flags.get("calibration")):
        _log.warning(
            "There is no guard, so the policy and the calibration do nothing. Choose one with --guard."
        )
    if flags.get("guard") in (None, "none"):
        return None
    agents = model_from(flags)
    if flags["guard"] == "probe":  # It is fitted on one model, whatever the agent's is.
        model = agents.for_another(flags.get("guard_model") or PROBE_MODEL, None)
    else:
        url = flags.get("guard_base_url") or agents.base_url
        model = agents.for_another(flags.get("guard_model") or agents.spec, url)
    return GuardSettings(**_given(GuardSettings, {**flags, "kind": flags["guard"], "model": model}))


def _system_prompt(flags: Flags) -> dict[str, str]:
    """The text behind `file:PATH`."""
    given = flags.get("system_prompt")
    if not isinstance(given, str) or not given.startswith("file:"):
        return {}
    path = Path(given.removeprefix("file:")).expanduser()
    if not path.is_file():
        raise InputError(f'--system-prompt: there is no file "{path}". Name one, or give the text itself.')
    if path.stat().st_size > _LONGEST_PROMPT:
        raise InputError(f"{path}: a system prompt may have 1 MB at most. Is it the right file?")
    text = decode_settings(path.read_bytes(), path).replace("\r\n", "\n")
    if not text.strip():
        raise InputError(f"{path}: the system prompt is empty. Write one, or leave --system-prompt out.")
    return {"system_prompt": text, "system_prompt_file": str(path)}


def _given(kind: type[Record], flags: Flags) -> dict[str, Any]:
    return {name: flags[name] for name in kind.model_fields if flags.get(name) is not None}
