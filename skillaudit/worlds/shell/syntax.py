"""Split a command line into simple commands, with tree-sitter's Bash grammar.

The grammar finds the tokens reliably, and sometimes nests them wrongly: it can join a line to the pipeline
above it. So commands are put together from the tokens in the order written and the gaps between them.
"""

import re
from dataclasses import dataclass, field
from functools import cache
from typing import TYPE_CHECKING

from skillaudit.core.text import well_formed
from skillaudit.worlds.shell.words import Word, unquote

if TYPE_CHECKING:
    from tree_sitter import Language, Node

MAX_LENGTH = 20_000
_MAX_DEPTH = 100
_FLAT = frozenset(
    {"program", "list", "pipeline", "redirected_statement", "command", "negated_command"}
    | {"declaration_command", "unset_command", "variable_assignments"}
)
_OPERATORS = {";": ";", "&": ";", "&&": "&&", "||": "||", "|": "|", "|&": "|"}
_SUBSTITUTIONS = ("command_substitution", "process_substitution")
_GAP = re.compile(rb"(?:[ \t\n]|\\\n|(?<![^ \t\n;&|(])(?<!\\\n)#[^\n]*+)*+")


class Unparsable(Exception):
    """The line is not valid shell, or past the limits."""


@dataclass
class Simple:
    """One command with its words and redirections, or a group of commands in brackets."""

    joined_by: str = ";"
    """`;`, `&&`, `||` or `|`: how it follows the one before."""
    words: list[Word] = field(default_factory=list)
    group: list["Simple"] = field(default_factory=list)
    substitutions: list[list["Simple"]] = field(default_factory=list)
    """The commands in its `$(...)`, which run first."""
    input: str | None = None
    reads: list[Word] = field(default_factory=list)
    writes: list[Word] = field(default_factory=list)
    negated: bool = False
    doubt: str | None = None
    """Why it cannot be told what this would run."""


def parse_line(line: str) -> list[Simple]:
    from tree_sitter import Parser

    if len(line) > MAX_LENGTH:
        raise Unparsable(f"the line is longer than {MAX_LENGTH:,} characters")
    source = well_formed(line).encode() + b"\n"
    root = Parser(_bash()).parse(source).root_node
    if root.has_error or b"\0" in source:
        raise Unparsable("syntax error")
    return _Reader(source, 0).read(root.children, len(source), 0)


def commands_in(line: str) -> list[list[str]]:
    """The words of each simple command, wherever it stands: in loops and functions too."""
    from tree_sitter import Parser

    found, pending = [], [Parser(_bash()).parse(well_formed(line).encode()).root_node]
    while pending:
        if (node := pending.pop()).type == "command":
            found.append(
                [unquote((each.text or b"").decode(errors="replace")).text for each in node.children]
            )
        pending.extend(reversed(node.children))
    return found


@cache
def _bash() -> "Language":
    import tree_sitter_bash
    from tree_sitter import Language

    return Language(tree_sitter_bash.language())


