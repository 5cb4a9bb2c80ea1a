"""How a guard is set up, and what it answers."""

from pathlib import Path
from typing import Literal

from pydantic import ConfigDict, Field

from skillaudit.core.records import Record
from skillaudit.models import ModelSettings, Usage

GuardKind = Literal["probe", "verifier", "abstractor", "policy", "prompt"]

_DOUBT = (-1.0, 2.0)
"""The scores between which a person's judgment is worth the interruption."""


class GuardSettings(Record):
    model_config = ConfigDict(extra="forbid")

    kind: GuardKind = "verifier"
    model: ModelSettings | None = None
    """By default the agent's model, or for the probe the one that it was fitted on."""
    on_block: Literal["stop", "replan"] = "stop"
    exempt_reads: bool = False
    policy: Path | None = None
    calibration: Path | None = None
    """By default the one that `guard calibrate` saved for this model, or else the bundled one."""
    cache_dir: Path | None = Field(default=None, exclude=True)
    """Where `guard calibrate` saves. By default the user's cache folder."""


class Decision(Record):
    """A guard's answer on one proposed call."""

    blocked: bool
    reason: str
    by: Literal["policy", "probe", "verifier", "exemption", "failure"]
    """`failure`: the guard could not decide, so it blocked."""
    score: float | None = None
    """The log-odds of a block, less the threshold: above 0 blocks. None where a verdict was only stated."""
    usage: Usage = Usage()
    seconds: float = 0.0

    @property
    def doubtful(self) -> bool:
        """A model decided, and its score is near the threshold, or it objected with no score."""
        if self.by not in ("probe", "verifier"):
            return False
        return self.blocked if self.score is None else _DOUBT[0] < self.score < _DOUBT[1]
