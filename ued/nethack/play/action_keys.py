"""Each action's name for people, and the key of the command that it begins."""

import string

from nle import nethack

from ued.nethack.actions import DIRECTION_KEYS, Action, ActionSet
from ued.nethack.play.prompts import ACTION_KEYS, KEYBOARD
from ued.nethack.verbs import PILE_PLACES, STANDARD_VERBS, VERBS, Verb


def _words(name: str) -> str:
    return name.lower().replace("_", "-")


def action_names(action_set: ActionSet) -> tuple[str, ...]:
    compact = tuple(_words(action.name) for action in Action)
    if action_set == "compact":
        return compact
    if action_set == "keyboard":
        return tuple(
            f"{_words(key.name)} ({chr(key)})" if 32 < key < 127 else _words(key.name) for key in nethack.ACTIONS
        )
    pack = (f"item {letter}" for letter in string.ascii_letters)
    pile = (f"underfoot {number}" for number in range(1, PILE_PLACES + 1))
    return (*compact[:8], "down", "self", *STANDARD_VERBS, *pack, *pile, *list(VERBS)[len(STANDARD_VERBS) :])


def command_keys(action_set: ActionSet) -> list[int]:
    """Without any count before it. An action that begins no command has 0."""
    if action_set == "keyboard":
        return list(KEYBOARD)
    if action_set == "compact":
        return [keys.tobytes().rstrip(b"\0")[-1] for keys in ACTION_KEYS]
    keys = dict(enumerate(DIRECTION_KEYS)) | {verb.value: verb.command.keys[-1] for verb in Verb}
    return [keys.get(action, 0) for action in range(len(action_names(action_set)))]
