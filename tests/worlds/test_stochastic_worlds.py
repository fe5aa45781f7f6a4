"""Compiled worlds with chance in them: a user's own, gymnax's and JaxUED's."""

import importlib.util
import json
from contextlib import closing

import jax
import jax.numpy as jnp
import numpy as np
import pytest
from helpers import FOR_ANY_SPACE, ROOT
from loops import Fixed, assert_trains, sharing_compiled

import ued
from ued.analysis.replaying.film import frames
from ued.analysis.replaying.replay import find_game
from ued.core.rules import StochasticRules, Transition
from ued.core.seeds import stream
from ued.core.world import Spec
from ued.levels.adapters import Gymnax, JaxUed, Parameters
from ued.worlds.compiled import playable
from ued.worlds.stepped import SteppedWorld, sketch

pytestmark = pytest.mark.slow

SHAPE = ("student.slots=8", "student.rollout=32", "student.minibatch=256", "student.epochs=1")
PENDULUM = (
    *("gymnax", "levels.env=Pendulum-v1", "levels.ranges={g: [1, 3], max_steps_in_episode: [8, 12]}"),
    *("levels.solved_return=-30", "levels.return_scale=10", *SHAPE),
)
JAXUED = ("jaxued", "levels.options={size: 3, walls: 1}", "student.network_options.memory_size=0", *SHAPE)


class Dice(StochasticRules):
    """Action 0 throws a die and earns it, 1 gives up, and 2 is masked. A level is the total that wins after three."""

    spec = Spec({"throw": ((1,), "float32"), "mask": ((3,), "bool")}, 3)

    def sample(self, rng):
        return int(rng.integers(1, 4))

    def mutate(self, level, rng):
        return self.sample(rng)

    def make_rules(self):
        return self

    def encode(self, level):
        return {"wanted": np.float32(level / 2)}

    def reset(self, key, level):
        return {"total": 0, "inner": [(key, jax.random.uniform(key)), 0]}

    def step(self, key, level, state, action):
        throw, time = jax.random.uniform(key), state["inner"][1] + 1
        state = {"total": state["total"] + throw, "inner": [(key, throw), time]}
        return Transition(state, throw + 100 * (action == 2), action == 1, time == 3, state["total"] > level["wanted"])

    def observe(self, level, state):
        return {"throw": state["inner"][0][1][None], "mask": jnp.arange(3) < 2}


DICE = ("gymnax", f"levels.name={__name__}:Dice", *SHAPE)


def play(world, level, seed, actions):
    world.step(np.array([-1]), {0: (level, int(seed))})
    return [world.step(np.array([action]), {}) for action in actions]


def test_the_scan_plays_each_episode_as_its_seed_does_alone():
    loop = sharing_compiled(DICE, teacher := Fixed(ued.Task(3, episodes=20)))
    assignments = []
    while not teacher.results:
        loop.run_round(10**6)
        assignments = assignments or loop.scheduler.assignments()
    world, endings = SteppedWorld(Dice(), 1), set()
    for played in (each for assignment in assignments for each in assignment.plays if each.episode):
        episode = played.episode
        steps = play(world, 3, played.seed, episode.actions)
        assert [step.rewards[0] for step in steps] == episode.rewards.tolist() and steps[-1].ends[0] == episode.end
        assert episode.solved == (episode.total_reward > 1.5) and episode.won == bool(steps[-1].won)
        assert 2 not in episode.actions and (episode.final_value != 0) == (episode.end == ued.End.TIMED_OUT)
        endings.add((episode.end.name, episode.solved))
    assert endings == {("SOLVED", True), ("DIED", False), ("TIMED_OUT", True), ("TIMED_OUT", False)}


def test_a_seed_carries_over_32_bits_and_a_levels_own_seed_comes_first():
    rules = playable(Dice())
    following = rules.restart(level := rules.encode(1, 2**33 - 1), rules.reset(level))
    assert jax.tree.all(jax.tree.map(np.array_equal, following, rules.reset(rules.encode(1, 2**33))))

    class Loaded(Dice):
        def seed_of(self, level):
            return level

    world = SteppedWorld(Loaded(), 1)
    first, again, other = (play(world, level, seed, [0])[0].rewards for level, seed in ((1, 5), (1, 6), (2, 5)))
    assert first == again != other


