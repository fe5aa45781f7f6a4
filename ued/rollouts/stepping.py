"""The collector for any world and any policy: it steps them in turn, in this process."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from ued.core.chunks import Chunk, ChunkShape, Weights
from ued.core.plans import Plan, Play, action_noise
from ued.core.policies import Decision, MakePolicy, Policy, Situation
from ued.core.stopwatch import Stopwatch
from ued.core.world import CrashingWorld, World
from ued.rollouts.shard import Shard


class SteppingCollector:
    """Each world plays one shard of the slots. While one's games step, the next one's actions are inferred.

    It closes the worlds. A chunk is played only when it is collected.
    """

    def __init__(self, worlds: Sequence[World], make_policy: MakePolicy, shape: ChunkShape) -> None:
        self.spec, self._shape = worlds[0].spec, shape
        first_slots = np.cumsum([0, *(world.slots for world in worlds)]).tolist()
        self._shards = [Shard(world, first) for world, first in zip(worlds, first_slots, strict=False)]
        self._policies = [make_policy(self.spec, world.slots) for world in worlds]
        self._crashing = [world for world in worlds if isinstance(world, CrashingWorld)]
        self._rngs: dict[Play, np.random.Generator] = {}
        self._watch = Stopwatch()

    def submit(self, weights: Sequence[Weights], plan: Plan) -> None:
        self._weights, self._plan = weights, plan

    def collect(self) -> Chunk:
        self._watch.start()
        chunk = self._begin()
        players, rows = list(zip(self._shards, self._policies, strict=True)), self._shape.rows
        for time in range(rows + 1):
            for shard, policy in players:
                if time:
                    shard.collect(time - 1)
                    self._watch.charge("games")
                decision = self._decide(shard, policy, chunk, time)
                self._watch.charge("inference")
                if time < rows:
                    self._store(decision, chunk, time, shard.part)
                    shard.submit(decision.actions, may_start=time + 1 < rows)
                    self._watch.charge("games")
        chunk.seconds.update(self._watch.take())
        return chunk

    def _begin(self) -> Chunk:
        plan, example = self._plan, self._policies[0]
        chunk = Chunk.blank(self.spec, self._shape, example.memory_size, example.value_heads, self._shards[0].has_map)
        memories = chunk.memories[0] if plan.memories is None else plan.memories
        self._rngs = {plays[0]: self._rngs[plays[0]] for plays in plan.plays if plays and plays[0] in self._rngs}
        for shard, policy in zip(self._shards, self._policies, strict=True):
            policy.load(self._weights, memories[shard.part])
            self._watch.charge("inference")
            shard.follow(plan, chunk)
            self._watch.charge("compiling")
            shard.start_idle_slots()
            self._watch.charge("games")
        return chunk

    def _decide(self, shard: Shard, policy: Policy, chunk: Chunk, time: int) -> Decision:
        """Write the state of this row, with its value. In the row after the last step, nobody acts."""
        observation, part = shard.world.observation, shard.part
        if time % self._shape.sequence == 0:
            chunk.memories[time // self._shape.sequence, part] = policy.memories()
        has_ended = time > 0 and chunk.ends[time - 1, part].any()
        if not (shard.plays or has_ended):
            return Decision(chunk.actions[0, part] * 0)
        for key, stored in chunk.observations.items():
            stored[time, part] = observation[key]
        chunk.first[time, part] = shard.first
        rngs = {slot: self._rng(play) for slot, play in sorted(shard.plays.items())} if time < self._shape.rows else {}
        decision = policy.decide(Situation(observation, shard.first, shard.students, rngs))
        chunk.values[time, part] = decision.values
        return decision

    def _rng(self, play: Play) -> np.random.Generator:
        if play not in self._rngs:
            self._rngs[play] = action_noise(play.noise_seed, play.steps * math.prod(self.spec.action_shape))
        return self._rngs[play]

    def _store(self, decision: Decision, chunk: Chunk, time: int, part: slice) -> None:
        chunk.actions[time, part] = decision.actions
        chunk.log_probabilities[time, part] = decision.log_probabilities
        chunk.entropies[time, part] = decision.entropies
        for name, extra in decision.extras.items():
            if name not in chunk.extras:
                chunk.extras[name] = np.zeros((*chunk.acted.shape, *extra.shape[1:]), extra.dtype)
            chunk.extras[name][time, part] = extra

    @property
    def set_aside(self) -> list[dict[str, Any]]:
        return [game for world in self._crashing for game in world.set_aside]

    def state_dict(self) -> dict[str, Any]:
        return {"set_aside": [world.set_aside for world in self._crashing]}

    def load_state_dict(self, state: dict[str, Any]) -> None:
        """The lists need not be this collector's own: a run may be resumed on another device."""
        for index, world in enumerate(self._crashing):
            world.set_aside = [game for games in state["set_aside"][index :: len(self._crashing)] for game in games]

    def close(self) -> None:
        for shard in self._shards:
            shard.world.close()
