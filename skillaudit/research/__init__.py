"""Awareness, coupling and studies."""
