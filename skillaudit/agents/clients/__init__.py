"""Agent clients such as Claude Code: each runs in a sandbox, and meets its model through a relay."""