def test_a_stochastic_run_resumes_exactly_and_its_games_replay(tmp_path):
    keys = *DICE, "steps=2000", "eval={episodes: 4, curve_points: 0, random: false}"
    whole = ued.train(*keys, out=tmp_path / "whole")
    ued.train(*keys, out=tmp_path / "cut", callback=lambda row: row["steps"] < 500)
    assert ued.resume(tmp_path / "cut").student_file.read_bytes() == whole.student_file.read_bytes()
    game = whole.evaluations["unseen"]["games"][1]
    film = list(frames(find_game(str(whole.path), index=1, levels=Dice)))
    assert film[-1].status == f"Action:{game['steps']}  Return:{game['return']:.2f}" and film[0].pixels.shape[2] == 3


@pytest.mark.parametrize(
    ("method", "wrong", "message"),
    [
        ("observe", lambda *_: {"throw": jnp.zeros(2)}, r"observe gives \{'throw': \(2,\)\}"),
        ("step", lambda *_: Transition({"total": jnp.zeros(2)}, 0), "must keep its shapes"),
    ],
)
def test_rules_that_break_their_own_shapes_are_named(method, wrong, message):
    with pytest.raises(ued.InputError, match=message):
        play(SteppedWorld(type("Wrong", (Dice,), {method: wrong})(), 1), 1, 0, [])


def test_the_manuals_world_takes_thirty_lines():
    code = (ROOT / "docs" / "environments.md").read_text().partition("## A world of your own")[2].split("```")[1]
    assert "def draw" in code and len(list(filter(None, code.splitlines()[1:]))) <= 30


@pytest.mark.parametrize(
    ("name", "keys"),
    [("Breakout-MinAtar", {}), ("FrozenLake-misc", {}), ("Pendulum-v1", {"ranges": {"g": (2, 4)}})],
)
def test_an_adapted_gymnax_environment_gives_its_own_trajectory(name, keys):
    import gymnax

    space, (env, params) = Gymnax(name, return_scale=1, **keys), gymnax.make(name)
    rules, rng = space.make_rules(), np.random.default_rng(0)
    level, step, endings = space.sample(rng), jax.jit(rules.step), 0
    arrays, params = rules.encode(level), params.replace(**space.measure(level))
    for game in range(2):
        ours, (seen, theirs) = rules.reset(key := jax.random.key(game), arrays), env.reset(key, params)
        for key in jax.random.split(key, 1000):  # noqa: B020
            shown = rules.observe(arrays, ours)["observation"]
            np.testing.assert_allclose(shown if seen.ndim else shown.argmax(), seen, atol=1e-4)
            action = rng.uniform(-1, 1, 1) if rules.spec.continuous else rng.integers(rules.spec.actions)
            ours, reward, *stops, _ = step(key, arrays, ours, action)
            seen, theirs, expected, *expected_stops, _ = env.step(key, theirs, action * (1 + bool(keys)), params)
            assert abs(reward - expected) < 1e-3 and stops == expected_stops
            if any(stops):
                endings += 1
                break
    assert endings == 2


def test_jaxueds_maze_gives_its_own_levels_and_trajectories():
    from jaxued.environments import maze

    space, env = JaxUed(options={"size": 3, "walls": 1}, return_scale=1), maze.Maze(3, 3, normalize_obs=True)
    rules, rng, key = space.make_rules(), np.random.default_rng(0), jax.random.key(7)
    level = jax.jit(maze.make_level_generator(3, 3, 1))(key)
    assert space.pack(level).leaves == rules.generate(7)
    assert len({space.mutate(space.pack(level), rng) for _ in range(20)}) > 3
    arrays, step, endings = rules.encode(space.pack(level)), jax.jit(rules.step), []
    for actions in (rng.integers(3, size=250), np.zeros(250, int)):
        ours, (seen, theirs) = rules.reset(key, arrays), env.reset_to_level(key, level, env.default_params)
        for action in actions:
            shown = rules.observe(arrays, ours)
            assert np.array_equal(shown["image"], seen.image) and shown["agent_dir"] == seen.agent_dir
            ours, reward, terminated, truncated, won = step(key, arrays, ours, action)
            seen, theirs, expected, done, _ = env.step(key, theirs, action, env.default_params)
            assert abs(reward - expected) < 1e-6 and terminated | truncated == done
            if done:
                endings.append((terminated, truncated, won))
                break
    assert endings == [(True, False, True), (False, True, False)] and rules.draw(None, ours).shape[2] == 3


