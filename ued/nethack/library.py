"""A game's own copy of NetHack's library, whose variables can be read and whose calls can be redirected."""

import _ctypes
import ctypes
import functools
import mmap
import os
import struct
from pathlib import Path
from typing import Any, NamedTuple

from nle.nethack.nethack import DLPATH

from ued.core import UedError
from ued.nethack.resources import memory_file

_LOADED_SEGMENT, _EXECUTABLE, _WRITABLE, _MAP_FIXED, _PUNCH_HOLE = 1, 1, 2, 0x10, 3
_STUB_SIZE, _JUMP_THROUGH, _JUMP = 16, b"\xff\x25", b"\xe9"
_READ = (".dynsym", ".dynstr", ".rela.plt", ".plt")  # sections whose address is also their offset in the file

libc = ctypes.CDLL(None, use_errno=True)
libc.mmap.argtypes = (ctypes.c_void_p, ctypes.c_size_t, ctypes.c_int, ctypes.c_int, ctypes.c_int, ctypes.c_long)
libc.mmap.restype = ctypes.c_void_p


def unsupported(what: str) -> UedError:
    return UedError(f"this build of NLE is not supported: {what}. Install nle 1.3.0 on 64-bit Linux.")


class _Segment(NamedTuple):
    address: int
    size: int
    protection: int
    offset: int


class _Layout:
    """What the library's file says. Addresses count from the start of a loaded copy."""

    def __init__(self) -> None:
        elf = self.elf = Path(DLPATH).read_bytes()
        if elf[:6] != b"\x7fELF\x02\x01":
            raise unsupported("its library is not a 64-bit little-endian ELF file")
        headers = self._headers("<IIQQQQ", 0x28, 0x3A)
        names = headers[struct.unpack_from("<H", elf, 0x3E)[0]][4]
        self.sections = {self._text(names + name): range(at, at + size) for name, _, _, at, _, size in headers}
        if any(at and at != offset for name, _, _, at, offset, _ in headers if self._text(names + name) in _READ):
            raise unsupported("its library is laid out in another way")
        if missing := {*_READ, ".text", ".init_array", ".data", ".bss"} - set(self.sections):
            raise unsupported(f"its library has no {min(missing)}")
        symbols = [
            (self._text(self.sections[".dynstr"].start + name), range(at, at + size))
            for name, _, at, size in self._rows("<IIQQ", ".dynsym")
        ]
        self.symbols = dict(symbols)
        self.calls = {symbols[symbol][0]: slot for slot, _, symbol, _ in self._rows("<QIIq", ".rela.plt")}
        self.constant = [
            _Segment(address, size, mmap.PROT_READ | mmap.PROT_EXEC * (flags & _EXECUTABLE), offset)
            for kind, flags, offset, address, _, size in self._headers("<IIQQQQ", 0x20, 0x36)
            if kind == _LOADED_SEGMENT and not flags & _WRITABLE and not offset % mmap.PAGESIZE
        ]
        self.shared_code: dict[frozenset[str], int] = {}  # a descriptor for each set of replaced functions

    def _headers(self, layout: str, table_at: int, sizes_at: int) -> list[tuple[int, ...]]:
        (table,) = struct.unpack_from("<Q", self.elf, table_at)
        size, count = struct.unpack_from("<HH", self.elf, sizes_at)
        return [struct.unpack_from(layout, self.elf, table + index * size) for index in range(count)]

    def _rows(self, layout: str, section: str) -> list[tuple[int, ...]]:
        return list(struct.iter_unpack(layout, self.elf[self.sections[section].start : self.sections[section].stop]))

    def _text(self, at: int) -> str:
        return self.elf[at : self.elf.index(0, at)].decode()


_layout = functools.cache(_Layout)


class Library:
    """NetHack keeps a game in global variables, so each game needs a copy."""

    def __init__(self) -> None:
        self._layout = _layout()
        self._file = memory_file(self._layout.elf)  # stays open, since the loader tells copies apart by name
        self._handle = _ctypes.dlopen(f"/proc/self/fd/{self._file}", os.RTLD_NOW)
        self._base = ctypes.c_size_t.from_address(self._handle).value  # a handle's link map starts with this
        self._replacements: dict[str, Any] = {}  # a callback must outlive every call to it

    def share_code(self) -> None:
        """Map one copy of the code over ours, or the games would push one another out of the processor's cache.

        Call it after the last `replace`.
        """
        if (replaced := frozenset(self._replacements)) not in self._layout.shared_code:
            self._layout.shared_code[replaced] = memory_file(self._with_direct_jumps())
        file = self._layout.shared_code[replaced]
        for address, size, protection, offset in self._layout.constant:
            at = self._base + address
            if libc.mmap(at, size, protection, mmap.MAP_PRIVATE | _MAP_FIXED, file, offset) != at:
                raise OSError(ctypes.get_errno(), "NetHack's code could not be mapped")
            libc.fallocate(self._file, _PUNCH_HOLE, ctypes.c_long(offset), ctypes.c_long(size))  # frees ours

    def _with_direct_jumps(self) -> bytes:
        """The library calls its own functions through stubs that look up where to jump, and each copy's lookups miss
        the cache. So each such stub jumps straight to where the loader sent it. Stubs that are not x86-64's stay.
        """
        elf, sections, slots = bytearray(self._layout.elf), self._layout.sections, set(self._layout.calls.values())
        for stub in sections[".plt"][::_STUB_SIZE]:
            operation, distance = struct.unpack_from("<2si", elf, stub)
            slot = stub + 6 + distance
            if operation == _JUMP_THROUGH and slot in slots:
                target = ctypes.c_size_t.from_address(self._base + slot).value - self._base
                if target in sections[".text"]:
                    struct.pack_into("<ci", elf, stub, _JUMP, target - (stub + 5))
        return bytes(elf)

    def _loaded(self, addresses: range) -> range:
        return range(self._base + addresses.start, self._base + addresses.stop)

    def section(self, name: str) -> range:
        return self._loaded(self._layout.sections[name])

    def symbol(self, name: str) -> range:
        """The addresses that an exported variable or function occupies."""
        if name not in self._layout.symbols:
            raise unsupported(f"its library has no '{name}'")
        return self._loaded(self._layout.symbols[name])

    def function(self, name: str, result: Any, *arguments: Any) -> Any:
        return ctypes.PYFUNCTYPE(result, *arguments)(self.symbol(name).start)

    def replace(self, name: str, function: Any) -> None:
        """From now on, the library's calls to `name` go to a ctypes function."""
        if name not in self._layout.calls:
            raise unsupported(f"its library never calls '{name}'")
        self._replacements[name] = function
        slot = ctypes.c_void_p.from_address(self._base + self._layout.calls[name])
        slot.value = ctypes.cast(function, ctypes.c_void_p).value

    def close(self) -> None:
        if self._handle:
            _ctypes.dlclose(self._handle)
            os.close(self._file)
        self._handle = 0
