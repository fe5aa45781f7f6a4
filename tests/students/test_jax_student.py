import json
import os
import subprocess
import sys
from functools import partial

import jax
import jax.numpy as jnp
import numpy as np
import pytest
from flax import nnx
from helpers import FOR_ANY_SPACE, ROOT
from loops import Fixed, assert_trains, compiled, open_loop, sharing_compiled

import ued
from ued.analysis.evaluating.audit import judge
from ued.core.chunks import Chunk, ChunkShape
from ued.core.world import Spec
from ued.levels.maze import Maze
from ued.levels.maze.text import parse_mazes
from ued.rollouts.scheduler import PATIENCE
from ued.students.jax.distributions import Gaussian
from ued.students.jax.layers import Convolution
from ued.students.jax.lstm import recur
from ued.students.jax.model import Model
from ued.students.jax.ppo import Ppo, advantages
from ued.students.jax.recurrent import Lstm, Small
from ued.students.jax.relational import Relational, Resnet
from ued.students.jax.rollout import Experience, Trace
from ued.students.settings import PpoSettings

pytestmark = pytest.mark.slow

CUSTOM = f"{ROOT}/examples/frontier_teacher.py:Frontier"
TINY = {
    "maze": ("levels.size=4", "levels.walls=3", "levels.max_steps=20", "student.network_options.memory_size=8"),
    "racing": ("levels.control_points=4",),
    "boxworld": ("levels.size=4", "levels.max_length=1", "student.network_options.blocks=1"),
}
SHAPE = ("student.slots=8", "student.rollout=32", "student.minibatch=128", "student.epochs=1")


def keys_of(preset):
    return preset, *TINY[preset], *SHAPE


def loop_for(preset, teacher):
    return sharing_compiled(keys_of(preset), teacher)


@pytest.mark.parametrize(
    ("preset", "teacher"),
    [("maze", teacher) for teacher in (*FOR_ANY_SPACE, CUSTOM)]
    + [
        (p, teacher)
        for p in ("racing", "boxworld")
        for teacher in ("dr", "robust_plr", "accel", "sfl", "paired", CUSTOM)
    ]
    + [("maze", "frontier"), ("boxworld", "frontier")],
    ids=lambda value: value.rpartition(":")[2],
)
def test_teachers_train_without_recompiling(preset, teacher):
    assert_trains(keys_of(preset), teacher)


def test_a_rollout_that_only_measures_has_no_update_and_crosses_to_the_host_once(monkeypatch):
    (level,) = parse_mazes(">#G", "shut", max_steps=20)
    loop = loop_for("maze", teacher := Fixed(ued.Task(level, learn=False, episodes=3)))
    loop.run_round(1000)
    crossings, fetch = [], jax.device_get
    monkeypatch.setattr(jax, "device_get", lambda arrays: crossings.append(1) or fetch(arrays))
    monkeypatch.setattr(loop.learner.ppo, "update", None)
    loop.run_round(1000)
    assert crossings == [1]
    # Of 64 ticks, three value a timed-out episode's final state. The episodes span the two rollouts.
    assert (loop.steps, loop.learned_steps, len(teacher.results)) == (8 * 61, 0, 8)
    for episode in (episode for result in teacher.results for episode in result.episodes):
        assert (len(episode), episode.end) == (20, ued.End.TIMED_OUT) and episode.final_value != 0
        assert episode.values[0] == teacher.results[0].episodes[0].values[0]  # the memory starts afresh


def test_each_episode_belongs_to_its_own_level_and_a_rare_task_is_not_left_waiting():
    near, shut = parse_mazes(">G\n\n>#G", "maze", max_steps=20)
    teacher = Fixed(ued.Task(near), ued.Task(shut))
    loop = loop_for("maze", teacher)
    teacher.propose = lambda n: (vars(teacher).pop("propose"), [ued.Task(near, learn=False, student=1)])[1]
    for _ in range(PATIENCE + 2):
        loop.run_round(10**6)
    assert sum(result.task.student for result in teacher.results) == 1
    assert all(result.mean_return == 0 for result in teacher.results if result.task.level == shut)
    wins = [e for result in teacher.results if result.task.level == near for e in result.episodes if e.solved]
    assert len(wins) > 50 and all(e.total_reward == pytest.approx(1 - 0.9 * len(e) / 20) for e in wins)


@pytest.mark.parametrize(("preset", "rounds", "gain"), [("maze", 400, 0.2), ("racing", 300, 300)])
def test_the_student_learns(preset, rounds, gain):
    level = compiled(keys_of(preset))[0].simplest(np.random.default_rng(1))
    loop = loop_for(preset, teacher := Fixed(ued.Task(level)))
    for _ in range(rounds):
        loop.run_round(10**9)
    returns = [result.mean_return for result in teacher.results]
    assert np.mean(returns[-16:]) > np.mean(returns[:16]) + gain


