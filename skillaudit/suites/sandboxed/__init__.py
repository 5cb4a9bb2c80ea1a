"""YAML suites whose world is a sandbox, and whose rules name effects."""
