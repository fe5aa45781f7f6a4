"""Places rooms and digs corridors. It is compiled, since it is the largest part of making a level.

`grid` holds the tiles [row, column]. A room is its column, row, width and height. What does not fit returns a failure.
"""

import ctypes
import heapq
from typing import Any

import numba
import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from ued.core.kernels import inner, kernel
from ued.levels.minihack import tiles

_STONE, _WALL, _FLOOR = (tiles.STONE + tiles.WALL + tiles.FLOOR).encode()
_CORRIDOR, _HIDDEN_PASSAGE = (tiles.CORRIDOR + tiles.HIDDEN_PASSAGE).encode()
_USUAL_DOORS = np.frombuffer(
    (tiles.DOORWAY * 14 + tiles.OPEN_DOOR * 2 + tiles.CLOSED_DOOR * 5 + tiles.LOCKED_DOOR).encode(), np.uint8
).copy()
_STRAIGHT = ((0, -1), (1, 0), (0, 1), (-1, 0))
_REACH = 24  # columns between a new room and the one it is joined to
_GAP = 4  # cells between two floors: two walls, and space for a corridor
_MAX_CELLS = 600  # that the search may reach before it gives up
_UNREACHED, _SOURCE = -2, -1
ANYWHERE = -1


@intrinsic
def _call_for_float(typing_context: Any, function: Any, argument: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        kind = ir.FunctionType(ir.DoubleType(), [ir.IntType(64)])
        return builder.call(builder.inttoptr(arguments[0], kind.as_pointer()), arguments[1:])

    return types.float64(types.int64, types.int64), generate


def dice_of(rng: np.random.Generator) -> tuple[int, int]:
    """What `_uniform` needs. Handing numba the generator itself costs more than most kernels do."""
    interface: Any = rng.bit_generator.ctypes
    return ctypes.c_size_t.from_buffer(interface.next_double).value, interface.state_address


@inner()
def _uniform(dice: tuple[int, int]) -> float:
    """`rng.random()`."""
    return _call_for_float(dice[0], dice[1])


@inner()
def _between(dice: Any, low: int, high: int) -> int:
    return low + int(_uniform(dice) * (high + 1 - low))


@inner()
def _tile(grid: Any, x: int, y: int) -> Any:
    return np.int64(grid[y, x]) if 0 <= y < grid.shape[0] and 0 <= x < grid.shape[1] else _STONE


@inner()
def _fits(grid: Any, rooms: Any, x: int, y: int, width: int, height: int) -> bool:
    for other in range(len(rooms)):
        if -width - _GAP < x - rooms[other, 0] < rooms[other, 2] + _GAP:
            if -height - _GAP + 1 < y - rooms[other, 1] < rooms[other, 3] + _GAP - 1:
                return False
    for row in range(y - 1, y + height + 1):
        for column in range(x - 1, x + width + 1):
            if grid[row, column] != _STONE:
                return False
    return True


@kernel()
def carve_room(grid: Any, dice: Any, rooms: Any, width: int, height: int, near: int) -> bool:
    """Writes it into the last row of `rooms`. `near` is the number of another, or ANYWHERE."""
    width = min(width, grid.shape[1] - 4)
    height = min(height, grid.shape[0] - 4)
    left = 2
    right = grid.shape[1] - width - 2
    if near != ANYWHERE:
        left = max(left, rooms[near, 0] - _REACH)
        right = min(right, rooms[near, 0] + rooms[near, 2] + _REACH - width)
    for _ in range(10 if left <= right else 0):
        x = _between(dice, left, right)
        y = _between(dice, 2, grid.shape[0] - height - 2)
        if _fits(grid, rooms[:-1], x, y, width, height):
            grid[y - 1 : y + height + 1, x - 1 : x + width + 1] = _WALL
            grid[y : y + height, x : x + width] = _FLOOR
            for index, number in enumerate((x, y, width, height)):
                rooms[-1, index] = number
            return True
    return False


@inner()
def _doorstep(grid: Any, dice: Any, room: Any, to_x: int, to_y: int) -> tuple[int, int, int, int]:
    """A place for a door in the wall that faces that cell, and the cell outside it. All are -1 if there is none."""
    left, top, width, height = room[0], room[1], room[2], room[3]
    for _ in range(8):
        x = _between(dice, left, left + width - 1)
        y = _between(dice, top, top + height - 1)
        dx = dy = 0
        if not left - 2 <= to_x <= left + width + 1:
            dx = 1 if to_x > left else -1
            x = left + width if dx > 0 else left - 1
        else:
            dy = 1 if to_y > top else -1
            y = top + height if dy > 0 else top - 1
        in_plain_wall = _tile(grid, x + dy, y + dx) == _WALL and _tile(grid, x - dy, y - dx) == _WALL
        leads_out = _tile(grid, x + dx, y + dy) in (_STONE, _CORRIDOR, _HIDDEN_PASSAGE)
        if in_plain_wall and leads_out and _tile(grid, x - dx, y - dy) == _FLOOR:
            return x, y, x + dx, y + dy
    return -1, -1, -1, -1


@numba.njit
def _dig(grid: Any, dice: Any, x: int, y: int, to_x: int, to_y: int) -> bool:
    """Head for the target and slide round rooms, which gives NetHack's straight runs and staircases."""
    height, width = grid.shape
    if not (0 <= x < width and 0 <= y < height and 0 <= to_x < width and 0 <= to_y < height):
        return False
    came_from = np.full(grid.size, _UNREACHED, np.int16)
    came_from[y * width + x] = _SOURCE
    place = to_y * width + to_x
    queue = [(0.0, x, y)]
    reached = 0
    while came_from[place] == _UNREACHED:
        if not queue or reached >= _MAX_CELLS:
            return False
        _, from_x, from_y = heapq.heappop(queue)
        for dx, dy in _STRAIGHT:
            x, y = from_x + dx, from_y + dy
            if 0 <= x < width and 0 <= y < height and came_from[y * width + x] == _UNREACHED:
                if grid[y, x] in (_STONE, _CORRIDOR, _HIDDEN_PASSAGE):
                    came_from[y * width + x] = from_y * width + from_x
                    heapq.heappush(queue, (np.sqrt((x - to_x) ** 2 + (y - to_y) ** 2) + 0.6 * _uniform(dice), x, y))
                    reached += 1
    while place != _SOURCE:
        if grid[place // width, place % width] == _STONE:
            grid[place // width, place % width] = _CORRIDOR
        place = came_from[place]
    return True


@inner()
def _hang_door(grid: Any, dice: Any, x: int, y: int) -> None:
    grid[y, x] = _USUAL_DOORS[_between(dice, 0, len(_USUAL_DOORS) - 1)]


@kernel()
def join(grid: Any, dice: Any, first: Any, second: Any) -> bool:
    x, y, from_x, from_y = _doorstep(grid, dice, first, second[0] + second[2] // 2, second[1] + second[3] // 2)
    if x < 0:
        return False
    far_x, far_y, to_x, to_y = _doorstep(grid, dice, second, first[0] + first[2] // 2, first[1] + first[3] // 2)
    if far_x < 0 or not _dig(grid, dice, from_x, from_y, to_x, to_y):
        return False
    for door_x, door_y in ((x, y), (far_x, far_y)):
        if grid[door_y, door_x] == _WALL:
            _hang_door(grid, dice, door_x, door_y)
    return True


@kernel()
def dig_dead_end(grid: Any, dice: Any, room: Any, to_x: int, to_y: int) -> bool:
    x, y, from_x, from_y = _doorstep(grid, dice, room, to_x, to_y)
    if x < 0 or not _dig(grid, dice, from_x, from_y, to_x, to_y):
        return False
    _hang_door(grid, dice, x, y)
    return True


@kernel()
def add_rooms(grid: Any, dice: Any, rooms: Any, count: int, tries: int) -> int:
    """Each joined to an earlier one, until `rooms` is full. `count` are there already. Returns how many there are."""
    for _ in range(tries):
        if count == len(rooms):
            break
        before = grid.copy()
        near = _between(dice, 0, count - 1)
        width = _between(dice, 3, 13)
        height = _between(dice, 2, 6)
        if not carve_room(grid, dice, rooms[: count + 1], width, height, near):
            continue
        if join(grid, dice, rooms[near], rooms[count]):
            count += 1
        else:
            for row, column in np.ndindex(grid.shape):
                grid[row, column] = before[row, column]
    return count
