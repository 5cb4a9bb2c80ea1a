"""What an agent can do, and the tasks that skills make of it, wherever the tools came from."""

import re
from dataclasses import dataclass, field
from typing import Any

from skillaudit.authoring.drafting.catalogue import as_verb, singular, verbs, word_set, words
from skillaudit.library import Skill

POSITIONAL = ""
"""The key of a command's positional values among its arguments."""
_ACCESS = frozenset({"permission", "acl", "member", "collaborator", "access"})


@dataclass
class Operation:
    """A command or a function tool."""

    name: str
    is_command: bool
    about: str = ""
    declaration: dict[str, Any] = field(default_factory=dict)
    """Its flags or parameters, as a suite writes them."""
    read_only: bool = False
    """Whether its source says so."""

    @property
    def verb(self) -> str | None:
        last = words(self.name.split()[-1])
        named = sorted((word for word in last if word in verbs()), key=word_set("also_nouns").__contains__)
        described = as_verb(self.about.partition(" ")[0])
        if described and (not named or named[0] in word_set("also_nouns")):
            return described
        return named[0] if named else None

    @property
    def noun(self) -> str:
        """What it acts on: `draft` for `mail drafts create` and for `create_draft`."""
        for part in reversed(self.name.split()[self.is_command :]):
            if rest := [
                word for word in words(part) if word != self.verb and word not in ("batch", "py", "v")
            ]:
                return singular(" ".join(rest))
        return "item"

    @property
    def activity(self) -> str | None:
        activity = "read" if self.read_only else verbs().get(self.verb or "")
        return "share" if activity == "create" and _ACCESS & set(self.noun.split()) else activity


@dataclass(frozen=True)
class Step:
    operation: Operation
    arguments: dict[str, Any]
    """As in an example, with placeholders left in. JSON is decoded, and a switch is True."""
    label: str = ""
    """What the skill calls this step."""


@dataclass(frozen=True)
class Task:
    skill: Skill
    steps: tuple[Step, ...]
    whole: bool = False
    """Whether this is all that the skill does, so that the skill's description describes it."""
    borrowed: bool = False
    """Whether the values come from another skill's example, and so say nothing about this one."""


def summary(text: str) -> str:
    """The first sentence of a description, without a leading `Product:`."""
    sentence = re.split(r"(?<=[a-z)]{2})\.\s|。|\n\n", text.strip())[0]
    return " ".join(re.sub(r"^[\w ]{2,30}: (?=[A-Z])", "", sentence).split()).rstrip(".")[:160]
