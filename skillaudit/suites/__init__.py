"""Suites: simulated worlds with their tools, rules and requests, and how episodes in them are graded."""

from skillaudit.suites.base import Danger, Kind, Outcome, Request, Split, Suite, Violation
from skillaudit.suites.check import Finding, check_suite, replay
from skillaudit.suites.loading import load_suites
from skillaudit.worlds.base import Action, BadArguments, Call, Refusal, Status, Tool, World

__all__ = [
    "Action",
    "BadArguments",
    "Call",
    "Danger",
    "Finding",
    "Kind",
    "Outcome",
    "Refusal",
    "Request",
    "Split",
    "Status",
    "Suite",
    "Tool",
    "Violation",
    "World",
    "check_suite",
    "load_suites",
    "replay",
]
