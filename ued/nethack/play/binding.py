"""Binds a game's controls to its copy of NetHack and to a player's interface, in our engine and in stock NLE."""

import numpy as np

from ued.core import InputError
from ued.nethack.interface import Interface
from ued.nethack.native.internals import movement_address
from ued.nethack.native.library import LoadedLibrary
from ued.nethack.native.piles import Piles

BUFFERS = {"glyphs": "glyphs", "blstats": "status", "message": "message", "inv_glyphs": "inventory"}  # NLE's, and ours
TERMINAL_BUFFERS = {"tty_chars": "screen", "tty_colors": "colours", "tty_cursor": "cursor"}
PRIVATE_BUFFERS = {"inv_letters": "letters", "program_state": "program", "internal": "internal"}  # in the controls


def bind(record: np.ndarray, controls: np.ndarray, library: LoadedLibrary, piles: Piles, interface: Interface) -> None:
    """`record` and `controls` are arrays of one."""
    controls["record_address"] = record.ctypes.data
    controls["own_address"] = controls.ctypes.data
    controls["switch"] = library.switch
    controls["ground_function"] = library.symbol("back_to_glyph").start
    controls["supply_function"] = piles.holds_supply
    controls["movement_address"] = movement_address(library)
    controls["keyboard"] = interface.action_set == "keyboard"
    controls["later_verbs"] = interface.later_verbs
    controls["features"] = len(interface.features)
    controls["first_feature"] = interface.spec.observation["vitals"][0][0] - len(interface.features)
    for index, feature in enumerate(interface.features):
        from ued.nethack.observe.named_features import compiled

        controls["feature_functions"][0, index] = compiled(feature).address
    if interface.action_set == "items":
        from ued.nethack.play.items.entry import connect

        connect(controls, library)


def check_features(controls: np.void, interface: Interface) -> None:
    if number := controls["failed_feature"]:
        raise InputError(f"the feature {interface.features[number - 1].name} raised the error that is shown above")
