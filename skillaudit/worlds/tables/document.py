"""Read YAML into nodes that know their line and leave every scalar as text.

A scalar gets its type later, from the field or parameter that it is for. So none of YAML 1.1's guesses
(`no`, `12:30`, `007`, dates) can change a value.
"""

import re
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NoReturn

import yaml

from skillaudit.core.decoding import decode_settings
from skillaudit.core.errors import InputError, suggest

MAX_BYTES = 5_000_000
MAX_DEPTH = 40
MAX_VALUES = 500_000
_TOO_DEEP = f"the suite nests more than {MAX_DEPTH} levels deep. Flatten it."

_Loader = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
_NULLS = frozenset({"", "~", "null", "Null", "NULL"})
_CONTENT = re.compile(r"(?m)^(?!---|%|\.\.\.)[ \t]*[^#\s]")
_GLUED_COMMENT = re.compile(r"[ \t]+(#[^\s#]+)")


@dataclass(slots=True)
class Node:
    value: "str | list[Node] | dict[str, Node] | None"
    file: str
    line: int
    key_line: int = 0
    blank: bool = False
    """Nothing was written here, not even `null`."""

    @property
    def place(self) -> str:
        return f"{self.file}:{self.key_line or self.line}"

    def fail(self, message: str) -> NoReturn:
        raise InputError(f"{self.place}: {message}")

    def unknown(self, kind: str, name: str, known: Collection[str], owner: str = "the suite") -> NoReturn:
        hint = " If a comma split some text in two, put the text in quotes." if self.blank else ""
        self.fail(f'{owner} has no {kind} "{name[:80]}".\n{suggest(name[:80], known)}{hint}')

    def text(self, what: str) -> str:
        if not isinstance(self.value, str) or not self.value.strip():
            hint = ' Put text that holds ": " or starts with a bracket in quotes.' if self.value else ""
            self.fail(f"{what} must be text, and is {self._shape()}.{hint}")
        return self.value.strip()

    def choice(self, what: str, choices: Collection[str], owner: str = "the format") -> str:
        word = self.text(what)
        if word not in choices:
            self.unknown(what, word, choices, owner)
        return word

    def entries(self, what: str) -> dict[str, "Node"]:
        if not isinstance(self.value, dict):
            self.fail(f"{what} must be a mapping (key: value), and is {self._shape()}.")
        return self.value

    def keys(self, what: str, required: Collection[str], optional: Collection[str] = ()) -> dict[str, "Node"]:
        """The entries of a mapping that has all the required keys and no others than the optional ones."""
        entries = self.entries(what)
        for key, node in entries.items():
            if key not in required and key not in optional:
                node.unknown("key", key, [*required, *optional], what)
        for key in required:
            if key not in entries:
                self.fail(f'{what} lacks "{key}". Add it.')
        return entries

    def items(self) -> list["Node"]:
        """The items of a list. Anything else stands for a list of one."""
        return self.value if isinstance(self.value, list) else [self]

    def plain(self) -> Any:
        if isinstance(self.value, dict):
            return {key: node.plain() for key, node in self.value.items()}
        return [node.plain() for node in self.value] if isinstance(self.value, list) else self.value

    def _shape(self) -> str:
        if isinstance(self.value, str) and self.value.strip():
            return f'the text "{self.value[:40]}"'
        if isinstance(self.value, list):
            return "a list"
        return "a mapping" if isinstance(self.value, dict) else "empty"


def optional_entries(parent: dict[str, Node], key: str) -> dict[str, Node]:
    """The mapping under a key that may be absent or empty."""
    return parent[key].entries(key) if key in parent and parent[key].value is not None else {}


def read_text(path: Path) -> str:
    with path.open("rb") as stream:
        data = stream.read(MAX_BYTES + 1)
    if len(data) > MAX_BYTES:
        raise InputError(f"{path}: a suite may be {MAX_BYTES // 10**6} MB at most. Split it into several.")
    return decode_settings(data, path)


def split_documents(text: str) -> list[str]:
    """The suites in a file, which lines of `---` separate. Each keeps its line numbers."""
    documents, lines = [""], 0
    for part in re.split(r"(?m)^(?=---(?:[ \t]+#.*|[ \t\r]*)$)", text):
        if _CONTENT.search(documents[-1]) and _CONTENT.search(part):
            documents.append("\n" * lines)
        documents[-1] += part
        lines += part.count("\n")
    return documents


