"""A game's copy of NetHack's library, whose variables can be read and whose calls can be redirected."""

import _ctypes
import ctypes
import functools
import mmap
import os
import struct
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from nle.nethack.nethack import DLPATH

from ued.io.resources import memory_file
from ued.nethack.native.elf import Layout, unsupported

_MAP_FIXED, _PUNCH_HOLE = 0x10, 3
_STUB_SIZE, _JUMP_THROUGH, _JUMP = 16, b"\xff\x25", b"\xe9"

libc = ctypes.CDLL(None, use_errno=True)
libc.mmap.argtypes = (ctypes.c_void_p, ctypes.c_size_t, ctypes.c_int, ctypes.c_int, ctypes.c_int, ctypes.c_long)
libc.mmap.restype = ctypes.c_void_p


@functools.cache
def library_layout() -> Layout:
    return Layout(Path(DLPATH))


_prototype = functools.cache(ctypes.PYFUNCTYPE)  # which makes a new class at each call
_shared_code: dict[frozenset[str], int] = {}  # a descriptor for each set of replaced functions


def _base_of(handle: int) -> int:
    return ctypes.c_size_t.from_address(handle).value  # a handle's link map starts with this


class LoadedLibrary:
    switch = 0, 0, 0  # if games share it: the C function that lets this one in, and its two arguments

    def __init__(self, base: int) -> None:
        self._layout, self.base = library_layout(), base
        self._functions: dict[str, Any] = {}
        self._replacements: dict[str, Any] = {}  # a callback must outlive every call to it

    @staticmethod
    def at(path: str) -> "LoadedLibrary":
        """The copy that somebody else has loaded from this path, for as long as they keep it."""
        handle = _ctypes.dlopen(path, os.RTLD_LAZY | os.RTLD_NOLOAD)
        base = _base_of(handle)
        _ctypes.dlclose(handle)
        return LoadedLibrary(base)

    def enter(self) -> None:
        """Call it before any other use, in case games share it."""

    def _loaded(self, addresses: range) -> range:
        return range(self.base + addresses.start, self.base + addresses.stop)

    def section(self, name: str) -> range:
        return self._loaded(self._layout.sections[name])

    def symbol(self, name: str) -> range:
        """The addresses that an exported variable or function occupies."""
        if name not in self._layout.symbols:
            raise unsupported(f"its library has no '{name}'")
        return self._loaded(self._layout.symbols[name])

    def function(self, name: str, result: Any, *arguments: Any) -> Any:
        if name not in self._functions:
            self._functions[name] = _prototype(result, *arguments)(self.symbol(name).start)
        return self._functions[name]

    def replace(self, name: str, function: Any) -> None:
        """From now on, the library's calls to `name` go to a ctypes function."""
        if name not in self._layout.calls:
            raise unsupported(f"its library never calls '{name}'")
        self._replacements[name] = function
        self.slot(name).value = ctypes.cast(function, ctypes.c_void_p).value

    def slot(self, name: str) -> ctypes.c_void_p:
        """Where the library looks up a function that has been replaced."""
        return ctypes.c_void_p.from_address(self.base + self._layout.calls[name])


class Library(LoadedLibrary):
    """NetHack keeps a game in global variables, so each game needs a copy."""

    def __init__(self) -> None:
        self._file = memory_file(library_layout().content)  # stays open, since the loader tells copies apart by name
        self._handle = _ctypes.dlopen(f"/proc/self/fd/{self._file}", os.RTLD_NOW)
        super().__init__(_base_of(self._handle))

    def share_code(self, replacements: Iterable[str] = ()) -> None:
        """Map one copy of the code over ours, or the games would push one another out of the processor's cache.

        Call it after the last `replace`, or name the `replacements` that were made through another view of it.
        """
        if (replaced := frozenset(replacements or self._replacements)) not in _shared_code:
            _shared_code[replaced] = memory_file(self._with_direct_jumps())
        file = _shared_code[replaced]
        for address, size, protection, offset in self._layout.constant:
            at = self.base + address
            if libc.mmap(at, size, protection, mmap.MAP_PRIVATE | _MAP_FIXED, file, offset) != at:
                raise OSError(ctypes.get_errno(), "NetHack's code could not be mapped")
            libc.fallocate(self._file, _PUNCH_HOLE, ctypes.c_long(offset), ctypes.c_long(size))  # frees ours

    def _with_direct_jumps(self) -> bytes:
        """The library calls its own functions through stubs that look up where to jump, and each copy's lookups miss
        the cache. So each such stub jumps straight to where the loader sent it. Stubs that are not x86-64's stay.
        """
        elf, sections, slots = bytearray(self._layout.content), self._layout.sections, set(self._layout.calls.values())
        for stub in sections[".plt"][::_STUB_SIZE]:
            operation, distance = struct.unpack_from("<2si", elf, stub)
            slot = stub + 6 + distance
            if operation == _JUMP_THROUGH and slot in slots:
                target = ctypes.c_size_t.from_address(self.base + slot).value - self.base
                if target in sections[".text"]:
                    struct.pack_into("<ci", elf, stub, _JUMP, target - (stub + 5))
        return bytes(elf)

    def close(self) -> None:
        if self._handle:
            _ctypes.dlclose(self._handle)
            os.close(self._file)
        self._handle = 0
