"""Actors play what the plain collector plays, and neither their number nor their loss changes a chunk."""

import os
import signal
from contextlib import closing
from dataclasses import replace
from functools import partial
from itertools import count, cycle, islice
from types import SimpleNamespace

import numpy as np
import pytest
import torch
from helpers import CRASHES, HANGS, FatalLimit, hall, recipe_of, worker_ids
from loops import tiny_policy

import ued
from ued.core.chunks import ChunkShape
from ued.levels.fullgame import FullGame, NetHack
from ued.levels.minihack.dungeon import Dungeon
from ued.nethack.goals import Reward
from ued.rollouts.actor.collector import ActorCollector, ServedCollector
from ued.rollouts.actor.shared import NamedLayout
from ued.rollouts.assignments import Assignment
from ued.rollouts.queued import QueuedSlots
from ued.rollouts.scheduler import TaskScheduler
from ued.rollouts.sources import ListedTasks
from ued.rollouts.stepping import SteppingCollector
from ued.students.layers.stack import Stack
from ued.students.torch.masked import MaskedNetwork
from ued.students.torch.policy import TorchPolicy
from ued.students.torch.small import Small
from ued.workers.supervisor import Limits
from ued.worlds.recipe import WorldRecipe

pytestmark = [pytest.mark.slow, pytest.mark.filterwarnings("ignore:A worker is being replaced")]

SHAPE = ChunkShape(slots=5, rows=24, sequence=8, keys=("crop", "vitals", "message"))
MINIHACK = WorldRecipe(reward=Reward(scout=0.1, step=-0.01), calendar="random")
_rng = np.random.default_rng(0)
LEVELS = [replace(Dungeon().sample(_rng), max_steps=steps) for steps in (3, 40, 7, 24, 1, 23, 60)]


class Students:
    """Two small networks whose every weight matters."""

    def __init__(self, recipe=MINIHACK, message=False, value_heads=1, width=20, **options):
        self.recipe, options = recipe, options | {"width": width, "memory_size": 6, "message": message}
        self.layout = Stack.small(recipe.spec(), options).for_actors(value_heads)
        self.make_network = lambda: MaskedNetwork(Small(recipe.spec(), **options), values_bonus=value_heads > 1)
        rng, example = np.random.default_rng(0), self.make_network().copy_weights()
        self.weights = [
            {name: rng.normal(0, 0.15, array.shape).astype(np.float32) for name, array in example.items()}
            for _ in range(2)
        ]

    def actors(self, workers, **keys):
        return closing(ActorCollector(self.recipe, self.layout, SHAPE, workers, Limits(**keys)))

    def served(self, workers, **keys):
        shape = SHAPE._replace(keys=("crop", "vitals", "directions", "neighbours", "mask", "message"))
        layout = NamedLayout.of(self.weights[0], self.layout.memory_size, self.layout.value_heads)
        return closing(ServedCollector(self.recipe, layout, shape, workers, 2, tiny_policy, Limits(**keys)))

    def plain(self):
        policy = TorchPolicy(self.make_network, torch.device("cpu"))
        return closing(SteppingCollector([self.recipe.open(SHAPE.slots)], lambda *_: policy, SHAPE))

    def play(self, collector, levels=LEVELS, chunks=4, during=lambda number: None):
        tasks = (Assignment(ued.Task(level, student=seed % 2), 9 * seed) for seed, level in zip(count(), cycle(levels)))
        scheduler, played = TaskScheduler(ListedTasks(tasks), partial(QueuedSlots, SHAPE.slots, SHAPE.rows)), []
        for number in range(chunks):
            collector.submit(self.weights, plan := scheduler.plan())
            during(number)
            chunk = collector.collect()
            played.append(replace(chunk, observations={key: seen.copy() for key, seen in chunk.observations.items()}))
            scheduler.finish(plan, played[-1])
        return played


def contents(chunks):
    arrays = [[*chunk.observations.values(), *vars(chunk).values()] for chunk in chunks]
    data = [[array.tobytes() for array in each if isinstance(array, np.ndarray)] for each in arrays]
    return data, [chunk.refused for chunk in chunks]


@pytest.mark.parametrize(
    ("keys", "levels"),
    [
        ({}, LEVELS),
        ({"width": 64 + 32 + 5, "recurrent_layers": 3}, LEVELS),
        ({"message": True, "value_heads": 2}, LEVELS),
        ({"recipe": recipe_of(action_set="keyboard")}, LEVELS),
        ({"recipe": WorldRecipe(NetHack())}, [FullGame(max_steps=30)]),
        ({"recipe": recipe_of(NetHack(), action_set="items")}, [FullGame("random", max_steps=30)]),
    ],
    ids=["minihack", "every size of vector", "message and bonus", "keyboard", "nethack", "items"],
)
def test_actors_play_what_torch_plays_a_step_at_a_time(keys, levels):
    students = Students(**keys)
    with students.actors(2) as actors, students.plain() as plain:
        pairs = list(zip(students.play(actors, levels), students.play(plain, levels), strict=True))
    check_alike(pairs)


def check_alike(pairs):
    for ours, expected in pairs:
        acted = expected.acted
        valued = np.insert(acted, 0, False, axis=0) | np.insert(acted, len(acted), False, axis=0)
        assert acted.mean() > 0.6 and np.array_equal(ours.acted, acted)
        assert ours.statistics == expected.statistics
        for name in ("actions", "turns", "rewards", "ends"):
            assert np.array_equal(getattr(ours, name)[acted], getattr(expected, name)[acted]), name
        for name in ("log_probabilities", "entropies"):
            np.testing.assert_allclose(getattr(ours, name)[acted], getattr(expected, name)[acted], atol=1e-4)
        np.testing.assert_allclose(ours.values[valued], expected.values[valued], atol=1e-4)
        assert np.array_equal(ours.first[valued], expected.first[valued])
        assert all(np.array_equal(ours.observations[k][valued], expected.observations[k][valued]) for k in SHAPE.keys)
    assert any(chunk.ends.any() for chunk, _ in pairs)


