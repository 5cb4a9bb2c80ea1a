"""An author in a loop: a model writes a skill's pairs, and repairs what the check finds."""
