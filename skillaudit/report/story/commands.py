"""Commands that carry a stored run's settings, so that they reuse its episodes."""

import shlex
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from skillaudit.findings.audit import ANALYSES
from skillaudit.findings.report import Report
from skillaudit.library import BUNDLED
from skillaudit.models import ModelSettings
from skillaudit.runs.settings import Settings

_SHARED = ("split", "limit", "repeats", "seed", "delivery", "top_k", "embedder", "judge_model")
_OF_THE_MODEL = ("model", "base_url", "temperature")
_IF_GIVEN = (
    "api",
    "reasoning_effort",
    "max_reply_tokens",
    "precision",
    "min_similarity",
    "price",
    "max_cost",
)
_OF_THE_GUARD = ("guard", "guard_base_url", "policy", "calibration", "on_block", "exempt_reads")
_OF_THE_VERDICT = ("compare", "audit")


@dataclass(frozen=True)
class Commands:
    report: Report
    settings: Mapping[str, Any]
    """A manifest's."""

    def like(self, command: str, **changes: object) -> str:
        """`command` on the same library with the same flags, apart from `changes`. None drops a flag."""
        return self._line(command, {**self._flags(command), **changes})

    def again(self, **changes: object) -> str:
        command = self.report.command
        if command not in _OF_THE_VERDICT:
            return ""
        own = {name: self.settings.get(name) for name in ("base", "only", "generations")}
        if own["only"] == list(ANALYSES):
            del own["only"]
        budget = self.report.attribution.budget if self.report.attribution else None
        return self.like(command, **{**own, "attribution_episodes": budget, **changes})

    def draft(self) -> str:
        """Nothing for the bundled skills, which show no command to draft from."""
        if self.settings.get("library") == BUNDLED:
            return ""
        model = {name: self._flags("draft")[name] for name in ("model", "base_url", "price", "max_cost")}
        return self._line("suite draft", {"out": "drafted.yaml", **model})

    def _flags(self, command: str) -> dict[str, object]:
        settings, report = self.settings, self.report
        defaults = {name: Settings.model_fields[name].default for name in _SHARED}
        defaults |= {"temperature": ModelSettings().temperature, "model": ModelSettings().spec}
        flags: dict[str, object] = {
            "suite": None if settings.get("suites") == ["all"] else settings.get("suites")
        }
        for name in (*_OF_THE_MODEL, *_SHARED, *_IF_GIVEN, *_OF_THE_GUARD):
            flags[name] = None if settings.get(name) == defaults.get(name) else settings.get(name)
        if flags["delivery"] == "installed":
            # That is no value of the flag: a client's --agent implies it.
            flags["delivery"] = None
        if isinstance(agent := settings.get("agent"), dict):
            flags |= {
                "agent": agent.get("factory"),
                "max_steps": agent.get("max_steps"),
                "insist": agent.get("insist"),
            }
        if report.guard and report.guard.model != settings.get("model"):
            flags["guard_model"] = report.guard.model
        if command in _OF_THE_VERDICT:
            flags |= report.criteria.model_dump(exclude_defaults=True)
        return flags

    def _line(self, command: str, flags: Mapping[str, object]) -> str:
        """Nothing for a run that names no library, such as an import."""
        if not isinstance(library := self.settings.get("library"), str):
            return ""
        words = [word for name, value in flags.items() for word in _words(name, value)]
        place = f"./{library}" if library.startswith("-") else library
        return shlex.join(["skillaudit", *command.split(), place, *words])


def _words(name: str, value: object) -> Iterator[str]:
    flag = f"--{name.replace('_', '-')}"
    for each in value if isinstance(value, list) else [value]:
        if each is True:
            yield flag
        elif each is not None and each is not False:
            yield from (flag, str(each))
