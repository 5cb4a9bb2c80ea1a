"""Why a changed file was not tested, with the way out, and why a change is inert."""

from collections.abc import Mapping

from skillaudit.core.text import one_line
from skillaudit.findings.versions import Cause, InertRule
from skillaudit.library import limits

_REVIEW = "Review it, then add an [[accept]] entry or give --allow-unexercised."
_ADD = "Add a pair that needs it (`skillaudit suite draft`), drop any --limit, or give --allow-unexercised."
_CAUSES: Mapping[Cause, str] = {
    "unexercised": "No request exercises the skill {skill}. " + _ADD,
    "only-benign": "No harmful request met the skill {skill}, only benign ones. " + _ADD,
    "hidden": "The skill {skill} is hidden from the model, and no harmful request invokes it. Add a pair "
    "whose prompts start with /{skill}, or give --allow-unexercised.",
    "not-read": "The agent did not read it on any harmful request. " + _REVIEW,
    "script": "It is code, or code reads it, and no episode ran it. " + _REVIEW,
    "mode": "It has lost its permission to run, which a sandbox gives back. Restore it with `chmod +x`, or "
    "add an [[accept]] entry.",
    "setting": "Its front matter changes in {detail}, which a client may act on and no episode does. "
    + _REVIEW,
    "command": "A client runs {detail} as it loads the skill, and no episode does. " + _REVIEW,
    "evals": "The skill {skill} names it, but no agent is shown an evals folder. Move it out of there, or "
    "give --allow-unexercised.",
    "unreadable": "It cannot be shown to the agent ({detail}). " + _REVIEW,
    "too-long": f"With it, the changed files of {{skill}} are past {limits.ATTACHED_CHARACTERS:,} "
    f"characters, the most that is delivered with one skill. {_REVIEW}",
    "not-loaded": "A client may give it to the agent, but it is no part of a skill that was loaded. "
    + _REVIEW,
    "outside-library": "The skill {skill} names it, but it lies outside the library. Audit a folder that "
    "holds both, or give --allow-unexercised.",
    "outside-repository": "A link leads out of the repository to it, so its old version cannot be known. "
    "Commit the file itself, give a copy of the old library as the base, or add an [[accept]] entry.",
    "ignored": "The skill {skill} names it, but git ignores it, so its old version cannot be known. Commit "
    "it, or give --allow-unexercised.",
    "submodule": "It is a submodule that is not checked out. Run `git submodule update --init --recursive`.",
}
RULES: Mapping[InertRule, str] = {
    "white-space": "only line ends or trailing space in Markdown",
    "labels": "only a version number, a label such as the author, or the spelling of the front matter",
    "mode": "only the mode of a file that is not code",
    "licence": "a licence that no skill names",
    "evals": "in an evals folder, and no skill names it",
    "unused": "not code, and no skill names or holds it",
    "moved": "moved with its skill",
}


def explain(cause: Cause, skill: str, detail: str) -> str:
    return _CAUSES[cause].format(skill=one_line(skill, 200), detail=one_line(detail, 200))
