"""What a player remembers of the floors that the hero has left."""

from typing import Any

from ued.core.kernels import inner
from ued.nethack.record import HEIGHT, KEPT_MAPS, MAX_FLOORS, WIDTH, Status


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
