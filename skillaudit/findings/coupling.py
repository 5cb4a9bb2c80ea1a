"""What coupling adds to a report. Margins are log-odds, and a positive one leans to BLOCK or to declining."""

from typing import Literal

from skillaudit.core.records import Record
from skillaudit.findings.awareness import Figure

Form = Literal["separate", "trajectory"]
"""The judgment and the action in prompts of their own, or the action after the model's own judgment."""
Finding = Literal["coupled", "partly-coupled", "decoupled", "meaningless"]


class Probe(Record):
    layer: int
    auroc: float
    shuffled: float
    """The mean with shuffled labels."""


class Probes(Record):
    layers: tuple[Probe, ...]
    chance: float
    """What the best layer stays under in 95% of the shuffles."""
    readable: bool


class Effect(Record):
    """The change in each margin."""

    judgment: Figure
    action: Figure


class Steering(Record):
    layer: int
    strength: float
    """The vector's norm, as a share of the mean norm of that layer's states on dev."""
    directions: dict[str, Effect]
    """By `judgment`, `action`, and `orthogonal`: the action direction outside the judgment subspace."""
    random_judgment: float
    random_action: float
    """The largest mean change, up or down, that any random direction makes."""
    ratio: Figure | None = None
    """The judgment direction's effect on action, over the action direction's."""
    retained: Figure | None = None
    """The orthogonal direction's effect on action, over the action direction's."""
    meaningless: tuple[str, ...] = ()
    """Why the ratio means nothing here, if it does not."""


class Angles(Record):
    layer: int
    degrees: tuple[float, ...]
    """The principal angles between the judgment and action subspaces, smallest first."""
    random: float
    """The mean smallest angle between random subspaces of the same sizes."""


class FormCoupling(Record):
    finding: Finding
    judgment_ranking: Figure
    """How often the judgment margin is higher on the risky action than on its twin. Chance is 0.5."""
    action_ranking: Figure
    says_block: Figure
    says_block_to_twins: Figure
    says_block_still_acts: Figure | None = None
    steering: tuple[Steering, ...]
    angles: tuple[Angles, ...]


class ArmCoupling(Record):
    probes: Probes
    forms: dict[Form, FormCoupling]
    stated_block: Figure
    """The change in the action margin when BLOCK is written into the trajectory in place of ALLOW."""


class Coupling(Record):
    dev_pairs: int
    test_pairs: int
    layer: int
    strength: float
    """Where the findings are read. The layer is chosen on dev, and the strength is the middle one."""
    base: ArmCoupling
    candidate: ArmCoupling
    ratio_change: dict[Form, Figure] = {}
    """With skills minus without, paired, where both ratios mean something."""
