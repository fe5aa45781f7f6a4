import os

import jax
import jax.numpy as jnp
import numpy as np
import pytest
from flax import nnx

from ued.levels.maze.rules import MazeRules
from ued.students.jax import recurrent
from ued.students.jax.compiled_lstm import recur_over_table
from ued.students.jax.distinct import BLOCK, find_distinct
from ued.students.jax.lstm import recur

pytestmark = [pytest.mark.slow, pytest.mark.skipif(jax.default_backend() != "cpu", reason="the kernels are for a CPU")]


def sequence(scale=1):
    rng = np.random.default_rng(0)
    table, weights, memory = (rng.standard_normal(shape, np.float32) for shape in [(7, 128), (32, 128), (12, 64)])
    keep = np.float32(rng.random((5, 12)) < 0.8)
    return scale * table, rng.integers(7, size=keep.shape, dtype=np.int32), weights / 6, memory, keep


def plain(table, places, weights, memory, keep):
    return recur(jax.nn.one_hot(places, len(table)), table, weights, memory, keep[..., None])


def outputs_and_gradients(function, given):
    def loss(*given):
        outputs = function(*given)
        return sum(jnp.sin(3 * part).sum() for part in outputs), outputs

    return jax.tree.leaves(jax.jit(jax.grad(loss, (0, 2, 3), has_aux=True))(*given))


@pytest.mark.parametrize("scale", [1, 30])  # the second saturates most gates
def test_the_kernels_have_the_values_and_the_gradient_of_the_plain_lstm(scale):
    found, expected = (outputs_and_gradients(function, sequence(scale)) for function in (recur_over_table, plain))
    for ours, theirs in zip(found, expected, strict=True):
        np.testing.assert_allclose(ours, theirs, atol=1e-4)


def test_the_number_of_cores_changes_no_result(monkeypatch):
    results = []
    for cores in (1, 2, 64):
        monkeypatch.setattr(os, "sched_getaffinity", lambda _, cores=cores: range(cores))
        results.append([array.tolist() for array in outputs_and_gradients(recur_over_table, sequence())])
    assert results[0] == results[1] == results[2]


def test_a_nan_is_not_hidden_by_the_kernels():
    table, *others = sequence()
    assert np.isnan(recur_over_table(np.nan * table, *others)[0]).all()


def test_rows_are_distinct_if_any_of_their_parts_is():
    rows = {"view": np.bool_([[1, 0], [0, 1], [1, 0], [1, 0], [0, 1]]), "lit": np.bool_([[0], [0], [0], [1], [0]])}
    distinct, places, count = jax.jit(find_distinct)(rows)
    assert count == 3
    assert sorted(set(places.tolist())) == [0, 1, 2]
    assert all((distinct[key][places] == rows[key]).all() for key in rows)


@pytest.mark.parametrize("kinds", [3, 10**6])  # of observation: less than a block, and all that the batch can hold
def test_the_maze_network_learns_the_same_with_and_without_the_kernels(kinds, monkeypatch):
    rng, shape = np.random.default_rng(0), (BLOCK // 4 + 3, 4)
    chosen = np.arange(np.prod(shape)).reshape(shape) % kinds
    seen = {
        key: (rng.random((chosen.size, *each)) < 0.5)[chosen] for key, (each, _) in MazeRules.spec.observation.items()
    }
    memory, first = rng.standard_normal((4, 64), np.float32), rng.random(shape) < 0.1
    network = recurrent.Lstm(MazeRules.spec, nnx.Rngs(0), filters=2, memory_size=32)

    def gradient(fewest_rows):
        monkeypatch.setattr(recurrent, "FEWEST_KERNEL_ROWS", fewest_rows)
        loss = lambda network: sum(jnp.sin(3 * part).sum() for part in network(seen, memory, first))  # noqa: E731
        traced = jax.jit(jax.value_and_grad(loss)).trace(network)
        return "buffer_callback" in str(traced.jaxpr), jax.tree.leaves(traced.lower().compile()(network))

    (uses_kernels, found), (still_uses_them, expected) = gradient(1), gradient(10**6)
    assert uses_kernels
    assert not still_uses_them
    for ours, theirs in zip(found, expected, strict=True):
        np.testing.assert_allclose(ours, theirs, atol=1e-4, rtol=1e-4)


def test_the_kernels_follow_the_runs_device_and_not_the_hosts_best(monkeypatch):
    rows = {"view": np.zeros((recurrent.FEWEST_KERNEL_ROWS, 1), bool)}
    monkeypatch.setattr(jax, "default_backend", lambda: "gpu")
    assert not recurrent._suits_kernels(rows, 4, 32)
    with jax.default_device(jax.devices("cpu")[0]):
        assert recurrent._suits_kernels(rows, 4, 32)
