"""Mazes with long routes. It is compiled, since a run asks for hundreds of thousands."""

import numpy as np

from ued.core.kernels import inner, kernel

_UNREACHED = -1


@inner()
def _spread(is_wall: np.ndarray, stride: int, goal: int, distances: np.ndarray, queue: np.ndarray) -> None:
    """Fills in each cell's moves to the goal."""
    for cell in range(len(distances)):
        distances[cell] = _UNREACHED
    distances[goal] = 0
    queue[0] = goal
    taken = 0
    queued = 1
    while taken < queued:
        cell = queue[taken]
        taken += 1
        for there in (cell + 1, cell + stride, cell - 1, cell - stride):
            if not is_wall[there] and distances[there] == _UNREACHED:
                distances[there] = distances[cell] + 1
                queue[queued] = there
                queued += 1


@inner()
def _on_the_route(distances: np.ndarray, stride: int, start: int, share: float) -> int:
    """The cell that lies this share of the way along a shortest route."""
    cell = start
    for _ in range(1 + int(share * (distances[start] - 1))):
        for there in (cell + 1, cell + stride, cell - 1, cell - stride):
            if distances[there] == distances[cell] - 1:
                cell = there
                break
    return cell


@kernel()
def place_walls(size: int, start: int, goal: int, draws: np.ndarray, across: int) -> np.ndarray:
    """[y, x], with a wall for each of `draws`, which are uniform. Cells are numbered row by row.

    The last `across` walls go on the shortest route, and the others anywhere. One that would close it is left out.
    """
    stride = size + 2
    bordered = np.ones((stride, stride), np.bool_)
    bordered[1:-1, 1:-1] = False
    is_wall = bordered.reshape(-1)
    start += stride + 1 + 2 * (start // size)
    goal += stride + 1 + 2 * (goal // size)
    distances = np.empty(len(is_wall), np.int32)
    queue = np.empty_like(distances)
    _spread(is_wall, stride, goal, distances, queue)
    for index, draw in enumerate(draws):
        if index < len(draws) - across or distances[start] == 1:
            cell = int(draw * size**2)
            cell += stride + 1 + 2 * (cell // size)
        else:
            cell = _on_the_route(distances, stride, start, draw)
        if is_wall[cell] or cell in (start, goal):
            continue
        is_wall[cell] = True
        _spread(is_wall, stride, goal, distances, queue)
        if distances[start] == _UNREACHED:
            is_wall[cell] = False
            _spread(is_wall, stride, goal, distances, queue)
    return bordered[1:-1, 1:-1]