@pytest.mark.parametrize("teacher", FOR_ANY_SPACE)
@pytest.mark.parametrize("world", [PENDULUM, JAXUED], ids=["gymnax", "jaxued"])
def test_every_teacher_trains(world, teacher):
    assert_trains(world, teacher)


def test_parameters_stay_in_their_ranges_and_an_edit_changes_one():
    space, rng = Gymnax("Pendulum-v1", {"m": (1, 2), "g": (5, 9)}), np.random.default_rng(0)
    level = space.design([0, 0, 7, 1023])
    assert space.measure(level) == pytest.approx({"g": 5, "m": 2}, abs=1e-3)
    for _ in range(100):
        level, before = space.mutate(level, rng), level
        values = dict(level.values)
        assert len(set(level.values) - set(before.values)) <= 1 and 5 <= values["g"] <= 9 and 1 <= values["m"] <= 2
    assert Parameters.from_json(json.loads(json.dumps(level.to_json()))) == level
    assert Gymnax("Pendulum-v1").sample(stream(0, "seeds")) > 3_000_000 > Gymnax("Pendulum-v1").held_out(2_999_999)


def test_the_size_of_returns_is_found_and_gymnasiums_threshold_wins():
    assert Gymnax("Pendulum-v1").make_rules().spec.return_scale == 100
    with closing(SteppedWorld(Gymnax("CartPole-v1", return_scale=1).make_rules(), 1)) as world:
        (step,) = play(world, 10**7, 0, [0])
        while not step.ends[0]:
            step = world.step(np.array([int(world.observation["observation"][0] @ (0.1, 0.3, 3, 1) > 0)]), {})
        assert (step.ends[0], step.won) == (ued.End.TIMED_OUT, {0})
        assert ued.End.DIED in [step.ends[0] for step in play(world, 10**7, 0, [0] * 20)]


def test_a_sketch_colours_a_grid_by_channel_and_draws_numbers_as_bars():
    grid = sketch({"grid": np.array([[[0, 0], [1, 0], [0, 1]]], np.float32)})
    assert not grid[0, 0].any() and len(np.unique(grid[0], axis=0)) == 3
    up, down = sketch({"numbers": np.array([1.0, -3.0])}).any(-1)[:, ::12].T
    assert np.flatnonzero(up)[[0, -1]].tolist() == [24, 48] and np.flatnonzero(down)[[0, -1]].tolist() == [48, 84]


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ("gymnax levels.env=Pendulm-v1", "Did you mean 'Pendulum-v1'"),
        ("gymnax levels.ranges.gravty=[1,2]", "Did you mean 'gravity'"),
        ("gymnax levels.ranges.gravity=[2,1]", "from low to high"),
        ("gymnax levels.options.size=3", "cannot be made"),
        ("gymnax eval.suites=smax", "another world"),
        ("jaxued levels.env=builtins:dict", "must return (environment, generator, mutator)"),
    ],
)
def test_bad_keys_are_refused(cli, tmp_path, keys, message):
    assert message in cli("train", *keys.split(), status=2).stderr and not any(tmp_path.iterdir())


@pytest.mark.parametrize("preset", ["gymnax", "jaxued", "skirmish"])
def test_a_missing_extra_gives_one_line_with_its_command(cli, monkeypatch, preset):
    find = importlib.util.find_spec
    lacking = ("gymnax", "jaxued", "jaxmarl")
    monkeypatch.setattr(importlib.util, "find_spec", lambda name, *more: None if name in lacking else find(name, *more))
    (line,) = cli("train", preset, status=2).stderr.splitlines()
    assert line.endswith(f"pip install '.[{preset}]'")
