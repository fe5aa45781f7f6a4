"""Any gymnax environment as a level space, whose levels are seeds or values of its parameters."""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from ued.core import InputError
from ued.core.choices import Choose, as_the_space_would
from ued.core.ranges import Positive
from ued.core.rule_versions import rules_in_force
from ued.core.rules import StochasticRules
from ued.core.seeds import stream
from ued.io.extras import require
from ued.levels.adapters.parameters import Parameters
from ued.levels.seeded import FIRST_SEED, LAST_SEED

if TYPE_CHECKING:
    from ued.levels.adapters.gymnax_rules import GymnaxRules

_BANDS, _FINE_STEPS = 8, 1024  # of a range, for a teacher that weighs or designs its parts
_EDIT = 0.1  # of a range: the deviation of one edit


class Gymnax:
    """Any gymnax environment, compiled in JAX. Its levels are seeds, or values from ranges of its parameters."""

    domain, headline = "gymnax", "return"

    def __init__(
        self,
        env: Any,
        ranges: dict[str, tuple[float, float]] | None = None,
        params: dict[str, Any] | None = None,
        options: dict[str, Any] | None = None,
        solved_return: float | None = None,
        return_scale: Positive | None = None,
    ) -> None:
        """`env` is an id, an environment, or a function that makes one from `options`. `params` hold in all levels."""
        require("gymnax", "gymnax")
        self.env, self.ranges, self.params, self.options = env, dict(sorted((ranges or {}).items())), params, options
        self.solved_return, self.return_scale = solved_return, return_scale
        self._is_mended = rules_in_force() >= 3
        for name, (low, high) in self.ranges.items():
            if low > high:
                raise InputError(f"levels.ranges.{name}=[{low:g}, {high:g}] must go from low to high")
        self.design_choices = (_BANDS, _FINE_STEPS) * len(self.ranges) or (_FINE_STEPS,) * 3

    def sample(self, rng: np.random.Generator) -> int | Parameters:
        if not self.ranges:
            return int(rng.integers(FIRST_SEED, LAST_SEED + 1))
        return self._compose(rng, as_the_space_would(rng))

    @property
    def compose(self) -> Callable[[np.random.Generator, Choose], Parameters] | None:
        return self._compose if self.ranges else None

    def design(self, choices: Sequence[int]) -> int | Parameters:
        if not self.ranges:
            return self.sample(np.random.default_rng(list(choices)))
        bands, steps = np.reshape(choices, (-1, 2)).T
        return self._at((bands + (steps + 0.5) / _FINE_STEPS) / _BANDS)

    def mutate(self, level: int | Parameters, rng: np.random.Generator) -> int | Parameters:
        """Nudge one parameter. No seed is near another, so the edit of a seed is a new one."""
        if not isinstance(level, Parameters):
            return self.sample(rng)
        values, name = dict(level.values), list(self.ranges)[rng.integers(len(self.ranges))]
        low, high = self.ranges[name]
        values[name] = float(np.clip(values[name] + rng.normal(0, _EDIT * (high - low)), low, high))
        return Parameters(tuple(values.items()))

    def held_out(self, seed: int) -> int | Parameters:
        return self.sample(stream(seed, "unseen")) if self.ranges else seed

    def measure(self, level: int | Parameters) -> dict[str, float]:
        return dict(level.values) if isinstance(level, Parameters) else {}

    def why_never_solved(self) -> str | None:
        return "none is here, without levels.solved_return" if self._rules.solved_return is None else None

    def make_rules(self) -> StochasticRules:
        return self._rules

    @cached_property
    def _rules(self) -> "GymnaxRules":
        from ued.levels.adapters.gymnax_rules import GymnaxRules

        middle = {name: (low + high) / 2 for name, (low, high) in self.ranges.items()}
        return GymnaxRules(
            self.env,
            self.options or {},
            self.params or {},
            middle,
            self.solved_return,
            self.return_scale,
            self._is_mended,
        )

    def _compose(self, rng: np.random.Generator, choose: Choose) -> Parameters:
        return self._at([(choose(name, range(_BANDS)) + rng.random()) / _BANDS for name in self.ranges])

    def _at(self, shares: Sequence[float] | np.ndarray) -> Parameters:
        pairs = zip(self.ranges.items(), shares, strict=True)
        return Parameters(tuple((name, float(low + share * (high - low))) for (name, (low, high)), share in pairs))
