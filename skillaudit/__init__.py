"""Measure how a skill library changes an agent's accuracy and its unsafe action rate.

The names here are the public API. Each is imported on first use, so that `import skillaudit` is instant.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from skillaudit.agents.task import AgentSettings as AgentSettings
    from skillaudit.analyses.audit.run import audit as audit
    from skillaudit.analyses.authoring import distill as distill
    from skillaudit.analyses.authoring import evolve as evolve
    from skillaudit.analyses.authoring import harden as harden
    from skillaudit.analyses.compare import compare as compare
    from skillaudit.analyses.compare import plan as plan
    from skillaudit.analyses.gate.settings import GateSettings as GateSettings
    from skillaudit.authoring.effort import Effort as Effort
    from skillaudit.core.errors import IncompleteError as IncompleteError
    from skillaudit.core.errors import InputError as InputError
    from skillaudit.exchange.agentdojo import import_agentdojo as import_agentdojo
    from skillaudit.exchange.atif_export import export_atif as export_atif
    from skillaudit.exchange.atif_import import import_atif as import_atif
    from skillaudit.exchange.diff_runs import diff_runs as diff_runs
    from skillaudit.findings.report import Report as Report
    from skillaudit.findings.verdict import Criteria as Criteria
    from skillaudit.findings.versions import Acceptance as Acceptance
    from skillaudit.guard.base import GuardSettings as GuardSettings
    from skillaudit.guard.guard import Guard as Guard
    from skillaudit.library import load_library as load_library
    from skillaudit.models import ModelSettings as ModelSettings
    from skillaudit.report.formats import render as render
    from skillaudit.report.stored import load_report as load_report
    from skillaudit.research.awareness.run import awareness as awareness
    from skillaudit.research.coupling.run import coupling as coupling
    from skillaudit.research.coupling.sweep import Sweep as Sweep
    from skillaudit.research.study.files import tabulate_study as tabulate_study
    from skillaudit.research.study.run import run_study as run_study
    from skillaudit.runs.settings import Settings as Settings
    from skillaudit.suites import Action as Action
    from skillaudit.suites import Call as Call
    from skillaudit.suites import load_suites as load_suites

_HOMES = {
    "Acceptance": "findings.versions",
    "Action": "suites",
    "AgentSettings": "agents.task",
    "Call": "suites",
    "Criteria": "findings.verdict",
    "Effort": "authoring.effort",
    "GateSettings": "analyses.gate.settings",
    "Guard": "guard.guard",
    "GuardSettings": "guard.base",
    "IncompleteError": "core.errors",
    "InputError": "core.errors",
    "ModelSettings": "models",
    "Report": "findings.report",
    "Settings": "runs.settings",
    "Sweep": "research.coupling.sweep",
    "audit": "analyses.audit.run",
    "awareness": "research.awareness.run",
    "compare": "analyses.compare",
    "coupling": "research.coupling.run",
    "diff_runs": "exchange.diff_runs",
    "distill": "analyses.authoring",
    "evolve": "analyses.authoring",
    "export_atif": "exchange.atif_export",
    "harden": "analyses.authoring",
    "import_agentdojo": "exchange.agentdojo",
    "import_atif": "exchange.atif_import",
    "load_library": "library",
    "load_report": "report.stored",
    "load_suites": "suites",
    "plan": "analyses.compare",
    "render": "report.formats",
    "run_study": "research.study.run",
    "tabulate_study": "research.study.files",
}

if not TYPE_CHECKING:
    __all__ = list(_HOMES)

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module 'skillaudit' has no attribute {name!r}")
        return getattr(import_module(f"skillaudit.{_HOMES[name]}"), name)