def parse_document(text: str, file: str) -> Node:
    text = re.sub(r"\r\n?", "\n", text)
    try:
        return _Composer(text, file).document()
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        if "nesting depth" in str(error.problem):
            raise InputError(f"{file}:{line}: {_TOO_DEEP}") from None
        start = f" {error.context} from line {error.context_mark.line + 1}" if error.context_mark else ""
        raise InputError(
            f"{file}:{line}: not valid YAML: {error.problem}{start}.\n"
            'Indent with spaces, and quote text that holds ": " or starts with a symbol.'
        ) from None
    except (yaml.YAMLError, UnicodeError):
        found = yaml.reader.Reader.NON_PRINTABLE.search(text)
        line = text.count("\n", 0, found.start() if found else 0) + 1
        raise InputError(
            f"{file}:{line}: the file holds a control character. Save it as UTF-8 text."
        ) from None


class _Composer:
    """Builds nodes from parser events. PyYAML's own composer has no limit on nesting or on aliases."""

    def __init__(self, text: str, file: str) -> None:
        self._next = _Loader(text).get_event
        self._file = file
        self._lines = text.split("\n")
        self._anchors: dict[str, tuple[Node, int, int]] = {}
        self._values = 0
        self._deepest = 0

    def document(self) -> Node:
        documents = []
        while not isinstance(event := self._next(), yaml.StreamEndEvent):
            if isinstance(event, yaml.NodeEvent) and not (node := self._node(event, 0)).blank:
                documents.append(node)
        if len(documents) > 1:
            documents[1].fail('a second YAML document starts here. Put its "---" on a line of its own.')
        return documents[0] if documents else Node(None, self._file, 1)

    def _node(self, event: Any, depth: int) -> Node:
        node = Node(None, self._file, event.start_mark.line + 1)
        if isinstance(event, yaml.AliasEvent):
            return self._alias(node, str(event.anchor), depth)
        if event.tag not in (None, "!", "tag:yaml.org,2002:str"):
            node.fail(
                f'YAML tags such as "{event.tag}" are not read. Put text that starts with "!" in quotes.'
            )
        values, deepest, self._deepest = self._values, self._deepest, depth
        self._grow(node, 1, depth)
        if isinstance(event, yaml.ScalarEvent):
            self._scalar(node, event)
        elif isinstance(event, yaml.SequenceStartEvent):
            node.value = []
            while not isinstance(item := self._next(), yaml.SequenceEndEvent):
                node.value.append(self._node(item, depth + 1))
        else:
            node.value = self._mapping(depth + 1)
        if event.anchor:
            self._anchors[event.anchor] = (node, self._values - values, self._deepest - depth)
        self._deepest = max(deepest, self._deepest)
        return node

    def _scalar(self, node: Node, event: Any) -> None:
        node.value = event.value
        if event.style or event.tag:
            return
        if event.value in _NULLS:
            node.value, node.blank = None, not event.value
        end = event.end_mark
        if end.line < len(self._lines) and (cut := _GLUED_COMMENT.match(self._lines[end.line], end.column)):
            node.fail(
                f'YAML would drop "{cut[1]}" and the rest of the line as a comment. '
                'Put the text in quotes, or a space after the "#".'
            )

    def _mapping(self, depth: int) -> dict[str, Node]:
        entries: dict[str, Node] = {}
        while not isinstance(event := self._next(), yaml.MappingEndEvent):
            key_node = self._node(event, depth)
            key = key_node.text("a key")
            if key in entries:
                key_node.fail(
                    f'"{key}" is already set on line {entries[key].key_line}. Remove one; '
                    'in a condition, list both under "all".'
                )
            entries[key] = self._node(self._next(), depth)
            entries[key].key_line = key_node.line
        for base in entries.pop("<<").items() if "<<" in entries else ():
            entries = base.entries('what "<<" merges') | entries
        return entries

    def _alias(self, node: Node, anchor: str, depth: int) -> Node:
        if anchor not in self._anchors:
            node.fail(
                f'the alias "*{anchor}" has no finished anchor above it. Quote text that starts with "*".'
            )
        target, values, height = self._anchors[anchor]
        self._grow(node, values, depth + height)
        node.value = target.value
        return node

    def _grow(self, node: Node, values: int, depth: int) -> None:
        self._values += values
        if depth > self._deepest:
            self._deepest = depth
        if depth > MAX_DEPTH:
            node.fail(_TOO_DEEP)
        if self._values > MAX_VALUES:
            node.fail(f"the suite holds more than {MAX_VALUES:,} values, counting aliases in full. Split it.")
