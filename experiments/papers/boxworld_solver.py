"""Teaches a network of boxworld.yaml the solver's moves, which is the most that any reward could tell it.

python experiments/papers/boxworld_solver.py relational|resnet [EXAMPLES] [SEED]

At a fork the held key opens two boxes. It prints how often the network prefers the way to the right one, where no
move leads to both. Only the chain of colours tells them apart, unless one holds the gem. Chance is a half.
"""

import json
import sys
from collections import deque
from collections.abc import Iterator
from functools import partial
from itertools import islice
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
import optax

from ued.levels.boxworld import BoxLevel, BoxWorld
from ued.levels.boxworld.level import AGENT, FLOOR, GEM, NO_LOCK, PALETTE, WALL, Box
from ued.students.jax.model import Model
from ued.students.jax.ppo import uphill
from ued.students.jax.relational import Relational, Resnet
from ued.students.settings import PpoSettings

NETWORKS = {
    "relational": partial(Relational, channels=30, blocks=2, key_size=16, width=161, layers=2, extent=4),
    "resnet": partial(Resnet, channels=30, blocks=1, width=128, layers=2, extent=4),
}
ROOM, BATCH, LEARNING_RATE, FORKS = 5, 128, 6e-3, 2000
STRIDE = ROOM + 2
MOVES = (-STRIDE, 1, STRIDE, -1)
TRAINING, LONGER = BoxWorld(ROOM, 1, 3, forward=2, margin=False), BoxWorld(ROOM, 4, 4, forward=1, margin=False)


class Example(NamedTuple):
    board: Any  # flat, with the agent and its key
    right: Any  # for each move, whether it leads to the solution's next cell
    wrong: Any  # or to a distractor that the key opens
    gem_is_next: Any


def cell_of(box: Box, is_lock: bool) -> int:
    return (box.y + 1) * STRIDE + box.x + 1 + is_lock


def distances_to(targets: list[int], board: list[int]) -> dict[int, int]:
    distances, queue = dict.fromkeys(targets, 0), deque(targets)
    while queue:
        cell = queue.popleft()
        for there in (cell + move for move in MOVES):
            if there not in distances and board[there] == FLOOR:
                distances[there] = distances[cell] + 1
                queue.append(there)
    return distances


def moves_nearer(distances: dict[int, int], cell: int) -> list[bool]:
    return [distances.get(cell + move, np.inf) < distances.get(cell, 0) for move in MOVES]


def examples_of(level: BoxLevel, rng: np.random.Generator) -> Iterator[Example]:
    """Three for each leg of the solution, with the agent anywhere."""
    board = level.board().ravel().tolist()
    for box in level.solution:
        for is_lock in (False,) if box.lock == NO_LOCK else (True, False):
            target, key = cell_of(box, is_lock), box.lock if is_lock else WALL
            right = distances_to([target], board)
            wrong = distances_to([cell_of(other, True) for other in level.distractors if other.lock == key], board)
            for cell in rng.permutation(list(right)[1:])[:3].tolist():
                shown = np.array(board, np.uint8)
                shown[0], shown[cell] = key, AGENT
                yield Example(shown, moves_nearer(right, cell), moves_nearer(wrong, cell), box.content == GEM)
            board[target] = FLOOR


def examples_from(space: BoxWorld, rng: np.random.Generator) -> Iterator[Example]:
    while True:
        yield from examples_of(space.sample(rng), rng)


def stacked(examples: Iterator[Example], count: int) -> Example:
    return Example(*map(np.array, zip(*islice(examples, count), strict=True)))


def log_policy(model: Model, weights: Any, boards: Any) -> Any:
    pixels = jnp.asarray(PALETTE)[boards].reshape(1, -1, STRIDE, STRIDE, 3)
    logits, _, _ = model.network(weights)({"pixels": pixels}, jnp.zeros((len(boards), 0)), jnp.ones((1, len(boards))))
    return jax.nn.log_softmax(logits[0])


def train(model: Model, count: int, rng: np.random.Generator) -> Any:
    optimiser = optax.chain(optax.clip_by_global_norm(1), uphill(model.shapes, PpoSettings(optimiser="muon")))

    def loss(weights: Any, boards: Any, right: Any) -> Any:
        return -(log_policy(model, weights, boards) * right / right.sum(1, keepdims=True)).sum(1).mean()

    @jax.jit
    def step(weights: Any, moments: Any, boards: Any, right: Any, rate: Any) -> Any:
        changes, moments = optimiser.update(jax.grad(loss)(weights, boards, right), moments, weights)
        return jax.tree.map(lambda weight, change: weight - rate * change, weights, changes), moments

    data, weights = stacked(examples_from(TRAINING, rng), count), model.initial_weights(rng)
    moments, batches = optimiser.init(weights), rng.permutation(count)[: count - count % BATCH].reshape(-1, BATCH)
    for done, chosen in enumerate(batches):
        rate = np.float32(LEARNING_RATE * (1 - done / len(batches)))
        weights, moments = step(weights, moments, data.board[chosen], data.right[chosen], rate)
    return weights


def right_at_forks(model: Model, weights: Any, space: BoxWorld, gem_is_next: bool) -> float:
    def is_wanted(example: Example) -> bool:
        ways_part = any(example.wrong) and not any(np.logical_and(example.right, example.wrong))
        return ways_part and example.gem_is_next == gem_is_next

    forks = stacked(filter(is_wanted, examples_from(space, np.random.default_rng([1, 1]))), FORKS)
    policy = np.exp(log_policy(model, weights, forks.board))
    return float(np.mean((policy * forks.right).sum(1) > (policy * forks.wrong).sum(1)))


def main(network: str, count: str = "1500000", seed: str = "0") -> None:
    model = Model(NETWORKS[network], TRAINING.make_rules().spec)
    weights = train(model, int(count), np.random.default_rng(int(seed)))
    figures = {
        "gem": right_at_forks(model, weights, TRAINING, gem_is_next=True),
        "key": right_at_forks(model, weights, TRAINING, gem_is_next=False),
        "key, longer": right_at_forks(model, weights, LONGER, gem_is_next=False),
    }
    print(json.dumps(figures))


if __name__ == "__main__":
    main(*sys.argv[1:])
