"""Games in worker processes, which are replaced when they crash."""
