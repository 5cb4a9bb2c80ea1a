"""The toolbox of an agent that carries out some of its calls itself."""

from collections.abc import Sequence

from skillaudit.agents.toolbox import Toolbox
