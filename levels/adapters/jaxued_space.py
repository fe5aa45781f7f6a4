"""Any of JaxUED's `UnderspecifiedEnv`s as a level space, with its own generator and mutator."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from ued.core.ranges import Positive
from ued.core.rules import StochasticRules
from ued.core.saved import saved_as
from ued.io.extras import require
from ued.levels.formats import JsonLevel


@saved_as("packed-level")
@dataclass(frozen=True)
class PackedLevel(JsonLevel):
    """A level of arrays, made hashable."""

    leaves: tuple[str, ...]  # the bytes of each, in hexadecimal

    domain = "packed"


class JaxUed:
    """A JaxUED environment, compiled in JAX, with levels from its own generator and mutator."""

    domain = "jaxued"

    def __init__(
        self,
        env: Literal["maze"] | Callable[..., Any] = "maze",
        options: dict[str, Any] | None = None,
        solved_return: float | None = None,
        return_scale: Positive | None = None,
    ) -> None:
        """`env(**options)` returns (environment, generator, mutator), and may add a function that draws a state."""
        require("jaxued", "jaxued")
        from ued.levels.adapters.jaxued_rules import JaxUedRules, maze

        make = maze if isinstance(env, str) else env
        self._rules = JaxUedRules(make(**options or {}), solved_return, return_scale)

    def sample(self, rng: np.random.Generator) -> PackedLevel:
        return PackedLevel(self._rules.generate(int(rng.integers(2**63))))

    def mutate(self, level: PackedLevel, rng: np.random.Generator) -> PackedLevel:
        return PackedLevel(self._rules.edit(int(rng.integers(2**63)), self._rules.encode(level)))

    def pack(self, level: Any) -> PackedLevel:
        """One of the environment's own levels, as ours."""
        return PackedLevel(self._rules.leaves_of(level))

    def make_rules(self) -> StochasticRules:
        return self._rules
