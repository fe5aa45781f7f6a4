"""Games of the final student on fresh levels, as moving pictures for its report."""

import base64
import io
import json
from collections.abc import Sequence
from contextlib import closing
from typing import Any, NamedTuple

import numpy as np
from PIL import Image

from ued.core import End
from ued.core.policies import Policy, Situation
from ued.core.seeds import stream, training_seed
from ued.core.world import DrawnWorld, World, no_actions
from ued.io.atomic import write_atomically
from ued.io.formats import versioned
from ued.rollouts.players import Player
from ued.runs.folder import Run
from ued.worlds.recipe import WorldRecipe

_SLOTS = 8
_GAMES = 4
_MOST_FRAMES = 200
_FRAME_MILLISECONDS = 250
_LAST_MILLISECONDS = 2000


class Film(NamedTuple):
    gif: str  # in base64
    end: str


def _as_gif(screens: list[np.ndarray]) -> str:
    """Of glyphs, or of pixels."""
    if screens[0].ndim == 2:
        from ued.nethack.observe.pictures import as_image, window_of

        window = window_of(np.array(screens))
        pictures = [as_image(screen[window]) for screen in screens]
    else:
        pictures = list(map(Image.fromarray, screens))
    first, *rest = (picture.quantize(32, Image.Quantize.FASTOCTREE) for picture in pictures)
    durations = [_FRAME_MILLISECONDS] * len(rest) + [_LAST_MILLISECONDS]
    data = io.BytesIO()
    first.save(data, "GIF", save_all=True, append_images=rest, duration=durations, loop=0)
    return base64.b64encode(data.getvalue()).decode()


def _screen(world: World, slot: int) -> np.ndarray:
    """Glyphs where there are any, since they can be trimmed to what the game showed."""
    if "glyphs" in world.observation:
        return np.array(world.observation["glyphs"][slot])
    assert isinstance(world, DrawnWorld)
    return world.draw(slot)


def _film_side_by_side(
    world: World, policy: Policy, levels: Sequence[Any], rng: np.random.Generator
) -> list[Film | None]:
    starts = {slot: (level, training_seed(rng)) for slot, level in enumerate(levels)}
    refused = world.step(no_actions(world.spec, _SLOTS), starts).refused
    screens = {slot: [_screen(world, slot)] for slot in starts if slot not in refused}
    endings: dict[int, str] = {}
    for time in range(_MOST_FRAMES):
        if not (playing := [slot for slot in screens if slot not in endings]):
            break
        is_first = np.full(_SLOTS, time == 0)
        situation = Situation(world.observation, is_first, np.zeros(_SLOTS, int), dict.fromkeys(playing, rng))
        actions = no_actions(world.spec, _SLOTS)
        actions[playing] = policy.decide(situation).actions[playing]
        ends = world.step(actions, {}).ends
        for slot in playing:
            screens[slot].append(_screen(world, slot))
        endings |= {slot: End(ends[slot]).name.lower().replace("_", " ") for slot in playing if ends[slot]}
    return [
        Film(_as_gif(screens[slot]), endings.get(slot, "unfinished")) if slot in screens else None for slot in starts
    ]


def film(player: Player, recipe: WorldRecipe, levels: Sequence[Any], rng: np.random.Generator) -> list[Film | None]:
    """One game of each level, won or not. None where the level is refused, or the world draws nothing."""
    films: list[Film | None] = []
    with closing(recipe.open(_SLOTS)) as world:
        if "glyphs" not in world.observation and not isinstance(world, DrawnWorld):
            return [None] * len(levels)
        policy = player.make_policy(world.spec, _SLOTS)
        policy.load(player.weights, np.zeros((_SLOTS, policy.memory_size), np.float32))
        for first in range(0, len(levels), _SLOTS):
            films += _film_side_by_side(world, policy, levels[first : first + _SLOTS], rng)
    return films


def write_replays(run: Run, player: Player, space: Any, seed: int) -> None:
    """replays.json, for a student that commands units."""
    rng = stream(seed, "replays")
    levels = [space.sample(rng) for _ in range(_GAMES)]
    films = film(player, WorldRecipe(space), levels, rng)
    games = [{**shown._asdict(), "level": str(level)} for shown, level in zip(films, levels, strict=True) if shown]
    write_atomically(run.replays_file, json.dumps(versioned("replays", {"games": games})))
