"""One copy of NetHack's library for many games, whose variables are exchanged at each turn.

A processor predicts jumps by their address. So games that each take one step in turn, in copies of their own, run cold.
"""

import ctypes
import functools
from typing import Any

import numba
import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from ued.core.kernels import c_function, words_at
from ued.nethack.native.library import Library, LoadedLibrary

_WORDS = 8  # in a line of the processor's cache
_LINE = 8 * _WORDS
# Addresses and sizes. A game keeps its lines that differ from the base, and then their number and their places.
_TABLE = np.dtype([(name, "int64") for name in ("variables", "base", "lines", "kept", "kept_size", "present")])


def _line_at(builder: Any, address: Any) -> Any:
    return builder.inttoptr(address, ir.VectorType(ir.IntType(64), _WORDS).as_pointer())


@intrinsic
def _copy_line(typing_context: Any, target: Any, source: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, addresses: Any) -> Any:
        builder.store(builder.load(_line_at(builder, addresses[1])), _line_at(builder, addresses[0]))
        return context.get_dummy_value()

    return types.none(types.int64, types.int64), generate


@intrinsic
def _differ(typing_context: Any, one: Any, other: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, addresses: Any) -> Any:
        lines = [builder.load(_line_at(builder, address)) for address in addresses]
        unequal = builder.bitcast(builder.icmp_unsigned("!=", *lines), ir.IntType(_WORDS))
        return builder.icmp_unsigned("!=", unequal, unequal.type(0))

    return types.boolean(types.int64, types.int64), generate


def _switch(table: Any, game: int) -> int:
    if game == table.present:
        return 0
    variables = table.variables
    base = table.base
    size = table.lines * _LINE
    kept = table.kept + table.present * table.kept_size
    places = words_at(kept + size)
    count = 0
    for place in range(0, size, _LINE):
        if _differ(variables + place, base + place):
            _copy_line(kept + count * _LINE, variables + place)
            _copy_line(variables + place, base + place)
            count += 1
            places[count] = place
    places[0] = count

    table.present = game
    kept = table.kept + game * table.kept_size
    places = words_at(kept + size)
    for index in range(places[0]):
        _copy_line(variables + places[1 + index], kept + index * _LINE)
    return 0


@functools.cache
def _compiled() -> Any:
    return c_function(_switch, types.int64(numba.from_dtype(_TABLE), types.int64))


def _aligned(rows: int, words: int) -> np.ndarray:
    """[row, word], where each row begins a line of the cache and holds at least that many."""
    words += -words % _WORDS
    memory = np.zeros(rows * words + _WORDS, np.int64)
    return memory[-memory.ctypes.data % _LINE // 8 :][: rows * words].reshape(rows, words)


class SharedLibrary:
    def __init__(self, games: int) -> None:
        self.library = Library()
        first = self.library.section(".got.plt").start // _LINE * _LINE  # each game has callbacks of its own there
        lines = -(-(self.library.section(".bss").stop - first) // _LINE)
        self._variables = np.ctypeslib.as_array((ctypes.c_int64 * (lines * _WORDS)).from_address(first))
        self._as_loaded = self._variables.copy()
        self._base = _aligned(1, lines * _WORDS)[0]
        self._base[:] = self._variables
        self._kept = _aligned(games, lines * _WORDS + 1 + lines)
        fields = first, self._base.ctypes.data, lines, self._kept.ctypes.data, self._kept.strides[0], 0
        self._table = np.array([fields], _TABLE)
        self.table_address = self._table.ctypes.data
        self.switch_address: int = _compiled().address
        self._switch = ctypes.PYFUNCTYPE(ctypes.c_int64, ctypes.c_int64, ctypes.c_int64)(self.switch_address)

    def switch_to(self, game: int) -> None:
        self._switch(self.table_address, game)

    def seat(self, game: int) -> "Seat":
        """With its variables as they were loaded."""
        self.switch_to(game)
        self._variables[:] = self._as_loaded
        return Seat(self, game)

    def rebase(self) -> None:
        """Games have more in common with one that has begun, so from now on only what differs from this one is kept."""
        base = self._variables.copy()
        states = []
        for game in range(len(self._kept)):
            self.switch_to(game)
            states.append(self._variables.copy())
        self._base[:] = base
        for game, state in enumerate(states):
            self.switch_to(game)
            self._variables[:] = state


class Seat(LoadedLibrary):
    """One game's view of a shared library."""

    def __init__(self, shared: SharedLibrary, game: int) -> None:
        super().__init__(shared.library.base)
        self._shared = shared
        self._game = game
        self.switch = shared.switch_address, shared.table_address, game

    def enter(self) -> None:
        self._shared.switch_to(self._game)

    def share_code(self) -> None:
        if not self._game:
            self._shared.library.share_code(self._replacements)

    def close(self) -> None:
        """The library lasts as long as its process."""
