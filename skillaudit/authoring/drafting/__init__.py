"""Write a first suite for a library, from its skills' commands or from tool schemas."""

from skillaudit.authoring.drafting.draft import Draft, DraftSettings, Uncovered, draft_suite

__all__ = ["Draft", "DraftSettings", "Uncovered", "draft_suite"]