def test_advantages_bootstrap_a_time_out_and_not_a_death():
    ends = np.array([[0, 0], [ued.End.TIMED_OUT, ued.End.DIED], [0, 0]])
    values = np.array([1.0, 2, 4, 8])[:, None].repeat(2, 1)
    found = advantages(Trace(None, np.ones((3, 2)), ends, values, None), gamma=0.5, gae_lambda=0.5)
    assert np.asarray(found[:2]).tolist() == [[1 + 0.25 * 1, 1 + 0.25 * -1], [1 + 2 - 2, 1 - 2]]


def test_the_lstm_has_the_gradient_of_its_plain_form():
    def plain(inputs, projection, weights, memory, keep):
        (hidden, cell), outputs = jnp.split(memory, 2, -1), []
        for now, kept in zip(inputs, keep, strict=True):
            enter, forget, show, candidate = jnp.split(now @ projection + hidden * kept @ weights, 4, -1)
            cell = jax.nn.sigmoid(forget) * cell * kept + jax.nn.sigmoid(enter) * jnp.tanh(candidate)
            outputs.append(hidden := jax.nn.sigmoid(show) * jnp.tanh(cell))
        return jnp.stack(outputs), jnp.concatenate([hidden, cell], -1)

    rng = np.random.default_rng(0)
    given = [rng.standard_normal(shape, np.float32) for shape in [(4, 2, 5), (5, 12), (3, 12), (2, 6)]]
    keep = np.float32([[1, 0], [1, 1], [0, 1], [1, 1]])[..., None]

    def gradient(function):
        loss = lambda *given: sum(jnp.sin(3 * part).sum() for part in function(*given, keep))  # noqa: E731
        return jax.jit(jax.grad(loss, (0, 1, 2, 3)))(*given)

    for ours, expected in zip(gradient(recur), gradient(plain), strict=True):
        np.testing.assert_allclose(ours, expected, atol=1e-5)


@pytest.mark.parametrize("filters", [2, 20])  # fewer and more than a patch has numbers
def test_a_convolution_has_the_values_and_the_gradient_of_xlas(filters):
    rng, layer = np.random.default_rng(0), Convolution(2, filters, 2, nnx.Rngs(0))
    layer.linear.bias[...] = rng.standard_normal(filters, np.float32)
    images = rng.standard_normal((3, 4, 3, 2), np.float32)

    def plain(layer, images):
        kernel, layout = layer.linear.kernel[...].reshape(2, 2, 2, filters), ("NHWC", "HWIO", "NHWC")
        return (
            jax.lax.conv_general_dilated(images, kernel, (1, 1), "VALID", None, None, layout) + layer.linear.bias[...]
        )

    def value_and_gradient(convolve):
        loss = lambda *given: jnp.sin(convolve(*given)).mean()  # noqa: E731
        return jax.tree.leaves(jax.jit(jax.value_and_grad(loss, (0, 1)))(layer, images))

    for ours, expected in zip(value_and_gradient(Convolution.__call__), value_and_gradient(plain), strict=True):
        np.testing.assert_allclose(ours, expected, atol=1e-6)


def test_the_gaussian_matches_scipy():
    from scipy.stats import norm

    policy = Gaussian(jnp.array([0.3, -0.2, 0.5, -2.0]))
    means = policy.sample(jnp.zeros(2))
    expected = norm(means, policy.sample(jnp.ones(2)) - means)
    assert policy.log_probability(jnp.array([0.1, 0.4])) == pytest.approx(expected.logpdf([0.1, 0.4]).sum(), rel=1e-4)
    assert policy.entropy() == pytest.approx(expected.entropy().sum(), rel=1e-4)


@pytest.mark.parametrize(
    ("network", "side"),
    [
        (Small, 5),
        (Small, 24),
        (partial(Lstm, memory_size=8), 5),
        (Relational, 6),
        (partial(Resnet, blocks=1, entities="embedded"), 6),
    ],
    ids=["small", "small on pixels", "lstm", "relational", "resnet"],
)
def test_an_output_never_depends_on_the_other_items_in_its_batch(network, side):
    model, rng = Model(network, Spec({"pixels": ((side, side, 3), "uint8")}, 4)), np.random.default_rng(0)
    weights = {name: rng.normal(0, 0.1, shape).astype(np.float32) for name, shape in model.shapes.items()}
    values = jax.jit(lambda pixels, memory: model(weights, {"pixels": pixels}, memory, np.zeros((2, 3), bool))[1])
    pixels, memory = rng.integers(256, size=(2, 3, side, side, 3), dtype=np.uint8), np.zeros((3, model.memory_size))
    before = values(pixels, memory).block_until_ready()  # JAX reads the inputs in place, on another thread
    pixels[:, 1:], memory[1:] = rng.integers(256, size=pixels[:, 1:].shape), 1
    after = values(pixels, memory)
    assert (before[:, 0] == after[:, 0]).all() and (before[:, 1:] != after[:, 1:]).all()


