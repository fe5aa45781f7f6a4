"""The processor time of a step of `descent` with other layers, as a ratio to `small`. They play their rounds in turns.

python experiments/layers.py > experiments/results/layers.json
"""

import json
import statistics
import time
from contextlib import ExitStack, closing
from typing import Any

from ued.config import load_config
from ued.core.context import Context
from ued.students.torch.small import Small
from ued.training.loop import TrainingLoop
from ued.training.wiring import make_loop

ROUNDS, WARM_UP = 16, 3
ACTORS_PARTS = "games", "inference", "starting", "building"


class Empty(Small):
    pass


STUDENTS: dict[str, dict[str, Any]] = {
    "small": {},
    "An empty subclass": {"network": Empty},
    "`recurrent_layers=2`": {"network_options": {"recurrent_layers": 2}},
}


def seconds_of_a_step(loop: TrainingLoop) -> float:
    steps = loop.steps
    began = time.process_time()
    parts = loop.run_round(10**9).seconds
    spent = time.process_time() - began + sum(parts.get(part, 0) for part in ACTORS_PARTS)
    return spent / (loop.steps - steps)


def main() -> None:
    with ExitStack() as stack:
        loops = {}
        for name, student in STUDENTS.items():
            config = load_config("descent", "workers=1", "device=cpu", student=student | {"lag": 0})
            space = config.make_space()
            loops[name] = stack.enter_context(
                closing(make_loop(config, config.teacher_for(space, Context(), 0), space))
            )
        turns = [{name: seconds_of_a_step(loop) for name, loop in loops.items()} for _ in range(WARM_UP + ROUNDS)]
    ratios = {name: statistics.median(turn[name] / turn["small"] for turn in turns[WARM_UP:]) for name in STUDENTS}
    print(json.dumps({name: round(ratio, 2) for name, ratio in ratios.items() if name != "small"}, indent=1))


if __name__ == "__main__":
    main()
