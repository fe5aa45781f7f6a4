"""What a player remembers of this floor and of others, updated from the screen and the messages alone."""

from typing import Any

import numpy as np

from ued.core.kernels import inner
from ued.nethack.actions import DX, DY, SEARCH_TURNS, Action
from ued.nethack.glyphs import BLANK, TERRAIN, THING, Terrain, Thing
from ued.nethack.record import HEIGHT, KEPT_MAPS, MAX_FLOORS, WIDTH, Heard, Status

BLIND = 0x20  # in Status.CONDITION


@inner(inline="always")
def on_map(x: int, y: int) -> bool:
    return 0 <= x < WIDTH and 0 <= y < HEIGHT


@inner()
def has_ground(row: Any) -> bool:
    found = False
    for x in range(WIDTH):  # with no early exit, so that it is done many cells at a time
        found |= row[x] > np.uint8(Terrain.WALL.value)
    return found


@inner()
def _forget_floor(game: Any) -> None:
    game.previous_glyphs[:] = BLANK
    if not game.recalled:
        game.terrain[:] = 0
        game.visits[:] = 0
        game.searched[:] = 0
        game.objects[:] = 0
    game.visited_at[:] = 0
    game.bumps[:] = 0
    game.frontier[:] = False


@inner()
def _read_cell(game: Any, x: int, y: int) -> None:
    glyph, known = game.glyphs[y, x], game.terrain[y, x]
    game.previous_glyphs[y, x] = glyph
    game.bumps[y, x] = 0
    thing, ground = THING[glyph], TERRAIN[glyph]
    if thing != Thing.NOTHING:
        if thing <= Thing.BOULDER:
            game.objects[y, x] = thing
        # The ground is hidden, so guess: most things stand on floor, and none in a shut door.
        if known == Terrain.CLOSED_DOOR or known == Terrain.LOCKED_DOOR:
            ground = Terrain.OPEN_DOOR.value
        else:
            ground = Terrain.FLOOR.value if known <= Terrain.WALL else known
    elif ground != Terrain.UNKNOWN:
        game.objects[y, x] = Thing.NOTHING
    if game.recalled and known == Terrain.LOCKED_DOOR and ground == Terrain.CLOSED_DOOR:
        return
    if ground != Terrain.UNKNOWN:
        if known <= Terrain.STONE:
            game.cells_seen += 1
            game.discovered_at = game.steps
        game.terrain[y, x] = ground


@inner()
def _read_screen(game: Any) -> bool:
    changed = False
    glyphs, previous = game.glyphs, game.previous_glyphs
    for y in range(HEIGHT):
        difference = 0
        for x in range(WIDTH):
            difference |= glyphs[y, x] ^ previous[y, x]
        if difference:
            for x in range(WIDTH):
                if glyphs[y, x] != previous[y, x]:
                    before = game.terrain[y, x]
                    _read_cell(game, x, y)
                    changed |= (before <= Terrain.WALL) != (game.terrain[y, x] <= Terrain.WALL) or before == 0
    return changed


@inner()
def _find_frontier(game: Any) -> None:
    terrain = game.terrain
    game.frontier[:] = False
    for y in range(HEIGHT):
        above, row, below = terrain[max(y - 1, 0)], terrain[y], terrain[min(y + 1, HEIGHT - 1)]
        for x in range(WIDTH if has_ground(row) else 0):
            if Terrain.WALL < row[x] < Terrain.WATER:
                for column in (max(x - 1, 0), x, min(x + 1, WIDTH - 1)):
                    game.frontier[y, x] |= min(above[column], row[column], below[column]) == Terrain.UNKNOWN