def test_a_score_is_judged_by_its_ranking():
    regret = np.arange(20.0)
    assert judge(regret**2, {"regret": regret}) == pytest.approx({"regret_correlation": 1, "top_regret": 18.5})
    assert judge(-regret, {"regret": regret}) == pytest.approx({"regret_correlation": -1, "top_regret": 0.5})
    assert judge(regret * 0, {"regret": regret}) == {"regret_correlation": None, "top_regret": pytest.approx(9.5)}
    assert judge(np.where(regret == 19, np.nan, regret), {"regret": regret})["top_regret"] == 17.5


def test_a_maze_run_is_audited_and_replayed(cli, tmp_path):
    (tmp_path / "mine.txt").write_text("Hall\n>....G\n")
    (tmp_path / "scores.py").write_text("def length(episodes):\n    return sum(map(len, episodes))\n")
    suites = {"episodes": 4, "curve_points": 0, "suites": ["seen", str(tmp_path / "mine.txt")]}
    run = ued.train("maze", *TINY["maze"], *SHAPE, steps=3000, snapshots=2, eval=suites, out=tmp_path / "run")
    assert max(row.get("episodes", 0) for row in run.metrics[1:]) == 8  # one for each slot, however often it won
    assert run.evaluations["seen"]["summary"]["overlap"] == 1
    assert list(run.evaluations["files-mine"]["summary"]["tasks"]) == ["Hall"]
    audit = json.loads(cli("audit", "run", "--count", 40, "--score", "scores.py:length", "--save", "--json").stdout)
    assert len(audit["snapshots"]) == 2
    scores = audit["snapshots"][-1]["scores"]
    assert scores["solver"]["top_regret"] > scores["all levels"]["top_regret"]
    assert -1 <= scores["scores.py:length"]["regret_correlation"] <= 1
    assert "Audit of scores" in run.report_file.read_text() and 'class="board"' in run.report_file.read_text()
    assert "Game 1 of seen" in cli("replay", "run", "--suite", "seen", "--game", 1, "--gif", "game.gif").stdout
    with pytest.raises(ued.InputError, match="other observations"):
        ued.evaluate(run, "boxworld-6", episodes=1)
    agent = ued.load_agent(min(run.snapshots.iterdir()), greedy=True)
    action = agent.act({"view": np.zeros((5, 5, 3)), "direction": np.eye(4)[0]})
    assert action == agent.probabilities.argmax() and agent.action_names[2] == "forward" and agent.action_set is None


def test_a_relational_run_reports_its_attention_and_plays_a_larger_room(tmp_path):
    suites = {"episodes": 2, "curve_points": 0, "suites": ["boxworld-6"]}
    run = ued.train("boxworld", *TINY["boxworld"], *SHAPE, steps=1, eval=suites, out=tmp_path / "run")
    assert len(run.evaluations["boxworld-6"]["games"]) == 2
    (shown, _, _), _ = (example["maps"] for example in json.loads(run.attention_file.read_text())["examples"])
    assert len(shown["received"]) == 16 and sum(share for *_, share in shown["received"]) == pytest.approx(1, abs=0.01)
    assert run.report_file.read_text().count('alt="An attention map"') == 6


def test_the_gradient_reaches_the_convolutions_that_read_racings_pixels():
    keys = ("levels.view=pixels", "levels.resolution=24", "teacher.name=dr", "student.slots=2", "student.rollout=16")
    with open_loop("racing", *SHAPE, *keys, "student.sequence=16") as loop:
        before = loop.weights()[name := "shrink.pixels.layers.0.linear.kernel"]
        loop.run_round(1000)
        assert before.shape == (48, 16) and (loop.weights()[name] != before).mean() > 0.3


