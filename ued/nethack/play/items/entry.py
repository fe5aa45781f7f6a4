"""The one C function through which a step reaches this action set. The other sets never compile it."""

import functools
from typing import Any

import numpy as np
from numba import from_dtype, types

from ued.core.kernels import c_function, inner
from ued.nethack.glyphs import TERRAIN, Terrain
from ued.nethack.native.library import LoadedLibrary
from ued.nethack.play.controls import CHOOSE, CONTROLS, PLAY
from ued.nethack.play.items import structs
from ued.nethack.play.items.choices import write_choices
from ued.nethack.play.items.commands import choose, forget_command, play_command
from ued.nethack.play.items.crossings import write_crossings
from ued.nethack.play.items.pack import note_kills, read_items, senses_ground
from ued.nethack.play.items.sightings import write_sightings
from ued.nethack.play.keyboard import is_over
from ued.nethack.record import RECORD, Status

_ADDRESSES = {
    "level_address": "level",
    "pack_address": "invent",
    "kinds_address": "objects",
    "hero_address": "u",
    "interface_address": "iflags",
    "shop_function": "costly_spot",
    "engraving_function": "engr_at",
}


@inner()
def _note_arrival(game: Any, controls: Any) -> None:
    floor = 256 * game.status[Status.BRANCH.value] + game.status[Status.BRANCH_LEVEL.value]
    if game.steps == 0 or floor != controls.floor:
        controls.floor, controls.arrived_at = floor, game.steps
        controls.kills_seen = controls.futile_verbs = 0
        controls.futile_uses[:] = 0
        controls.inspected[:] = 0


@inner()
def _note_stairs(game: Any, controls: Any) -> None:
    """Under a pile, no message need mention them."""
    x, y = game.status[Status.X.value], game.status[Status.Y.value]
    stayed = game.status[Status.DEPTH.value] == game.previous_status[Status.DEPTH.value]
    if stayed and senses_ground(game, controls) and TERRAIN[structs.ground_at(controls, x, y)] == Terrain.STAIRS_DOWN:
        game.terrain[y, x] = Terrain.STAIRS_DOWN


def _do_job(game: Any, controls: Any) -> int:
    if controls.items_job == CHOOSE:
        if choose(game, controls, np.int64(game.action)):
            return 1
    elif controls.items_job == PLAY:
        play_command(game, controls)
        if not is_over(controls):
            note_kills(game, controls)
            _note_stairs(game, controls)
        return 0
    else:
        forget_command(controls)
        _note_arrival(game, controls)
        read_items(game, controls, is_over(controls))
        if not is_over(controls):
            write_sightings(game, controls)
            write_crossings(game)
    write_choices(game, controls)
    return 0


@functools.cache
def _compiled() -> Any:
    """A record is passed as its address."""
    return c_function(_do_job, types.int64(from_dtype(RECORD), from_dtype(CONTROLS)))


def connect(controls: Any, library: LoadedLibrary) -> None:
    """Make the game with these controls one of `actions=items`."""
    for field, symbol in _ADDRESSES.items():
        controls[field] = library.symbol(symbol).start
    controls["items_function"] = _compiled().address
