"""attention.json: where a trained student's attention goes on a few levels, for its report."""

import json
from contextlib import closing
from typing import Any

import numpy as np

from ued.config import Config
from ued.core.seeds import stream, training_seed
from ued.core.world import no_actions
from ued.io.atomic import write_atomically
from ued.io.formats import versioned
from ued.levels.pictures import as_png
from ued.levels.worlds import WorldRecipe
from ued.rollouts.players import Player
from ued.runs.folder import Run

_CANDIDATES, _EXAMPLES, _LINKS = 8, 2, 5


def _describe(weights: np.ndarray, cells: np.ndarray) -> dict[str, Any]:
    """weights: [attending, attended]. What each entity receives on average, and the strongest links between two."""
    others = weights * (1 - np.eye(len(weights)))
    strongest = np.argsort(-others.max(1), kind="stable")[:_LINKS]
    return {
        "received": [
            [*cell, round(share, 4)] for cell, share in zip(cells.tolist(), weights.mean(0).tolist(), strict=True)
        ],
        "links": [
            [*cells[row].tolist(), *cells[others[row].argmax()].tolist(), float(others[row].max())] for row in strongest
        ],
    }


def write_attention(run: Run, player: Player, space: Any, config: Config) -> None:
    """The first view of the busiest of a few levels from the run's own space."""
    rng = stream(config.seed, "attention")
    with closing(WorldRecipe(space, action_set=config.actions).open(_CANDIDATES)) as opened:
        world: Any = opened
        policy: Any = player.make_policy(world.spec, _CANDIDATES)
        policy.load(player.weights, np.zeros((_CANDIDATES, policy.memory_size), np.float32))
        starts = {slot: (space.sample(rng), training_seed(rng)) for slot in range(_CANDIDATES)}
        refused = world.step(no_actions(world.spec, _CANDIDATES), starts).refused
        pictures = {slot: world.draw(slot) for slot in starts if slot not in refused}
        examples = []
        for slot in sorted(pictures, key=lambda slot: -len(as_png(pictures[slot])))[:_EXAMPLES]:
            weights, cells, columns = policy.attention(world.observation, slot)
            maps = [
                {"block": block + 1, "head": head + 1} | _describe(weights[block, head], cells)
                for block, head in np.ndindex(weights.shape[:2])
            ]
            examples.append({"png": as_png(pictures[slot]), "columns": int(columns), "maps": maps})
    write_atomically(run.attention_file, json.dumps(versioned("attention", {"examples": examples})))