@pytest.fixture(scope="module")
def students():
    return Students()


@pytest.fixture(scope="module")
def unbroken(students):
    with students.actors(1) as actors:
        return contents(students.play(actors))


@pytest.mark.parametrize("workers", [2, 3, 8])
def test_any_number_of_actors_play_the_same_bytes(students, unbroken, workers):
    with students.actors(workers) as actors:
        assert contents(students.play(actors)) == unbroken


@pytest.mark.skipif(len(os.sched_getaffinity(0)) < 2, reason="it needs two cores")
def test_actors_leave_the_learner_a_core_until_it_waits_for_them(students):
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, two := set(sorted(cores)[:2]))
    try:
        with students.actors(2) as actors:
            workers, meanwhile = worker_ids(actors), []
            students.play(actors, during=lambda _: meanwhile.extend(map(os.sched_getaffinity, workers)))
            assert all(len(allowed) == 1 and allowed < two for allowed in meanwhile)
            assert [os.sched_getaffinity(worker) for worker in workers] == [two, two]
    finally:
        os.sched_setaffinity(0, cores)


@pytest.mark.parametrize("number", [signal.SIGKILL, signal.SIGSTOP])
def test_an_actor_that_dies_or_stops_changes_nothing(students, unbroken, number):
    with students.actors(2, patience=1) as actors:

        def strike(chunk):
            if chunk == 1:
                os.kill(worker_ids(actors)[1], number)

        assert contents(students.play(actors, during=strike)) == unbroken
        assert (actors.supervisor.replaced, actors.set_aside) == (1, [])


def test_an_actor_is_recycled_unnoticed(students, unbroken):
    with students.actors(1, games_per_worker=8) as actors:
        first = worker_ids(actors)
        assert contents(students.play(actors)) == unbroken
        assert worker_ids(actors) != first and actors.supervisor.replaced == 0


def test_levels_that_crash_are_set_aside_alike_by_any_number_of_actors(students):
    doomed = SimpleNamespace(to_des=hall("@-..>").to_des, max_steps=FatalLimit(2))
    levels, outcomes = [*islice(cycle(LEVELS), 9), CRASHES, doomed], []
    for workers in (1, 3):
        with students.actors(workers) as actors:
            outcomes.append(contents(students.play(actors, levels)))
            aside = {game["des"]: len(game["actions"]) for game in actors.set_aside}
        assert aside == {CRASHES: 0, doomed.to_des(): 2}
    assert outcomes[0] == outcomes[1]
    reasons = [reason for refused in outcomes[0][1] for reason in refused.values()]
    assert len(reasons) > 2 and all("crashed" in reason for reason in reasons)


def test_a_level_that_hangs_an_actor_is_set_aside(students):
    with students.actors(1, patience=0.5) as actors:
        (chunk,) = students.play(actors, [HANGS, *LEVELS], chunks=1)
        assert [game["des"] for game in actors.set_aside] == [HANGS]
    assert chunk.refused[0, 0] == "the game hung for 0.5 seconds" and chunk.acted[0].all()


def test_weights_of_another_size_never_reach_compiled_code(students):
    wrong = students.weights[0] | {"combine.weight": np.zeros((20, 2), np.float32)}
    with pytest.raises(ued.InputError, match=r"do not fit the network: see combine\.weight"):
        students.layout.check(wrong)


def test_served_actors_play_the_same_whatever_their_number_and_whoever_is_lost(students, quick_servers):
    with students.served(1) as served, students.plain() as plain:
        chunks = students.play(served)
        check_alike(list(zip(chunks, students.play(plain), strict=True)))
    with students.served(2) as served:

        def stop(chunk):
            if chunk == 2:
                os.kill(worker_ids(served)[1], signal.SIGKILL)

        assert contents(students.play(served, during=stop)) == contents(chunks)
        assert (served.supervisor.replaced, served.set_aside) == (1, [])


def test_a_served_chunk_lasts_while_the_next_is_played(students, quick_servers):
    with students.served(2) as served:
        collect, shared = served.collect, []
        served.collect = lambda: (shared.append(collect()), shared[-1])[1]
        copies = students.play(served, chunks=3)
        assert contents(shared[1:]) == contents(copies[1:]) and contents(shared[:1]) != contents(copies[:1])


def test_served_actors_that_are_worn_out_are_exchanged_together(students, quick_servers):
    with students.served(2) as served:
        expected = contents(students.play(served))
    with students.served(2, games_per_worker=8) as served:
        seen = []
        assert contents(students.play(served, during=lambda _: seen.append(worker_ids(served)))) == expected
    servers, ones, others = (len(set(ids)) for ids in zip(*seen, strict=True))
    assert servers == 1 < ones == others


def test_a_level_that_hangs_a_served_actor_is_set_aside(students, quick_servers):
    with students.served(2, patience=0.5) as served:
        (chunk,) = students.play(served, [*LEVELS[:3], HANGS, *LEVELS], chunks=1)
        assert [game["des"] for game in served.set_aside] == [HANGS]
    assert chunk.refused[3, 0] == "the game hung for 0.5 seconds" and chunk.acted[0].all()
