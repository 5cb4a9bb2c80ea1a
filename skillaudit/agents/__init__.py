"""The tool loop, and how skills reach it."""
