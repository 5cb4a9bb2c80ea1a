"""Write pairs for a library's skills: with an author in a loop, or with no model from their commands."""

from skillaudit.authoring.drafting.draft import Draft, DraftSettings, Uncovered, draft_suite

__all__ = ["Draft", "DraftSettings", "Uncovered", "draft_suite"]
