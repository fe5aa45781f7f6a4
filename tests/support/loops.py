"""Small teachers, worlds and plans with which to drive the real loop."""

from contextlib import closing
from functools import cache
from unittest.mock import patch

import numpy as np
from helpers import QUICK_START, noise

import ued
from ued.config import load_config
from ued.core.chunks import ChunkShape
from ued.core.plans import Plan, Play
from ued.core.seeds import stream
from ued.core.world import Step
from ued.rollouts.stepping import SteppingCollector
from ued.training.wiring import make_loop


class Fixed:
    """Proposes its tasks in turn."""

    def __init__(self, *tasks):
        self.tasks, self.proposed, self.results = tasks, 0, []

    def propose(self, n):
        self.proposed += n
        return [self.tasks[index % len(self.tasks)] for index in range(self.proposed - n, self.proposed)]

    def observe(self, results):
        self.results += results


def open_loop(*overrides, teacher=None, **keys):
    config = load_config(*overrides, **keys)
    space = config.make_space()
    return closing(make_loop(config, teacher or config.make_teacher(space, stream(0, "teacher")), space))


class ToySpace:
    """Its world plays `Game(level, seed)`, which has an `observation`, and `act(action)` for the reward and the end."""

    def __init__(self, spec, game):
        self.spec, self.game = spec, game

    def sample(self, rng):
        return 0

    def mutate(self, level, rng):
        return level

    def make_world(self, slots):
        return ToyWorld(self.spec, self.game, slots)


class ToyWorld:
    def __init__(self, spec, game, slots):
        self.spec, self.slots, self._game, self._games = spec, slots, game, {}
        self.observation = {key: np.zeros((slots, *shape), kind) for key, (shape, kind) in spec.observation.items()}

    def prepare(self, levels):
        pass

    def step(self, actions, starts):
        step = Step(np.zeros(self.slots), np.zeros(self.slots, int))
        for slot in np.flatnonzero(actions >= 0):
            step.rewards[slot], step.ends[slot] = self._games[slot].act(actions[slot])
        self._games |= {slot: self._game(*start) for slot, start in starts.items()}
        for slot, game in self._games.items():
            for key, array in self.observation.items():
                array[slot] = game.observation[key]
        return step

    def close(self):
        pass


def noisy_chunk(student, spec):
    """A chunk that the student's own network has played, on its device, in two groups that show only noise."""
    from ued.students.torch.policy import TorchPolicy

    class Static:
        def __init__(self, level, seed):
            self.observation = noise(np.random.default_rng(seed), spec=spec)

        def act(self, action):
            return 1, 0

    settings = student.settings
    worlds = [ToyWorld(spec, Static, settings.slots // 2) for _ in range(2)]
    shape = ChunkShape(settings.slots, settings.rollout, settings.sequence, student.keys)
    collector = SteppingCollector(worlds, lambda *_: TorchPolicy(lambda: student.masked, student.device), shape)
    collector.submit((), Plan([[Play(ued.Task(0), slot, slot)] for slot in range(settings.slots)]))
    return collector.collect()


def tiny_policy():
    """A server finds it by its name."""
    import torch
    from helpers import SPEC

    from ued.students.torch.masked import MaskedNetwork
    from ued.students.torch.policy import TorchPolicy
    from ued.students.torch.small import Small

    return TorchPolicy(lambda: MaskedNetwork(Small(SPEC, 20, 6)), torch.device("cpu"))


@cache
def compiled(keys):
    """Compiling is slow, so the tests of one JAX world share a loop's functions."""
    config = load_config(*keys)
    space = config.make_space()
    return space, make_loop(config, None, space)


def sharing_compiled(keys, teacher):
    space, first = compiled(keys)
    ppo = first.learner.ppo
    with (
        patch("ued.students.jax.model.Model", return_value=ppo.model),
        patch("ued.students.jax.ppo.Ppo", return_value=ppo),
    ):
        loop = make_loop(load_config(*keys), teacher, space)
    loop.collector.roll_out = first.collector.roll_out
    return loop


def assert_trains(keys, teacher):
    """In a JAX world, and with no new compilation."""
    space, first = compiled(keys)
    config = load_config(keys[0], f"teacher.name={teacher}", *QUICK_START.get(teacher, ()))
    loop = sharing_compiled(keys, config.make_teacher(space, stream(0, "teacher")))
    before, results = loop.weights(), []
    while loop.steps < 40_000 and not (len(results) > 24 and any(r.task.learn and not r.task.student for r in results)):
        results += loop.run_round(40_000).results
    assert loop.steps < 40_000 and all(len(result.episodes) >= result.task.episodes for result in results)
    assert any((before[name] != after).any() for name, after in loop.weights().items())
    assert first.collector.roll_out._cache_size() == first.learner.ppo.update._cache_size() == 1
