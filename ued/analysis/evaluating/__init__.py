"""Plays an agent on a suite, or on levels to judge scores by."""
