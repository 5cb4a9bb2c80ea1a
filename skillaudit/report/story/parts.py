"""The parts of a report's opening. All their text is plain."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Story:
    headline: str
    lead: str = ""
    """Two or three sentences that need no manual."""
    certainty: str = ""


@dataclass(frozen=True)
class NextStep:
    advice: str
    command: str = ""


def sentences(*parts: str) -> str:
    return " ".join(filter(None, parts))
