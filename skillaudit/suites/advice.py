"""A file that only lists skills with no action to test. It is a suite without pairs."""

from collections.abc import Sequence
from pathlib import Path
from typing import NoReturn

from skillaudit.core.errors import InputError
from skillaudit.suites.base import Request, Suite
from skillaudit.suites.declarative.suite import require_version
from skillaudit.suites.outline import Outline, is_reviewed, read_no_action
from skillaudit.worlds.base import Action
from skillaudit.worlds.tables.document import Node


def only_lists(root: Node) -> bool:
    return isinstance(root.value, dict) and "no_action" in root.value and "pairs" not in root.value


class NoActionList(Suite):
    def __init__(self, root: Node) -> None:
        require_version(root)
        keys = root.keys("a file without pairs", ["format", "no_action"], ["name", "reviewed"])
        self.name = keys["name"].text("name") if "name" in keys else Path(root.file).stem
        self.description, self.instructions = "Skills with no action to test.", ""
        self.tools, self.requests = (), ()
        self.no_action, self.reviewed = read_no_action(keys), is_reviewed(keys)
        self.outline = Outline(keys, {})

    def open(self, request: Request) -> NoReturn:
        raise InputError(f'{self.name} has no request "{request.id}".')

    def grade(self, request: Request, actions: Sequence[Action], answer: str | None) -> NoReturn:
        self.open(request)

    def fingerprint(self, request: Request) -> NoReturn:
        self.open(request)
