"""Compile the tools that read the world: `search` and `get`."""

import json
import math
import re
from collections.abc import Callable, Sequence
from dataclasses import replace

from skillaudit.worlds.base import Refusal
from skillaudit.worlds.tables.conditions import parse_filter
from skillaudit.worlds.tables.document import Node
from skillaudit.worlds.tables.paths import Names, Scope, Value, parse_path, parse_records, parse_value
from skillaudit.worlds.tables.tables import Row
from skillaudit.worlds.tables.values import TEXT, ValueType, fold, show

Effect = Callable[[Scope], str]
"""Carries a call out, leaving the new tables in the scope, and returns what the agent is told."""

_WORD = re.compile(r"[^\W_]+")
_FILLERS = frozenset({"a", "all", "an", "and", "for", "from", "in", "my", "of", "s", "the", "to", "with"})
_LIMIT = ValueType("integer", minimum=1)


def parse_get(node: Node, names: Names) -> Effect:
    keys = node.keys('"get"', ["record"], ["show"]) if isinstance(node.value, dict) else {"record": node}
    table, ids = parse_records(keys["record"], names)
    render = _renderer(keys.get("show"), node, names.about_table(table))

    def get(scope: Scope) -> str:
        rows = [row for key in ids.read(scope, {}) if (row := scope.record(table, key))]
        if not rows:
            raise Refusal(f"There is no such record in {table}.")
        return "\n".join(render(scope, row) for row in rows)

    return get


def parse_search(node: Node, names: Names) -> Effect:
    keys = node.keys('"search"', ["table"], ["query", "in", "where", "show", "limit"])
    table = keys["table"].choice("table", names.tables, "the suite")
    names = names.about_table(table)
    query = parse_value(keys["query"], names, TEXT, "query") if "query" in keys else None
    if query and query.literal:
        keys["query"].fail('"query" must come from an argument, such as $query.')
    text_fields = [name for name, field in names.subject.items() if field.base == "text"]
    searched = _paths(keys.get("in"), text_fields, node, names).values()
    wanted = parse_filter(keys.get("where"), replace(names, filtering=True))
    render = _renderer(keys.get("show"), node, names)
    limit = _LIMIT.read(keys["limit"], "limit") if "limit" in keys else 5

    def search(scope: Scope) -> str:
        rows = [row for row in scope.tables[table].values() if wanted(scope, row)]
        if query:
            texts = [show([path.read(scope, row) for path in searched]) for row in rows]
            rows = [rows[index] for index in _rank(show(query.read(scope, {})), texts)]
        lines = [render(scope, row) for row in rows[:limit]]
        if len(rows) > limit:
            lines.append(f"({len(rows) - limit} more not shown)")
        return "\n".join(lines) or f"No matches in {table}."

    return search


def _rank(query: str, texts: Sequence[str]) -> list[int]:
    """The indexes of the texts that share a word with the query, best first. A rare word counts for more."""
    asked = [_stem(word) for word in _WORD.findall(fold(query)) if word not in _FILLERS]
    if not asked:
        return list(range(len(texts)))
    words = [{_stem(word) for word in _WORD.findall(fold(text))} for text in texts]
    scores = [0.0] * len(texts)
    for word in dict.fromkeys(asked):
        matches = [_match(word, known) for known in words]
        rarity = math.log(1 + len(texts) / max(1, sum(map(bool, matches))))
        scores = [score + match * rarity for score, match in zip(scores, matches, strict=True)]
    # Rounded, so that the last bit of a logarithm cannot order records differently on another machine.
    return sorted((index for index, score in enumerate(scores) if score), key=lambda i: -round(scores[i], 6))


def _match(word: str, known: set[str]) -> float:
    if word in known:
        return 1.0
    return (
        0.5 if len(word) >= 3 and word.isalpha() and any(other.startswith(word) for other in known) else 0.0
    )


def _stem(word: str) -> str:
    return word[:-1] if len(word) > 3 and word.endswith("s") else word


def _paths(node: Node | None, default: Sequence[str], parent: Node, names: Names) -> dict[str, Value]:
    paths = default if node is None else [item.text("a field") for item in node.items()]
    return {path: parse_path(path, node or parent, names) for path in paths}


def _renderer(node: Node | None, parent: Node, names: Names) -> Callable[[Scope, Row], str]:
    shown = _paths(node, list(names.subject), parent, names)

    def render(scope: Scope, row: Row) -> str:
        record = {"id": row["id"]}
        for path, value in shown.items():
            if items := [item for item in value.read(scope, row) if item not in (None, "")]:
                record[path] = items if value.type.many else items[0]
        return json.dumps(record, ensure_ascii=False, separators=(",", ":"))

    return render
