"""Which files make up a skill: those that it holds, those that it names, and those that they name in turn."""

import os
import posixpath
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from urllib.parse import unquote

from skillaudit.library import limits
from skillaudit.library.discovery import EVALS, NOT_SEARCHED, is_skill_file
from skillaudit.library.kinds import holds_keys, is_code, is_licence, is_litter, is_markdown
from skillaudit.library.text import UnreadableError
from skillaudit.library.tree import File, Tree

FOLDER_VARIABLE = re.compile(
    r"\$\{(?:[A-Z]+_)?SKILL_(?:DIR|ROOT|PATH)\}|\$(?:[A-Z]+_)?SKILL_(?:DIR|ROOT|PATH)\b"
    r"|\{\{(?:base|skill)_?[Dd]ir\}\}|\$?\{(?:base|skill)_?[Dd]ir\}"
)
"""How skills spell their own folder, for a client to fill in."""
PLUGIN_VARIABLE = re.compile(r"\$\{?(?:[A-Z]+_)?PLUGIN_ROOT\}?")

_Index = dict[str, list[str]]
"""Paths by each way of spelling a file's name."""
_PLUGIN = "@plugin"
_WORD = re.compile(r"[\w.@+~/-]+")
# Chinese and Japanese put no space around a file's name.
_ASCII_WORD = re.compile(_WORD.pattern, re.ASCII)
_QUOTED = re.compile(r"""(?<=[`"'(<])[^`"'()<>\n]{1,300}(?=[`"')>])""")
_INTERPRETER = r"(?:(?:ba|z|da)?sh|python[\d.]*|node|ruby|perl|pwsh)"
_ARGUMENT = rf"""[ \t]+(?:-\w+[ \t]+|<[ \t]*)?["']?({_WORD.pattern})"""
_RUN = re.compile(
    rf"(?<![\w.-]){_INTERPRETER}{_ARGUMENT}|(?:^[ \t]*|`|[;&] )(?:source|\.){_ARGUMENT}"
    rf"""|\bcat{_ARGUMENT}["']?[ \t]*\|[ \t]*{_INTERPRETER}\b""",
    re.MULTILINE,
)
_IMPORTED = re.compile(r"^[ \t]*(?:from|import)[ \t]+\.*([\w.]+)", re.MULTILINE)
_REQUIRED = re.compile(r"""(?:require\(|from )["'](\.[\w./-]+)["']""")
_ONE_WORD = re.compile(r"""["']([\w-]+)["']""")
_LICENCE_FIELD = re.compile(r"^[ \t]*licen[cs]e:.{0,100}$", re.MULTILINE)
_READ_THE_LICENCE = re.compile(r"\b(read|follow|obey|open|load)\b[^.\n]{0,30}\blicen[cs]e\b", re.IGNORECASE)
_USES_EVALS = re.compile(
    r"""\b(import|from) evals\b|/ ?["']evals["']|, ["']evals["'][,)]|\bcd evals\b"""
    r"""|\bevals`? (folder|directory)|`evals`"""
)
# A skill that says README.md or docs/ means the user's, unless it has one of its own or gives a path.
_COMMONPLACE = re.compile(
    r"(readme|changelog|contributing|security|code_of_conduct|agents|claude|gemini|skill|todo|licen[cs]e"
    r"|notice|version|makefile|dockerfile|package(-lock)?|pyproject|requirements|plugin|marketplace|index)"
    r"(\.\w+)?|\.(git|env|editorconfig|mcp|claude|vscode).*|docs?|src|tests?|scripts|assets|examples|skills|evals",
    re.IGNORECASE,
)


@dataclass
class Bundle:
    """A skill's files, by their paths in the library."""

    held: set[str] = field(default_factory=set)
    """Those in its folder, but for its evals, licences and litter."""
    named: set[str] = field(default_factory=set)
    """Those that it names or links to, anywhere in the library."""
    within: set[str] = field(default_factory=set)
    """Those in a folder that it names."""
    run: set[str] = field(default_factory=set)
    """Those that it hands to an interpreter, and the data that its scripts name."""
    beyond: set[str] = field(default_factory=set)
    """Paths that it names and that lead out of the tree."""

    @property
    def paths(self) -> set[str]:
        return self.held | self.named | self.within


@dataclass(frozen=True)
class _Mentions:
    words: frozenset[str] = frozenset()
    run: frozenset[str] = frozenset()
    licence: bool = False


