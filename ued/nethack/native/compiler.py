"""Turns .des text into level files, many per call of NetHack's compiler, and remembers them."""

import fcntl
import functools
import importlib.util
import math
import os
import re
import select
import subprocess
import time
from collections import OrderedDict
from collections.abc import Iterable
from contextlib import ExitStack, suppress
from pathlib import Path

from ued.core import LevelError
from ued.io.resources import memory_file, read_memory_file
from ued.io.scratch import in_scratch
from ued.io.signals import STOP_SIGNALS

TIMEOUT_SECONDS = 20
_NAME, _SOURCE = "level", "/proc/self/fd/0"
VERSION_SIZE = 40  # bytes that begin every level file, and that no level's text can produce
_SMALLEST_SHARE = 8  # levels that are worth a process
_PIPE_SIZE, _DRAIN_MILLISECONDS = 2**18, 10
_HEADER = re.compile(r'(\n[ \t]*(?:MAZE|LEVEL)[ \t]*:[ \t]*)"[^"\n]*"')  # \n is found far faster than ^
_COMPLAINT = re.compile(r"line (\d+), pos \d+: (.*)")


def package_folder(name: str) -> Path:
    """Found without importing the package, which for MiniHack is slow."""
    spec = importlib.util.find_spec(name)
    if spec is None or spec.origin is None:
        raise ModuleNotFoundError(f"the package '{name}' is not installed")
    return Path(spec.origin).parent


@functools.cache
def tool(name: str) -> Path:
    return package_folder("nle") / "nethackdir" / name


@functools.cache
def minihack_archive() -> bytes:
    """MiniHack's dungeon plan and no level, so that the game reads the loose level file."""
    archive = memory_file(b"")
    try:
        command = [str(tool("dlb")), "cf", "/proc/self/fd/1", "dungeon", "quest.dat"]
        subprocess.run(command, cwd=package_folder("minihack") / "lib", stdout=archive, check=True)
        return read_memory_file(archive)
    finally:
        os.close(archive)


def build_minihack_data(folder: Path) -> Path:
    """The archive in a new folder, as stock NLE wants it."""
    folder.mkdir()
    (folder / "nhdat").write_bytes(minihack_archive())
    return folder


class Compiler:
    """`scratch` is a folder to work in, and a large batch is shared among up to `processes` calls at once."""

    def __init__(self, scratch: Path | None = None, capacity: int = 8192, processes: int = 1) -> None:
        self._scratch, self._capacity, self._processes = scratch, capacity, processes
        self._cache: OrderedDict[str, bytes | str] = OrderedDict()  # a level file, or why there is none

    def __contains__(self, text: str) -> bool:
        return text in self._cache

    def prepare(self, texts: Iterable[str]) -> None:
        missing = [text for text in dict.fromkeys(texts) if text not in self._cache]
        if missing:
            self._cache.update(zip(missing, self._compile(missing), strict=True))

    def compile(self, text: str) -> bytes:
        self.prepare([text])
        self._cache.move_to_end(text)
        level = self._cache[text]
        while len(self._cache) > self._capacity:
            self._cache.popitem(last=False)
        if isinstance(level, str):
            raise LevelError(level)
        return level

    def _compile(self, texts: list[str]) -> list[bytes | str]:
        levels = self._run(texts)
        if not isinstance(levels, str):
            return list(levels)
        # After one error the compiler writes cut-off levels or none, so nothing from that call is trusted.
        if len(texts) == 1:
            return [levels]
        return self._compile(texts[: len(texts) // 2]) + self._compile(texts[len(texts) // 2 :])

    def _run(self, texts: list[str]) -> list[bytes] | str:
        named = [_HEADER.subn(rf'\1"{_NAME}"', f"\n{text}") for text in texts]
        for _, headers in named:
            if headers != 1:
                return f"a level needs one MAZE: or LEVEL: line, such as MAZE: \"mylevel\", ' ', and has {headers}"
        renamed, size = [text[1:] for text, _ in named], max(_SMALLEST_SHARE, math.ceil(len(texts) / self._processes))
        shares = [renamed[first : first + size] for first in range(0, len(renamed), size)]
        return in_scratch(self._scratch, lambda folder: _compile_in(folder, shares))


def _compile_in(folder: Path, shares: list[list[str]]) -> list[bytes] | str:
    # The compiler writes a few bytes at a time, which a pipe takes much faster than a disk does.
    output = folder / f"{_NAME}.lev"
    output.symlink_to("/proc/self/fd/1")
    with ExitStack() as stack:
        calls = [_Call(folder, texts, stack) for texts in shares]
        results = [call.result() for call in calls]
    if not output.is_symlink():  # then no level is to blame
        raise FileNotFoundError(output)
    levels: list[bytes] = []
    for result in results:
        if isinstance(result, str):
            return result
        levels += result
    return levels


class _Call:
    """One running compiler, which `stack` cleans up."""

    def __init__(self, folder: Path, texts: list[str], stack: ExitStack) -> None:
        self._count = len(texts)
        source = memory_file("".join(f"{text}\n" for text in texts).encode())
        stack.callback(os.close, source)
        self._complaints = memory_file(b"")
        stack.callback(os.close, self._complaints)
        self._process = subprocess.Popen(
            [tool("lev_comp"), _SOURCE], cwd=folder, stdin=source, stdout=subprocess.PIPE, stderr=self._complaints
        )
        stack.enter_context(self._process)
        stack.callback(self._process.kill)
        assert self._process.stdout
        self._pipe = self._process.stdout.fileno()
        os.set_blocking(self._pipe, False)
        with suppress(OSError):
            fcntl.fcntl(self._pipe, fcntl.F_SETPIPE_SZ, _PIPE_SIZE)

    def _output(self) -> bytes | None:
        closing, chunks, deadline = select.poll(), [], time.monotonic() + TIMEOUT_SECONDS
        closing.register(self._pipe, select.POLLHUP)  # waking for each write would cost more than the compiling
        while time.monotonic() < deadline:
            closing.poll(_DRAIN_MILLISECONDS)
            with suppress(BlockingIOError):
                chunks.append(os.read(self._pipe, _PIPE_SIZE))
                if not chunks[-1]:
                    return b"".join(chunks)
        return None

    def result(self) -> list[bytes] | str:
        output = self._output()
        if output is None:
            return "the level compiler did not finish"
        status, version = self._process.wait(), output[:VERSION_SIZE]
        if -status in STOP_SIGNALS:  # meant for the run as a whole, so no level is to blame
            raise InterruptedError("the level compiler was interrupted")
        levels = [version + rest for rest in output.split(version)[1:]] if version else []
        if status == 0 and len(levels) == self._count:
            return levels
        complaints = os.pread(self._complaints, 65536, 0).decode(errors="replace").replace(f"{_SOURCE}: ", "")
        if complaint := _COMPLAINT.search(complaints):
            return f"line {complaint[1]}: {complaint[2].strip()}"
        return complaints.strip() or f"the level compiler failed with status {status}"
