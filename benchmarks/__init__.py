"""Held-out suites, reference agents, statistics and speed. Nothing that trains may import this."""