@inner()
def _note_action(game: Any, x: int, y: int, moved: bool) -> None:
    action = game.action
    turns = game.status[Status.TURN.value] - game.previous_status[Status.TURN.value]
    if moved or game.took_time:
        game.futile[:] = False
    if action < 0:  # a key that means no action
        return
    if action < Action.KICK_NORTH and not moved:
        to_x, to_y = x + DX[action], y + DY[action]
        if not on_map(to_x, to_y):
            return
        fought = THING[game.glyphs[to_y, to_x]] == Thing.MONSTER and not game.heard & Heard.PEACEFUL
        if game.heard & Heard.LOCKED:
            game.terrain[to_y, to_x] = Terrain.LOCKED_DOOR
        elif not fought and not game.heard & Heard.DOOR_PUSHED:
            game.bumps[to_y, to_x] = min(game.bumps[to_y, to_x] + 1, 255)
            game.futile[action] = not game.took_time
    elif action == Action.WAIT or action == Action.SEARCH:
        for ny in range(max(y - 1, 0), min(y + 2, HEIGHT)):
            for nx in range(max(x - 1, 0), min(x + 2, WIDTH)):
                game.searched[ny, nx] = min(game.searched[ny, nx] + min(turns, SEARCH_TURNS), 255)
    elif action >= Action.KICK_NORTH:
        game.futile[action] = not game.took_time and not moved
        if action == Action.PRAY:
            game.prayed_at = game.status[Status.TURN.value]
        elif action == Action.PICK_UP:
            game.objects[y, x] = Thing.NOTHING
        elif Action.UNLOCK_NORTH <= action <= Action.UNLOCK_WEST:
            to_x, to_y = x + DX[2 * (action % 4)], y + DY[2 * (action % 4)]
            if on_map(to_x, to_y) and game.terrain[to_y, to_x] == Terrain.LOCKED_DOOR:
                game.terrain[to_y, to_x] = Terrain.CLOSED_DOOR


@inner()
def _keep_status(game: Any) -> None:
    for index in range(len(game.status)):
        game.previous_status[index] = game.status[index]


@inner()
def remember(game: Any) -> None:
    """Bring the memory up to date after a start or an action."""
    status, before = game.status, game.previous_status
    x, y = status[Status.X.value], status[Status.Y.value]
    if game.steps == 0:
        _keep_status(game)
        game.cells_seen = game.deepest = game.highest_experience = game.discovered_at = 0
        game.futile[:] = False
    arrived = game.steps == 0 or (
        status[Status.BRANCH.value] != before[Status.BRANCH.value]
        or status[Status.BRANCH_LEVEL.value] != before[Status.BRANCH_LEVEL.value]
    )
    moved = arrived or x != before[Status.X.value] or y != before[Status.Y.value]
    if arrived:
        _forget_floor(game)
    changed = _read_screen(game) or game.recalled != 0
    if not status[Status.CONDITION.value] & BLIND:
        for ny in range(max(y - 1, 0), min(y + 2, HEIGHT)):
            for nx in range(max(x - 1, 0), min(x + 2, WIDTH)):
                if game.terrain[ny, nx] == Terrain.UNKNOWN:
                    game.terrain[ny, nx] = Terrain.STONE
                    changed = True
    if game.steps > 0:
        _note_action(game, x, y, moved)
    if game.heard & Heard.STAIRS_HERE:
        game.terrain[y, x] = Terrain.STAIRS_DOWN
    if game.underfoot:
        game.objects[y, x] = game.underfoot
    game.recalled = game.underfoot = 0
    if game.heard & Heard.FOR_SALE:
        game.objects[y, x] = Thing.OBJECT
    if moved:
        game.visits[y, x] = min(game.visits[y, x] + 1, 255)
    game.visited_at[y, x] = game.steps + 1
    if changed:
        _find_frontier(game)
    game.damage = max(0, before[Status.HIT_POINTS.value] - status[Status.HIT_POINTS.value])
    game.deepest = max(game.deepest, status[Status.DEPTH.value])
    game.highest_experience = max(game.highest_experience, status[Status.EXPERIENCE_LEVEL.value])
    _keep_status(game)


@inner()
def _number(status: Any) -> Any:
    return 256 * status[Status.BRANCH.value] + status[Status.BRANCH_LEVEL.value]


@inner()
def _place_of(controls: Any, floor: int) -> int:
    place = 0
    while place < controls.floors_left and controls.floor_numbers[place] != floor:
        place += 1
    return place


@inner()
def _copy(source: Any, target: Any) -> None:
    for y in range(HEIGHT):
        for x in range(WIDTH):
            target[y, x] = source[y, x]


@inner()
def change_floor(game: Any, controls: Any) -> None:
    """After a step: if the hero has left a floor, put its maps away, and bring back those of one seen before."""
    left, entered = _number(game.previous_status), _number(game.status)
    place = 0 if left == entered else _place_of(controls, left)
    if left == entered or place == MAX_FLOORS:
        return
    maps = game.terrain, game.visits, game.searched, game.objects
    controls.floor_numbers[place], controls.floors_left = left, max(controls.floors_left, place + 1)
    for index in range(KEPT_MAPS):
        _copy(maps[index], controls.floors[place, index])
    place = _place_of(controls, entered)
    game.recalled = place < controls.floors_left
    for index in range(KEPT_MAPS if game.recalled else 0):
        _copy(controls.floors[place, index], maps[index])
