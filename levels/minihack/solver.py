"""Whether a level's stairs can be reached, by NetHack's rules of movement.

Hidden and locked doors count as open, since the hero can search and kick. Monsters and traps are ignored.
A route that is found is real, but a boulder puzzle that needs the hero to retrace steps is called unsolvable.
"""

from collections.abc import Sequence

import numpy as np

from ued.core.kernels import kernel
from ued.levels.minihack.tiles import DOORS, DOORWAY, STONE, WALKABLE, WATER, Cell

# Bits of a cell. No diagonal move enters or leaves a framed one.
_WALKABLE, _FRAMED, _TAKES_BOULDER, _WATER, _BOULDER = 1, 2, 4, 8, 16
_TILES_WITH = {_WALKABLE: WALKABLE, _FRAMED: DOORS.replace(DOORWAY, ""), _TAKES_BOULDER: ".#:'" + WATER, _WATER: WATER}
_TO_BITS = bytes(sum(bit for bit, tiles in _TILES_WITH.items() if chr(code) in tiles) for code in range(256))
_ENTERED = 16  # in `seen`, above one bit for each direction in which a boulder was pushed from the cell


def shortest_path(rows: Sequence[str], boulders: Sequence[Cell], start: Cell, stairs: Cell) -> int | None:
    stride = len(rows[0]) + 1
    border = STONE * (2 * stride)
    cells = bytearray(border + STONE.join(rows) + STONE + border, "ascii").translate(_TO_BITS)

    def index(x: int, y: int) -> int:
        return (y + 2) * stride + x

    for x, y in boulders:
        cells[index(x, y)] |= _BOULDER
    length = _search(np.frombuffer(cells, np.uint8), stride, index(*start), index(*stairs))
    return length if length >= 0 else None


@kernel()
def _search(cells: np.ndarray, stride: int, start: int, stairs: int) -> int:
    """Breadth first. Each route has its own map, because pushing a boulder changes it."""
    moves = (1, -1, stride, -stride, stride + 1, stride - 1, 1 - stride, -1 - stride)
    maps, queue, seen = [cells], [(start, 0, 0)], np.zeros(len(cells), np.uint8)
    seen[start], head = _ENTERED, 0
    while head < len(queue):
        here, length, version = queue[head]
        cells, head = maps[version], head + 1
        if here == stairs:
            return length
        for way in range(4 if cells[here] & _FRAMED else 8):
            there, beyond = here + moves[way], here + 2 * moves[way]
            if not cells[there] & _WALKABLE or (way >= 4 and cells[there] & (_FRAMED | _BOULDER)):
                continue
            if not cells[there] & _BOULDER:
                if not seen[there] & _ENTERED:
                    seen[there] |= _ENTERED
                    queue.append((there, length + 1, version))
            elif cells[beyond] & (_TAKES_BOULDER | _BOULDER) == _TAKES_BOULDER and not seen[there] & 1 << way:
                seen[there] |= 1 << way
                pushed = cells.copy()
                pushed[there] ^= _BOULDER
                pushed[beyond] = _WALKABLE | _TAKES_BOULDER if cells[beyond] & _WATER else cells[beyond] | _BOULDER
                queue.append((there, length + 1, len(maps)))
                maps.append(pushed)
    return -1
