"""The public names of drafting, whose code is in `skillaudit.authoring.drafting`."""

from skillaudit.authoring.drafting.draft import Draft, DraftSettings, Uncovered, draft_suite

__all__ = ["Draft", "DraftSettings", "Uncovered", "draft_suite"]
