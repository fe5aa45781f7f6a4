"""Whether a task's goal is met, and what a step has earned. `game` is one RECORD, and `controls` one CONTROLS."""

from typing import Any

import numpy as np

from ued.core import End
from ued.core.kernels import call_c, inner
from ued.core.world import RUNNING
from ued.nethack.glyphs import BLANK, TERRAIN, THING, Terrain, Thing
from ued.nethack.goals import Goal, Puzzle
from ued.nethack.play.controls import GROUNDS, KEPT_KEYS, WAITS
from ued.nethack.play.keyboard import holds
from ued.nethack.record import HEIGHT, WIDTH, Status

_YES = ord("y")
_FOUNTAIN = BLANK + 31


def set_goal(game: Any, controls: Any, goal: Goal) -> None:
    """In Python, once the game shows its first screen."""
    controls["as_stock"], controls["puzzle"] = goal.as_stock, goal.puzzle
    controls["stairs_pay"], controls["boulder_pay"] = goal.stairs_reward, goal.boulder_reward
    controls["loss_pay"] = goal.loss_reward
    controls["has_deadline"] = goal.has_deadline
    controls["fountains"] = fountains = game["glyphs"] == _FOUNTAIN
    unfilled = TERRAIN[game["glyphs"]] == Terrain.TRAP if goal.puzzle == Puzzle.SOKOBAN else fountains
    controls["unfilled"] = np.count_nonzero(unfilled)
    if goal.groups:
        controls["achieved"] = controls["event_grounds"] = controls["phrases"] = 0
    index = phrases = 0
    for number, group in enumerate(goal.groups):
        for event in group.events:
            for message in event.messages:
                letters = list(message.encode())
                controls["phrases"][phrases, : len(letters)] = letters
                phrases += 1
            controls["phrase_ends"][index + 1] = phrases
            controls["event_position"][index] = event.position or (-1, -1)
            controls["event_grounds"][index, [glyph - BLANK for glyph in event.grounds]] = True
            controls["event_key"][index], controls["event_pay"][index] = event.key, event.reward
            controls["repeatable"][index] = event.repeatable
            controls["required"][index] = event.required or group.in_order
            controls["sufficient"][index] = event.sufficient and not group.in_order
            index += 1
        controls["group_ends"][number + 1], controls["in_order"][number] = index, group.in_order
        controls["group_required"][number], controls["group_sufficient"][number] = group.required, group.sufficient
    controls["groups"] = len(goal.groups)


@inner()
def _ground(game: Any, controls: Any) -> int:
    """Under the hero, as an index into "event_grounds". NetHack's columns count from 1."""
    glyph = call_c(controls.ground_function, game.status[Status.X.value] + 1, game.status[Status.Y.value]) & 0xFFFF
    return glyph - BLANK if 0 <= glyph - BLANK < GROUNDS else 0


@inner()
def before_action(game: Any, controls: Any) -> None:
    controls.messages = controls.last_line_length = 0
    controls.first_press, controls.earned = controls.presses, 0.0
    controls.ground_before = _ground(game, controls)  # a sink may not outlast the drink


@inner()
def is_forbidden(controls: Any, action: int) -> bool:
    return controls.puzzle == Puzzle.BOXOBAN and 0 <= action < 8 and action % 2 == 1


@inner()
def _has_heard(controls: Any, phrase: Any) -> bool:
    if not controls.as_stock:
        length = np.int64(controls.message_ends[controls.messages - 1]) if controls.messages else 0
        return holds(controls.transcript, length, phrase)
    last_line = controls.transcript[controls.last_line_start :]
    return not controls.prompts[WAITS] and holds(last_line, controls.last_line_length, phrase)


@inner()
def _has_confirmed(controls: Any, key: int) -> bool:
    """With the keyboard, the command was the step before."""
    for press in range(max(controls.first_press, controls.presses - KEPT_KEYS + 1, 1), controls.presses):
        if controls.pressed[press % KEPT_KEYS] == _YES and controls.pressed[(press - 1) % KEPT_KEYS] == key:
            return True
    return False


@inner()
def _happens(game: Any, controls: Any, event: int) -> bool:
    for phrase in range(controls.phrase_ends[event], controls.phrase_ends[event + 1]):
        if _has_heard(controls, controls.phrases[phrase]):
            return True
    key = controls.event_key[event]
    if key != 0:
        return controls.event_grounds[event, controls.ground_before] != 0 and _has_confirmed(controls, key)
    position = controls.event_position[event]
    is_there = position[0] == game.status[Status.X.value] and position[1] == game.status[Status.Y.value]
    return is_there or controls.event_grounds[event, _ground(game, controls)] != 0


@inner()
def _advance_group(game: Any, controls: Any, group: int) -> bool:
    """Returns whether it is complete."""
    suffices, lacks, may_happen = False, False, True
    for event in range(controls.group_ends[group], controls.group_ends[group + 1]):
        if may_happen and not controls.achieved[event]:
            may_happen = not controls.in_order[group]
            if _happens(game, controls, event):
                controls.earned += controls.event_pay[event]
                controls.achieved[event] = not controls.repeatable[event]
        suffices |= controls.achieved[event] != 0 and controls.sufficient[event] != 0
        lacks |= controls.achieved[event] == 0 and controls.required[event] != 0
    return suffices or not lacks


@inner()
def _advance_events(game: Any, controls: Any) -> bool:
    """As in MiniHack, a group is not looked at while a required one before it is incomplete."""
    for group in range(controls.groups):
        is_complete = _advance_group(game, controls, group)
        if is_complete and controls.group_sufficient[group]:
            return True
        if not is_complete and controls.group_required[group]:
            return False
    return controls.groups > 0


@inner()
def _count_unfilled(game: Any, controls: Any) -> int:
    count = 0
    for y in range(HEIGHT):
        for x in range(WIDTH):
            if controls.puzzle == Puzzle.SOKOBAN:
                count += TERRAIN[game.glyphs[y, x]] == Terrain.TRAP
            else:
                count += controls.fountains[y, x] != 0 and THING[game.glyphs[y, x]] != Thing.BOULDER
    return count


@inner()
def loss(game: Any, controls: Any) -> int:
    """After a death or the last action allowed. The events of a fatal step still pay, though they win nothing."""
    if controls.rules >= 3 and game.end == End.DIED.value:
        _advance_events(game, controls)
    controls.earned += controls.loss_pay
    controls.is_late = controls.has_deadline and game.end == End.TIMED_OUT.value
    return End.DIED.value if controls.is_late else game.end


@inner()
def verdict(game: Any, controls: Any, is_on_stairs: bool) -> int:
    """After an action that the hero has survived. Adds to `controls.earned`."""
    if _advance_events(game, controls):
        # MiniHack calls any ending by events a success, and marks a failure, such as Memento's, by what it costs.
        controls.failed = controls.earned < 0
        return End.DIED.value if controls.failed else End.SOLVED.value
    has_won = is_on_stairs
    if controls.puzzle != Puzzle.NONE:
        unfilled = _count_unfilled(game, controls)
        has_won = unfilled == 0 and (is_on_stairs or controls.puzzle == Puzzle.BOXOBAN)
        controls.earned += 0.0 if has_won else controls.boulder_pay * (controls.unfilled - unfilled)
        controls.unfilled = unfilled
    controls.earned += controls.stairs_pay if has_won else 0.0
    return End.SOLVED.value if has_won else RUNNING
