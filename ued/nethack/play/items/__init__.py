"""The action set `items`, compiled: what the hero carries and stands on, what may be done with it, and doing it."""
