"""Checks for the authors of teachers. They need no game and no network, and take a second or two."""

import json
import random
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ued.config.components import as_section, component, is_instance
from ued.config.plugins import SPACE, TEACHER
from ued.core import Context, End, Episode, InputError, Result, Task
from ued.core.context import attach_student, offering, take_logged
from ued.core.world import Spec
from ued.io.state import load_state, save_state
from ued.levels.minihack.floors import DescentLevel
from ued.levels.mix import unmixed
from ued.nethack.actions import ActionSet
from ued.nethack.interface import Interface
from ued.rollouts.sources import blamed_on, checked_tasks
from ued.worlds.recipe import WorldRecipe

__all__ = ["StandInStudent", "check_teacher"]

_STEPS_IN_A_ROUND = 1000


@dataclass
class StandInStudent:
    """Solves a level with probability sigmoid((skill − difficulty) / width), and knows its own odds."""

    difficulty: Callable[[Any], float]
    skill: float = 0.5
    width: float = 0.05
    spec: Spec | None = None  # of the world that it pretends to see

    def odds(self, level: Any) -> float:
        return float(0.5 + 0.5 * np.tanh((self.skill - self.difficulty(level)) / (2 * self.width)))

    def play(self, task: Task[Any], rng: np.random.Generator) -> Result[Any]:
        odds = self.odds(task.level)
        steps, entropy = 5, 4 * odds * (1 - odds)
        # It walks east, and sees how far it has come and how hard the level is.
        seen = np.stack([np.arange(steps) / steps, np.full(steps, self.difficulty(task.level))], -1).astype(np.float32)
        places = np.outer(np.arange(steps), [1, 0, 0]).astype(np.int16)
        features = seen if task.features else None
        observations = self._observations(seen) if task.observations else None
        episodes = []
        for solved in rng.random(task.episodes) < odds:
            rewards, values, entropies = np.eye(steps)[-1] * solved, np.full(steps, odds), np.full(steps, entropy)
            end = End.SOLVED if solved else End.DIED if rng.random() < 0.5 else End.TIMED_OUT
            episode = Episode(rewards, values, entropies, end, gamma=1.0, actions=np.zeros(steps, np.int64))
            episodes.append(replace(episode, places=places, features=features, observations=observations))
        return Result(task, tuple(episodes))

    def _observations(self, seen: np.ndarray) -> dict[str, np.ndarray]:
        """Every key of its world, filled with what it sees."""
        if self.spec is None:
            return {"vitals": seen}
        observations = {}
        for key, (shape, kind) in self.spec.observation.items():
            filled = np.stack([np.resize(row, shape) for row in seen])
            observations[key] = (filled if np.dtype(kind).kind == "f" else np.ceil(8 * filled)).astype(kind)
        return observations


def check_teacher(
    teacher: Any, levels: Any = "lava", rounds: int = 120, actions: ActionSet | None = None, **keys: Any
) -> None:
    """Raise InputError unless the teacher is well formed, deterministic and resumable.

    `teacher` is a class or a name, `levels` a level space or its name, and `keys` are the teacher's config keys.
    Observations are those of `actions`: by default "items" for levels of floors, and else "compact".
    As in training, results come back late and out of order.
    """
    make_teacher, space = (
        component(TEACHER, as_section(teacher) | keys, "teacher"),
        component(SPACE, levels, "levels")(),
    )
    if is_instance(TEACHER, make_teacher.target):
        raise InputError("check_teacher needs the class, not an instance, since it builds the teacher several times")
    name = make_teacher.settings["name"]
    has_floors = isinstance(unmixed(space.sample(np.random.default_rng(0))), DescentLevel)
    spec = WorldRecipe(space, Interface(actions or ("items" if has_floors else "compact"))).spec()

    def fresh() -> dict[str, Any]:
        with offering(context := Context(budget=rounds * _STEPS_IN_A_ROUND)):
            return {"context": context, "teacher": make_teacher(space, np.random.default_rng(0)), "in_play": []}

    with _global_randomness(1):
        first = fresh()
        early = _drive(first, range(rounds // 2), spec)
        tree, arrays = save_state(first)
        late = _drive(first, range(rounds // 2, rounds), spec)
    with _global_randomness(2):
        if _drive(fresh(), range(rounds), spec) != early + late:
            raise InputError(
                f"{name} is not deterministic: one seed gave two curricula. Draw only from the `rng` it is given, "
                "not from random, np.random or the clock, and keep state in the instance, not in its class."
            )
        if _drive(load_state(json.loads(json.dumps(tree)), arrays, fresh()), range(rounds // 2, rounds), spec) != late:
            raise InputError(
                f"{name} is not resumable: it went another way after a checkpoint. Keep its state in attributes, "
                "not in closures or in the level space, do not rely on id(), and do not iterate over a set."
            )


@contextmanager
def _global_randomness(seed: int) -> Iterator[None]:
    """So that a teacher which draws on global state is caught every time, even if the caller has seeded it."""
    python_state, numpy_state = random.getstate(), np.random.get_state()  # noqa: NPY002
    random.seed(seed)
    np.random.seed(seed)  # noqa: NPY002
    try:
        yield
    finally:
        random.setstate(python_state)
        np.random.set_state(numpy_state)  # noqa: NPY002


def _drive(state: dict[str, Any], rounds: range, spec: Spec) -> list[Task[Any]]:
    teacher, in_play, context = state["teacher"], state["in_play"], state["context"]
    proposed: list[Task[Any]] = []
    student = StandInStudent(lambda level: zlib.crc32(str(level).encode()) / 2**32, width=0.2, spec=spec)
    attach_student(context, lambda levels: np.array([student.odds(level) for level in levels]))
    for number in rounds:
        context.steps = number * _STEPS_IN_A_ROUND
        take_logged(context)
        rng = np.random.default_rng(number)
        tasks = checked_tasks(teacher, int(rng.choice([1, 8, 32])))
        proposed += tasks
        in_play += tasks
        finishing = [in_play.pop(rng.integers(len(in_play))) for _ in range(max(0, len(in_play) - 40))]
        if results := [student.play(task, rng) for task in finishing]:
            with blamed_on(teacher, "observe"):
                teacher.observe(results)
    return proposed
