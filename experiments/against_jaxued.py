"""Times robust PLR's replay rounds on mazes, ours and then JaxUED's own example, each on one core.

git clone https://github.com/DramaCow/jaxued CHECKOUT && pip install distrax
python experiments/against_jaxued.py CHECKOUT > experiments/results/jaxued.json
"""

import argparse
import json
import os
import runpy
import statistics
import sys
import time
from contextlib import closing, redirect_stdout
from itertools import pairwise
from pathlib import Path
from unittest.mock import MagicMock

from ued.config import load_config
from ued.core.context import Context
from ued.training.wiring import make_loop

STEPS = 32 * 256  # of a round, in both
ROUNDS = 4  # in a turn. The first turn compiles, and is left out
FILL = 0.008  # of the buffer, which one round brings


def ours(turns: int) -> list[float]:
    config = load_config("maze-published", "device=cpu", "teacher.replay_probability=1", f"teacher.min_fill={FILL}")
    space = config.make_space()
    ends = []
    with closing(make_loop(config, config.teacher_for(space, Context(), 0), space)) as loop:
        for _ in range(1 + turns):
            wanted = loop.learned_steps + ROUNDS * STEPS * 0.9  # a row that values a last state is no step
            while loop.learned_steps < wanted:
                loop.run_round(config.steps)
            ends.append((loop.steps, time.perf_counter()))
    return [(steps - before) / (now - then) for (before, then), (steps, now) in pairwise(ends)]


def theirs(checkout: Path, turns: int) -> list[float]:
    """Its tracker is a stand-in that notes the time. After each turn it plays one test maze, which costs under 1%."""
    tracker = sys.modules["wandb"] = MagicMock()
    ends = []
    tracker.init = lambda config, **_: setattr(tracker, "config", config)
    tracker.log = lambda _: ends.append(time.perf_counter())
    sys.path.insert(0, str(checkout / "src"))
    sys.argv = [
        *("maze_plr.py", f"--num_updates={ROUNDS * (1 + turns)}", f"--eval_freq={ROUNDS}"),
        *("--replay_prob=1", f"--minimum_fill_ratio={FILL}", "--checkpoint_save_interval=0"),
        *("--eval_num_attempts=1", "--eval_levels", "SixteenRooms"),
    ]
    with redirect_stdout(sys.stderr):
        runpy.run_path(str(checkout / "examples" / "maze_plr.py"), run_name="__main__")
    return [ROUNDS * STEPS / (now - then) for then, now in pairwise(ends)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("checkout", type=Path)
    parser.add_argument("--turns", type=int, default=3)
    given = parser.parse_args()
    os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
    rates = {"ours": ours(given.turns), "theirs": theirs(given.checkout, given.turns)}
    print(json.dumps({name: round(statistics.median(each)) for name, each in rates.items()}, indent=1))


if __name__ == "__main__":
    main()
