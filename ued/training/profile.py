"""Where the time of a training step goes, and how little each part could take."""

import time
from collections import Counter
from contextlib import closing
from typing import Any

from ued.benchmarks.speed import bare_step_seconds
from ued.config import Config
from ued.config.spaces import make_space
from ued.core.abilities import abilities_of
from ued.core.context import Context
from ued.training.loop import TrainingLoop
from ued.training.wiring import make_loop, pick_device

_WARM_UP = 2  # rounds, in which code is compiled
SIDES = {"inference": "network", "update": "network"} | dict.fromkeys(
    ("games", "starting", "building", "compiling"), "games"
)
WAITING = "collecting"  # the learner's own time in the collector, where the parts that a chunk reports are spent


def _network_floors(config: Config, loop: TrainingLoop) -> dict[str, float]:
    if config.backend != "torch":
        return {}
    from ued.students.torch.arithmetic import arithmetic_floors
    from ued.students.torch.learner import TorchLearner

    assert isinstance(loop.learner, TorchLearner)
    return arithmetic_floors(loop.learner.students[0], loop.spec)


def profile_steps(config: Config, rounds: int) -> dict[str, Any]:
    """Microseconds of each part in a step, from the config's first rounds, and the side that takes the most."""
    space, seconds = make_space(config), Counter[str]()
    context = Context(config.steps)
    teacher = config.teacher_for(space, context, config.seed)
    with closing(make_loop(config, teacher, space, context=context)) as loop:
        # Some teachers only measure at first, which would leave the update out.
        while not loop.learned_steps and loop.steps < config.steps:
            loop.run_round(config.steps)
        for _ in range(_WARM_UP):
            loop.run_round(config.steps)
        before, learned_before, began = loop.steps, loop.learned_steps, time.perf_counter()
        for _ in range(rounds):
            seconds.update(loop.run_round(config.steps).seconds)
        elapsed = time.perf_counter() - began
    del seconds[WAITING]
    steps, sides = max(loop.steps - before, 1), Counter[str]()
    floors = _network_floors(config, loop)
    if "update" in floors:
        floors["update"] *= (loop.learned_steps - learned_before) / steps
    if abilities_of(space).plays_games:
        floors["games"] = bare_step_seconds()
    for part, spent in seconds.items():
        sides[SIDES.get(part, "host")] += spent
    return {
        "device": str(pick_device(config)),
        "steps_per_second": round(steps / elapsed),
        "microseconds": {part: round(1e6 * spent / steps, 1) for part, spent in seconds.most_common()},
        "floors": {part: round(1e6 * least, 2) for part, least in floors.items()},
        "shares": {side: round(spent / seconds.total(), 3) for side, spent in sides.most_common()},
        "limited_by": sides.most_common(1)[0][0],
    }
