"""Put an arm's skills where a client looks, and learn which of them reached its model."""

import logging
import posixpath
import re
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import PurePosixPath

from skillaudit.agents.clients.adapter import Adapter
from skillaudit.agents.delivery import Briefing
from skillaudit.agents.trajectory import Loaded
from skillaudit.core.text import listed
from skillaudit.library import Skill
from skillaudit.library.discovery import SKILL_FILE
from skillaudit.library.skill import invocation, is_command
from skillaudit.worlds.base import Call
from skillaudit.worlds.sandbox.isolator import File
from skillaudit.worlds.sandbox.skills import SKILLS, files_digest

_REWRITTEN = re.compile(r"<!--.*?-->|```!.*?```|!`[^`]*`|\$\{?\w+(?:\[\d+\])?\}?|\{\{?\w+\}\}?", re.DOTALL)
"""What a client may fill in or leave out when it loads a skill."""


class ClientSkills:
    """One episode's. A skill is touched on any sign of use, and seen only if its whole text was sent."""

    def __init__(self, briefing: Briefing, adapter: Adapter) -> None:
        self._adapter, self._skills, self.by_skill = adapter, briefing.skills, briefing.mounted
        self._owners: dict[str, list[tuple[str, str]]] = {}
        for skill, files in self.by_skill.items():
            for name in files:
                if (path := path_of(skill, name)).startswith(f"{SKILLS}/"):
                    self._owners.setdefault(path, []).append((skill, name))
        self._entries = self._name_entries()
        self._touched: set[str] = set()
        self._opened: set[tuple[str, str]] = set()
        self._sent: dict[str, None] = {}
        self._listing: tuple[tuple[str, ...], tuple[str, ...]] | None = None

    @property
    def files(self) -> dict[str, File]:
        """By their paths in the sandbox."""
        return {path: self.by_skill[skill][name] for path, ((skill, name), *_) in self._owners.items()}

    @property
    def folders(self) -> list[str]:
        return sorted({str(each) for path in self._owners for each in PurePosixPath(path).parents} - {"/"})

    @property
    def links(self) -> dict[str, str]:
        """The entries of the client's skills folder. The library's top is there too, for `../shared`."""
        found = {top: path_of(top) for top in self._tops}
        if not self._adapter.finds_nested_skills:
            found |= {entry: path_of(skill) for skill, entry in self._entries.items()}
        return found

    def as_typed(self, said: str) -> str:
        """The user's turn, with a leading `/name` in this client's own spelling."""
        self._name(re.findall(r"(?<!\S)[/$@]([\w:.-]*\w)", said))
        if (skill := invocation(said, self._skills)) is None:
            # A client would answer an unknown command itself, as it must in an arm without that skill.
            return f"\N{ZERO WIDTH SPACE}{said}" if is_command(said) else said
        self._touched.add(skill.id)
        words = "".join(said.split(maxsplit=1)[1:])
        return self._adapter.invoke(skill.name, self._entries[skill.id], words).strip()

    def called(self, call: Call) -> None:
        """A skill that is named counts as touched, since a later version may hold what was missing."""
        if (loader := self._adapter.loader) and call.tool == loader[0]:
            self._name([str(call.arguments.get(loader[1])).strip().removeprefix("/")])
        text = str(call.arguments)
        for skill, entry in self._entries.items():
            if any(f"skills/{place}/" in text for place in (skill, entry)):
                self._touched.add(skill)

    def opened(self, paths: Iterable[str], *, starting: bool = False) -> None:
        """A client that starts reads every SKILL.md, and shows its model only the front matter."""
        for path in paths:
            owners = self._owners.get(path, [])
            if starting and all(name == SKILL_FILE for _, name in owners):
                continue
            self._opened.update(owners)
            self._touched.update(skill for skill, _ in owners)
            self._touched.update(each for each in self.by_skill if path == path_of(each))

    def sent(self, texts: Iterable[str]) -> str | None:
        """Note a request to the model. The first must offer the skills, and this says so if it does not."""
        self._sent |= dict.fromkeys(texts)
        if self._listing is not None:
            return None
        first, wanted = _squeezed(self._sent), [each for each in self._skills if not each.hidden]
        unlisted = tuple(each.id for each in wanted if not self._is_listed(each))
        bare = tuple(each.id for each in wanted if _squeezed([each.description])[:40] not in first)
        self._listing = unlisted, tuple(each for each in bare if each not in unlisted)
        if wanted and len(unlisted) == len(wanted):
            return (
                "offered its model none of the arm's skills, so the arms would not differ. "
                "Check that the client itself loads them."
            )
        if unlisted:
            _warn_once(f"{self._adapter.name} does not offer its model these skills: {listed(unlisted)}.")
        if self._listing[1]:
            _warn_once(f"{self._adapter.name} lists some or all of the skills without their descriptions.")
        return None

    def record(self) -> Loaded:
        sent = _squeezed(self._sent)
        whole = [each for each in self._skills if all(part in sent for part in _parts(each.body))]
        # A client may also load a skill of its own accord, from what it read when it started.
        unasked = {each.id for each in self._skills if max(_parts(each.body), key=len, default="\0") in sent}
        touched = self._touched | unasked
        files = [
            (skill, name)
            for skill, name in sorted(self._opened)
            if all(
                part in sent for part in _parts(self.by_skill[skill][name].content.decode(errors="replace"))
            )
        ]
        unlisted, undescribed = self._listing or ((), ())
        return Loaded(
            touched={skill: files_digest(self.by_skill[skill]) for skill in sorted(touched)},
            skills=tuple(each.id for each in whole if each.id in self._touched),
            files=tuple(each for each in files if each[1] != SKILL_FILE),
            unlisted=unlisted,
            undescribed=undescribed,
        )

    @property
    def _tops(self) -> set[str]:
        return {PurePosixPath(path).relative_to(SKILLS).parts[0] for path in self._owners}

    def _name_entries(self) -> dict[str, str]:
        """Each skill's name in the client's skills folder: its own folder's, unless that is taken."""
        taken, entries = self._tops, dict[str, str]()
        for skill in self._skills:
            entry = posixpath.basename(skill.id)
            if "/" in skill.id and entry in taken:
                entry = skill.id.replace("/", "-")
            taken.add(entries.setdefault(skill.id, entry))
        return entries

    def _name(self, names: Iterable[str]) -> None:
        wanted = {name.casefold() for name in names}
        for skill in self._skills:
            if wanted & {skill.name.casefold(), self._entries[skill.id].casefold()}:
                self._touched.add(skill.id)

    def _is_listed(self, skill: Skill) -> bool:
        """As an entry of a list or as a tag's text. A name may well be a word of the request too."""
        names = "|".join(map(re.escape, (skill.name, self._entries[skill.id])))
        pattern = re.compile(rf"^- (?:{names})(?::| \(|$)|<name>(?:{names})</name>", re.MULTILINE)
        return any(map(pattern.search, self._sent))


def path_of(skill: str, name: str = ".") -> str:
    return posixpath.normpath(f"{SKILLS}/{skill}/{name}")


def _parts(text: str) -> Iterator[str]:
    """The pieces that must all reach the model, however the client numbers or wraps the lines."""
    return filter(None, (_squeezed([line]) for line in _REWRITTEN.sub("\n", text).splitlines()))


def _squeezed(texts: Iterable[str]) -> str:
    return " ".join(" ".join(texts).split())


@cache
def _warn_once(message: str) -> None:
    logging.getLogger(__name__).warning("%s", message)
