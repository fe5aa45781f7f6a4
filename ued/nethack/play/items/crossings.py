"""`crossings`: the water or lava that lies in a straight line from the hero, or from a boulder that could be pushed."""

from typing import Any

from ued.core.kernels import inner
from ued.nethack.actions import DX, DY
from ued.nethack.columns import CROSSING
from ued.nethack.glyphs import THING, Terrain, Thing
from ued.nethack.observe.features import as_byte, saturate
from ued.nethack.observe.memory import on_map
from ued.nethack.record import Status

_REACH = 20  # cells


@inner()
def _is_solid(game: Any, x: int, y: int) -> bool:
    return not on_map(x, y) or Terrain.STONE <= game.terrain[y, x] <= Terrain.LOCKED_DOOR


@inner()
def _is_boulder(game: Any, x: int, y: int) -> bool:
    return on_map(x, y) and THING[game.glyphs[y, x]] == Thing.BOULDER


@inner()
def _narrowness(game: Any, x: int, y: int, direction: int) -> int:
    """Of the liquid that begins at this cell: 255 for one cell, and 0 for five, or if there is no bank beyond."""
    width = 0
    while on_map(x, y) and game.terrain[y, x] >= Terrain.WATER:
        width += 1
        x += DX[direction]
        y += DY[direction]
    return 0 if _is_solid(game, x, y) else as_byte((5 - width) / 4)


@inner()
def _line_of_boulder(game: Any, x: int, y: int, direction: int) -> tuple[int, int]:
    """The narrowness and the nearness of the liquid that it would be pushed into."""
    for distance in range(_REACH):
        x += DX[direction]
        y += DY[direction]
        if _is_solid(game, x, y) or _is_boulder(game, x, y):
            break
        if game.terrain[y, x] >= Terrain.WATER:
            return _narrowness(game, x, y, direction), as_byte(1 - saturate(distance, 3))
    return 0, 0


@inner()
def _best_line_from(game: Any, x: int, y: int) -> tuple[int, int]:
    narrowness = nearness = 0
    for direction in range(8):
        if _is_boulder(game, x + DX[direction], y + DY[direction]):
            line = _line_of_boulder(game, x + DX[direction], y + DY[direction], direction)
            if line > (narrowness, nearness):
                narrowness, nearness = line
    return narrowness, nearness


@inner()
def write_crossings(game: Any) -> None:
    game.crossings[:] = 0
    for direction in range(8):
        out = game.crossings[direction]
        x = game.status[Status.X.value] + DX[direction]
        y = game.status[Status.Y.value] + DY[direction]
        if _is_boulder(game, x, y):
            out[CROSSING.push_narrowness], out[CROSSING.push_nearness] = _line_of_boulder(game, x, y, direction)
        elif _is_solid(game, x, y):
            continue
        elif game.terrain[y, x] >= Terrain.WATER:
            out[CROSSING.narrowness] = _narrowness(game, x, y, direction)
        else:
            out[CROSSING.next_push_narrowness], out[CROSSING.next_push_nearness] = _best_line_from(game, x, y)
