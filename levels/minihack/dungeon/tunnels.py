"""Digs corridors. It is compiled, since it is the largest part of making a level."""

import heapq

import numpy as np

from ued.core.kernels import kernel
from ued.levels.minihack.draft import STRAIGHT, Draft, NoRoom
from ued.levels.minihack.level import Cell
from ued.levels.minihack.tiles import CORRIDOR, HIDDEN_PASSAGE, STONE

_STONE, _CORRIDOR, _HIDDEN_PASSAGE = (STONE + CORRIDOR + HIDDEN_PASSAGE).encode()
_MAX_CELLS = 600  # that the search may reach before it gives up
_UNREACHED, _SOURCE = -2, -1


def dig(draft: Draft, rng: np.random.Generator, source: Cell, target: Cell) -> None:
    """Head for the target and slide round rooms, which gives NetHack's straight runs and staircases."""
    # Handing numba a generator costs more than the digging. So we draw ahead, and give back what was not used.
    state, tiles = rng.bit_generator.state, np.frombuffer(draft.tiles, np.uint8)
    arrived, used = _dig(tiles, draft.width, rng.random(_MAX_CELLS + len(STRAIGHT)), *source, *target)
    rng.bit_generator.state = state
    rng.random(used)
    if not arrived:
        raise NoRoom


@kernel()
def _dig(tiles: np.ndarray, width: int, noise: np.ndarray, x: int, y: int, to_x: int, to_y: int) -> tuple[bool, int]:
    height = len(tiles) // width
    if not (0 <= x < width and 0 <= y < height and 0 <= to_x < width and 0 <= to_y < height):
        return False, 0
    came_from, place, used = np.full(len(tiles), _UNREACHED, np.int16), to_y * width + to_x, 0
    came_from[y * width + x] = _SOURCE
    queue = [(0.0, x, y)]
    while came_from[place] == _UNREACHED:
        if not queue or used >= _MAX_CELLS:
            return False, used
        _, from_x, from_y = heapq.heappop(queue)
        for dx, dy in STRAIGHT:
            x, y = from_x + dx, from_y + dy
            if 0 <= x < width and 0 <= y < height and came_from[y * width + x] == _UNREACHED:
                if tiles[y * width + x] in (_STONE, _CORRIDOR, _HIDDEN_PASSAGE):
                    came_from[y * width + x] = from_y * width + from_x
                    heapq.heappush(queue, (np.sqrt((x - to_x) ** 2 + (y - to_y) ** 2) + 0.6 * noise[used], x, y))
                    used += 1
    while place != _SOURCE:
        if tiles[place] == _STONE:
            tiles[place] = _CORRIDOR
        place = came_from[place]
    return True, used
