"""How much the local engine has computed in this process. It imports no torch, so a display can read it."""

from dataclasses import dataclass


@dataclass
class Activity:
    tokens: int = 0


ACTIVITY = Activity()