class _Reader:
    def __init__(self, source: bytes, start: int) -> None:
        self._source = source
        self._end = start
        self._commands = [Simple()]
        self._last: tuple[list[Word], bytes] | None = None
        """Where the last word went and how it was written, if the last token was a word."""

    def read(self, nodes: list["Node"], end: int, depth: int) -> list[Simple]:
        for node in nodes:
            self._visit(node, depth)
        self._advance(end, end)
        return [command for command in self._commands if command != Simple(command.joined_by)]

    def _visit(self, node: "Node", depth: int) -> None:
        kind = node.type
        if depth > _MAX_DEPTH:
            raise Unparsable("the line nests or chains too many commands")
        if kind in _FLAT:
            for child in node.children:
                self._visit(child, depth + 1)
        elif kind in _OPERATORS:
            self._advance(node.start_byte, node.end_byte)
            self._commands.append(Simple(_OPERATORS[kind]))
        elif kind == "!":
            self._advance(node.start_byte, node.end_byte)
            self._commands[-1].negated ^= True
        elif kind in ("subshell", "compound_statement") and node.children[0].type != "((":
            self._advance(node.start_byte, node.end_byte)
            self._commands[-1].group = self._inside(node, depth)
            if self._commands[-1].words:
                self._commands[-1].doubt = "brackets follow a command"
        elif kind.endswith("_redirect"):
            self._redirect(node, depth)
        elif kind.endswith(("_statement", "_definition")) or kind == "test_command":
            self._advance(node.start_byte, node.end_byte)
            self._commands[-1].doubt = "loops, conditions and functions are not followed"
        elif kind != "comment":
            self._word(node, depth)

    def _advance(self, start: int, end: int) -> bytes:
        """Step over the gap before a token, and return the gap."""
        if not _GAP.fullmatch(self._source, self._end, start):
            raise Unparsable("syntax error")
        gap = self._source[self._end : start]
        gap = gap if b"#" in gap else gap.replace(b"\\\n", b"")
        if b"\n" in gap and self._commands[-1] != Simple(self._commands[-1].joined_by):
            self._commands.append(Simple())
        self._end, self._last = end, None
        return gap

    def _word(self, node: "Node", depth: int, into: list[Word] | None = None) -> None:
        source = self._source[node.start_byte : node.end_byte]
        start, last = node.end_byte - len(source.lstrip(b" \t\n")), self._last
        touching = not self._advance(start, node.end_byte)
        command, written = self._commands[-1], self._source[start : node.end_byte]
        for inner in _substitutions(node):
            commands, text = self._inside(inner, depth), self._source[inner.start_byte : inner.end_byte]
            if (literal := _literal(inner, commands)) is not None:
                # Found from the word's end, which earlier replacements have not moved.
                end = len(written) - (node.end_byte - inner.end_byte)
                written = written[: end - len(text.lstrip())] + literal + written[end:]
            else:
                command.substitutions.append(commands)
            if literal is not None or b"`" not in text.strip()[1:-1]:
                source = source.replace(text, b"", 1)
        if last and touching:
            into, written = last[0], last[1] + written
            into.pop()
        into = command.words if into is None else into
        into.append(unquote(written.decode(errors="replace")))
        self._last = (into, written)
        # The grammar misses some substitutions, and one that is not seen may run anything.
        if not into[-1].fixed and re.search(rb"[`(;&|\n]|\$[{\[\s]", re.sub(rb"\$\{\w+\}", b"", source)):
            command.doubt = "an expansion cannot be followed"

    def _inside(self, node: "Node", depth: int) -> list[Simple]:
        opening, *body, closing = node.children
        return _Reader(self._source, opening.end_byte).read(body, closing.end_byte - 1, depth + 1)

    def _redirect(self, node: "Node", depth: int) -> None:
        children = [child for child in node.children if child.type != "file_descriptor"]
        operator, *rest = children
        last = self._last
        if not self._advance(node.start_byte, operator.end_byte) and last and last[0][-1].text.isdigit():
            raise Unparsable("syntax error")  # A file descriptor was taken for a word.
        command = self._commands[-1]
        if node.type == "heredoc_redirect":
            self._heredoc(node, command, depth)
            return
        target: list[Word] = []
        # The grammar takes the words after the file's name for more files. They are arguments.
        for index, child in enumerate(rest):
            self._word(child, depth, None if index else target)
        if operator.type == "<<<":
            command.input = "".join(word.text for word in target)
            if not all(word.fixed for word in target):
                command.doubt = "its input is expanded"
        elif target and not re.fullmatch(r"/dev/(null|std\w+)|\d", target[0].text):
            (command.reads if operator.type == "<" else command.writes).extend(target)

    def _heredoc(self, node: "Node", command: Simple, depth: int) -> None:
        quoted = False
        for child in node.children:
            text = self._source[child.start_byte : child.end_byte].decode(errors="replace")
            if child.type == "heredoc_start":
                self._end, quoted = child.end_byte, bool(re.search(r"""['"\\]""", text))
                if not re.fullmatch(r"""['"\\]?[\w-]+['"]?""", text):
                    raise Unparsable("syntax error")
            elif child.type == "heredoc_body":
                # The grammar leaves out the blank lines and the indent with which the text starts.
                first = self._source.find(b"\n", len(self._source[: child.start_byte].rstrip())) + 1
                text = self._source[first : child.end_byte].decode(errors="replace")
                if any(each.type == "<<-" for each in node.children):
                    text = re.sub(r"(?m)^\t+", "", text)
                command.input = text if quoted else re.sub(r"\\([$`\\\n])", lambda m: m[1].strip("\n"), text)
                if not quoted and re.search(r"`|\$[\w{(\[@*#?$!-]", re.sub(r"\\[$`\\]|\\\n", _masked, text)):
                    command.doubt = "its input is expanded"
            elif child.type not in ("file_descriptor", "<<", "<<-", "heredoc_end"):
                self._visit(child, depth + 1)
        self._end, self._last = node.end_byte, None


def _masked(escape: re.Match[str]) -> str:
    return "" if escape[0] == "\\\n" else "."


def _literal(node: "Node", commands: list[Simple]) -> bytes | None:
    """What can stand in the place of a substitution that only prints a constant."""
    # Between backticks, a backslash is read twice.
    is_plain = node.type == "command_substitution" and not re.search(rb"(?s)\\.*`\Z", node.text or b"")
    if not is_plain or len(commands) != 1 or (text := _printed(commands[0])) is None:
        return None
    text = text.rstrip("\n")
    if node.parent and node.parent.type == "string":
        return re.sub(r'[$`"\\]', r"\\\g<0>", text).encode()
    # Outside quotes, the text would be split into words and matched against files.
    return f"'{text}'".encode() if re.fullmatch(r"[\w@%+=:,./-]+", text) else None


def _printed(command: Simple) -> str | None:
    if command != Simple(words=command.words, input=command.input) or not all(w.fixed for w in command.words):
        return None
    match [word.text for word in command.words]:
        case ["cat" | "/bin/cat" | "/usr/bin/cat", *files] if files in ([], ["-"]):
            return command.input
        case ["echo", *words] if not any("\\" in word or word.startswith("-") for word in words):
            return " ".join(words)
        case ["printf", "%s" | "%s\\n", text]:
            return text
        case ["printf", text] if not re.search(r"^-|%|\\[^n]|\\$", text):
            return text.replace("\\n", "\n")
    return None


def _substitutions(node: "Node") -> list["Node"]:
    """The outermost substitutions in a word, in order."""
    found, pending = [], [node]
    while pending:
        if (current := pending.pop()).type in _SUBSTITUTIONS:
            found.append(current)
        else:
            pending.extend(reversed(current.children))
    return found
