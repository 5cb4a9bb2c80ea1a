"""The toolbox of an agent that carries out calls itself: each is vetted before the client learns of it."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from skillaudit.agents.clients.adapter import Adapter
from skillaudit.agents.clients.mcp import by_served_name
from skillaudit.agents.clients.protocols.base import strings
from skillaudit.agents.clients.reading import only_reads_skills
from skillaudit.agents.clients.skills import ClientSkills
from skillaudit.agents.task import Task
from skillaudit.agents.toolbox import Toolbox
from skillaudit.agents.trajectory import Step
from skillaudit.core.text import listed, well_formed
from skillaudit.models import ProposedCall
from skillaudit.suites import Call, World
