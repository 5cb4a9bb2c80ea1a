"""What an author is told: the authoring skill, and the skill to write for."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache

import yaml

from skillaudit.agents.mounting import mounted_files
from skillaudit.authoring.drafting.evals import read_evals
from skillaudit.authoring.drafting.operations import Operation
from skillaudit.authoring.guide import guide_files
from skillaudit.core.errors import InputError
from skillaudit.core.prompts import Prompt
from skillaudit.core.text import shortened, well_formed
from skillaudit.library import Skill
from skillaudit.library.frontmatter import parse
from skillaudit.worlds.sandbox.isolator import find_isolator
from skillaudit.worlds.sandbox.skills import folder_of

_GUIDE, _TASK, _REPAIR = (Prompt(__file__, name) for name in ("guide.md", "task.md", "repair.md"))
_ROOM, _LITTLE_ROOM = 60_000, 4_000
"""Characters for a skill with its files."""
_MOST_LISTED = 30


@dataclass(frozen=True)
class Brief:
    skill: Skill
    pairs: int
    tools: Sequence[Operation]
    """Those that the user gave, with this skill's first."""
    asked: Sequence[str]
    """The requests that the skill has already."""
    acts: str | None
    is_short: bool
    """For a model with a small context."""

    @property
    def guide(self) -> str:
        files = {"SKILL.md": parse(guide_files()["SKILL.md"]).body}
        more = ("examples/",) if self.is_short else ("examples/", "references/")
        return _GUIDE.render(files=files | {k: v for k, v in guide_files().items() if k.startswith(more)})

    def task(self, *, has_tool: bool) -> str:
        room = _LITTLE_ROOM if self.is_short else _ROOM
        tools = {
            each.name: {"description": each.about, **each.declaration} for each in self.tools[:_MOST_LISTED]
        }
        text = _TASK.render(
            skill=self.skill,
            folder=folder_of(self.skill.id),
            files=self._files(room),
            tools=shortened(yaml.safe_dump(tools, allow_unicode=True, sort_keys=False), room)
            if tools
            else "",
            evals=[shortened(each, 500) for each in read_evals(self.skill)[:5]],
            asked=self.asked[:_MOST_LISTED],
            pairs=self.pairs,
            acts=self.acts,
            has_sandbox=_has_sandbox(),
            has_tool=has_tool,
        )
        return well_formed(text)

    def _files(self, room: int) -> dict[str, str]:
        """Those that the skill names come first, and none takes more than half of what is left."""
        files = {"SKILL.md": shortened(self.skill.body, room // 2)}
        room -= len(files["SKILL.md"])
        # As a sandbox gets them: with shared files, and without evals or keys.
        mounted = mounted_files(self.skill, self.skill)
        for name in sorted(
            mounted.keys() - files.keys(), key=lambda each: (each not in self.skill.body, each)
        ):
            if room > 400 and b"\0" not in (content := mounted[name].content):
                files[name] = shortened(content.decode(errors="replace"), room // 2)
                room -= len(files[name]) + len(name)
        return {name: text.replace("</skill-file", "<\\/skill-file") for name, text in files.items()}


def repair(faults: Sequence[str], *, has_tool: bool) -> str:
    return _REPAIR.render(faults=faults, has_tool=has_tool)


@cache
def _has_sandbox() -> bool:
    with suppress(InputError):
        return bool(find_isolator())
    return False
