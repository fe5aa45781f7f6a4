"""Where NetHack keeps what a player can learn at no cost of time: by listing the pack, or by looking at a cell.

Offsets are in bytes. A place is (x, y) as in an observation.
"""

from typing import Any

import numpy as np

from ued.core.kernels import call_c, inner, peek_byte, peek_word
from ued.nethack.record import HEIGHT


def _struct(size: int, **fields: tuple[Any, int]) -> np.dtype:
    formats, offsets = zip(*fields.values(), strict=True)
    return np.dtype({"names": list(fields), "formats": formats, "offsets": offsets, "itemsize": size})


# `struct objclass` and `struct permonst`.
OBJECT_KIND_SIZE, KIND_LOOK, KIND_FLAGS, NAME_IS_KNOWN = 40, 2, 16, 1
OBJECT_KIND = _struct(
    OBJECT_KIND_SIZE,
    shape=("u1", 17),
    subtype=("i1", 19),
    weight=("u2", 26),
    damage=("i1", 30),
    protection=("i1", 32),
    nutrition=("u2", 34),
)
MONSTER_KIND = _struct(72, attacks=(("u1", (6, 4)), 16))

# `struct obj`, and the bits of its FLAGS and WORN.
NEXT_IN_PACK, NEXT_IN_PILE, NUMBER, QUANTITY, ENCHANTMENT, LETTER = 0, 8, 30, 40, 48, 50
FLAGS, EROSION, CORPSE_SPECIES, WORN = 54, 55, 60, 80
CURSED, UNPAID, FREE_OF_CHARGE, ENCHANTMENT_IS_KNOWN, HAS_BEEN_SEEN, CURSE_IS_KNOWN = 1, 4, 8, 16, 32, 64
AS_ARMOUR, AS_WEAPON, AS_AMULET, AS_RINGS, ON_EYES = 0x7F, 0x100, 0x10000, 0x60000, 0x80000

# `struct you`.
TRAPPED, OWN_SPECIES, PRESENT_SPECIES, ENGULFED = 32, 1752, 1756, 1796

_PILES, _MONSTERS = 13440, 26880  # in `level`: a pointer for each cell
_TEMPER, _PEACEFUL = 65, 2  # in `struct monst`
_ENGRAVED_TEXT = 8  # in `struct engr`
_PARSING = 62  # in `iflags`
ELBERETH = np.frombuffer(b"Elbereth\0", np.uint8)


@inner()
def pile_at(controls: Any, x: int, y: int) -> int:
    return peek_word(controls.level_address + _PILES + 8 * (HEIGHT * (x + 1) + y))


@inner()
def is_peaceful_at(controls: Any, x: int, y: int) -> bool:
    """Ask only where the screen shows a monster."""
    monster = peek_word(controls.level_address + _MONSTERS + 8 * (HEIGHT * (x + 1) + y))
    return monster != 0 and peek_byte(monster + _TEMPER) & _PEACEFUL != 0


@inner()
def ground_at(controls: Any, x: int, y: int) -> int:
    """Its glyph, whatever lies on it."""
    return call_c(controls.ground_function, x + 1, y) & 0xFFFF


@inner()
def is_in_shop(controls: Any, x: int, y: int) -> bool:
    return call_c(controls.shop_function, x + 1, y) & 0xFF != 0


@inner()
def is_elbereth_at(controls: Any, x: int, y: int) -> bool:
    engraving = call_c(controls.engraving_function, x + 1, y)
    matched = 0
    while engraving and matched < len(ELBERETH):
        if peek_byte(peek_word(engraving + _ENGRAVED_TEXT) + matched) != ELBERETH[matched]:
            break
        matched += 1
    return matched == len(ELBERETH)


@inner()
def is_engulfed(controls: Any) -> bool:
    return peek_byte(controls.hero_address + ENGULFED) & 1 != 0


@inner()
def wants_a_command(controls: Any) -> bool:
    """NLE flags no prompt while the game asks for a cell, as a scroll of stinking cloud does."""
    return peek_byte(controls.interface_address + _PARSING) != 0
