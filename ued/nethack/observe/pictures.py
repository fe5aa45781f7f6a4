"""Glyphs as text, and as NetHack's tiles. Neither needs a display."""

import functools
from collections.abc import Sequence

import numpy as np
from nle import nethack
from PIL import Image

from ued.nethack.glyphs import BLANK, SYMBOL

_TILE = 16


@functools.cache
def _characters() -> np.ndarray:
    symbols = [" ", *(nethack.class_sym.from_mlet(chr(n)).sym for n in range(1, nethack.MAXMCLASSES))]
    symbols += [" ", *(nethack.class_sym.from_oc_class(chr(n)).sym for n in range(1, nethack.MAXOCLASSES))]
    characters = np.array(symbols)[SYMBOL]
    characters[nethack.GLYPH_BODY_OFF : nethack.GLYPH_RIDDEN_OFF] = "%"
    characters[nethack.GLYPH_STATUE_OFF :] = "`"
    characters[nethack.GLYPH_INVISIBLE] = "I"
    for index in range(nethack.GLYPH_EXPLODE_OFF - BLANK):
        characters[BLANK + index] = chr(nethack.symdef.from_idx(index).sym)
    return characters


@functools.cache
def _tiles() -> np.ndarray:
    """[tile, y, x, colour]"""
    count = max(nethack.glyph2tile) + 1
    sheet = np.zeros((count * _TILE, _TILE, 3), np.uint8)
    game = nethack.Nethack(observation_keys=(), ttyrec=None)
    try:
        game.setup_tiles()
        game.get_tileset(sheet)
    finally:
        game.close()
    tiles = sheet.reshape(count, _TILE, _TILE, 3)
    tiles[nethack.glyph2tile[BLANK]] = 0
    return tiles


def window_of(glyphs: np.ndarray) -> tuple[slice, slice]:
    """The rows and the columns inside the blank margin, of one screen or of several."""
    *_, rows, columns = np.nonzero(glyphs != BLANK)
    if not len(rows):
        return slice(0, None), slice(0, None)
    return slice(int(rows.min()), int(rows.max()) + 1), slice(int(columns.min()), int(columns.max()) + 1)


def trim(glyphs: np.ndarray) -> np.ndarray:
    return glyphs[window_of(glyphs)]


def stack(floors: Sequence[np.ndarray]) -> np.ndarray:
    """Each trimmed, and one below another with a blank row between."""
    trimmed = list(map(trim, floors))
    width = max(glyphs.shape[1] for glyphs in trimmed)
    padded = [np.pad(glyphs, ((0, 1), (0, width - glyphs.shape[1])), constant_values=BLANK) for glyphs in trimmed]
    return np.vstack(padded)[:-1]


def as_text(glyphs: np.ndarray) -> str:
    return "\n".join("".join(row).rstrip() for row in _characters()[glyphs])


def as_image(glyphs: np.ndarray) -> Image.Image:
    height, width = glyphs.shape
    cells = _tiles()[np.array(nethack.glyph2tile)[glyphs]]
    return Image.fromarray(cells.swapaxes(1, 2).reshape(height * _TILE, width * _TILE, 3))
