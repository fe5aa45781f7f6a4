"""Applies hints to a game that has just begun. It reads the floor as it was built, so it needs no word of its text.

The *way* leads from the hero past each thing that lies about, and on to the goal, through any obstacle.
"""

import random
from itertools import pairwise

import numpy as np

from ued.nethack.native.live_floor import Cell, Ground, LiveFloor
from ued.nethack.play.routes import STEP, cheapest_way
from ued.nethack.record import HEIGHT
from ued.nethack.start import Hints

_MOST_THINGS = 10  # that are moved, or that the way passes
_NEARBY, _RANGE = 3, 8  # cells
# What a cell costs, so that the way takes a long walk before lava, and lava before rock.
_OF_THING_IN_THE_WAY, _OF_DOOR, _OF_LIQUID, _OF_ROCK = (steps * STEP for steps in (3, 6, 100, 1000))
_FURTHEST_THING = 4 * _OF_ROCK
_WATERS = range(Ground.POOL, Ground.WATER + 1)
_COSTS = np.full(256, _OF_ROCK, np.int16)
_COSTS[Ground.POOL : Ground.BARS] = _OF_LIQUID
_COSTS[Ground.DOOR :] = STEP
# How many steps each counts as, in the share of the way. There is more to learn there than on open ground.
_AT_AN_OBSTACLE, _AT_A_THING = 8, 5
_LEAST_ACTIONS, _ACTIONS_FOR_EACH_STEP = 20, 3


class _Plan:
    def __init__(self, floor: LiveFloor, goal: Cell | None) -> None:
        self.floor = floor
        self.goal = goal
        self.things, self.boulders = floor.things_and_boulders()
        self.monsters = floor.monsters()
        self.costs = _COSTS[floor.ground]
        self.costs[floor.shut_doors()] = _OF_DOOR
        for cell in (*self.monsters, *floor.traps(), *self.boulders.values()):
            self.costs[cell] = max(self.costs[cell], _OF_THING_IN_THE_WAY)

    def is_free(self, cell: Cell) -> bool:
        is_on_the_map = 0 < cell[0] < len(self.costs) and 0 <= cell[1] < HEIGHT
        return is_on_the_map and self.costs.item(cell) == STEP and cell != self.goal

    def is_water(self, cell: Cell) -> bool:
        return self.floor.ground.item(cell) in _WATERS

    def leg(self, source: Cell, targets: list[Cell], most: int = 2**29) -> list[Cell]:
        is_wanted = np.zeros(self.costs.shape, bool)
        for cell in targets:
            is_wanted[cell] = True
        places = cheapest_way(self.costs, source[0] * HEIGHT + source[1], is_wanted, most)
        return [divmod(place, HEIGHT) for place in places.tolist()]

    def tour(self) -> list[Cell]:
        """From the hero to the nearest thing, and from each to the next. It forgets those that it does not reach."""
        way = [self.floor.hero]
        for _ in range(_MOST_THINGS):
            left = [cell for cell in self.things.values() if cell not in way]
            if not (leg := left and self.leg(way[-1], left, _FURTHEST_THING)):
                break
            way += leg
        reached = [(thing, cell) for thing, cell in self.things.items() if cell in way]
        self.things = dict(sorted(reached, key=lambda each: way.index(each[1]))[:_MOST_THINGS])
        return way

    def narrow_water(self, way: list[Cell]) -> None:
        for cell, following in pairwise(way):
            if self.is_water(cell) and self.is_water(following):
                self.floor.fill(cell)
                self.costs[cell] = STEP

    def put_boulder(self, way: list[Cell]) -> None:
        """Before the first water, with the way leading up behind it."""
        index = next((index for index, cell in enumerate(way) if self.is_water(cell)), 0)
        if index < 2 or not self.boulders:
            return
        water, brink = way[index], way[index - 1]
        behind = 2 * brink[0] - water[0], 2 * brink[1] - water[1]
        if self.is_free(brink) and self.is_free(behind):
            boulder = min(self.boulders, key=lambda each: _distance(self.boulders[each], brink))
            self.floor.move(boulder, self.boulders[boulder], brink)
            self.costs[brink] = _OF_THING_IN_THE_WAY
            way.insert(index - 1, behind)

    def weights(self, way: list[Cell], fetches: bool) -> list[int]:
        """Of each cell but the last. None can be begun on where its weight is 0."""
        things = set(self.things.values()) if fetches else set()
        weights = [1 + _AT_A_THING * (cell in things) for cell in way[:-1]]
        for place, cell in enumerate(way[1:], start=1):
            if cell in self.monsters:  # a foe may have to be shot, and a ray comes back from a wall that is near
                for before in range(max(place - _RANGE, 0), place):
                    weights[before] += 1
            elif self.costs.item(cell) > STEP:
                weights[place - 1] += _AT_AN_OBSTACLE
        return [weight * self.is_free(cell) for weight, cell in zip(weights, way, strict=False)]

    def cells_near(self, cell: Cell) -> list[Cell]:
        """That can be walked to."""
        found = {cell: 0}
        for x, y in (queue := [cell]):
            for other in ((x - 1, y), (x + 1, y), (x, y - 1), (x, y + 1)):
                if other not in found and found[x, y] < _NEARBY and self.is_free(other):
                    found[other] = found[x, y] + 1
                    queue.append(other)
        return queue[1:] or queue


def _distance(first: Cell, second: Cell) -> int:
    return abs(first[0] - second[0]) + abs(first[1] - second[1])


def _place_on_the_way(weights: list[int], way_left: float) -> int:
    wanted = way_left * sum(weights)
    for place in reversed(range(len(weights) if way_left < 1 else 0)):
        wanted -= weights[place]
        if weights[place] and wanted <= 0:
            return place
    return 0


def apply_hints(floor: LiveFloor, hints: Hints, goal: Cell | None, seed: int) -> int | None:
    """Returns the actions that are ample for what is left, or None if the floor does not say where it is won."""
    for cell in floor.monsters() if hints.no_monsters else ():
        floor.remove_monster(cell)
    if hints.open_doors:
        floor.open_doors()
    plan = _Plan(floor, goal)
    way = plan.tour()
    if hints.things:
        way = way[:1]
    if goal:
        way += plan.leg(way[-1], [goal])
    if hints.narrow_water:
        plan.narrow_water(way)
    if hints.boulder_in_place:
        plan.put_boulder(way)
    weights = plan.weights(way, fetches=not hints.things)
    place = _place_on_the_way(weights, hints.way_left)
    floor.move_hero(start := way[place])
    rng = random.Random(seed)
    for thing, cell in plan.things.items():
        if hints.things == "underfoot":
            floor.move(thing, cell, start)
        elif hints.things == "nearby":
            floor.move(thing, cell, rng.choice(plan.cells_near(start)))
        elif hints.things or way.index(cell) < place:
            floor.move(thing, cell, None)
    floor.settle()
    steps = sum(weights[place:]) + _AT_A_THING * len(plan.things) * (hints.things in ("underfoot", "nearby"))
    return _LEAST_ACTIONS + _ACTIONS_FOR_EACH_STEP * steps if goal else None
