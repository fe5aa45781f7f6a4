"""Whether a level's stairs can be reached, by NetHack's rules of movement.

Hidden and locked doors count as open, since the hero can search and kick. Monsters and traps are ignored.
A route that is found is real, but a boulder puzzle that needs the hero to retrace steps is called unsolvable.
"""

from collections import deque

from ued.levels.minihack.level import BOULDER, DOORS, DOORWAY, FLOOR, STONE, WALKABLE, WATER, GridLevel

_FRAMED = DOORS.replace(DOORWAY, "")  # no diagonal move enters or leaves these
_ROLLS_ONTO = ".#:'" + WATER


def shortest_path(level: GridLevel) -> int | None:
    stride = level.width + 2
    border = STONE * (2 * stride)
    tiles = border + "".join(f"{STONE}{row}{STONE}" for row in level.rows) + border

    def index(x: int, y: int) -> int:
        return (y + 2) * stride + x + 1

    straight = (1, -1, stride, -stride)
    moves = (*straight, stride + 1, stride - 1, 1 - stride, -1 - stride)
    start, stairs = index(*level.start), index(*level.stairs)
    boulders = frozenset(index(thing.x, thing.y) for thing in level.things if thing.name == BOULDER)
    # Each route carries its own map and boulders, because pushing changes both.
    queue = deque([(start, 0, tiles, boulders)])
    seen: set[int | tuple[int, int]] = {start}
    while queue:
        here, length, tiles, boulders = queue.popleft()
        if here == stairs:
            return length
        for move in straight if tiles[here] in _FRAMED else moves:
            there = here + move
            if tiles[there] not in WALKABLE or (tiles[there] in _FRAMED and move not in straight):
                continue
            if there not in boulders:
                if there not in seen:
                    seen.add(there)
                    queue.append((there, length + 1, tiles, boulders))
                continue
            beyond = there + move
            if (
                move in straight
                and tiles[beyond] in _ROLLS_ONTO
                and beyond not in boulders
                and (there, move) not in seen
            ):
                seen.add((there, move))
                if tiles[beyond] == WATER:
                    queue.append((there, length + 1, tiles[:beyond] + FLOOR + tiles[beyond + 1 :], boulders - {there}))
                else:
                    queue.append((there, length + 1, tiles, boulders - {there} | {beyond}))
    return None
