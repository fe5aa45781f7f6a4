"""Gathering a command from its steps, and playing it: its keys, and the answers to its prompts."""

from typing import Any

import numpy as np

from ued.core.kernels import inner
from ued.core.world import IDLE
from ued.nethack.actions import DIRECTION_KEYS, Action
from ued.nethack.columns import ITEM
from ued.nethack.play.controls import ASKS_CHOICE, ASKS_TEXT, MAX_PROMPTS, UNCHOSEN, WAITS
from ued.nethack.play.items import structs
from ued.nethack.play.items.catalogue import AIM, AT_LOCK
from ued.nethack.play.items.choices import COMMANDS, TAKES_PLACE, needs_direction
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
from ued.nethack.play.prompts import ESCAPE, SPACE, padded
from ued.nethack.record import Status
from ued.nethack.verbs import FIRST_PLACE, ITEM_ACTIONS, PACK_PLACES, PLACES, Verb

_ENTER, _YES, _NO = b"\ryn"
_DIRECTION_KEYS = np.frombuffer(DIRECTION_KEYS + b">.", np.uint8)
_KEYS = padded([command.keys for command in COMMANDS])
_MEANINGS = np.array([command.means for command in COMMANDS])

# Answers that depend on the command. The first row that fits gives the answer, and any other question is declined.
_THE_DIRECTION, _THE_ITEM, _IF_THIS_FOOD, _IF_UNDERFOOT = range(-4, 0)
_QUESTIONS = {
    b"what direction": _THE_DIRECTION,
    b"What do you want to": _THE_ITEM,
    b"eat it?": _IF_THIS_FOOD,
    b"eat one?": _IF_THIS_FOOD,
    b"Drink from the": _IF_UNDERFOOT,
    **{phrase: ord(key) for command in COMMANDS for phrase, key in command.answers},
}
_PHRASES, _ANSWERS = padded(list(_QUESTIONS)), np.array(list(_QUESTIONS.values()))


@inner()
def forget_command(controls: Any) -> None:
    controls.verb = controls.place = controls.direction = UNCHOSEN


@inner()
def choose(game: Any, controls: Any, action: int) -> bool:
    """Returns whether the command is whole. A masked choice cancels it, though a masked move is tried.

    Leaves in `game.action` the compact action that it amounts to, which is all that the player's memory knows.
    """
    game.action = IDLE
    if controls.verb == UNCHOSEN and action < 8:
        game.action = controls.direction = action
        return True
    if not game.item_mask[action]:
        forget_command(controls)
        return False
    if FIRST_PLACE <= action < ITEM_ACTIONS:
        controls.place = action - FIRST_PLACE
        return not needs_direction(game, controls.verb, controls.place)
    if action >= Verb.WAIT:
        controls.verb = verb = action if action < FIRST_PLACE else action - PLACES
        game.action = _MEANINGS[verb]
        return not (TAKES_PLACE[verb] or needs_direction(game, verb, controls.place))
    controls.direction = action
    if controls.verb == Verb.APPLY and AIM[game.item_kinds[controls.place]] == AT_LOCK:
        game.action = Action.UNLOCK_NORTH.value + action // 2
    return True


@inner()
def _letter(controls: Any) -> int:
    if controls.verb == Verb.ENGRAVE:
        return ord("-")
    if not 0 <= controls.place < PACK_PLACES:
        return ESCAPE
    return ord("a") + controls.place if controls.place < 26 else ord("A") + controls.place - 26


@inner()
def _offers_before(game: Any, place: int) -> int:
    """The game offers each food underfoot in turn, before it asks for one from the pack."""
    if place < PACK_PLACES:
        return MAX_PROMPTS
    offers = 0
    for other in range(PACK_PLACES, place):
        offers += game.items[other, ITEM.food] != 0
    return offers


@inner()
def _answer(game: Any, controls: Any, length: int, repeated: bool) -> Any:
    """A second question for an item is declined, since only the agent chooses items."""
    row = 0
    while row < len(_ANSWERS) and not holds(game.message, length, _PHRASES[row]):
        row += 1
    answer = _ANSWERS[row] if row < len(_ANSWERS) and controls.verb != UNCHOSEN else ESCAPE
    if answer == _IF_THIS_FOOD:
        controls.offers += 1
        return _YES if controls.offers == _offers_before(game, controls.place) + 1 else _NO
    if repeated or (answer == _THE_ITEM and controls.item_is_named):
        return ESCAPE
    if answer == _THE_ITEM:
        controls.item_is_named = True
        return _letter(controls)
    if answer == _THE_DIRECTION:
        return ESCAPE if controls.direction == UNCHOSEN else np.int64(_DIRECTION_KEYS[controls.direction])
    if answer == _IF_UNDERFOOT:
        return _YES if controls.place >= PACK_PLACES else _NO
    return answer


@inner()
def _clear_prompts(game: Any, controls: Any) -> None:
    controls.messages, controls.stuck = 0, True
    controls.offers, controls.item_is_named = 0, False
    for _ in range(MAX_PROMPTS):
        length = 0 if is_over(controls) else length_of(game.message)
        repeated = transcribe(controls, game.message, length)
        if is_over(controls) or (structs.wants_a_command(controls) and not is_prompting(controls)):
            controls.stuck = False
            break
        if controls.prompts[WAITS]:
            is_pile_menu = controls.wanted_thing != 0 and not length
            press(controls, np.int64(_ENTER if is_pile_menu else SPACE))
        elif controls.prompts[ASKS_TEXT] and controls.verb == Verb.ENGRAVE and not repeated:
            press_all(controls, structs.ELBERETH)
            press(controls, np.int64(_ENTER))
        elif controls.prompts[ASKS_CHOICE]:
            press(controls, _answer(game, controls, length, repeated))
        else:
            press(controls, np.int64(ESCAPE))
    read_transcript(game, controls)


@inner()
def _note_futility(game: Any, controls: Any) -> None:
    """A command that took no time is masked until something has happened."""
    status, before = game.status, game.previous_status
    has_moved = status[Status.X.value] != before[Status.X.value] or status[Status.Y.value] != before[Status.Y.value]
    note_time(game, controls)
    if has_moved or game.took_time:
        controls.futile_verbs = 0
        controls.futile_uses[:] = 0
    elif controls.place != UNCHOSEN:
        controls.futile_uses[controls.place] |= 1 << controls.verb
    elif controls.verb != UNCHOSEN:
        controls.futile_verbs |= 1 << controls.verb


@inner()
def play_command(game: Any, controls: Any) -> None:
    verb = controls.verb
    controls.wanted_thing = controls.things[controls.place] if verb == Verb.PICK_UP else 0
    if verb == Verb.TAKE_OFF and not game.items[controls.place, ITEM.armour]:
        press(controls, np.int64(ord("R")))
    elif verb != UNCHOSEN:
        press_all(controls, _KEYS[verb])
    if verb == UNCHOSEN or verb == Verb.ATTACK:
        press(controls, np.int64(_DIRECTION_KEYS[controls.direction]))
    if game.message[0] or is_prompting(controls) or not structs.wants_a_command(controls):
        _clear_prompts(game, controls)
    controls.wanted_thing = 0
    _note_futility(game, controls)
