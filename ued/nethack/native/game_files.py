"""A game's files, kept in memory: no cleaner can delete them, no disk can fill, and no log outlives its game."""

import ctypes
import os
from collections.abc import Callable
from ctypes import c_char_p, c_int, c_void_p
from typing import Any

import numpy as np

from ued.io.resources import memory_file, read_memory_file
from ued.nethack.native.library import LoadedLibrary, libc

libc.fmemopen.argtypes = (c_char_p, ctypes.c_size_t, c_char_p)
libc.fmemopen.restype = libc.fdopen.restype = c_void_p


class GameFiles:
    """NetHack reads its archive and a level, logs complaints, and stores the floors that the hero has left.

    `unsettled` holds one flag, which says that `settle` is due.
    """

    def __init__(self, library: LoadedLibrary, unsettled: np.ndarray) -> None:
        self._contents: dict[bytes, bytes] = {}
        self._written: dict[bytes, int] = {}  # descriptors of files that the game may still be writing
        self._failure: OSError | None = None
        self._unsettled = unsettled
        library.replace("creat", self._callback(self._creat, c_int))
        library.replace("open", self._callback(self._open, c_int, c_int))
        library.replace("fopen", self._callback(self._fopen, c_void_p, c_char_p))
        library.replace("unlink", self._callback(self._unlink, c_int))

    def begin_with(self, contents: dict[bytes, bytes]) -> None:
        self._contents = contents

    def read(self, name: bytes) -> bytes | None:
        if (file := self._written.get(name)) is not None:
            return read_memory_file(file)
        return self._contents.get(name)

    def settle(self) -> None:
        """Between keys nothing is being written, so the descriptors can be given back."""
        for name in list(self._written):
            self._contents[name] = self.read(name) or b""
            os.close(self._written.pop(name))
        self._unsettled[0] = False
        failure, self._failure = self._failure, None
        if failure:
            raise failure

    def _callback(self, function: Callable[..., int], result: Any, *more: Any) -> Any:
        def call(path: bytes, *arguments: Any) -> int:
            try:
                return function(path.rpartition(b"/")[2], *arguments)
            except OSError as error:  # it cannot be raised through C
                self._failure = error
                self._unsettled[0] = True
                return -1 if result is c_int else 0

        return ctypes.PYFUNCTYPE(result, c_char_p, *more)(call)

    # The rest stand in for the C library's functions.

    def _creat(self, name: bytes, beginning: bytes = b"") -> int:
        self._unlink(name)
        self._written[name] = memory_file(beginning)
        self._unsettled[0] = True
        return os.dup(self._written[name])

    def _open(self, name: bytes, flags: int) -> int:
        content = self.read(name)
        if content is None or flags & os.O_ACCMODE != os.O_RDONLY:
            return -1
        return memory_file(content)

    def _fopen(self, name: bytes, mode: bytes) -> int:
        if mode.startswith(b"r"):
            content = self._contents.get(name)
            return 0 if content is None else libc.fmemopen(content, len(content), b"r")
        return libc.fdopen(self._creat(name, (self.read(name) or b"") if mode.startswith(b"a") else b""), mode)

    def _unlink(self, name: bytes) -> int:
        self._contents.pop(name, None)
        if name in self._written:
            os.close(self._written.pop(name))
        return 0
