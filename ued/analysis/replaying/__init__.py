"""Finds a game, and shows it again frame by frame."""
