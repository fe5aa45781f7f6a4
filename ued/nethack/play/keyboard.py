"""Pressing keys and reading messages, compiled. `game` is one RECORD, and `controls` one CONTROLS."""

from typing import Any

import numpy as np

from ued.core.kernels import call_c, inner, peek_short
from ued.nethack.play import prompts
from ued.nethack.play.controls import ASKS_CHOICE, ASKS_TEXT, DONE, GAME_OVER, KEPT_KEYS, KEY, LINE, WAITS
from ued.nethack.play.prompts import SPACE
from ued.nethack.record import Status

_SEPARATOR = 2  # spaces between two messages


@inner()
def press(controls: Any, key: int) -> None:
    if not controls.exchange[DONE]:
        controls.exchange[KEY] = controls.pressed[controls.presses % KEPT_KEYS] = key
        controls.presses += 1
        call_c(controls.step_function, controls.context, controls.exchange.ctypes.data)


@inner()
def note_time(game: Any, controls: Any) -> None:
    """After an action. The first of a fast hero's two in one turn leaves the turn's number as it was."""
    game.took_time = game.status[Status.TURN.value] > game.previous_status[Status.TURN.value]
    if controls.rules >= 3 and not controls.exchange[DONE]:
        game.took_time |= peek_short(controls.movement_address) != controls.movement


@inner()
def length_of(text: Any) -> int:
    length = 0
    while length < len(text) and text[length]:
        length += 1
    return length


@inner()
def press_all(controls: Any, keys: Any) -> None:
    for index in range(length_of(keys)):
        press(controls, np.int64(keys[index]))


@inner()
def _matches(text: Any, start: int, other: Any, length: int) -> bool:
    matched = 0
    while matched < length and text[start + matched] == other[matched]:
        matched += 1
    return matched == length


@inner()
def holds(text: Any, length: int, phrase: Any) -> bool:
    size, start = length_of(phrase), 0
    while start + size <= length and not _matches(text, start, phrase, size):
        start += 1
    return start + size <= length


@inner()
def is_over(controls: Any) -> bool:
    return controls.program[GAME_OVER] != 0 or controls.exchange[DONE] != 0


@inner()
def is_prompting(controls: Any) -> bool:
    return controls.prompts[WAITS] != 0 or controls.prompts[ASKS_CHOICE] != 0 or controls.prompts[ASKS_TEXT] != 0


@inner()
def transcribe(controls: Any, message: Any, length: int) -> bool:
    """Add a message to the transcript, unless it is there already. Returns whether it was."""
    start = controls.last_line_start = 0
    controls.last_line_length = length
    for index in range(controls.messages):
        end = controls.message_ends[index]
        if end - start == length and _matches(controls.transcript, start, message, length):
            return True
        start = controls.last_line_start = end + _SEPARATOR
    if length:
        for index in range(max(start - _SEPARATOR, 0), start):
            controls.transcript[index] = SPACE
        for index in range(length):
            controls.transcript[start + index] = message[index]
        controls.message_ends[controls.messages] = start + length
        controls.messages += 1
    return False


@inner()
def read_transcript(game: Any, controls: Any) -> None:
    """Note what the player remembers of it, and leave its end on the message line."""
    length = np.int64(controls.message_ends[controls.messages - 1]) if controls.messages else 0
    for index in range(len(prompts.REMEMBERED_BITS)):
        if holds(controls.transcript, length, prompts.REMEMBERED_PHRASES[index]):
            game.heard |= prompts.REMEMBERED_BITS[index]
    start = max(0, length - (LINE - 1))
    for index in range(LINE):
        game.message[index] = controls.transcript[start + index] if start + index < length else 0
