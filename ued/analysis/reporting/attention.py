"""attention.json: where a trained student's attention goes on a few levels, for its report."""

import json
from contextlib import closing
from typing import Any

import numpy as np

from ued.config import Config
from ued.core.policies import Policy, Situation
from ued.core.seeds import stream, training_seed
from ued.core.world import World, no_actions
from ued.io.atomic import write_atomically
from ued.io.formats import versioned
from ued.levels.pictures import as_png
from ued.rollouts.players import Player
from ued.runs.folder import Run

_CANDIDATES, _EXAMPLES, _LINKS = 8, 2, 5
_LONGEST_APPROACH = 30


def _describe(weights: np.ndarray, cells: np.ndarray) -> dict[str, Any]:
    """weights: [attending, attended]. What each entity receives on average, and the strongest links between two."""
    others = weights * (1 - np.eye(len(weights)))
    strongest = [row for row in np.argsort(-others.max(1), kind="stable")[:_LINKS] if others[row].any()]
    received = weights[weights.any(1)].mean(0)  # an entity that is not there attends to nothing
    return {
        "received": [[*cell, round(share, 4)] for cell, share in zip(cells.tolist(), received.tolist(), strict=True)],
        "links": [
            [*cells[row].tolist(), *cells[others[row].argmax()].tolist(), float(others[row].max())] for row in strongest
        ],
    }


def _play_until_contact(world: World, policy: Policy, rng: np.random.Generator) -> None:
    """Armies start far apart, where there is little to attend to. Each slot stops at its first reward."""
    waiting = np.ones(world.slots, bool)
    for time in range(_LONGEST_APPROACH):
        first, students = np.full(world.slots, time == 0), np.zeros(world.slots, int)
        decision = policy.decide(Situation(world.observation, first, students, dict.fromkeys(range(world.slots), rng)))
        step = world.step(np.where(waiting[:, None], decision.actions, no_actions(world.spec, world.slots)), {})
        waiting &= (step.rewards == 0) & (step.ends == 0)


def write_attention(run: Run, player: Player, space: Any, config: Config) -> None:
    """An early view of the busiest of a few levels from the run's own space."""
    rng = stream(config.seed, "attention")
    with closing(config.world_recipe(space).open(_CANDIDATES)) as opened:
        world: Any = opened
        policy: Any = player.make_policy(world.spec, _CANDIDATES)
        policy.load(player.weights, np.zeros((_CANDIDATES, policy.memory_size), np.float32))
        starts = {slot: (space.sample(rng), training_seed(rng)) for slot in range(_CANDIDATES)}
        refused = world.step(no_actions(world.spec, _CANDIDATES), starts).refused
        if world.spec.units:
            _play_until_contact(world, policy, rng)
        pictures = {slot: world.draw(slot) for slot in starts if slot not in refused}
        examples = []
        for slot in sorted(pictures, key=lambda slot: -len(as_png(pictures[slot])))[:_EXAMPLES]:
            weights, cells, columns = policy.attention(world.observation, slot)
            maps = [
                {"block": block + 1, "head": head + 1} | _describe(weights[block, head], cells)
                for block, head in np.ndindex(weights.shape[:2])
            ]
            close_up = {"close_up": True} if world.spec.units else {}
            examples.append({"png": as_png(pictures[slot]), "columns": int(columns), "maps": maps, **close_up})
    write_atomically(run.attention_file, json.dumps(versioned("attention", {"examples": examples})))
