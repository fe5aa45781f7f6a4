"""The collector for a compiled world: a whole chunk is one JAX scan, and crosses to the host once."""

from collections.abc import Hashable, Sequence
from functools import partial
from typing import Any

import jax
import numpy as np

from ued.core.chunks import Chunk, ChunkShape, Place, Weights
from ued.core.plans import Plan
from ued.core.rules import PlayableRules
from ued.core.stopwatch import Stopwatch
from ued.students.jax.model import Model, placed
from ued.students.jax.rollout import Games, Trace, new_games, roll_out


def _won_at_the_limit(trace: Trace) -> set[Place]:
    """An episode's turn is the number of those that ended before it in its slot."""
    if trace.won is None:
        return set()
    times, slots = np.nonzero(trace.won & trace.acted)
    turns = np.cumsum(trace.ends != 0, 0)[times, slots] - 1 if len(times) else times
    return set(zip(slots.tolist(), turns.tolist(), strict=True))


class ScanCollector:
    """Each slot repeats the level of its one play. What only the update needs stays on the device."""

    def __init__(
        self, rules: PlayableRules, model: Model, shape: ChunkShape, rng: np.random.Generator, device: Any
    ) -> None:
        self.spec, self.set_aside = rules.spec, list[dict[str, Any]]()
        self._rules, self._model, self._rng, self._device = rules, model, rng, device
        self.roll_out = jax.jit(partial(roll_out, rules, model, (shape.rows // shape.sequence, shape.sequence)))
        # For each batch of slots.
        self._levels: dict[Hashable, dict[str, np.ndarray]] = {}  # [slot, ...]
        self._games: dict[Hashable, Games] = {}

    def submit(self, weights: Sequence[Weights], plan: Plan) -> None:
        self._weights, self._plan = weights, plan

    def collect(self) -> Chunk:
        plan, watch = self._plan, Stopwatch()
        seated = np.array([bool(plays) for plays in plan.plays])
        fresh = np.array([bool(plays) and not plays[0].steps for plays in plan.plays])
        levels = self._encode(plan, fresh)
        if plan.batch not in self._games:
            with jax.default_device(self._device):
                self._games[plan.batch] = placed(new_games(self._rules, self._model, levels), self._device)
        weights = self._weights[plan.students - 1]  # a batch has one student
        seed = self._rng.integers(2**31, dtype=np.int32)
        self._games[plan.batch], trace, experience = self.roll_out(
            weights, levels, self._games[plan.batch], fresh, seated, seed
        )
        trace = jax.device_get(trace)
        watch.charge("games")  # with their inference, which cannot be timed apart
        return Chunk(
            **experience._replace(actions=np.asarray(experience.actions))._asdict(),
            **trace._replace(values=trace.values[..., None], won=_won_at_the_limit(trace))._asdict(),
            turns=np.zeros(trace.acted.shape, np.int64),
            seconds=watch.take(),
        )

    def _encode(self, plan: Plan, fresh: np.ndarray) -> dict[str, np.ndarray]:
        levels = self._levels.setdefault(plan.batch, {})
        for slot in np.flatnonzero(fresh).tolist():
            play = plan.plays[slot][0]
            for name, array in self._rules.encode(play.task.level, play.seed).items():
                if name not in levels:
                    levels[name] = np.repeat(array[None], len(fresh), axis=0)
                levels[name][slot] = array
        return levels

    def state_dict(self) -> dict[str, Any]:
        games = {batch: jax.device_get(games._asdict()) for batch, games in self._games.items()}
        return {"levels": self._levels, "games": games, "rng": self._rng.bit_generator.state}

    def load_state_dict(self, state: dict[str, Any]) -> None:
        self._levels = state["levels"]
        self._games = {batch: placed(Games(**games), self._device) for batch, games in state["games"].items()}
        self._rng.bit_generator.state = state["rng"]

    def close(self) -> None:
        pass
