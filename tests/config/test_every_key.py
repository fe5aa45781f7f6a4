"""In each kind of world, a key is refused or gives another student."""

from contextlib import closing
from functools import cache
from unittest.mock import Mock

import gymnasium
import jax
import numpy as np
import pytest
from helpers import floor_of

import ued
from ued.config import load_config
from ued.config.arguments import arguments_of
from ued.config.plugins import TEACHER, find
from ued.config.resuming import flatten
from ued.config.spaces import make_space
from ued.core.context import Context
from ued.levels.minihack.floors import DescentLevel
from ued.nethack.start import Hero
from ued.students.headers import digest_of
from ued.training.wiring import make_loop

CHANGES = {
    "seed": 1,
    "calendar": "friday-13",
    "actions": "keyboard",
    "verbs": ["eat"],
    "features": ["carries_digger"],
    **{f"reward.{key}": 0.37 for key in ("goal", "death", "step", "wounds", "scout", "depth")},
    **{f"reward.{key}": 0.37 for key in ("score", "gold", "experience", "armour")},
    **{f"student.{key}": 0.37 for key in ("gamma", "gae_lambda", "entropy", "log_barrier", "value_weight")},
    **{f"student.{key}": 1e-4 for key in ("learning_rate", "clip", "max_gradient_norm")},
    **{f"student.{key}": 0.37 for key in ("bonus_weight", "bonus_alpha", "bonus_ridge", "drift_penalty")},
    **{f"student.{key}": 8 for key in ("slots", "sequence", "bonus_width")},
    "student.rollout": 16,
    "student.minibatch": 16,
    "student.epochs": 1,
    "student.optimiser": "muon",
    "student.anneal": False,
    "student.lag": 1,
    "student.precision": "bf16",
    "student.bonus": "rnd",
    "student.network_options.width": 40,
}
# These change how a run is carried out, stored or judged. Each has tests of its own.
OTHER_KEYS = {
    *("version", "rules", "label", "steps", "budget", "workers", "device", "demonstrations", "checkpoint_every"),
    *("snapshots", "student.threads", "student.groups", "student.compile", "student.capture", "student.backend"),
    *("student.network", "student.init"),
}
SMALL = {"slots": 4, "rollout": 32, "sequence": 16, "minibatch": 64, "epochs": 2, "optimiser": "adam", "lag": 0}


class Bazaar:
    """Where random play meets every reward."""

    def sample(self, rng):
        things = [("gold", "9", 2, 1), ("monster", "newt", 1, 2)]
        floor = floor_of("-----", "-@.>-", "-..L-", "-----", things=things)
        hero = Hero(health=50)
        return DescentLevel((floor,), pack=("uncursed leather armor", "uncursed low boots"), hero=hero, max_steps=60)

    def mutate(self, level, rng):
        return level


def cart_pole():
    return gymnasium.make("CartPole-v1")


WORLDS = {
    "minihack": ("descent", {"levels": Bazaar(), "student.rollout": 256, "student.minibatch": 512}),
    "gymnasium": ("gymnasium", {"levels": {"env": cart_pole, "return_scale": 10}}),
    "compiled": (
        "gymnax",
        {"levels": {"env": "CartPole-v1", "return_scale": 10}},
    ),
}


def first_update(loop, budget):
    """Its program and its inputs. To compile and run it would take seconds for each key."""
    update = loop.learner.ppo.update
    loop.learner.ppo.update = Mock(side_effect=StopIteration)
    loop.steps = budget // 2  # so that annealing has begun
    with pytest.raises(StopIteration):
        loop.run_round(budget)
    given = loop.learner.ppo.update.call_args.args
    return update.lower(*given).as_text(), [np.asarray(leaf).tobytes() for leaf in jax.tree.leaves(given)]


def trained(world, **change):
    preset, keys = WORLDS[world]
    student = SMALL | {"anneal": True, "network_options": {"width": 32, "memory_size": 8}}
    config = load_config(preset, teacher="dr", workers=1, student=student, **keys | change)
    space = make_space(config)
    budget = 4 * config.student.slots * config.student.rollout
    teacher = config.teacher_for(space, Context(), config.seed)
    with closing(make_loop(config, teacher, space)) as loop:
        if config.backend == "jax":
            return first_update(loop, budget)
        for _ in range(3):
            loop.run_round(budget)
        return digest_of(loop.weights())


unchanged = cache(trained)


def test_every_key_is_listed_here():
    keys = set(flatten(load_config("dungeon").resolved()))
    others = {key for key in keys if key.startswith(("teacher.", "levels.", "eval.", "student.network_options."))}
    assert keys - others - OTHER_KEYS == set(CHANGES) - others


@pytest.mark.slow
@pytest.mark.parametrize("world", WORLDS)
def test_an_unchanged_config_gives_the_same_student(world):
    assert trained(world) == unchanged(world)


@pytest.mark.slow
@pytest.mark.parametrize("key", CHANGES)
@pytest.mark.parametrize("world", WORLDS)
def test_a_key_is_refused_or_changes_the_student(world, key):
    try:
        assert trained(world, **{key: CHANGES[key]}) != unchanged(world)
    except ued.InputError as refusal:
        assert key in str(refusal) and "multiple" not in str(refusal)


@pytest.mark.parametrize("preset", ["dungeon", "descent", "lava", "frontier"])
@pytest.mark.parametrize("name", ["robust_plr", "sfl"])
def test_a_teacher_takes_no_key_from_another(preset, name):
    settings = load_config(preset, f"teacher.name={name}").make_teacher.settings
    defaults = arguments_of(TEACHER, find(TEACHER, name)).parameters
    numbers = {key: value for key, value in settings.items() if isinstance(value, int | float)}
    assert numbers == {key: defaults[key].default for key in numbers} and "replay_probability" in numbers


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ("lava teacher.name=plr teacher.score=learnability teacher.episodes=1", "at least 2"),
        ("nethack teacher.name=sfl", "without levels.goal_depth"),
        ("gymnax levels.env=Pendulum-v1 levels.return_scale=1 teacher.name=sfl", "without levels.solved_return"),
        ("nethack reward.goal=3", "would have no effect"),
        ("empty.yaml", "is empty"),
    ],
)
def test_a_run_that_could_not_do_what_it_was_told_is_refused(cli, tmp_path, keys, message):
    (tmp_path / "empty.yaml").write_text("# nothing\n")
    assert message in cli("train", *keys.split(), status=2).stderr
    assert not (tmp_path / "runs").exists()
