"""Two changes to a game's private copy of libnethack.so. Neither touches a rule of the game."""

import ctypes
import functools
import mmap
import os
import struct
from pathlib import Path

from nle.nethack.nethack import DLPATH

from ued.core import UedError

_DYNAMIC_SYMBOLS, _SYMBOL_SIZE, _LOADED_SEGMENT, _EXECUTABLE, _WRITABLE, _MAP_FIXED = 11, 24, 1, 1, 2, 0x10

libc = ctypes.CDLL(None, use_errno=True)
libc.mmap.argtypes = (ctypes.c_void_p, ctypes.c_size_t, ctypes.c_int, ctypes.c_int, ctypes.c_int, ctypes.c_long)
libc.mmap.restype = ctypes.c_void_p


def unsupported(what: str) -> UedError:
    return UedError(f"this build of NLE is not supported: {what}. Install nle 1.3.0 on 64-bit Linux.")


@functools.cache
def _elf() -> bytes:
    elf = Path(DLPATH).read_bytes()
    if elf[:6] != b"\x7fELF\x02\x01":
        raise unsupported("its library is not a 64-bit little-endian ELF file")
    return elf


def _headers(layout: str, table_at: int, sizes_at: int) -> list[tuple[int, ...]]:
    (table,) = struct.unpack_from("<Q", _elf(), table_at)
    size, count = struct.unpack_from("<HH", _elf(), sizes_at)
    return [struct.unpack_from(layout, _elf(), table + index * size) for index in range(count)]


@functools.cache
def _symbol_entries() -> dict[bytes, int]:
    elf, sections = _elf(), _headers("<IIQQQQI", 0x28, 0x3A)
    *_, symbols, size, link = next(section for section in sections if section[1] == _DYNAMIC_SYMBOLS)
    entries = {}
    for entry in range(symbols, symbols + size, _SYMBOL_SIZE):
        name = sections[link][4] + struct.unpack_from("<I", elf, entry)[0]
        entries[elf[name : elf.index(0, name)]] = entry
    return entries


def stop_clock(copy: str) -> None:
    """NLE's `fix_moon_phase` leaves the real start time in `ubirthday`, which names shopkeepers and fills antholes.

    NetHack zeroes a variable and has `time` fill it. Renaming that import to `getuid`, which writes nothing,
    makes every game start at time 0.
    """
    entries = _symbol_entries()
    if b"time" not in entries or b"getuid" not in entries:
        raise unsupported("its clock was not found")
    with open(copy, "r+b") as library:
        library.seek(entries[b"time"])
        library.write(_elf()[entries[b"getuid"] : entries[b"getuid"] + 4])


@functools.cache
def _constant_segments() -> tuple[int, list[tuple[int, ...]]]:
    """The original file, and its read-only segments apart from the first, which holds the renamed import."""
    segments = [
        (address, size, mmap.PROT_READ | mmap.PROT_EXEC * (flags & _EXECUTABLE), offset)
        for kind, flags, offset, address, _, size in _headers("<IIQQQQ", 0x20, 0x36)
        if kind == _LOADED_SEGMENT and not flags & _WRITABLE and offset and not offset % mmap.PAGESIZE
    ]
    return os.open(DLPATH, os.O_RDONLY), list(segments)


def share_code(handle: int) -> None:
    """Map the original's identical code over a loaded copy's.

    With a copy each, 64 games push one another out of the processor's cache and step almost twice as slowly.
    """
    base = ctypes.c_size_t.from_address(handle).value  # a handle points at a link map, which starts with this
    file, segments = _constant_segments()
    for address, size, protection, offset in segments:
        if libc.mmap(base + address, size, protection, mmap.MAP_PRIVATE | _MAP_FIXED, file, offset) != base + address:
            raise OSError(ctypes.get_errno(), "NetHack's code could not be mapped")
