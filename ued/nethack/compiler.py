"""Turns .des text into level files, many per call of NetHack's compiler, and remembers them."""

import importlib.util
import re
import shutil
import subprocess
import tempfile
from collections import OrderedDict
from collections.abc import Iterable
from pathlib import Path

from ued.core import LevelError

TIMEOUT_SECONDS = 20
_HEADER = re.compile(r'^([ \t]*(?:MAZE|LEVEL)[ \t]*:[ \t]*)"[^"\n]*"', re.MULTILINE)
_COMPLAINT = re.compile(r"line (\d+), pos \d+: (.*)")


def package_folder(name: str) -> Path:
    """Found without importing the package, which for MiniHack is slow."""
    spec = importlib.util.find_spec(name)
    if spec is None or spec.origin is None:
        raise ModuleNotFoundError(f"the package '{name}' is not installed")
    return Path(spec.origin).parent


def _tool(name: str) -> Path:
    return package_folder("nle") / "nethackdir" / name


def build_minihack_data(folder: Path) -> Path:
    """An archive with MiniHack's dungeon plan and no level, so that the game reads the loose level file."""
    folder.mkdir()
    parts = ["dungeon", "quest.dat"]
    for part in parts:
        shutil.copy(package_folder("minihack") / "lib" / part, folder)
    subprocess.run([_tool("dlb"), "cf", "nhdat", *parts], cwd=folder, check=True, capture_output=True)
    return folder


class Compiler:
    def __init__(self, scratch: Path | None = None, capacity: int = 8192) -> None:
        self._scratch, self._capacity = scratch, capacity
        self._cache: OrderedDict[str, bytes | str] = OrderedDict()  # a level file, or why there is none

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
        named = [_HEADER.subn(rf'\1"{index}"', text) for index, text in enumerate(texts)]
        for _, headers in named:
            if headers != 1:
                return f"a level needs one MAZE: or LEVEL: line, such as MAZE: \"mylevel\", ' ', and has {headers}"
        with tempfile.TemporaryDirectory(dir=self._scratch) as name:
            folder = Path(name)
            (folder / "all.des").write_text("".join(f"{text}\n" for text, _ in named), encoding="utf-8")
            try:
                run = subprocess.run(
                    [_tool("lev_comp"), "all.des"], cwd=folder, capture_output=True, timeout=TIMEOUT_SECONDS
                )
            except subprocess.TimeoutExpired:
                return "the level compiler did not finish"
            files = [folder / f"{index}.lev" for index in range(len(texts))]
            if run.returncode == 0 and all(file.exists() for file in files):
                return [file.read_bytes() for file in files]
        output = run.stderr.decode(errors="replace")
        if complaint := _COMPLAINT.search(output):
            return f"line {complaint[1]}: {complaint[2].strip()}"
        return output.strip() or f"the level compiler failed with status {run.returncode}"
