"""The one place where users' text files are decoded."""

import json
from collections.abc import Iterable, Sequence
from pathlib import Path

from ued.core.errors import InputError

MAX_BYTES = 4_000_000
_LOOK_ALIKES = str.maketrans({"\u00a0": " ", "\u200b": None, "\ufeff": None, "\x1a": None})
# A byte that is no UTF-8 is decoded as an escape, which stands for that byte's character in Windows-1252.
_ESCAPES = {0xDC00 + byte: bytes([byte]).decode("cp1252", "replace") for byte in range(128, 256)}


def tidy(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n").translate(_ESCAPES).translate(_LOOK_ALIKES)


def decode(data: bytes) -> str:
    """UTF-8, UTF-16, UTF-32 or Windows-1252, with or without a byte order mark and with any line ending."""
    try:
        return tidy(data.decode(json.detect_encoding(data), "surrogateescape"))
    except UnicodeDecodeError as error:
        raise InputError(f"it begins as {error.encoding} text, and is damaged at byte {error.start:,}") from None


def read_text(path: Path) -> str:
    try:
        with path.open("rb") as file:
            data = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None
    if len(data) > MAX_BYTES:
        raise InputError(f"{path} is larger than the limit of {MAX_BYTES:,} bytes")
    try:
        return decode(data)
    except InputError as error:
        raise InputError(f"cannot read {path}: {error}") from None


def aligned(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    """A table for the terminal."""
    lines = [header, *rows]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    return "\n".join("  ".join(map(str.ljust, line, widths)).rstrip() for line in lines)