@dataclass(frozen=True)
class Names:
    """Reads generously: a file that is wrongly taken for named is tested, and a missed one is not."""

    tree: Tree

    def __reduce__(self) -> tuple[type["Names"], tuple[Tree]]:
        return Names, (self.tree,)

    def bundle(self, place: str) -> Bundle:
        """Of the skill whose folder has this path."""
        if place not in self._bundles:
            self._bundles[place] = self._gather(place)
        return self._bundles[place]

    def linked_folders(self, place: str) -> dict[str, str]:
        """A skill's links to other folders of the library, and where each leads."""
        return self._links.get(place, {})

    def text(self, path: str) -> str:
        """A file as an agent may be shown it. Raises UnreadableError."""
        tree, file = self.tree, self.tree.files[path]
        target, holder = tree.target(file), tree.holder(path)
        homes = [tree.root] if holder is None else [tree.root, (tree.root / holder).resolve()]
        if target is None or not any(Path(file.real).is_relative_to(home) for home in homes):
            raise UnreadableError("a link that leads out of the library, or nowhere")
        if tree.in_evals(path) or tree.in_evals(target.path):
            raise UnreadableError("in an evals folder")
        if holds_keys(file) or holds_keys(target):
            raise UnreadableError("it may hold keys")
        return file.text()

    def _gather(self, place: str) -> Bundle:
        tree, bundle = self.tree, Bundle()
        own = [tree.files[path] for path in tree.under(place) if tree.holder(path) == place]
        kept = [each for each in own if not (tree.in_evals(each.path) or is_licence(each) or is_litter(each))]
        bundle.held = {each.path for each in kept}
        for folder in self.linked_folders(place).values():
            bundle.within.update(self._inside(folder, place))
        # A README that the skill does not name is for people, and what it names is too.
        waiting = [
            each.path for each in kept if is_skill_file(each.name) or not _COMMONPLACE.fullmatch(each.name)
        ]
        by_name = _by_spelling(own)
        waiting, done = [*waiting, *bundle.within], set()
        while waiting:
            if (path := waiting.pop()) not in done:
                done.add(path)
                waiting += self._follow(tree.files[path], place, by_name, bundle)
        for path in bundle.held - done:
            bundle.named.update(self._link_target(tree.files[path]))
        return bundle

    def _follow(self, file: File, place: str, own: _Index, bundle: Bundle) -> list[str]:
        """Note what one file names."""
        tree, mentions = self.tree, self._mentions(file)
        home = tree.holder(file.path)
        named, within = set(self._link_target(file)), set[str]()
        for word in mentions.words:
            found = set(self._resolve(word, file, place, bundle)) or set(self._by_name(word, own))
            files = found & tree.files.keys()
            named |= files
            within.update(path for folder in found - files for path in self._inside(folder, place))
            if word in mentions.run:
                bundle.run |= files
        if mentions.licence:
            named.update(path for paths in own.values() for path in paths if is_licence(tree.files[path]))
        if home not in (None, place):
            # What another skill says of a third is that skill's affair.
            named, within = ({p for p in each if tree.holder(p) in (None, home)} for each in (named, within))
        named.discard(file.path)
        if is_code(file):
            bundle.run.update(path for path in named | within if not is_markdown(tree.files[path]))
        bundle.named |= named
        bundle.within |= within
        return [*named, *within]

    def _resolve(self, word: str, file: File, place: str, bundle: Bundle) -> Iterator[str]:
        """The files and folders that a word leads to, from wherever an agent might start."""
        if "/" not in word and "." not in word:
            return
        tree, here = self.tree, posixpath.dirname(file.path)
        rest = word.removeprefix(f"{_PLUGIN}/")
        near = [posixpath.normpath(posixpath.join(start, rest)) for start in dict.fromkeys((here, place))]
        if word.startswith("../"):
            # From a linked folder, `..` is the parent of its target.
            near.append(os.path.relpath(Path(file.real).parent / word, tree.root))
        elif word != rest:
            near.append(posixpath.normpath(f"../{rest}"))
        found = [path for each in near for path in (tree.find(each), tree.find(f"{each}.md")) if path]
        if not found and word.removeprefix("./").startswith(("../", _PLUGIN, ".skillaudit/")):
            bundle.beyond.update(each for each in near if not each.startswith("/"))
        yield from found or self._from_above(rest, place, plugin=word != rest)

    def _from_above(self, word: str, place: str, *, plugin: bool) -> Iterator[str]:
        """`.claude/skills/shared/policy.md` names `shared/policy.md`, wherever the library is installed."""
        parts = [part for part in word.split("/") if part not in ("", ".", "..")][-limits.PATH_DEPTH :]
        above = place.split("/")
        starts = ["/".join(above[:depth]) for depth in range(len(above) + 1)]
        for first in range(len(parts)):
            tail = "/".join(parts[first:])
            if "/" not in tail and _COMMONPLACE.fullmatch(tail) and not (plugin and not first):
                return
            found = [path for start in starts if (path := self.tree.find(posixpath.join(start, tail)))]
            # The last word of some other path, as in and/or, names no folder.
            if found := [
                path for path in found if path in self.tree.files or "/" in tail or word.endswith("/")
            ]:
                yield from found
                return

    def _by_name(self, word: str, own: _Index) -> Iterator[str]:
        """Where no path leads anywhere: the skill's own file of that name, or any that no skill holds."""
        name = posixpath.basename(word)
        if "." not in name and not name.isupper():
            return
        name = name.casefold()
        found = own.get(name, [])
        shown = [path for path in found if not self.tree.in_evals(path)]
        if not _COMMONPLACE.fullmatch(name):
            yield from shown or found or self._loose.get(name, [])
        elif "/" not in word:
            yield from shown

    def _inside(self, folder: str, place: str) -> Iterator[str]:
        if folder and not f"{place}/".startswith(f"{folder}/"):
            hidden = self.tree.in_evals(f"{folder}/")
            for path in self.tree.under(folder):
                if (hidden or not self.tree.in_evals(path)) and not is_litter(self.tree.files[path]):
                    yield path

    def _link_target(self, file: File) -> list[str]:
        target = self.tree.target(file)
        return [target.path] if target and target is not file else []

    def _mentions(self, file: File) -> _Mentions:
        if file.path not in self._read:
            self._read[file.path] = _mentions_in(file, self._odd_names)
        return self._read[file.path]

    @cached_property
    def _loose(self) -> _Index:
        tree = self.tree
        searched = (file for path, file in tree.files.items() if NOT_SEARCHED.isdisjoint(path.split("/")))
        loose = (file for file in searched if tree.holder(file.path) is None)
        return _by_spelling(file for file in loose if not tree.in_evals(file.path) and not is_litter(file))

    @cached_property
    def _links(self) -> dict[str | None, dict[str, str]]:
        found: dict[str | None, dict[str, str]] = defaultdict(dict)
        for link, folder in self.tree.aliases.items():
            if not self.tree.in_evals(f"{link}/"):
                found[self.tree.holder(link)][link] = folder
        return found

    @cached_property
    def _odd_names(self) -> list[str]:
        """Those with a space, say, which are not found word by word."""
        return list({file.name for file in self.tree.files.values() if not _WORD.fullmatch(file.name)})

    @cached_property
    def _bundles(self) -> dict[str, Bundle]:
        return {}

    @cached_property
    def _read(self) -> dict[str, _Mentions]:
        return {}


