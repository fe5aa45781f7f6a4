"""Actors: processes that play, infer and compile levels by themselves, for a whole chunk."""
