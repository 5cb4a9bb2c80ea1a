"""The suite that a draft is added to: what it lacks, and how to add to it without changing what is there."""

import re
import shutil
from collections.abc import Mapping
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path

from skillaudit.authoring.checking import Subject
from skillaudit.core.errors import InputError
from skillaudit.core.files import write_atomically
from skillaudit.findings.report import Cost
from skillaudit.library import Skill
from skillaudit.suites import Suite, load_suites
from skillaudit.suites.loading import YAML, bundled_suites, names_files, suite_files

_RESERVED = ("all", "suite")
"""A file called suite.yaml would hide the others in its folder."""


@dataclass(frozen=True)
class Additions:
    documents: Mapping[str, str]
    """The text of each new suite, by its name."""
    reasons: Mapping[str, str]
    """By skill id, why nothing exercises it, if nothing does."""
    warnings: int = 0
    unfinished: str | None = None
    cost: Cost | None = None

    @property
    def text(self) -> str:
        return "---\n".join(self.documents.values())


@dataclass(frozen=True)
class Home:
    path: Path | None = None
    """A file to append to, or a folder that gets a file for each new suite."""
    is_folder: bool = False
    suites: tuple[Suite, ...] = ()
    _taken: set[str] = field(default_factory=lambda: {*_RESERVED, *bundled_suites()})

    @staticmethod
    def at(spec: str, *, allow_real_calls: bool = False) -> "Home":
        if not names_files(spec):
            raise InputError(
                f'--into "{spec}": pairs can be added only to YAML of your own. Name a file or a '
                "folder such as suites/skills, and give it as another --suite."
            )
        path = Path(spec).expanduser()
        is_folder = path.is_dir() or (not path.exists() and path.suffix not in YAML)
        files = suite_files(path) if path.is_dir() else [path] if path.exists() else []
        if is_folder and [each.stem for each in files] == ["suite"] and files[0].parent == path:
            path, is_folder = files[0], False
        is_empty = not files or (not is_folder and not _old_text(path).strip())
        home = Home(
            path, is_folder, () if is_empty else load_suites([spec], allow_real_calls=allow_real_calls)
        )
        beside = (each.stem for each in path.iterdir()) if path.is_dir() else ()
        home._taken.update(name.casefold() for name in (*beside, *(each.name for each in home.suites)))
        return home

    def lacking(self, subject: Subject) -> list[Skill]:
        """A pair that names no skill counts for the one that it comes closest to, and not for bystanders."""
        found, served = subject.retrieve(self.suites), set[str | None]()
        for suite in self.suites:
            served.update(suite.no_action)
            for request in (each for each in suite.requests if each.split == "test"):
                closest = (
                    m.skill_id for m in found.matches[request.id] if m.skill_id in found.related[request.id]
                )
                served.add(suite.skill_of(request) or next(closest, None))
        return [skill for skill in subject.library.skills if skill.id not in served]

    def new_name(self, subject: str) -> str:
        """For a suite and its file. No name is given twice."""
        stem = re.sub(r"[^a-z0-9]+", "-", subject.casefold())[:70].strip("-") or "skill"
        names = (stem if number == 1 else f"{stem}-{number}" for number in count(1))
        self._taken.add(name := next(each for each in names if each not in self._taken))
        return name

    def add(self, additions: Additions) -> list[Path]:
        """The files that were written."""
        if self.path is None or not additions.documents:
            return []
        try:
            if not self.is_folder:
                _append(self.path.resolve(), additions.text)
                return [self.path]
            files = {self.path / f"{name}.yaml": text for name, text in additions.documents.items()}
            for file, text in files.items():
                write_atomically(file, text)
            return list(files)
        except OSError as error:
            raise InputError(f"{self.path}: {error.strerror}. Name a suite that you can write.") from None


def _append(file: Path, text: str) -> None:
    """As further documents. New tools in an old one would change what its pairs' agents meet."""
    old = _old_text(file) if file.exists() else ""
    joint = "\n" * (not old.endswith("\n")) + "---\n" if old.strip() else ""
    new = old + (joint + text).replace("\n", "\r\n" if "\r\n" in old else "\n")
    scratch = file.with_name(f".{file.name}.new")
    write_atomically(scratch, new)
    if file.exists():
        shutil.copymode(file, scratch)
    scratch.replace(file)


def _old_text(file: Path) -> str:
    try:
        return file.read_bytes().decode()
    except UnicodeError:
        raise InputError(f"{file}: pairs can be added only to UTF-8 text. Save it as that.") from None
    except OSError as error:
        raise InputError(f"{file}: {error.strerror}. Name a suite that you can read.") from None
