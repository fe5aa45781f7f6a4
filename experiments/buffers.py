"""The time of a training step with a full level buffer of 40,000 levels, over that with one of 4,000.

python experiments/buffers.py [PRESET] [key=value ...]
"""

import statistics
import sys
import time
from contextlib import ExitStack, closing
from typing import Any

import numpy as np

import ued
from ued.config import load_config
from ued.training.wiring import make_loop

CAPACITIES, ROUNDS = (4000, 40_000), 40


def full_loop(arguments: list[str], capacity: int) -> Any:
    """Its buffer holds random levels with low scores, so that most newcomers are admitted, which costs the most."""
    config, rng = load_config(*arguments, f"teacher.capacity={capacity}"), np.random.default_rng(0)
    space = config.make_space()
    teacher = config.make_teacher(space, rng)
    while len(teacher.buffer) < capacity:
        episode = ued.Episode(rng.random(1) / 1000, np.zeros(1), np.zeros(1), ued.End.SOLVED)
        teacher.observe([ued.Result(ued.Task(space.sample(rng)), (episode,))])
    return make_loop(config, teacher, space)


def seconds_per_step(loop: Any) -> float:
    before, began = loop.steps, time.perf_counter()
    for _ in range(2):
        loop.run_round(10**9)
    return (time.perf_counter() - began) / (loop.steps - before)


def main() -> None:
    with ExitStack() as stack:
        loops = [stack.enter_context(closing(full_loop(sys.argv[1:] or ["dungeon"], size))) for size in CAPACITIES]
        times = [[seconds_per_step(loop) for loop in loops] for _ in range(ROUNDS)][5:]  # in turns, once compiled
    small, large = (1e6 * statistics.mean(column) for column in zip(*times, strict=True))
    print(f"{small:.1f} and {large:.1f} microseconds a step: a ratio of {large / small:.2f}")


if __name__ == "__main__":
    main()
