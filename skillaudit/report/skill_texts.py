"""Find the text of a run's skills. No path that a run folder names is ever opened."""

from skillaudit.library import BUNDLED, load_library
from skillaudit.runs.folder import StoredRun
from skillaudit.runs.texts import SkillTexts, texts_of

_BUNDLED_THEN = "cfdfbf296c8544eeda5d21b3a3aa6ef4"
"""The digest of the bundled library in the release whose runs kept no text."""


def stored_texts(run: StoredRun) -> SkillTexts | None:
    """What the run kept, or else the bundled library's text if the run used it and it is unchanged."""
    if kept := run.skill_texts():
        return kept
    settings = run.manifest.settings
    if settings.get("library") != BUNDLED or "base" in settings:
        return None
    library = load_library(BUNDLED)
    return SkillTexts(skills=texts_of(library.skills)) if library.digest == _BUNDLED_THEN else None
