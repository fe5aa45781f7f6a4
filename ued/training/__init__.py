"""The training loop, and how a config is wired to it."""
