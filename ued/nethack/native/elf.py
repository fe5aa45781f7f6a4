"""What the file of NetHack's library says. Addresses count from the start of a loaded copy."""

import io
import mmap
import struct
from pathlib import Path
from typing import NamedTuple

from elftools.common.exceptions import ELFError
from elftools.elf.constants import P_FLAGS
from elftools.elf.elffile import ELFFile

from ued.core import UedError

_NEEDED = (".dynsym", ".dynstr", ".rela.plt", ".plt", ".text", ".init_array", ".data", ".bss")
# These tables have thousands of rows, which pyelftools is slow to read.
_SYMBOL = struct.Struct("<I4xQQ")  # where its name is, its address and its size
_RELOCATION = struct.Struct("<Q4xI8x")  # its address, and its symbol's index


def unsupported(what: str) -> UedError:
    return UedError(f"this build of NLE is not supported: {what}. Install nle 1.3.0 on 64-bit Linux.")


class Segment(NamedTuple):
    address: int
    size: int
    protection: int
    offset: int


class Layout:
    def __init__(self, path: Path) -> None:
        self.content = path.read_bytes()
        try:
            elf = ELFFile(io.BytesIO(self.content))
        except ELFError as error:
            raise unsupported(f"its library is not an ELF file ({error})") from None
        if elf.elfclass != 64 or not elf.little_endian:
            raise unsupported("its library is not 64-bit and little-endian")
        sections = {section.name: section for section in elf.iter_sections()}
        if missing := set(_NEEDED) - set(sections):
            raise unsupported(f"its library has no {min(missing)}")
        if sections[".plt"]["sh_addr"] != sections[".plt"]["sh_offset"]:
            raise unsupported("its library is laid out in another way")
        self.sections = {name: _span(each["sh_addr"], each["sh_size"]) for name, each in sections.items()}
        names, symbols = sections[".dynstr"].data(), []
        for at, start, size in _SYMBOL.iter_unpack(sections[".dynsym"].data()):
            symbols.append((names[at : names.index(0, at)].decode(), _span(start, size)))
        self.symbols = dict(symbols)
        # For each function that it calls by name, where the loader writes that function's address.
        self.calls = {symbols[index][0]: slot for slot, index in _RELOCATION.iter_unpack(sections[".rela.plt"].data())}
        self.constant = [
            Segment(each["p_vaddr"], each["p_filesz"], _protection(each["p_flags"]), each["p_offset"])
            for each in elf.iter_segments("PT_LOAD")
            if not each["p_flags"] & P_FLAGS.PF_W and not each["p_offset"] % mmap.PAGESIZE
        ]


def _span(start: int, size: int) -> range:
    return range(start, start + size)


def _protection(flags: int) -> int:
    return mmap.PROT_READ | (mmap.PROT_EXEC if flags & P_FLAGS.PF_X else 0)
