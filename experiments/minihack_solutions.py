"""A script for each family of MiniHack's tasks, in `actions=items`. It reads only what a student may see.

A script takes the observation, whose arrays change in place, and yields actions. It shows that a family can be won,
and is no reference agent: it knows which family it plays.
"""

from collections import deque
from collections.abc import Callable, Iterator, Mapping
from functools import partial

import numpy as np
from nle import nethack

from ued.levels.minihack.registry import family_of
from ued.nethack.actions import DX, DY
from ued.nethack.glyphs import BLANK, SPECIES, THING, Terrain, Thing, glyph_of_monster
from ued.nethack.record import HEIGHT, WIDTH, Status
from ued.nethack.verbs import FIRST_PLACE, PACK_PLACES, Verb

Seen = Mapping[str, np.ndarray]
Script = Iterator[int]
Cell = tuple[int, int]  # (y, x)

NORTH, EAST, SOUTH, WEST = STRAIGHT = range(0, 8, 2)
ALTAR, SINK = BLANK + 27, BLANK + 30
DOORS = (Terrain.OPEN_DOOR, Terrain.CLOSED_DOOR, Terrain.LOCKED_DOOR)
# The pushes in Sokoban1a after which each boulder can be brought to a pit alone: where it is from the start, and how.
OPENING = [((-2, -4), EAST), ((-1, -4), SOUTH), ((-1, 3), EAST), ((-1, 4), WEST)]
OPENING += [((0, 4), SOUTH), ((1, 4), SOUTH), ((2, 4), SOUTH), ((5, 3), WEST)]


def here(seen: Seen) -> Cell:
    return int(seen["status"][Status.Y]), int(seen["status"][Status.X])


def beside(cell: Cell, direction: int, distance: int = 1) -> Cell:
    return cell[0] + distance * DY[direction], cell[1] + distance * DX[direction]


def cells(where: np.ndarray) -> set[Cell]:
    return {(y, x) for y, x in np.argwhere(where).tolist()}


def ground(seen: Seen, last: Terrain = Terrain.TRAP) -> set[Cell]:
    if seen["status"][Status.CONDITION] & nethack.BL_MASK_LEV:
        last = Terrain.LAVA
    is_open = (seen["terrain"] >= Terrain.LOCKED_DOOR) & (seen["terrain"] <= last)
    return cells(is_open & (THING[seen["glyphs"]] != Thing.BOULDER))


def frontier(seen: Seen) -> set[Cell]:
    unknown = np.pad(seen["terrain"] == Terrain.UNKNOWN, 1)
    return cells(np.any([unknown[y : y + HEIGHT, x : x + WIDTH] for y in range(3) for x in range(3)], axis=0))


def move_towards(seen: Seen, goals: set[Cell], allowed: set[Cell], directions: range = range(8)) -> int | None:
    doors, first = cells(np.isin(seen["terrain"], DOORS)), {here(seen): -1}
    queue = deque(first)
    while queue:
        cell = queue.popleft()
        if cell in goals and first[cell] >= 0:
            return first[cell]
        for direction in directions:
            other = beside(cell, direction)
            if other in allowed and other not in first and not (direction % 2 and {cell, other} & doors):
                first[other] = direction if first[cell] < 0 else first[cell]
                queue.append(other)
    return None


def command(seen: Seen, verb: Verb, direction: int = EAST) -> Script:
    """With the last item that it allows, which is the one that was found."""
    yield verb
    if (places := np.flatnonzero(seen["mask"][FIRST_PLACE:])).size:
        yield FIRST_PLACE + int(places[-1] if verb != Verb.PICK_UP else places[places >= PACK_PLACES][0])
    if not seen["mask"][Verb.WAIT]:
        yield direction


def advance(seen: Seen, direction: int) -> Script:
    if seen["terrain"][beside(here(seen), direction)] == Terrain.LOCKED_DOOR:
        yield from command(seen, Verb.KICK if seen["mask"][Verb.KICK] else Verb.APPLY, direction)
    else:
        yield direction if seen["mask"][direction] else Verb.WAIT


