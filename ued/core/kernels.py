"""Compiling with numba, and reaching C from compiled code. Import it only where something is compiled."""

import ctypes
import functools
import importlib.metadata
import re
import time
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numba
import numpy as np
from llvmlite import binding, ir
from numba import types
from numba.extending import intrinsic

from ued.core.errors import InputError

_ROOT = Path(__file__).parents[2]
_IMPORT = re.compile(r"^from (ued[\w.]*) import (\([^)]*\)|.*)", re.MULTILINE)


@functools.cache
def _source(module: str) -> str:
    """Empty if it is no module of ours, but a name in one."""
    path = _ROOT.joinpath(*module.split("."))
    files = [file for file in (path.with_suffix(".py"), path / "__init__.py") if file.is_file()]
    return files[0].read_text(encoding="utf-8") if files else ""


@functools.cache
def _imports(module: str) -> list[str]:
    found = []
    for package, names in _IMPORT.findall(_source(module)):
        found += [package, *(f"{package}.{name}" for name in re.findall(r"\b[a-z_]+\b", names))]
    return [name for name in found if _source(name)]


@functools.cache
def _digest(module: str) -> str:
    """Of all that compiled code can take its functions and constants from: what its module imports, NLE and the CPU."""
    modules = [module]
    for each in modules:
        modules += [name for name in dict.fromkeys(_imports(each)) if name not in modules]
    parts = [*map(_source, sorted(modules)), _surroundings()]
    return f"{zlib.crc32(''.join(parts).encode()):08x}"


@functools.cache
def _surroundings() -> str:
    return f"{importlib.metadata.version('nle')} {binding.get_host_cpu_features().flatten()}"


def _cached(decorator: Callable[..., Any], function: Callable[..., Any]) -> Any:
    """numba watches only a function's own file, so the cache's name covers the rest."""
    function.__qualname__ += f"_{_digest(function.__module__)}"
    try:
        return decorator(cache=True)(function)
    except RuntimeError as error:
        if "no locator available" not in str(error):
            raise
        return decorator()(function)  # no folder can be written to


def kernel(**options: Any) -> Callable[[Callable[..., Any]], Any]:
    """`numba.njit`, cached on disk."""
    return functools.partial(_cached, functools.partial(numba.njit, no_cfunc_wrapper=True, **options))


def without_dispatch(function: Any, *example: Any) -> Callable[..., Any]:
    """The kernel for arguments of just these types. Finding the types of records and tuples takes numba long."""
    types_given = tuple(map(function.typeof_pyval, example))
    return function.compile(types_given)


def c_function(function: Callable[..., Any], signature: Any, error_model: str = "python") -> Any:
    """Compiles it now, or loads it. Kernels call its `address`, so it is no part of their own code."""
    return _cached(functools.partial(numba.cfunc, signature, _nrt=False, error_model=error_model), function)


def compiled_for_user(function: Callable[..., Any], signature: Any, name: str) -> Any:
    """Likewise, but never cached, since we cannot know all that it is compiled from."""
    try:
        return numba.cfunc(signature, error_model="numpy")(function)
    except numba.core.errors.NumbaError as error:
        raise InputError(f"numba cannot compile {name}: {error}") from None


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


@intrinsic
def words_at(typing_context: Any, address: Any) -> Any:
    """A pointer, which can be indexed."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.inttoptr(arguments[0], ir.IntType(64).as_pointer())

    return types.CPointer(types.int64)(types.int64), generate


def clock() -> np.ndarray:
    """What `nanoseconds` needs: room for C's `timespec`, and the address of `clock_gettime`."""
    return np.array([0, 0, ctypes.cast(ctypes.CDLL(None).clock_gettime, ctypes.c_void_p).value], np.int64)


@inner()
def nanoseconds(clock: Any) -> int:
    call_c(clock[2], time.CLOCK_MONOTONIC, clock.ctypes.data)
    return clock[0] * 10**9 + clock[1]
