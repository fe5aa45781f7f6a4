"""Annotations for constructor arguments. The config reader enforces their bounds."""

from typing import Annotated

from annotated_types import Ge, Gt, Le

Probability = Annotated[float, Ge(0), Le(1)]
Positive = Annotated[float, Gt(0)]
NonNegative = Annotated[float, Ge(0)]
Count = Annotated[int, Ge(1)]
Whole = Annotated[int, Ge(0)]

# Sizes that memory or time grows with, so that a slip such as 16M for 16 is refused at once.
MAX_PLAYS, MAX_PROCESSES, MAX_GAMES = 100_000, 1024, 4096  # the last are games of NetHack at once
Width = Annotated[int, Ge(1), Le(8192)]  # of a layer
Depth = Annotated[int, Ge(1), Le(64)]  # of a network, and its heads
Repeats = Annotated[int, Ge(1), Le(MAX_PLAYS)]  # episodes, edits, epochs, or levels that are made in one go
