"""Every value in a SKILL.md's front matter, so that two versions can be compared key by key."""

import re
from collections import defaultdict
from dataclasses import dataclass

import yaml

from skillaudit.library import limits

COMMENT = "#"
LOADER = getattr(yaml, "CBaseLoader", yaml.BaseLoader)

Fields = dict[tuple[str, ...], list[str]]
"""The values at each path of keys. A list, or a key that is given twice, has several."""


@dataclass
class _Open:
    """A list or a mapping that is being read."""

    path: tuple[str, ...]
    is_mapping: bool
    key: str | None = None
    items: int = 0


def read_fields(block: str) -> Fields:
    """Where the whole is not valid YAML each field is read by itself, and failing that as typed."""
    if (whole := _read(block)) is not None:
        return whole
    fields: Fields = defaultdict(list)
    for chunk in filter(str.strip, re.split(r"\n(?=[\w\"'#])", block)):
        key, colon, value = chunk.partition(":")
        typed: Fields = {(key.strip(" \"'"),): [value.strip()]} if colon else {(COMMENT,): [chunk]}
        for path, values in (_read(chunk) or typed).items():
            fields[path] += values
    return dict(fields)


def _read(block: str) -> Fields | None:
    fields: Fields = defaultdict(list)
    stack: list[_Open] = []
    between, read_to = [], 0
    try:
        for event in yaml.parse(block, Loader=LOADER):
            if isinstance(event, yaml.CollectionEndEvent):
                closed = stack.pop()
                if closed.path and not closed.items:
                    fields[closed.path].append("")
            elif isinstance(event, yaml.NodeEvent):
                if len(stack) > limits.YAML_DEPTH or not (stack or isinstance(event, yaml.MappingStartEvent)):
                    return None
                _note(event, stack, fields)
            if isinstance(event, yaml.ScalarEvent) and event.start_mark and event.end_mark:
                between.append(block[read_to : event.start_mark.index])
                read_to = event.end_mark.index
    except yaml.YAMLError:
        return None
    if comments := re.findall(r"#.*", "\n".join([*between, block[read_to:]])):
        fields[COMMENT,] = comments
    return dict(fields)


def _note(event: yaml.NodeEvent, stack: list[_Open], fields: Fields) -> None:
    parent = stack[-1] if stack else _Open((), is_mapping=False)
    # An anchor or a tag stays with its value, which may then count somewhere else.
    marks = [f"&{event.anchor}" if event.anchor else "", getattr(event, "tag", None) or ""]
    text = " ".join(filter(None, [*marks, getattr(event, "value", "")]))
    is_scalar = not isinstance(event, yaml.CollectionStartEvent)
    if parent.is_mapping and parent.key is None:
        parent.key, path = text, (*parent.path, "?")
        if is_scalar:
            return
    elif parent.is_mapping:
        path, parent.key = (*parent.path, parent.key or ""), None
    else:
        path = parent.path if is_scalar or not stack else (*parent.path, str(parent.items))
    parent.items += 1
    if is_scalar or (text and path):
        fields[path].append(text)
    if not is_scalar:
        stack.append(_Open(path, isinstance(event, yaml.MappingStartEvent)))
