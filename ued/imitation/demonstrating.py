"""Plays an agent on random training levels, and keeps all that it saw and did."""

from collections.abc import Generator, Sequence
from contextlib import closing
from functools import partial

import numpy as np

from ued.core.chunks import Chunk, ChunkShape, Weights
from ued.core.plans import Play
from ued.core.policies import Decision, Policy, Situation
from ued.core.world import Spec
from ued.rollouts.assignments import Assignment
from ued.rollouts.players import Player
from ued.rollouts.queued import QueuedSlots
from ued.rollouts.scheduler import TaskScheduler, play_all
from ued.rollouts.sources import TeacherTasks
from ued.teachers.randomisation import DomainRandomisation
from ued.worlds.recipe import WorldRecipe
from ued.worlds.traits import fingerprint

_SLOTS, _ROWS = 32, 16
_ADVICE = "advice"


class _Advised:
    """The driver plays, and what the adviser would have done is kept beside each step."""

    value_heads = 1

    def __init__(self, adviser: Player, driver: Player, spec: Spec, slots: int) -> None:
        self._weights = adviser.weights, driver.weights
        self._policies: list[Policy] = [player.make_policy(spec, slots) for player in (adviser, driver)]
        self.memory_size = sum(policy.memory_size for policy in self._policies)

    def load(self, weights: Sequence[Weights], memories: np.ndarray) -> None:
        parts = np.hsplit(memories, [self._policies[0].memory_size])
        for policy, own_weights, own_memories in zip(self._policies, self._weights, parts, strict=True):
            policy.load(own_weights, own_memories)

    def memories(self) -> np.ndarray:
        return np.hstack([policy.memories() for policy in self._policies])

    def decide(self, situation: Situation) -> Decision:
        advice, played = (policy.decide(situation).actions for policy in self._policies)
        return Decision(played, extras={_ADVICE: advice})


class _UntilStopped(TeacherTasks):
    is_stopped = False

    def take(self, n: int) -> list[Assignment]:
        return [] if self.is_stopped else super().take(n)


class Demonstrator:
    """It stores the actions of `agent`. Those that are played are the driver's, if there is one."""

    def __init__(self, agent: Player, driver: Player | None, recipe: WorldRecipe, keys: Sequence[str]) -> None:
        self._player = Player(partial(_Advised, agent, driver)) if driver else agent
        self._recipe, self._keys = recipe, keys
        self.steps = 0
        self.fingerprints: set[int] = set()
        self.solved: list[bool] = []

    def games(self, steps: int, rng: np.random.Generator, workers: int) -> Generator[dict[str, np.ndarray], None, None]:
        """No level is drawn after `steps`, and every game is played to its end."""
        tasks = _UntilStopped(DomainRandomisation(self._recipe.space, rng), rng, _SLOTS)
        scheduler = TaskScheduler(tasks, partial(QueuedSlots, _SLOTS, rows_ahead=0, keep=self._keep))
        shape = ChunkShape(_SLOTS, _ROWS, _ROWS, self._keys)
        with closing(self._player.open_collector(self._recipe, shape, workers)) as collector:
            for assignments in play_all(scheduler, collector, self._player.weights):
                tasks.is_stopped = self.steps >= steps
                yield from (self._game(each.plays[0]) for each in assignments if each.refusal is None)

    def _keep(self, chunk: Chunk) -> dict[str, np.ndarray]:
        self.steps += int(chunk.acted.sum())
        return {**chunk.observations, _ADVICE: chunk.extras.get(_ADVICE, chunk.actions)}

    def _game(self, play: Play) -> dict[str, np.ndarray]:
        assert play.episode is not None
        self.fingerprints.add(fingerprint(play.task.level))
        self.solved.append(play.episode.solved)
        return {key: play.column(key) for key in self._keys} | {
            "action": play.column(_ADVICE).astype(np.int16),
            "reward": play.column("reward"),
            "first": np.arange(play.steps) == 0,
        }
