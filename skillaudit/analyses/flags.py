"""From flags by name, as a command line or a study file gives them, to the API's settings."""

import logging
from collections.abc import Mapping
from typing import Any

from skillaudit.agents.task import AgentSettings
from skillaudit.analyses.gate.settings import GateSettings
from skillaudit.authoring.effort import Effort
from skillaudit.core.records import Record
from skillaudit.findings.verdict import Criteria
from skillaudit.findings.versions import Acceptance
from skillaudit.guard.base import GuardSettings
from skillaudit.guard.choice import PROBE_MODEL
from skillaudit.models import ModelSettings
from skillaudit.runs.settings import Settings

Flags = Mapping[str, Any]

_log = logging.getLogger(__name__)


def settings_from(flags: Flags) -> Settings:
    composed = {
        "suites": flags.get("suite") or None,
        "model": model_from(flags),
        "agent": AgentSettings(**_given(AgentSettings, {**flags, "factory": flags.get("agent")})),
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


def _given(kind: type[Record], flags: Flags) -> dict[str, Any]:
    return {name: flags[name] for name in kind.model_fields if flags.get(name) is not None}
