"""The cheapest way across a floor, through whatever is in it. Only hints use it: no student is ever shown a way."""

import heapq
from typing import Any

import numpy as np

from ued.core.kernels import kernel

STEP = 10  # the cost of open ground
_DIAGONAL = 1.4
_UNREACHED = 10**9


@kernel()
def cheapest_way(costs: Any, source: int, is_wanted: Any, most: int) -> np.ndarray:
    """The places after `source`, up to the nearest that is wanted. Empty if none costs less than `most`.

    `costs` are [x, y], and a place is an index into them. An obstacle is entered and left head on.
    """
    width, height = costs.shape
    spent = np.full(costs.size, _UNREACHED)
    came_from = np.zeros(costs.size, np.int64)
    spent[source] = 0
    queue = [(0, source)]
    while queue:
        cost, place = heapq.heappop(queue)
        x, y = divmod(place, height)
        if cost > spent[place]:
            continue
        if is_wanted[x, y] and place != source:
            way = [place]
            while came_from[way[-1]] != source:
                way.append(came_from[way[-1]])
            return np.array(way[::-1])
        for to_x in range(max(x - 1, 1), min(x + 2, width)):
            for to_y in range(max(y - 1, 0), min(y + 2, height)):
                added: Any = np.int64(costs[to_x, to_y])
                if to_x != x and to_y != y:
                    if max(added, costs[x, y]) > STEP or min(costs[to_x, y], costs[x, to_y]) > STEP:
                        continue
                    added = int(_DIAGONAL * STEP)
                there = to_x * height + to_y
                if cost + added < min(spent[there], most):
                    spent[there] = cost + added
                    came_from[there] = place
                    heapq.heappush(queue, (cost + added, there))
    return np.zeros(0, np.int64)
