"""One step of a game, compiled: the action's keys, its prompts, its ending, the next observation and the reward.

`game` is one RECORD, and `controls` one CONTROLS.
"""

from typing import Any

import numpy as np

from ued.core import End
from ued.core.kernels import call_c, inner, kernel, peek_short
from ued.core.world import IDLE, RUNNING
from ued.nethack.actions import Action
from ued.nethack.glyphs import GLYPHS, IS_FOOD, OPENS_LOCKS, TERRAIN, Terrain, Thing
from ued.nethack.observe.features import encode
from ued.nethack.observe.memory import change_floor
from ued.nethack.play import prompts
from ued.nethack.play.controls import (
    ASKS_CHOICE,
    CHOOSE,
    DESCRIBE,
    DONE,
    GAME_OVER,
    MAX_PROMPTS,
    ON_STAIRS,
    PLAY,
    WAITS,
)
from ued.nethack.play.judge import before_action, is_forbidden, loss, verdict
from ued.nethack.play.keyboard import (
    holds,
    is_over,
    is_prompting,
    length_of,
    note_time,
    press,
    press_all,
    read_transcript,
    transcribe,
)
from ued.nethack.play.prompts import ESCAPE, SPACE
from ued.nethack.record import Heard, Status
from ued.workers.serving import NOBODY

_NO_ACTION = -1  # every question is then declined


@inner()
def _letter_of_first(game: Any, controls: Any, wanted: Any) -> Any:
    for place in range(len(game.inventory)):
        if wanted[game.inventory[place]]:
            return np.int64(controls.letters[place])
    return ESCAPE


@inner()
def _answer(game: Any, controls: Any, action: int, length: int, repeated: bool) -> int:
    for row in range(0 if action == _NO_ACTION else len(prompts.ANSWERS)):
        answer = prompts.ANSWERS[row, action]
        applies = answer != 0 and (prompts.MAY_REPEAT[row] or not repeated)
        if applies and holds(game.message, length, prompts.QUESTION_PHRASES[row]):
            if answer == prompts.FIRST_FOOD:
                return _letter_of_first(game, controls, IS_FOOD)
            if answer == prompts.FIRST_LOCK_TOOL:
                return _letter_of_first(game, controls, OPENS_LOCKS)
            return answer
    return ESCAPE


@inner()
def _clear_prompts(game: Any, controls: Any, action: int) -> None:
    """Press keys until the game wants a command or is over, and leave every message on the message line."""
    controls.messages, controls.stuck = 0, True
    for _ in range(MAX_PROMPTS):
        length = 0 if is_over(controls) else length_of(game.message)
        repeated = transcribe(controls, game.message, length)
        if is_over(controls) or not is_prompting(controls):
            controls.stuck = False
            break
        if controls.prompts[WAITS] and action == Action.PICK_UP and not length:
            press_all(controls, prompts.PILE_KEYS[np.int64(controls.rules >= 2)])
            action = _NO_ACTION
        elif controls.prompts[WAITS]:
            press(controls, np.int64(SPACE))
        elif controls.prompts[ASKS_CHOICE]:
            press(controls, _answer(game, controls, action, length, repeated))
        else:
            press(controls, np.int64(ESCAPE))
    read_transcript(game, controls)


@inner()
def _play_action(game: Any, controls: Any, action: int) -> None:
    press_all(controls, prompts.ACTION_KEYS[action])
    if game.message[0] or is_prompting(controls) or controls.program[GAME_OVER]:
        _clear_prompts(game, controls, action)


@inner()
def _play_key(game: Any, controls: Any, action: int) -> None:
    """With the keyboard, every prompt is left to the player."""
    press(controls, np.int64(prompts.KEYBOARD_KEYS[action]))
    controls.messages = 0
    length = length_of(game.message)
    transcribe(controls, game.message, length)
    if holds(game.message, length, prompts.PRAYING):
        game.action = Action.PRAY.value
    read_transcript(game, controls)


@inner()
def _ending(game: Any, controls: Any) -> int:
    depth = game.status[Status.DEPTH.value]
    if is_over(controls):
        # We stop at the first question after death, while the status line is usually still there.
        if controls.exchange[DONE] or not depth:
            for index in range(len(game.status)):
                game.status[index] = game.previous_status[index]
        return End.DIED.value
    if controls.one_level and depth != 1:
        return End.DIED.value  # NetHack's own dungeon lies below, and is held out
    if controls.rules >= 2 and game.heard & Heard.EXPLORE_MODE:
        return End.DIED.value  # the hero could refuse to die
    if controls.goal_depth and depth >= controls.goal_depth:
        return End.SOLVED.value
    return End.TIMED_OUT.value if game.steps >= controls.max_steps else RUNNING


@inner()
def _ask_here(game: Any, function: int) -> Any:
    """NetHack's columns count from 1."""
    return call_c(function, game.status[Status.X.value] + 1, game.status[Status.Y.value])


@inner()
def _is_on_a_way_down(game: Any, controls: Any) -> bool:
    """NetHack itself knows only a level's last staircase."""
    if controls.internal[ON_STAIRS] or controls.rules < 2:
        return controls.internal[ON_STAIRS] != 0
    glyph = _ask_here(game, controls.ground_function) & 0xFFFF
    return glyph < GLYPHS and TERRAIN[glyph] == Terrain.STAIRS_DOWN


@inner()
def _ending_of_task(game: Any, controls: Any) -> int:
    """As in MiniHack, what would win with the last action allowed comes too late."""
    if game.end != RUNNING:
        return loss(game, controls)
    is_on_stairs = controls.internal[ON_STAIRS] != 0 if controls.as_stock else _is_on_a_way_down(game, controls)
    return verdict(game, controls, is_on_stairs)


