"""A level that is a value for each of an environment's parameters."""

from dataclasses import dataclass

from ued.core.saved import saved_as
from ued.levels.formats import JsonLevel


@saved_as("parameters")
@dataclass(frozen=True)
class Parameters(JsonLevel):
    values: tuple[tuple[str, float], ...]

    domain = "parameters"

    def __str__(self) -> str:
        return "\n".join(f"{name} = {value:.4g}" for name, value in self.values)