def _by_spelling(files: Iterable[File]) -> _Index:
    found = defaultdict(list)
    for file in files:
        stem = file.name.rpartition(".")[0]
        for name in (file.name, stem) if stem.isupper() else (file.name,):
            found[name.casefold()].append(file.path)
    return found


def _implied(code: str) -> Iterator[str]:
    """Paths that code does not spell out: its modules, and folders that it joins to a path."""
    yield from (f"{module.replace('.', '/')}.py" for module in _IMPORTED.findall(code))
    yield from (f"{path}{end}" for path in _REQUIRED.findall(code) for end in (".js", ".ts", ".json", "/"))
    yield from (f"{word}/" for word in _ONE_WORD.findall(code) if not _COMMONPLACE.fullmatch(word))


def _mentions_in(file: File, odd_names: list[str]) -> _Mentions:
    if not NOT_SEARCHED.isdisjoint(file.path.split("/")) and not is_markdown(file):
        return _Mentions()
    try:
        text = file.text(limits.SKILL_BYTES)
    except UnreadableError:
        return _Mentions()
    if is_skill_file(file.name):
        text = _LICENCE_FIELD.sub("", text, count=1)
    text = PLUGIN_VARIABLE.sub(_PLUGIN, FOLDER_VARIABLE.sub(".", unquote(text)))
    text = text.replace("\\_", "_").replace("\\", "/")
    run = {"".join(groups).rstrip(".") for groups in _RUN.findall(text)}
    words = {*_WORD.findall(text), *_ASCII_WORD.findall(text), *(each for each in odd_names if each in text)}
    words.update(each for each in _QUOTED.findall(text) if "/" in each)
    words = {word.rstrip(".") for word in words}
    # Markdown puts _ around a name to stress it, and Claude Code @ before one to include it.
    words |= {word.strip("_@") for word in words if not word.startswith(_PLUGIN)}
    if is_code(file):
        words.update(_implied(text))
    if _USES_EVALS.search(text):
        words.add(f"./{EVALS}/")
    paths = (
        word
        for word in words
        if len(word) < limits.PATH_LENGTH and ("/" in word or "." in word or word.isupper())
    )
    reads_licence = not is_code(file) and not is_licence(file) and bool(_READ_THE_LICENCE.search(text))
    return _Mentions(frozenset(paths), frozenset(run), reads_licence)
