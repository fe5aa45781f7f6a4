"""Plays an agent on random training levels, and keeps all that it saw and did."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from ued.benchmarks.agents import Policy
from ued.core import End, Result
from ued.core.world import World, no_actions
from ued.levels.content import fingerprint
from ued.teachers.randomisation import DomainRandomisation
from ued.training.roster import Roster


class Demonstrator:
    """The first of `policies` gives the actions that are stored, and the last gives those that are played."""

    def __init__(
        self, world: World, space: Any, policies: Sequence[Policy], keys: Sequence[str], rng: np.random.Generator
    ) -> None:
        self._world, self._policies, self._keys, self._rng = world, policies, keys, rng
        self._roster = Roster(DomainRandomisation(space, rng), world.slots, rng, 1, 1)
        shown = world.spec.observation
        self._row = np.dtype([*((key, shown[key][1], shown[key][0]) for key in keys), ("action", "int16")])
        self._rows: dict[int, list[bytes]] = {}
        self.steps, self.fingerprints, self.solved = 0, set[int](), list[bool]()

    def games(self, steps: int) -> Iterator[dict[str, np.ndarray]]:
        """No game begins after `steps`, and every game is played to its end."""
        world, roster, nothing = self._world, self._roster, np.zeros(self._world.slots)
        now = np.zeros(world.slots, self._row)
        while self.steps < steps or roster.seats:
            actions, playing = no_actions(world.spec, world.slots), np.array(sorted(roster.seats), int)
            if len(playing):
                chosen = [policy.act(world.observation, playing) for policy in self._policies]
                now["action"][playing], actions[playing] = chosen[0], chosen[-1]
                for key in self._keys:
                    now[key] = world.observation[key]
                for slot in playing.tolist():
                    self._rows[slot].append(now[slot].tobytes())
            starts = roster.seat(
                [slot for slot in range(world.slots) if slot not in roster.seats and self.steps < steps], world
            )
            for slot in starts:
                self._rows[slot] = []
                for policy in self._policies:
                    policy.begin(slot, self._rng.spawn(1)[0])
            step = world.step(actions, starts)
            self.steps += len(playing)
            roster.record(playing, actions, step.rewards, nothing, nothing)
            roster.refuse(step.refused)
            ended = np.flatnonzero(step.ends).tolist()
            for slot, result in zip(ended, roster.finish(ended, step.ends, nothing), strict=True):
                yield self._game(self._rows.pop(slot), result)

    def _game(self, rows: list[bytes], result: Result[Any]) -> dict[str, np.ndarray]:
        (episode,), table = result.episodes, np.frombuffer(b"".join(rows), self._row)
        self.fingerprints.add(fingerprint(result.task.level))
        self.solved.append(episode.end == End.SOLVED)
        columns = {name: table[name] for name in (*self._keys, "action")}
        return columns | {"reward": episode.rewards.astype(np.float32), "first": np.arange(len(table)) == 0}
