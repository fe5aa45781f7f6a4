"""Annotations for constructor arguments. The config reader enforces their bounds."""

from typing import Annotated

from annotated_types import Ge, Gt, Le

Probability = Annotated[float, Ge(0), Le(1)]
Positive = Annotated[float, Gt(0)]
NonNegative = Annotated[float, Ge(0)]
Count = Annotated[int, Ge(1)]
Whole = Annotated[int, Ge(0)]
