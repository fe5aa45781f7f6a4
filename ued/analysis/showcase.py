"""replays.json: a few games of a student that commands units, as moving pictures for its report."""

import base64
import io
import json
from contextlib import closing
from typing import Any

import numpy as np
from PIL import Image

from ued.core import End
from ued.core.policies import Situation
from ued.core.seeds import stream, training_seed
from ued.core.world import no_actions
from ued.io.atomic import write_atomically
from ued.io.formats import versioned
from ued.levels.worlds import WorldRecipe
from ued.rollouts.players import Player
from ued.runs.folder import Run

_SLOTS, _GAMES, _MOST_FRAMES = 8, 4, 200
_FRAME_MILLISECONDS, _LAST_MILLISECONDS = 250, 2000


def _as_gif(pictures: list[np.ndarray]) -> str:
    first, *rest = (Image.fromarray(picture).quantize(32, Image.Quantize.FASTOCTREE) for picture in pictures)
    data, durations = io.BytesIO(), [_FRAME_MILLISECONDS] * len(rest) + [_LAST_MILLISECONDS]
    first.save(data, "GIF", save_all=True, append_images=rest, duration=durations, loop=0)
    return base64.b64encode(data.getvalue()).decode()


def write_replays(run: Run, player: Player, space: Any, seed: int) -> None:
    """On new random levels of the run's own space, whether it wins them or not."""
    rng = stream(seed, "replays")
    levels = [space.sample(rng) for _ in range(_GAMES)]
    with closing(WorldRecipe(space).open(_SLOTS)) as opened:
        world: Any = opened
        policy, idle = player.make_policy(world.spec, _SLOTS), no_actions(world.spec, _SLOTS)
        policy.load(player.weights, np.zeros((_SLOTS, policy.memory_size), np.float32))
        world.step(idle, {slot: (level, training_seed(rng)) for slot, level in enumerate(levels)})
        films, endings = [[world.draw(slot)] for slot in range(_GAMES)], dict[int, str]()
        for time in range(_MOST_FRAMES):
            if not (playing := [slot for slot in range(_GAMES) if slot not in endings]):
                break
            first, students = np.full(_SLOTS, time == 0), np.zeros(_SLOTS, int)
            decision = policy.decide(Situation(world.observation, first, students, dict.fromkeys(playing, rng)))
            ends = world.step(decision.actions, {}).ends
            for slot in playing:
                films[slot].append(world.draw(slot))
            endings |= {slot: End(ends[slot]).name.lower().replace("_", " ") for slot in playing if ends[slot]}
    games = [
        {"gif": _as_gif(film), "level": str(level), "end": endings.get(slot, "unfinished")}
        for slot, (film, level) in enumerate(zip(films, levels, strict=True))
    ]
    write_atomically(run.replays_file, json.dumps(versioned("replays", {"games": games})))
