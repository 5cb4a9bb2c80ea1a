"""A study: a grid of runs from one file, and what they say about the papers' claims."""
