"""The files of a game of several floors. None of NetHack's own floors is among them."""

import functools
import subprocess
from collections.abc import Sequence
from pathlib import Path

from ued.io.scratch import in_scratch
from ued.nethack.native.compiler import VERSION_SIZE, Compiler, tool
from ued.nethack.start import MOST_FLOORS

_NAMES = [f"floor{number}" for number in range(2, MOST_FLOORS + 2)]  # the first is MiniHack's "mylevel"
_FILE_NAMES = [f"{name}.lev".encode() for name in _NAMES]
_TEXTS = ("quest.dat", "rumors", "engrave", "epitaph", "bogusmon", "oracles", "tribute")
# The game insists on these branches, plans anew for each floor unless it has the Wizard's tower, and times its monsters
# by the castle. All lie below what can be reached.
_BRANCHES = ("The Gnomish Mines", "Sokoban", "The Quest", "Vlad's Tower")
_PLAN = "\n".join(
    [
        'DUNGEON: "The Dungeons of Doom" "D" (20, 0)',
        *(f'LEVEL: "{name}" "none" @ ({number}, 0)' for number, name in enumerate(["mylevel", *_NAMES], start=1)),
        'LEVEL: "wizard1" "none" @ (19, 0)',
        'LEVEL: "castle" "none" @ (20, 0)',
        *(f'BRANCH: "{name}" @ ({number}, 0)' for number, name in enumerate(_BRANCHES, start=15)),
        'BRANCH: "The Elemental Planes" @ (1, 0) no_down up',
        *(f'DUNGEON: "{name}" "none" (1, 0)' for name in (*_BRANCHES, "The Elemental Planes")),
        'LEVEL: "astral" "none" @ (1, 0)',  # or the game takes the first dungeon for the endgame
        "",
    ]
)
_LANDING = """LEVEL: "landing"
INIT_MAP: solidfill, ' '
GEOMETRY: center, center
MAP
.....
.....
.....
ENDMAP
STAIR: (2,1), up
"""


def _build_archive(folder: Path) -> bytes:
    subprocess.run([tool("dlb"), "xf", tool("nhdat"), *_TEXTS], cwd=folder, check=True)
    plan = subprocess.run([tool("dgn_comp")], input=_PLAN.encode(), stdout=subprocess.PIPE, check=True).stdout
    (folder / "dungeon").write_bytes(plan)
    subprocess.run([tool("dlb"), "cf", "archive", "dungeon", *_TEXTS], cwd=folder, check=True)
    return (folder / "archive").read_bytes()


@functools.cache
def _fixed_files() -> tuple[bytes, bytes]:
    return in_scratch(None, _build_archive), Compiler().compile(_LANDING)


@functools.cache
def _landings() -> dict[bytes, bytes]:
    archive, landing = _fixed_files()
    return {b"nhdat": archive} | dict.fromkeys(_FILE_NAMES, landing)


def files_of_floors(below: Sequence[bytes]) -> dict[bytes, bytes]:
    """By name. Under the last floor lies a landing, where the game is won."""
    return _landings() | dict(zip(_FILE_NAMES, below, strict=False))


def version_header() -> bytes:
    """What every level file begins with."""
    return _fixed_files()[1][:VERSION_SIZE]
