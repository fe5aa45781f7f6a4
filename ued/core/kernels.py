"""Compiling with numba, and reaching C from compiled code. Import it only where something is compiled."""

import ctypes
import functools
import time
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numba
import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic

# The files whose functions and constants end up inside one another's compiled code.
_SOURCES = (
    "core/kernels.py",
    "core/episodes.py",
    "core/world.py",
    "nethack/actions.py",
    "nethack/glyphs.py",
    "nethack/goals.py",
    "nethack/item_indices.py",
    "nethack/record.py",
    "nethack/verbs.py",
    "nethack/observe/*.py",
    "nethack/play/controls.py",
    "nethack/play/judge.py",
    "nethack/play/keyboard.py",
    "nethack/play/prompts.py",
    "nethack/play/rewards.py",
    "nethack/play/step.py",
    "rollouts/actor/playing.py",
    "rollouts/actor/shared.py",
    "students/compiled/*.py",
)


@functools.cache
def _digest(*more_sources: str) -> str:
    package = Path(__file__).parents[1]
    files = sorted(file for pattern in (*_SOURCES, *more_sources) for file in package.glob(pattern))
    return f"{zlib.crc32(b''.join(file.read_bytes() for file in files)):08x}"


def kernel(**options: Any) -> Callable[[Callable[..., Any]], Any]:
    """`numba.njit`, cached on disk. numba watches only a function's own file, so the cache's name covers the others."""

    def compile_lazily(function: Callable[..., Any]) -> Any:
        function.__qualname__ += f"_{_digest()}"
        return numba.njit(cache=True, no_cfunc_wrapper=True, **options)(function)

    return compile_lazily


def c_function(function: Callable[..., Any], signature: Any, *more_sources: str) -> Any:
    """Compiles it now, or loads it. Kernels call its `address`, so it is no part of their own code."""
    function.__qualname__ += f"_{_digest(*more_sources)}"
    return numba.cfunc(signature, cache=True, _nrt=False)(function)


def inner(**options: Any) -> Callable[[Callable[..., Any]], Any]:
    """For a function that only kernels call. It is cached as a part of them, and counts no references to its arrays."""
    return numba.njit(no_cpython_wrapper=True, no_cfunc_wrapper=True, _nrt=False, **options)


@intrinsic
def call_c(typing_context: Any, function: Any, first: Any, second: Any) -> Any:
    """Call the C function at an address with two words. Unlike a ctypes function, an address can be cached."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        word = ir.IntType(64)
        pointer = builder.inttoptr(arguments[0], ir.FunctionType(word, [word, word]).as_pointer())
        return builder.call(pointer, arguments[1:])

    return types.int64(types.int64, types.int64, types.int64), generate


def _peek(bits: int) -> Any:
    @intrinsic
    def peek(typing_context: Any, address: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            value = builder.load(builder.inttoptr(arguments[0], ir.IntType(bits).as_pointer()))
            return value if bits == 64 else builder.zext(value, ir.IntType(64))

        return types.int64(types.int64), generate

    return peek


peek_byte, peek_short, peek_word = map(_peek, (8, 16, 64))  # the unsigned number at an address


def clock() -> np.ndarray:
    """What `nanoseconds` needs: room for C's `timespec`, and the address of `clock_gettime`."""
    return np.array([0, 0, ctypes.cast(ctypes.CDLL(None).clock_gettime, ctypes.c_void_p).value], np.int64)


@inner()
def nanoseconds(clock: Any) -> int:
    call_c(clock[2], time.CLOCK_MONOTONIC, clock.ctypes.data)
    return clock[0] * 10**9 + clock[1]