def walk(seen: Seen, goals: set[Cell], last: Terrain = Terrain.TRAP, directions: range = range(8)) -> Script:
    while here(seen) not in goals and (move := move_towards(seen, goals, ground(seen, last), directions)) is not None:
        yield from advance(seen, move)


def explore(seen: Seen, goals: Callable[[], set[Cell]], avoided: frozenset[Cell] = frozenset()) -> Script:
    """Until the hero stands on a goal, or has seen all that can be reached."""
    while here(seen) not in goals():
        allowed = ground(seen) - avoided
        move = move_towards(seen, goals(), allowed)
        if move is None and (move := move_towards(seen, frontier(seen), allowed)) is None:
            return
        yield from advance(seen, move)


def take_the_stairs(seen: Seen) -> Script:
    yield from explore(seen, lambda: cells(seen["terrain"] == Terrain.STAIRS_DOWN))


def fetch(seen: Seen) -> Script:
    while not seen["mask"][Verb.PICK_UP]:
        items = cells(np.isin(THING[seen["glyphs"]], (Thing.OBJECT, Thing.SUPPLY)))
        move = move_towards(seen, items, ground(seen))
        if move is None and (move := move_towards(seen, frontier(seen), ground(seen))) is None:
            return
        yield from advance(seen, move)
    yield from command(seen, Verb.PICK_UP)


def usable(seen: Seen, *verbs: Verb) -> Verb | None:
    return next((verb for verb in verbs if seen["mask"][verb]), None)


def use_the_item(*verbs: Verb) -> Callable[[Seen], Script]:
    def script(seen: Seen) -> Script:
        yield from fetch(seen)
        for direction in STRAIGHT:  # a bolt may hit the hero, and so hide that it has bounced
            if verb := usable(seen, *verbs):
                yield from command(seen, verb, direction)

    return script


def visit(glyph: int, verb: Verb, seen: Seen) -> Script:
    yield from walk(seen, cells(seen["glyphs"] == glyph))
    yield from command(seen, verb)


def unlock(seen: Seen) -> Script:
    yield from fetch(seen)
    yield from take_the_stairs(seen)


def remember_the_cue(seen: Seen) -> Script:
    """A jelly means that the grid bug is to the north."""
    is_north, (row, column) = glyph_of_monster("blue jelly") in seen["glyphs"], here(seen)
    wrong_rows = range(row + 2, HEIGHT) if is_north else range(row - 1)
    avoided = frozenset((y, x) for y in wrong_rows for x in range(column + 3, WIDTH))
    yield from explore(seen, lambda: cells(seen["glyphs"] == glyph_of_monster("grid bug")), avoided)


def hold_the_corridor(seen: Seen) -> Script:
    """There the rats come one at a time."""

    def rats() -> set[Cell]:
        return cells(seen["glyphs"] == glyph_of_monster("giant rat"))

    yield from explore(seen, lambda: {here(seen)} if rats() else set())
    yield from walk(seen, {sorted(cells(seen["terrain"] == Terrain.CORRIDOR))[-3]})
    for _ in range(200):
        yield next((move for move in range(8) if beside(here(seen), move) in rats()), Verb.WAIT)
    yield from take_the_stairs(seen)


def zap_the_minotaur(seen: Seen) -> Script:
    if not seen["mask"][Verb.ZAP]:
        yield from fetch(seen)
    minotaur = SPECIES[glyph_of_monster("minotaur")]
    for _ in range(1000):
        y, x = here(seen)
        if minotaur in SPECIES[seen["glyphs"][y, x + 1 : x + 8]]:
            yield from command(seen, Verb.ZAP)
        elif (move := move_towards(seen, cells(SPECIES[seen["glyphs"]] == minotaur), ground(seen))) is not None:
            yield from advance(seen, move)
        else:
            break
    yield from take_the_stairs(seen)