@inner()
def _look_around(game: Any, controls: Any) -> None:
    """What the screen and the messages leave out, and a player knows."""
    change_floor(game, controls)
    if game.heard & Heard.PILE and game.end == RUNNING:
        game.underfoot = Thing.SUPPLY.value if _ask_here(game, controls.supply_function) else Thing.OBJECT.value


@inner()
def _counters(game: Any) -> tuple[int, int, int, int, float, int]:
    status = game.status
    experience = np.log2(10.0 + status[Status.EXPERIENCE_POINTS.value])
    score, gold = status[Status.SCORE.value], status[Status.GOLD.value]
    return game.cells_seen, game.deepest, score, gold, experience, status[Status.ARMOUR_CLASS.value]


@inner()
def _reward(game: Any, controls: Any, before: Any) -> float:
    cells, depth, score, gold, experience, armour_class = _counters(game)
    reward = controls.scout_reward * (cells - before[0])
    reward += 0.0 if controls.one_level else controls.depth_reward * (depth - before[1])
    reward += controls.score_reward * (score - before[2])
    reward += controls.gold_reward * (gold - before[3])
    reward += controls.experience_reward * (experience - before[4])
    reward += controls.armour_reward * (before[5] - armour_class)
    reward += controls.step_reward
    if controls.is_task:
        reward += controls.goal_reward * controls.earned
    if game.end == End.SOLVED.value:
        health = game.status[Status.HIT_POINTS.value] / max(game.status[Status.MAX_HIT_POINTS.value], 1)
        stairs = controls.depth_reward if controls.one_level else 0.0
        goal = 0.0 if controls.is_task else controls.goal_reward
        reward += goal + stairs + controls.wounds_reward * (1 - health)
    elif game.end == End.DIED.value:
        reward += controls.death_reward
    return reward


@inner()
def _ask_items(controls: Any, job: int) -> Any:
    controls.items_job = job
    return call_c(controls.items_function, controls.record_address, controls.own_address)


@inner()
def _write_features(game: Any, controls: Any) -> None:
    for index in range(controls.features):
        answer = call_c(controls.feature_functions[index], controls.record_address, 0)
        if not answer:
            controls.failed_feature = 1 + index
        elif controls.items_function:
            game.item_vitals[controls.first_feature + index] = answer - 1
        else:
            game.vitals[controls.first_feature + index] = answer - 1


@inner()
def _observe(game: Any, controls: Any) -> None:
    encode(game)
    for move in range(8 if controls.is_task else 0):
        game.mask[move] &= not is_forbidden(controls, move)
    if controls.items_function:
        _ask_items(controls, np.int64(DESCRIBE))
    _write_features(game, controls)


@inner()
def step(game: Any, controls: Any, action: int) -> bool:
    """Returns whether `Game.tidy` must be called before the next."""
    before = _counters(game)
    game.steps += 1
    game.heard = 0
    controls.movement = peek_short(controls.movement_address)
    # The player's memory knows only compact actions, so it is given the one that a key amounts to.
    game.action = action
    if controls.keyboard:
        game.action = IDLE if is_prompting(controls) else prompts.KEYBOARD_MEANINGS[action]
    elif controls.items_function and not _ask_items(controls, np.int64(CHOOSE)):
        game.end = End.TIMED_OUT.value if game.steps >= controls.max_steps else RUNNING
        game.reward = controls.step_reward
        if controls.is_task and game.end != RUNNING:
            controls.earned = 0.0
            game.end = loss(game, controls)
            game.reward = _reward(game, controls, before)
        _write_features(game, controls)
        return game.end != RUNNING
    if controls.is_task:
        before_action(game, controls)
    wins_by_descending = controls.one_level and not controls.is_task
    if wins_by_descending and game.action == Action.DESCEND and _is_on_a_way_down(game, controls):
        game.end = End.SOLVED.value
    else:
        if controls.is_task and is_forbidden(controls, np.int64(game.action)):
            game.action = IDLE
        elif controls.keyboard:
            _play_key(game, controls, action)
        elif controls.items_function:
            _ask_items(controls, np.int64(PLAY))
        else:
            _play_action(game, controls, action)
        game.end = _ending(game, controls)
        if controls.is_task:
            game.end = _ending_of_task(game, controls)
    note_time(game, controls)
    if controls.rules >= 2:
        _look_around(game, controls)
    _observe(game, controls)
    game.reward = _reward(game, controls, before)
    has_moved = game.status[Status.DEPTH.value] != controls.depth
    return game.end != RUNNING or has_moved or controls.unsettled or controls.stuck or controls.failed_feature != 0


# The rest is called from Python, with arrays of games. One kernel serves all three, since compiling takes long.
CLEAR_PROMPTS, OBSERVE, STEP = range(3)


@kernel()
def advance(games: Any, controls: Any, job: int, slots: Any, cursor: Any) -> int:
    """Do a job in each of `slots`. A step plays the action that the record holds, unless that is IDLE.

    Stops after a game that must be tidied, and returns how many slots are done. `cursor` shows the slot being played.
    """
    for done in range(len(slots)):
        cursor[0] = slot = slots[done]
        game = games[slot]
        switch = controls[slot].switch
        if switch[0]:
            call_c(switch[0], switch[1], switch[2])
        if job == CLEAR_PROMPTS:
            _clear_prompts(game, controls[slot], np.int64(_NO_ACTION))
        elif job == OBSERVE:
            _observe(game, controls[slot])
        elif game.action != IDLE and step(game, controls[slot], np.int64(game.action)):
            return done + 1
    cursor[0] = NOBODY
    return len(slots)
