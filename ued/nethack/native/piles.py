"""What lies under the hero, as a player sees by looking down, and which of it a pile's menu has ticked."""

import ctypes
from ctypes import c_byte, c_char_p, c_int, c_int64, c_short, c_void_p

import numpy as np
from nle import nethack

from ued.nethack.glyphs import THING, Thing
from ued.nethack.native.library import LoadedLibrary

_PILES = 80 * 21 * 8  # bytes into `level`, after its cells: a pointer for each
_NEXT_HERE, _KIND = 8, 30  # bytes into `struct obj`
_MENU_ENTRY = c_int, c_int, c_void_p, c_byte, c_byte, c_int, c_char_p, c_byte


def _is_supply(thing: int) -> bool:
    return bool(THING[nethack.GLYPH_OBJ_OFF + c_short.from_address(thing + _KIND).value] == Thing.SUPPLY)


class Piles:
    """A supply is safe food or a tool that opens locks, outside any shop. Places count as NetHack's own do."""

    def __init__(self, library: LoadedLibrary, wanted: np.ndarray) -> None:
        """`wanted` holds the address of one more thing to tick, or 0."""
        self._library, self._wanted = library, wanted  # the library holds the callback
        self._piles, self._you = library.symbol("level").start + _PILES, library.symbol("u").start
        self._is_in_shop = library.function("costly_spot", c_byte, c_int, c_int)
        self._add_entry = library.function("tty_add_menu", None, *_MENU_ENTRY)
        self.ticks_supplies = False
        library.replace("tty_add_menu", ctypes.PYFUNCTYPE(None, *_MENU_ENTRY)(self._add_ticked))
        self._callback = ctypes.PYFUNCTYPE(c_int64, c_int64, c_int64)(lambda x, y: bool(self.supplies_at(x, y)))
        self.holds_supply = ctypes.cast(self._callback, c_void_p).value  # for compiled code

    def supplies_at(self, x: int, y: int) -> list[int]:
        """Their addresses."""
        supplies, thing = [], c_void_p.from_address(self._piles + 8 * (21 * x + y)).value
        while thing:
            supplies += [thing] * _is_supply(thing)
            thing = c_void_p.from_address(thing + _NEXT_HERE).value
        return [] if supplies and self._is_in_shop(x, y) else supplies

    def _add_ticked(self, window: int, glyph: int, identifier: int | None, *rest: object) -> None:
        """Any other menu is left as it is, since only a pile's entries are the things on the floor."""
        *appearance, is_ticked = rest
        if self.ticks_supplies and identifier:
            here = (c_byte * 2).from_address(self._you)
            is_ticked = is_ticked or c_void_p.from_address(identifier).value in self.supplies_at(*here)
        if identifier and self._wanted[0]:
            is_ticked = c_void_p.from_address(identifier).value == int(self._wanted[0])
        self._add_entry(window, glyph, identifier, *appearance, is_ticked)
