"""NetHack's kinds of item, by the names that a player calls them."""

import functools
from typing import NamedTuple

from ued.core import LevelError
from ued.core.errors import suggest

BLESSINGS = ("uncursed", "cursed", "blessed")
_PREFIXES = {"=": "ring of ", "!": "potion of ", "?": "scroll of ", "+": "spellbook of ", "/": "wand of "}


class ItemKind(NamedTuple):
    number: int  # NetHack's own
    symbol: str  # of its class
    short_name: str  # within that class, as level files write it


@functools.cache
def item_kinds() -> dict[str, ItemKind]:
    """By full name, such as "wand of digging"."""
    from nle import nethack

    kinds = {}
    for number in range(1, nethack.NUM_OBJECTS):
        kind = nethack.objclass(number)
        if name := nethack.OBJ_NAME(kind):
            symbol = nethack.class_sym.from_oc_class(kind.oc_class).sym
            kinds[_PREFIXES.get(symbol, "") + name] = ItemKind(number, symbol, name)
    return kinds


def item_looks() -> set[str]:
    """What items are called before they are identified, such as "opera cloak"."""
    from nle import nethack

    return {look for number in range(nethack.NUM_OBJECTS) if (look := nethack.OBJ_DESCR(nethack.objclass(number)))}


@functools.cache
def read_item(name: str) -> tuple[ItemKind, str | None]:
    """A name such as "uncursed ring of levitation", as its kind and one of BLESSINGS. With none, the game draws it."""
    first, _, rest = name.partition(" ")
    blessing, name = (first, rest) if first in BLESSINGS else (None, name)
    if name not in item_kinds():
        raise LevelError(f"unknown item '{name}'. {suggest(name, item_kinds())}")
    return item_kinds()[name], blessing


@functools.cache
def look_of(glyph: int) -> str:
    """An item as the screen shows it, such as "oak wand". Empty for any other glyph."""
    from nle import nethack

    if not nethack.glyph_is_object(glyph):
        return ""
    if not nethack.glyph_is_normal_object(glyph):
        return "corpse" if nethack.glyph_is_body(glyph) else "statue"
    kind = nethack.objclass(nethack.glyph_to_obj(glyph))
    symbol = nethack.class_sym.from_oc_class(kind.oc_class).sym
    noun = _PREFIXES.get(symbol, "").removesuffix(" of ") or {'"': "amulet", "*": "stone"}.get(symbol, "")
    look = nethack.OBJ_DESCR(kind)
    return f"{look} {noun}".strip() if look else str(nethack.OBJ_NAME(kind))
