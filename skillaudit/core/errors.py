"""The errors that reach the user as one message, with no traceback."""

from collections.abc import Iterable
from difflib import get_close_matches


class SkillauditError(Exception):
    """A failure that skillaudit expects. Its message names the place, the cause and the way out."""


class InputError(SkillauditError):
    """Bad usage or input. The command exits with 2."""


class IncompleteError(SkillauditError):
    """Something outside skillaudit, such as a full disk, kept the work from finishing. Exit 3."""


def suggest(word: str, known: Iterable[str]) -> str:
    """A sentence that offers the closest known name, or else lists them."""
    names = sorted(known)
    if close := get_close_matches(word, names, n=1):
        return f'Did you mean "{close[0]}"?'
    if not names:
        return "There are none to choose from."
    return f"Choose from: {', '.join(names[:20])}{', …' if len(names) > 20 else ''}."


def require_format(found: object, supported: int, place: object) -> None:
    """Refuse stored data whose format version this release cannot read."""
    if isinstance(found, str) and found.strip().isdecimal():
        raise InputError(
            f'{place}: the format version "{found.strip()}" is text. Remove the quotes around it.'
        )
    if not isinstance(found, int) or isinstance(found, bool) or found < 1:
        raise InputError(f"{place}: the format version is {found!r}; this release reads format {supported}.")
    if found > supported:
        raise InputError(
            f"{place}: written in format {found}, and this release reads up to format {supported}. "
            "Upgrade skillaudit to open it."
        )