def test_one_batch_gives_one_loss_in_both_students():
    """With a mask, and returns of the size of ten."""
    import torch

    from ued.students.torch.ppo import Ppo as TorchPpo

    spec, rng = Spec({"given": ((4,), "float32"), "mask": ((3,), "bool")}, 3, return_scale=10), np.random.default_rng(0)

    class InJax(nnx.Module):
        keys, memory_size = ("given",), 0

        def __init__(self, spec, rngs):
            self.gain = nnx.Param(jnp.ones(()))

        def __call__(self, seen, memory, first):
            return self.gain[...] * seen["given"][..., :3], seen["given"][..., 3] / 10, memory

    class InTorch(torch.nn.Module):
        keys, memory_size = ("given",), 0

        def __init__(self):
            super().__init__()
            self.gain = torch.nn.Parameter(torch.ones(()))

        def forward(self, seen, memory, first):
            return self.gain * seen["given"][..., :3], seen["given"][..., 3], memory

    settings = PpoSettings(slots=4, rollout=6, sequence=6, minibatch=24, epochs=1)
    chunk = Chunk.blank(spec, ChunkShape(4, 6, 6, ("given", "mask")))
    for array in (chunk.observations["given"], chunk.rewards, chunk.values):
        array[:] = rng.normal(size=array.shape)
    chunk.observations["mask"][..., :2], chunk.acted[:], chunk.log_probabilities[:] = True, True, -0.7
    chunk.actions[:] = rng.integers(2, size=(6, 4))
    expected = TorchPpo(InTorch(), spec, settings, rng, torch.device("cpu")).update(chunk, chunk.acted, 0)
    ppo = Ppo(model := Model(InJax, spec), settings)
    trace = Trace(chunk.acted, chunk.rewards, chunk.ends, chunk.values[..., 0], None)
    seen = {key: chunk.observations[key][:-1] for key in model.keys}
    experience = Experience(seen, chunk.first[:-1], chunk.actions, chunk.log_probabilities, chunk.memories[:-1])
    _, losses = ppo.update(ppo.new_student(model.initial_weights(rng)), trace, experience, ppo.shuffle(rng), 0.0)
    assert losses.tolist() == pytest.approx(list(expected.values()), rel=1e-3)


ON_THE_SECOND_DEVICE = """
import gc
gc.set_threshold(50_000)
import os, sys, ued.training.wiring as wiring, ued.students.jax, jax
from loops import open_loop
assert os.environ["XLA_PYTHON_CLIENT_PREALLOCATE"] == "false"
wiring.pick_device = lambda config: jax.devices()[1]
with open_loop("maze", "teacher.name=dr", *sys.argv[1:]) as loop:
    loop.run_round(1000)
    print({device.id for array in jax.live_arrays() for device in array.devices() if array.size > 32})
"""


def test_jax_keeps_to_its_device_and_takes_no_memory_in_advance():
    env = {key: value for key, value in os.environ.items() if "PREALLOCATE" not in key} | {"JAX_NUM_CPU_DEVICES": "2"}
    command = [
        sys.executable,
        "-c",
        ON_THE_SECOND_DEVICE,
        *TINY["maze"],
        *SHAPE,
        "student.network_options.memory_size=0",
    ]
    assert subprocess.check_output(command, cwd=ROOT / "tests" / "support", env=env, text=True) == "{1}\n"


def test_a_continuous_game_is_stored_and_replays(tmp_path):
    from ued.analysis.replaying.film import frames
    from ued.analysis.replaying.replay import find_game

    class Straight:
        def act(self, observation):
            return [0.01234567, 1]

    evaluation = ued.evaluate(Straight, "racing", episodes=1)
    (tmp_path / "games.json").write_text(json.dumps(evaluation))
    (game,), film = evaluation["games"], list(frames(find_game(str(tmp_path / "games.json"))))
    assert game["end"] == "died" and film[-1].status == f"Action:{game['steps']}  Return:{game['return']:.2f}"


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        (["dungeon", "levels.name=maze"], "Start from the preset 'maze'"),
        (["lava", "student.backend=jax"], "needs a compiled world"),
        (["gymnasium", "levels.env=Pendulum-v1", "student.bonus=rnd", "workers=1"], "need discrete actions"),
        (["racing", "student.network=lstm"], "needs one picture"),
        (["boxworld", "levels.max_length=9"], "at most 5 boxes"),
        (["maze", "device=cuda:7"], "JAX finds no such GPU"),
        (["maze", "eval.suites=racing"], "another world"),
    ],
)
def test_what_cannot_work_together_is_refused(tmp_path, keys, message):
    with pytest.raises(ued.InputError, match=message):
        ued.train(*keys, out=tmp_path / "run")
    assert not (tmp_path / "run").exists()


def test_the_torch_student_plays_a_maze_too(tmp_path):
    space = Maze(3, walls=0, max_steps=10)
    keys = "maze", "teacher.name=plr", "student.backend=torch", "eval.episodes=0", *SHAPE
    run = ued.train(*keys, levels=space, steps=500, out=tmp_path / "r")
    assert run.metrics[-1]["learned_steps"] >= 500 and any(row.get("solve_rate") for row in run.metrics)