def cross_the_lava(seen: Seen) -> Script:
    tools = Verb.QUAFF, Verb.PUT_ON, Verb.WEAR, Verb.ZAP, Verb.APPLY
    if not usable(seen, *tools):
        yield from fetch(seen)
    for _ in range(3):
        yield from explore(seen, lambda: {beside(cell, WEST) for cell in cells(seen["terrain"] == Terrain.LAVA)})
        if verb := usable(seen, *tools):
            yield from command(seen, verb)
        yield from take_the_stairs(seen)


def pushes_into(seen: Seen, targets: set[Cell]) -> list[tuple[Cell, int]]:
    """The fewest moves that bring some boulder into a target while the others stay: those of them that are pushes."""
    free = ground(seen, Terrain.STAIRS_DOWN)
    boulders = sorted(cells(THING[seen["glyphs"]] == Thing.BOULDER))
    queue = deque((origin, origin, here(seen), ()) for origin in boulders)
    reached = set()
    while queue:
        origin, boulder, hero, pushes = queue.popleft()
        for direction in STRAIGHT:
            step, moved, longer = beside(hero, direction), boulder, pushes
            if step == boulder:
                moved, longer = beside(boulder, direction), (*pushes, (boulder, direction))
                if moved in targets:
                    return list(longer)
            if all(cell in free or cell == origin for cell in (step, moved)) and (origin, moved, step) not in reached:
                reached.add((origin, moved, step))
                queue.append((origin, moved, step, longer))
    return []


def push(seen: Seen, pushes: list[tuple[Cell, int]]) -> Script:
    for boulder, direction in pushes:
        yield from walk(seen, {beside(boulder, direction, -1)}, Terrain.STAIRS_DOWN, STRAIGHT)
        yield direction


def bridge_the_river(seen: Seen) -> Script:
    for _ in range(5):
        yield from take_the_stairs(seen)
        water = cells(seen["terrain"] == Terrain.WATER)
        columns = sorted({x for _, x in water}, reverse=True)
        plans = (pushes_into(seen, {cell for cell in water if cell[1] == column}) for column in columns)
        yield from push(seen, next(filter(None, plans), []))
    yield from take_the_stairs(seen)


def fill_the_pits(seen: Seen) -> Script:
    y, x = here(seen)
    yield from push(seen, [((y + down, x + right), direction) for (down, right), direction in OPENING])
    for _ in cells(seen["terrain"] == Terrain.TRAP):
        yield from push(seen, pushes_into(seen, cells(seen["terrain"] == Terrain.TRAP)))
    yield from walk(seen, cells(seen["terrain"] == Terrain.STAIRS_DOWN), Terrain.STAIRS_DOWN, STRAIGHT)


SOLUTIONS: dict[str, Callable[[Seen], Script]] = {
    **dict.fromkeys(("Room", "Corridor", "MazeWalk", "MultiRoom", "HideNSeek"), take_the_stairs),
    **dict.fromkeys(("Labyrinth", "ExploreMaze", "ClosedDoor", "LockedDoor"), take_the_stairs),
    "KeyRoom": unlock,
    "CorridorBattle": hold_the_corridor,
    "Memento": remember_the_cue,
    "River": bridge_the_river,
    "Sokoban": fill_the_pits,
    "Eat": use_the_item(Verb.EAT),
    "Wield": use_the_item(Verb.WIELD),
    "Wear": use_the_item(Verb.WEAR),
    "PutOn": use_the_item(Verb.PUT_ON),
    "Zap": use_the_item(Verb.ZAP),
    "Read": use_the_item(Verb.READ),
    "Levitate": use_the_item(Verb.QUAFF, Verb.PUT_ON, Verb.WEAR),
    "Freeze": use_the_item(Verb.ZAP, Verb.APPLY),
    "Pray": partial(visit, ALTAR, Verb.PRAY),
    "Sink": partial(visit, SINK, Verb.QUAFF),
    "WoD": zap_the_minotaur,
    "LavaCross": cross_the_lava,
    "Quest": cross_the_lava,
}


def solution_of(task: str) -> Callable[[Seen], Script] | None:
    return cross_the_lava if "-Freeze-Lava-" in task else SOLUTIONS.get(family_of(task))
